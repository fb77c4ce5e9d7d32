#include "plot.h"

#include <stdlib.h>

#include "clusters.h"
#include "messages.h"
#include "paths.h"
#include "progress.h"
#include "report.h"

/* The arrays that the plot options refer to. */
typedef struct {
    mst_edge *critical_edges;
    mst_forest *steiner_tree;
    mst_edge *steiner_edges;
} plot_highlights;

static int find_critical_edges(const solve_job *job, plot_highlights *highlights,
                               mst_plot_options *plot) {
    mst_replacement_options options = {
        .size = sizeof options, .has_top = true, .top_count = job->options->critical_count};
    mst_table *table = nullptr;
    mst_status status = mst_forest_replacements(job->forest, &options, &table);
    if (status != MST_OK) return check_library_status(job->context, status);
    const mst_table_info *info = mst_table_describe(table);
    plot->critical_count = info->rows;
    plot->critical_edges = highlights->critical_edges = calloc(info->rows + 1, sizeof(mst_edge));
    for (size_t i = 0; highlights->critical_edges && i < info->rows; i++)
        highlights->critical_edges[i] = info->replacements[i].edge;
    mst_table_free(table);
    if (!highlights->critical_edges)
        return print_error(STATUS_FAILED, "%s: out of memory", job->path);
    return STATUS_OK;
}

static int find_steiner_tree(const solve_job *job, plot_highlights *highlights,
                             mst_plot_options *plot) {
    mst_status status = mst_solve_steiner_from_file(job->graph, job->options->terminals_path,
                                                    nullptr, &highlights->steiner_tree);
    clear_progress();
    if (status != MST_OK) return check_library_status(job->context, status);
    const mst_steiner_info *info = mst_forest_describe_steiner(highlights->steiner_tree);
    plot->terminals = info->terminals;
    plot->terminal_count = info->terminal_count;
    plot->steiner_edge_count = mst_forest_describe(highlights->steiner_tree)->edges;
    plot->steiner_edges = highlights->steiner_edges =
        calloc(plot->steiner_edge_count + 1, sizeof(mst_edge));
    if (!highlights->steiner_edges)
        return print_error(STATUS_FAILED, "%s: out of memory", job->path);
    return check_library_status(
        job->context, mst_forest_edges(highlights->steiner_tree, highlights->steiner_edges));
}

static int draw_forest(solve_job *job, const void *argument) {
    const command_options *options = job->options;
    double start_ms = get_time_ms();
    mst_plot_options plot = options->plot;
    plot_highlights highlights = {};
    int status = count_cluster_options(options) > 0 ? compute_cluster_labels(job) : STATUS_OK;
    if (job->table) plot.labels = mst_table_describe(job->table)->labels;
    if (status == STATUS_OK && options->critical_count)
        status = find_critical_edges(job, &highlights, &plot);
    if (status == STATUS_OK && options->terminals_path)
        status = find_steiner_tree(job, &highlights, &plot);
    if (status == STATUS_OK)
        status = check_library_status(job->context,
                                      mst_forest_plot(job->forest, options->output_path, &plot));
    job->query_ms = get_time_ms() - start_ms;
    if (status == STATUS_OK) print_report(job);
    free(highlights.steiner_edges);
    mst_forest_free(highlights.steiner_tree);
    free(highlights.critical_edges);
    return status;
}

static int run_plot(mst_context *context, const command_options *options) {
    if (options->operand_count != 1 || !options->output_path)
        exit_with_usage_error("plot takes a graph and -o OUT.png, OUT.svg or OUT.pdf");
    if (options->terminals_path && is_same_file(options->terminals_path, options->output_path))
        exit_with_usage_error("%s: the output would replace the input", options->output_path);
    if (count_cluster_options(options) > 1)
        exit_with_usage_error("--count, --threshold and --min-cluster-size are mutually exclusive");
    command_options completed_options = apply_cluster_defaults(options);
    return run_query(context, &completed_options, draw_forest, nullptr);
}

const subcommand plot_subcommand = {
    .id = COMMAND_PLOT,
    .name = "plot",
    .synopsis = "plot FILE -o OUT.png",
    .summary = "draw the forest as PNG, SVG or PDF",
    .description =
        "Draws the forest at its coordinates. Without them, it draws a labeled tree or,\n"
        "above 3000 vertices, a chart of the weights.\n"
        "\n"
        "  mstool plot roads.gr.gz --coordinates roads.co.gz --critical 10 -o roads.png\n"
        "  mstool plot snps.tsv --threshold 12 --theme light -o isolates.pdf\n"
        "  mstool plot --points xy.csv --min-cluster-size 20 -o clusters.svg\n",
    .run = run_plot,
};
