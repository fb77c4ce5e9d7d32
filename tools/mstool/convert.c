#include "convert.h"

#include "messages.h"
#include "progress.h"

static int run_convert(mst_context *context, const command_options *options) {
    if (options->operand_count != 2) exit_with_usage_error("convert takes an input and an output");
    const char *output_path = options->operands[1];
    mst_status status = mst_check_output(context, output_path, &options->write);
    if (status != MST_OK) return check_library_status(context, status);

    mst_read_options read_options = options->read;
    if (!options->quiet) enable_progress(&read_options);
    mst_graph *graph = nullptr;
    status = mst_graph_read(context, options->operands[0], &read_options, &graph);
    clear_progress();
    if (status == MST_OK) status = mst_graph_write(graph, output_path, &options->write);
    mst_graph_free(graph);
    return check_library_status(context, status);
}

const subcommand convert_subcommand = {
    .id = COMMAND_CONVERT,
    .name = "convert",
    .synopsis = "convert IN OUT",
    .summary = "write a graph in another format",
    .description = "Writes the graph that mstool would solve: each edge once, without loops.\n"
                   "\n"
                   "  mstool convert roads.gr.gz roads.mtx\n"
                   "  mstool convert --renumber snap.txt snap.egr\n",
    .details = "The extension of OUT selects the format; - is TSV on standard output.\n",
    .run = run_convert,
};
