#include "job.h"

#include <stdlib.h>

#include "messages.h"
#include "progress.h"

solve_job create_job(mst_context *context, const command_options *options, const char *path) {
    return (solve_job){
        .context = context, .options = options, .path = path, .start_ms = get_time_ms()};
}

static int find_top_edges(solve_job *job) {
    bool among_graph = job->options->among_graph;
    uint64_t edge_count = among_graph ? mst_graph_describe(job->graph)->edges
                                      : mst_forest_describe(job->forest)->edges;
    job->top_count = job->options->top_count < edge_count ? job->options->top_count : edge_count;
    job->top_edges = calloc(job->top_count + 1, sizeof *job->top_edges);
    if (!job->top_edges) return print_error(STATUS_FAILED, "%s: out of memory", job->path);
    mst_status status = among_graph ? mst_graph_top(job->graph, job->top_count, job->top_edges)
                                    : mst_forest_top(job->forest, job->top_count, job->top_edges);
    return check_library_status(job->context, status);
}

static int verify_computed_forest(solve_job *job) {
    const mst_graph_info *graph = mst_graph_describe(job->graph);
    size_t edge_count = mst_forest_describe(job->forest)->edges;
    mst_edge *edges = calloc(edge_count + 1, sizeof *edges);
    if (!edges) return print_error(STATUS_FAILED, "%s: out of memory", job->path);
    int status = check_library_status(job->context, mst_forest_edges(job->forest, edges));
    job->verifier.batch_kind = MESSAGE_FOREST_BATCH;
    if (status == STATUS_OK) send_edges(&job->verifier, edges, edge_count, graph->real);
    free(edges);
    if (status != STATUS_OK) return status;
    return finish_verifier(&job->verifier, job->path, &job->options->read, graph, nullptr);
}

int run_job(solve_job *job, mst_read_options read_options) {
    const command_options *options = job->options;
    if (options->verify &&
        start_verifier(&job->verifier, &options->context, &read_options) != STATUS_OK)
        return STATUS_FAILED;
    if (!options->quiet) enable_progress(&read_options);
    mst_status result = options->read_graph(job->context, job->path, &read_options, &job->graph);
    if (result == MST_OK) result = mst_solve(job->graph, &job->forest);
    clear_progress();
    int status = check_library_status(job->context, result);
    if (status == STATUS_OK && options->has_top) status = find_top_edges(job);
    if (status == STATUS_OK && options->verify) status = verify_computed_forest(job);
    return status;
}

void free_job(solve_job *job) {
    stop_verifier(&job->verifier);
    free(job->top_edges);
    mst_table_free(job->table);
    mst_forest_free(job->forest);
    mst_graph_free(job->graph);
}

static mst_status check_query_output(mst_context *context, const command_options *options) {
    const char *path = options->output_path ? options->output_path : "-";
    if (options->command->id == COMMAND_PLOT) return mst_check_plot_output(context, path);
    if (options->linkage) return mst_check_linkage_output(context, path, nullptr);
    return mst_check_table_output(context, path, nullptr);
}

int run_query(mst_context *context, const command_options *options,
              int (*query)(solve_job *job, const void *argument), const void *argument) {
    int status = check_library_status(context, check_query_output(context, options));
    if (status != STATUS_OK) return status;
    solve_job job = create_job(context, options, options->operands[0]);
    status = run_job(&job, options->read);
    /* A query's own input, such as pairs or coordinates, does not take the input options. */
    if (options->pairs_path || options->plot.coordinates) set_input_role(INPUT_AUXILIARY);
    if (status == STATUS_OK) status = query(&job, argument);
    free_job(&job);
    return status;
}
