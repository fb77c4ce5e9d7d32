#include "stats.h"

#include <inttypes.h>

#include "messages.h"
#include "report.h"
#include "text_table.h"

static const char *const quantile_names[MST_QUANTILE_COUNT] = {"min", "p25", "median", "p75",
                                                               "p90", "p99", "max"};

static const struct {
    const char *json_key;
    const char *label;
    size_t offset;
    bool has_weights;
} rows[] = {
    {"graph_degrees", "graph degree", offsetof(mst_statistics, graph_degrees), false},
    {"forest_degrees", "forest degree", offsetof(mst_statistics, forest_degrees), false},
    {"component_sizes", "component size", offsetof(mst_statistics, component_sizes), false},
    {"graph_weights", "graph weight", offsetof(mst_statistics, graph_weights), true},
    {"forest_weights", "forest weight", offsetof(mst_statistics, forest_weights), true},
};

enum { ROW_COUNT = sizeof rows / sizeof *rows };

typedef struct {
    mst_statistics statistics;
    bool has_real_weights;
} statistics_report;

static const mst_distribution *get_distribution(const statistics_report *report, size_t row) {
    return (const mst_distribution *)((const char *)&report->statistics + rows[row].offset);
}

static void format_quantile(const statistics_report *report, size_t row, size_t quantile,
                            char text[MST_NUMBER_TEXT]) {
    mst_weight_text(get_distribution(report, row)->quantiles[quantile],
                    rows[row].has_weights && report->has_real_weights, text);
}

static void write_statistics(json_writer *json, const solve_job *job, const void *state) {
    const statistics_report *report = state;
    json_write_uint64(json, "isolated_vertices", report->statistics.isolated_vertices);
    json_write_uint64(json, "forest_leaves", report->statistics.forest_leaves);
    for (size_t row = 0; row < ROW_COUNT; row++) {
        const mst_distribution *distribution = get_distribution(report, row);
        char text[MST_NUMBER_TEXT];
        if (distribution->count == 0) {
            json_write_number(json, rows[row].json_key, nullptr);
            continue;
        }
        json_open_container(json, rows[row].json_key, '{');
        json_write_uint64(json, "count", distribution->count);
        mst_weight_text((mst_weight){.real = distribution->mean}, true, text);
        json_write_number(json, "mean", text);
        for (size_t quantile = 0; quantile < MST_QUANTILE_COUNT; quantile++) {
            format_quantile(report, row, quantile, text);
            json_write_number(json, quantile_names[quantile], text);
        }
        json_close_container(json, '}');
    }
}

static void print_vertex_counts(FILE *stream, const solve_job *job, const void *state) {
    const statistics_report *report = state;
    print_field(stream, "isolated", "%" PRIu64, report->statistics.isolated_vertices);
    print_field(stream, "forest leaves", "%" PRIu64, report->statistics.forest_leaves);
}

/* The columns are the label, the mean and the quantiles. */
static void format_cell(const void *state, size_t row, size_t column, cell_text *cell) {
    const mst_distribution *distribution = get_distribution(state, row);
    if (column == 0 || distribution->count == 0)
        snprintf(cell->text, sizeof cell->text, "%s", column == 0 ? rows[row].label : "-");
    else if (column == 1)
        snprintf(cell->text, sizeof cell->text, "%.7g", distribution->mean);
    else
        format_quantile(state, row, column - 2, cell->text);
}

static void print_distributions(FILE *stream, const solve_job *job, const void *state) {
    text_table table = {{"", "mean"}, 1, ROW_COUNT, format_cell, state};
    for (size_t quantile = 0; quantile < MST_QUANTILE_COUNT; quantile++)
        table.headings[2 + quantile] = quantile_names[quantile];
    fputc('\n', stream);
    print_text_table(stream, &table);
}

static int query_statistics(solve_job *job, const void *unused) {
    statistics_report report = {{.size = sizeof report.statistics},
                                mst_graph_describe(job->graph)->real};
    mst_status status = mst_forest_statistics(job->forest, &report.statistics);
    if (status != MST_OK) return check_library_status(job->context, status);
    job->query_ms = report.statistics.query_ms;
    print_extended_report(job, (report_section){write_statistics, print_vertex_counts, &report,
                                                .print_tables = print_distributions});
    return STATUS_OK;
}

static int run_stats(mst_context *context, const command_options *options) {
    if (options->operand_count != 1) exit_with_usage_error("stats takes one graph");
    return run_query(context, options, query_statistics, nullptr);
}

const subcommand stats_subcommand = {
    .id = COMMAND_STATS,
    .name = "stats",
    .synopsis = "stats FILE",
    .summary = "degrees, component sizes and weight quantiles",
    .description =
        "Shows the distributions of degrees, component sizes and weights, for the graph and for\n"
        "its forest. Every quantile is exact, and is one of the values.\n"
        "\n"
        "  mstool stats roads.gr\n"
        "  mstool stats roads.gr --json\n",
    .run = run_stats,
};
