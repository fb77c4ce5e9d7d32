#include "generate.h"

#include "messages.h"

static int run_generate(mst_context *context, const command_options *options) {
    if (options->operand_count != 2 || !options->output_path)
        exit_with_usage_error("generate takes a family, a size and -o OUT");
    mst_generate_options graph = options->generate;
    graph.family = options->operands[0];
    if (!parse_count(options->operands[1], &graph.vertices))
        exit_with_usage_error("the size is a number of vertices, such as 1000 or 24e6, not '%s'",
                              options->operands[1]);
    mst_status status = mst_generate(context, &graph, options->output_path, &options->write);
    return check_library_status(context, status);
}

const subcommand generate_subcommand = {
    .id = COMMAND_GENERATE,
    .name = "generate",
    .synopsis = "generate FAMILY SIZE -o OUT",
    .summary = "generate a synthetic graph",
    .description = "Generates a graph of SIZE vertices. The same seed gives the same file.\n"
                   "\n"
                   "  mstool generate road 24e6 -o road.gr\n"
                   "  mstool generate kron 4194304 --real --seed 7 -o kron.mtx\n",
    .details = "\n"
               "Families:\n"
               "  road       61% of a lattice's edges, ids in blocks, log-normal weights\n"
               "  grid       a square lattice, with uniform weights\n"
               "  mesh       a lattice with diagonals, and 10,000 distinct weights\n"
               "  kron       Graph500's R-MAT, with 16 edges per vertex and permuted ids\n"
               "  random     uniform, of mean degree 8\n"
               "  dense      uniform, of mean degree 256\n"
               "  scattered  road, with permuted ids\n"
               "  ties       a lattice in which every weight is 1\n"
               "  path       a path, with descending weights\n"
               "  star       a star, whose center is the last vertex\n"
               "  planted    a random tree with weights cycling 1 to 4, among heavier edges\n",
    .run = run_generate,
};
