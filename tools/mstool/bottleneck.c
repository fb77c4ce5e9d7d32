#include "bottleneck.h"

#include "messages.h"
#include "progress.h"
#include "report.h"
#include "text_table.h"

/* The state is the info of the path's table, or null without --path. */
static void write_bottleneck(json_writer *json, const solve_job *job, const void *state) {
    const mst_bottleneck *bottleneck = mst_table_describe(job->table)->bottlenecks;
    const mst_table_info *path = state;
    json_write_vertex(json, "u", job->graph, bottleneck->pair.u);
    json_write_vertex(json, "v", job->graph, bottleneck->pair.v);
    json_write_bool(json, "connected", bottleneck->connected);
    if (bottleneck->has_edge)
        json_write_edge(json, "bottleneck", job->graph, bottleneck->edge);
    else
        json_write_number(json, "bottleneck", nullptr);
    if (path && bottleneck->connected)
        json_write_edges(json, "path", job->graph, path->path_edges, path->rows);
    else if (path)
        json_write_number(json, "path", nullptr);
}

static void print_vertex(const char *prefix, const mst_graph *graph, uint64_t id) {
    cell_text cell;
    mst_make_printable(format_vertex(graph, id, &cell));
    printf("%s%s", prefix, cell.text);
}

/* `path` is null without --path. */
static void print_bottleneck(const solve_job *job, const mst_table_info *path) {
    const mst_bottleneck *bottleneck = mst_table_describe(job->table)->bottlenecks;
    print_vertex("from ", job->graph, bottleneck->pair.u);
    print_vertex(" to ", job->graph, bottleneck->pair.v);
    if (!bottleneck->has_edge) {
        printf(": no bottleneck, as %s\n",
               bottleneck->connected ? "the path is empty" : "there is no path");
        return;
    }
    cell_text cell;
    print_vertex(": the bottleneck is the edge ", job->graph, bottleneck->edge.u);
    print_vertex(" ", job->graph, bottleneck->edge.v);
    printf(", of weight %s\n", format_weight(job->graph, bottleneck->edge.weight, &cell));
    if (!path) return;
    snprintf(cell.text, sizeof cell.text, "the path, of %zu edge%s", (size_t)path->rows,
             path->rows == 1 ? "" : "s");
    print_edge_table(stdout, cell.text, job->graph, path->path_edges, path->rows);
}

static int query_pair(solve_job *job, const void *unused) {
    const command_options *options = job->options;
    mst_pair pair = {};
    mst_table *path_table = nullptr;
    mst_status status = mst_graph_parse_vertex(job->graph, options->operands[1], &pair.u);
    if (status == MST_OK)
        status = mst_graph_parse_vertex(job->graph, options->operands[2], &pair.v);
    /* The path comes first, as it is faster while the forest is not sorted. */
    if (status == MST_OK && options->shows_path)
        status = mst_forest_path(job->forest, pair, &path_table);
    if (status == MST_OK) status = mst_forest_bottlenecks(job->forest, &pair, 1, &job->table);
    clear_progress();
    if (status == MST_OK) {
        const mst_table_info *path = path_table ? mst_table_describe(path_table) : nullptr;
        if (path) job->query_ms = path->query_ms;
        if (!options->json) print_bottleneck(job, path);
        print_extended_report(job, (report_section){write_bottleneck, .state = path});
    }
    mst_table_free(path_table);
    return check_library_status(job->context, status);
}

static int query_pairs_file(solve_job *job, const void *path) {
    mst_status status = mst_forest_bottlenecks_of_file(job->forest, path, &job->table);
    if (status != MST_OK) return check_library_status(job->context, status);
    return print_table_report(job, "bottlenecks");
}

static int run_bottleneck(mst_context *context, const command_options *options) {
    const char *pairs_path = options->pairs_path;
    if (options->operand_count != (pairs_path ? 1 : 3))
        exit_with_usage_error("bottleneck takes a graph, and either two vertices or --pairs FILE");
    if (options->output_path && !pairs_path) exit_with_usage_error("-o needs --pairs");
    if (options->shows_path && pairs_path)
        exit_with_usage_error("--path takes two vertices, not --pairs");
    if (pairs_path) return run_query(context, options, query_pairs_file, pairs_path);
    return run_query(context, options, query_pair, nullptr);
}

const subcommand bottleneck_subcommand = {
    .id = COMMAND_BOTTLENECK,
    .name = "bottleneck",
    .synopsis = "bottleneck FILE U V [--path]",
    .summary = "the heaviest edge on the minimax path",
    .description =
        "Finds the heaviest edge on the forest's path between two vertices, which is the minimum\n"
        "over all paths. Under --maximum it finds the lightest, the widest path's capacity.\n"
        "\n"
        "  mstool bottleneck roads.gr 17 4242\n"
        "  mstool bottleneck flights.csv Oslo Lima --path\n"
        "  mstool bottleneck roads.gr --pairs trips.tsv\n",
    .details = "       mstool bottleneck FILE --pairs FILE\n",
    .run = run_bottleneck,
};
