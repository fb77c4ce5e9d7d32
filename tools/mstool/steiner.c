#include "steiner.h"

#include <inttypes.h>

#include "messages.h"
#include "output.h"
#include "paths.h"
#include "progress.h"
#include "report.h"

static void write_tree_json(json_writer *json, const solve_job *job, const void *state) {
    const mst_forest_info *forest = mst_forest_describe(job->forest);
    const mst_steiner_info *steiner = mst_forest_describe_steiner(job->forest);
    json_write_uint64(json, "terminals", steiner->terminal_count);
    json_write_uint64(json, "trees", steiner->tree_count);
    json_write_uint64(json, "iterations", steiner->iterations);
    json_write_uint64(json, "forest_edges", forest->edges);
    json_write_number(json, "total_weight", forest->total_text);
}

static void print_tree_summary(FILE *stream, const solve_job *job, const void *state) {
    const mst_forest_info *forest = mst_forest_describe(job->forest);
    const mst_steiner_info *steiner = mst_forest_describe_steiner(job->forest);
    print_field(stream, "terminals", "%" PRIu64, steiner->terminal_count);
    if (steiner->tree_count > 1)
        print_field(stream, "trees", "%" PRIu64 " (the terminals are in different components)",
                    steiner->tree_count);
    print_field(stream, "forest edges", "%" PRIu64, forest->edges);
    print_field(stream, "total weight", "%s", forest->total_text);
}

static int read_graph(solve_job *job) {
    const command_options *options = job->options;
    mst_read_options read_options = options->read;
    /* The search runs on the host, so a graph on the GPU would only be copied back. */
    if (read_options.device == MST_AUTO) read_options.device = MST_CPU;
    if (!options->quiet) enable_progress(&read_options);
    mst_status status = options->read_graph(job->context, job->path, &read_options, &job->graph);
    clear_progress();
    return check_library_status(job->context, status);
}

static int compute_tree(solve_job *job) {
    const command_options *options = job->options;
    size_t listed_count = 0;
    mst_graph_get_terminals(job->graph, &listed_count);
    if (!options->terminals_path && listed_count == 0)
        return print_error(STATUS_USAGE, "%s lists no terminals; pass --terminals FILE",
                           get_input_name(job->path));
    mst_steiner_options steiner_options = {.size = sizeof steiner_options,
                                           .has_iterations = options->has_iterations,
                                           .iterations = options->iteration_count};
    mst_status status = mst_solve_steiner_from_file(job->graph, options->terminals_path,
                                                    &steiner_options, &job->forest);
    clear_progress();
    return check_library_status(job->context, status);
}

static int run_steiner(mst_context *context, const command_options *options) {
    if (options->operand_count != 1) exit_with_usage_error("steiner takes one graph file");
    if (options->read.maximum)
        exit_with_usage_error("--maximum does not apply to 'mstool steiner'");
    int status = prepare_forest_output(context, options);
    if (status != STATUS_OK) return status;

    solve_job job = create_job(context, options, options->operands[0]);
    status = read_graph(&job);
    if (status == STATUS_OK) status = compute_tree(&job);
    if (status == STATUS_OK) status = write_forest(context, options, job.forest);
    if (status == STATUS_OK)
        print_extended_report(&job, (report_section){.write_json = write_tree_json,
                                                     .print_text = print_tree_summary,
                                                     .omits_forest = true});
    free_job(&job);
    return status;
}

const subcommand steiner_subcommand = {
    .id = COMMAND_STEINER,
    .name = "steiner",
    .synopsis = "steiner FILE",
    .summary = "a light tree that connects given vertices",
    .description =
        "Finds a light tree that connects some vertices, the terminals, through any others. It is\n"
        "a heuristic: more iterations take longer, and never give a heavier tree.\n"
        "\n"
        "  mstool steiner roads.gr --terminals depots.txt -o tree.tsv\n"
        "  mstool steiner d04.stp --iterations 100\n",
    .run = run_steiner,
};
