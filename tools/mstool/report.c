#include "report.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>

#include "messages.h"
#include "paths.h"
#include "progress.h"
#include "text_table.h"

typedef struct {
    char text[MST_NUMBER_TEXT];
} number_text;

static const mst_forest_info *get_forest_info(const solve_job *job) {
    static const mst_forest_info no_forest;
    return job->forest ? mst_forest_describe(job->forest) : &no_forest;
}

static const mst_table_info *get_table_info(const solve_job *job) {
    static const mst_table_info no_table;
    return job->table ? mst_table_describe(job->table) : &no_table;
}

/* Returns "" unless the job has a linkage that merges separate components. */
static number_text format_disconnected_height(const solve_job *job) {
    mst_weight height = {.real = get_table_info(job)->disconnected_height};
    number_text number = {};
    if (height.real != 0) mst_weight_text(height, true, number.text);
    return number;
}

static double get_query_ms(const solve_job *job) {
    return job->query_ms + get_table_info(job)->query_ms;
}

static const char *const metric_names[] = {
    [MST_EUCLIDEAN] = "euclidean", [MST_COSINE] = "cosine", [MST_HAVERSINE] = "haversine"};

static uint64_t get_min_samples(const mst_read_options *options) {
    if (options->min_samples > 0) return options->min_samples;
    return options->default_min_samples > 0 ? options->default_min_samples : 1;
}

enum { MAX_LISTED_SIZE_COUNT = 10 };

/* Fills `sizes` with the largest cluster sizes of `table`, in descending order. Returns how many.
 */
static size_t find_largest_sizes(const mst_table_info *table,
                                 uint64_t sizes[MAX_LISTED_SIZE_COUNT + 1]) {
    size_t count = 0;
    for (size_t cluster = 0; cluster < table->clusters; cluster++) {
        size_t index = count;
        for (; index > 0 && sizes[index - 1] < table->cluster_sizes[cluster]; index--)
            sizes[index] = sizes[index - 1];
        sizes[index] = table->cluster_sizes[cluster];
        if (count < MAX_LISTED_SIZE_COUNT) count++;
    }
    return count;
}

/* Writes a count of distinct edges, which is unknown for a graph that was solved in batches. */
static void write_json_edge_count(json_writer *json, const char *key, uint64_t count,
                                  const mst_graph_info *graph) {
    if (graph->batched)
        json_write_number(json, key, nullptr);
    else
        json_write_uint64(json, key, count);
}

static void write_json_time(json_writer *json, const char *key, double milliseconds) {
    json_write_key(json, key);
    fprintf(json->stream, "%.3f", milliseconds);
}

static void write_json_query(json_writer *json, const solve_job *job) {
    const mst_table_info *table = get_table_info(job);
    if (table->labels) {
        uint64_t sizes[MAX_LISTED_SIZE_COUNT + 1];
        size_t size_count = find_largest_sizes(table, sizes);
        json_write_uint64(json, "clusters", table->clusters);
        json_open_container(json, "largest_sizes", '[');
        for (size_t i = 0; i < size_count; i++)
            json_write_uint64(json, nullptr, sizes[i]);
        json_close_container(json, ']');
    }
    if (table->probabilities) json_write_uint64(json, "noise", table->noise_count);
    if (table->replacements) json_write_uint64(json, "bridges", table->bridge_count);
    if (job->options->linkage)
        json_write_number(json, "disconnected_height", format_disconnected_height(job).text);
}

/* Writes the JSON object of `job`, except for its closing brace. */
static void open_json_report(json_writer *json, const solve_job *job, report_section section) {
    const command_options *options = job->options;
    const mst_graph_info *graph = mst_graph_describe(job->graph);
    const mst_source_info *source = mst_graph_describe_source(job->graph);
    const mst_forest_info *forest = get_forest_info(job);
    double total_ms = get_time_ms() - job->start_ms;
    json_open_container(json, nullptr, '{');
    json_write_string(json, "file", job->path);
    if (*source->archive_member) json_write_string(json, "archive_member", source->archive_member);
    json_write_string(json, "format", graph->format);
    json_write_string(json, "device", graph->device == MST_GPU ? "gpu" : "cpu");
    json_write_uint64(json, "vertices", graph->vertices);
    json_write_uint64(json, "entries", graph->entries);
    write_json_edge_count(json, "edges", graph->edges, graph);
    if (!section.omits_forest) {
        json_write_uint64(json, "components", forest->components);
        json_write_uint64(json, "forest_edges", forest->edges);
        json_write_number(json, "total_weight", forest->total_text);
    }
    json_write_bool(json, "weighted", graph->weighted);
    json_write_uint64(json, "loops", graph->loops);
    write_json_edge_count(json, "zero_edges", graph->zero_edges, graph);
    write_json_edge_count(json, "conflicting_repeats", graph->conflicts, graph);
    if (*source->u_column) json_write_string(json, "u_column", source->u_column);
    if (*source->v_column) json_write_string(json, "v_column", source->v_column);
    if (*graph->weight_column) json_write_string(json, "weight_column", graph->weight_column);
    if (source->dimension > 0) {
        json_write_uint64(json, "dimension", source->dimension);
        json_write_string(json, "metric", metric_names[options->read.metric]);
        json_write_uint64(json, "min_samples", get_min_samples(&options->read));
    }
    if (options->has_top) json_write_edges(json, "top", job->graph, job->top_edges, job->top_count);
    if (options->verify) write_verification_json(json, &job->verifier);
    write_json_query(json, job);
    if (section.write_json) section.write_json(json, job, section.state);
    if (!options->timings) return;
    json_open_container(json, "timings_ms", '{');
    write_json_time(json, "startup", graph->startup_ms);
    write_json_time(json, "read", graph->read_ms);
    write_json_time(json, "build", graph->build_ms);
    write_json_time(json, "solve", forest->solve_ms);
    if (options->command->id & QUERY_COMMANDS) write_json_time(json, "query", get_query_ms(job));
    write_json_time(json, "total", total_ms);
    json_close_container(json, '}');
}

void print_field(FILE *stream, const char *label, const char *format, ...) {
    char value[PATH_MAX + 64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    mst_make_printable(value);
    if (label) fprintf(stream, "  %-13s ", label);
    fprintf(stream, "%s\n", value);
}

static void print_query_summary(FILE *stream, const solve_job *job) {
    const mst_table_info *table = get_table_info(job);
    if (table->labels) print_field(stream, "clusters", "%" PRIu64, table->clusters);
    if (table->clusters > 0) {
        uint64_t sizes[MAX_LISTED_SIZE_COUNT + 1];
        size_t size_count = find_largest_sizes(table, sizes);
        char text[MAX_LISTED_SIZE_COUNT * MST_NUMBER_TEXT];
        for (size_t i = 0, length = 0; i < size_count; i++)
            length += (size_t)snprintf(text + length, sizeof text - length, "%s%" PRIu64,
                                       i ? ", " : "", sizes[i]);
        print_field(stream, "largest sizes", "%s%s", text,
                    size_count < table->clusters ? ", ..." : "");
    }
    if (table->probabilities) print_field(stream, "noise", "%" PRIu64, table->noise_count);
    if (table->replacements)
        print_field(stream, "bridges", "%" PRIu64 " (forest edges without a replacement)",
                    table->bridge_count);
    number_text height = format_disconnected_height(job);
    if (*height.text)
        print_field(stream, "linkage", "components merge at disconnected_height %s", height.text);
}

static void print_graph_summary(FILE *stream, const solve_job *job) {
    const mst_graph_info *graph = mst_graph_describe(job->graph);
    const mst_source_info *source = mst_graph_describe_source(job->graph);
    print_field(stream, nullptr, "%s (%s, on the %s)", job->path, graph->format,
                graph->device == MST_GPU ? "GPU" : "CPU");
    if (*source->archive_member) print_field(stream, "member", "%s", source->archive_member);
    print_field(stream, "vertices", "%" PRIu64, graph->vertices);
    if (source->dimension > 0)
        print_field(stream, "points", "dimension %" PRIu64 ", %s metric, min_samples %" PRIu64,
                    source->dimension, metric_names[job->options->read.metric],
                    get_min_samples(&job->options->read));
    else if (graph->batched)
        print_field(stream, "entries", "%" PRIu64 " (solved in parts, so repeats are not counted)",
                    graph->entries);
    else if (graph->entries != graph->edges)
        print_field(stream, "edges", "%" PRIu64 " (from %" PRIu64 " entries)", graph->edges,
                    graph->entries);
    else
        print_field(stream, "edges", "%" PRIu64, graph->edges);
    if (graph->loops) print_field(stream, "loops", "%" PRIu64 " (ignored)", graph->loops);
    if (graph->conflicts)
        print_field(stream, "repeats", "%" PRIu64 " (edges with several weights; the %s counts)",
                    graph->conflicts, job->options->read.maximum ? "heaviest" : "lightest");
    if (graph->zero_edges)
        print_field(stream, "zero weights", "%" PRIu64 " (kept as edges; --drop-zeros omits them)",
                    graph->zero_edges);
    if (*source->u_column)
        print_field(stream, "endpoints", "columns %s and %s", source->u_column, source->v_column);
    if (*graph->weight_column) print_field(stream, "weights", "column %s", graph->weight_column);
    if (!graph->weighted) print_field(stream, "weights", "unweighted: every edge counts 1");
}

static void print_summary(FILE *stream, const solve_job *job, report_section section) {
    const command_options *options = job->options;
    const mst_graph_info *graph = mst_graph_describe(job->graph);
    const mst_forest_info *forest = get_forest_info(job);
    double total_ms = get_time_ms() - job->start_ms;
    print_graph_summary(stream, job);
    if (!section.omits_forest) {
        print_field(stream, "components", "%" PRIu64 "%s", forest->components,
                    forest->components > 1 ? " (the graph is disconnected)" : "");
        print_field(stream, "forest edges", "%" PRIu64, forest->edges);
        print_field(stream, "total weight", "%s%s", forest->total_text,
                    options->read.maximum ? " (of the maximum forest)" : "");
    }
    if (options->verify)
        print_field(stream, "verified", "%s",
                    job->verifier.reply.result == RESULT_VALID_FOREST ? "yes, igraph agrees"
                                                                      : "NO");
    print_query_summary(stream, job);
    if (section.print_text) section.print_text(stream, job, section.state);
    if (options->timings) {
        char query[48] = "";
        if (options->command->id & QUERY_COMMANDS)
            snprintf(query, sizeof query, ", query %.1f", get_query_ms(job));
        print_field(stream, "time", "%.1f ms (startup %.1f, read %.1f, build %.1f, solve %.2f%s)",
                    total_ms, graph->startup_ms, graph->read_ms, graph->build_ms, forest->solve_ms,
                    query);
    }
    if (job->top_count)
        print_edge_table(stream,
                         options->among_graph ? "heaviest edges of the graph"
                                              : "heaviest edges of the forest",
                         job->graph, job->top_edges, job->top_count);
    if (section.print_tables) section.print_tables(stream, job, section.state);
}

FILE *get_report_stream(const command_options *options) {
    return is_standard_output(options->output_path) ? stderr : stdout;
}

void print_json_failure(const solve_job *job, const char *error) {
    json_writer json = {.stream = get_report_stream(job->options)};
    json_open_container(&json, nullptr, '{');
    json_write_string(&json, "file", job->path);
    json_write_string(&json, "error", error);
    json_close_container(&json, '}');
}

void print_extended_report(const solve_job *job, report_section section) {
    const command_options *options = job->options;
    FILE *stream = get_report_stream(options);
    bool omits_bridges = get_table_info(job)->replacements && options->top_count > 0;
    if (options->json) {
        json_writer json = {.stream = stream};
        open_json_report(&json, job, section);
        json_close_container(&json, '}');
    } else if (options->output_path || !job->table) {
        print_summary(stream, job, section);
    } else if (options->timings || (omits_bridges && !options->quiet)) {
        print_summary(stderr, job, section);
    }
}

void print_report(const solve_job *job) {
    print_extended_report(job, (report_section){});
}

int print_table_report(const solve_job *job, const char *json_key) {
    const char *path = job->options->output_path;
    if (path || !job->options->json) {
        mst_status status = mst_table_write(job->table, path ? path : "-", nullptr);
        if (status == MST_OK) print_report(job);
        return check_library_status(job->context, status);
    }
    json_writer json = {.stream = stdout};
    open_json_report(&json, job, (report_section){});
    json_write_key(&json, json_key);
    /* The library writes to the descriptor, bypassing stdout's buffer. */
    if (flush_standard_output() != STATUS_OK) return STATUS_FAILED;
    mst_write_options options = {.size = sizeof options, .format = "json"};
    mst_status status = mst_table_write(job->table, "-", &options);
    if (status == MST_OK) json_close_container(&json, '}');
    return check_library_status(job->context, status);
}
