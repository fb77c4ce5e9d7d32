#include "verify.h"

#include "messages.h"
#include "solve.h"
#include "verifier_client.h"

static int verify_forest_file(mst_context *context, const command_options *options,
                              verifier_client *verifier) {
    const char *graph_path = options->operands[0];
    const char *forest_path = options->operands[1];
    mst_read_options graph_options = options->read;
    if (start_verifier(verifier, &options->context, &graph_options) != STATUS_OK)
        return STATUS_FAILED;
    mst_graph_info graph;
    mst_status status = mst_read_entries(context, graph_path, &graph_options, &graph);
    if (status != MST_OK) return check_library_status(context, status);

    mst_read_options forest_options = options->read_forest;
    forest_options.unweighted = graph_options.unweighted;
    prepare_forest_file(verifier, &forest_options);
    set_input_role(INPUT_FOREST);
    mst_graph_info forest;
    status = mst_read_entries(context, forest_path, &forest_options, &forest);
    if (status != MST_OK) return check_library_status(context, status);
    return finish_verifier(verifier, forest_path, &graph_options, &graph, &forest);
}

static int run_verify(mst_context *context, const command_options *options) {
    if (options->operand_count < 1 || options->operand_count > 2)
        exit_with_usage_error("verify takes a graph and, optionally, a forest");
    if (options->operand_count == 1) {
        const mst_read_options *forest = &options->read_forest;
        if (forest->format || forest->columns || forest->header || forest->decimal_mark)
            exit_with_usage_error("the --forest-* options need a FOREST operand");
        command_options solve_options = *options;
        solve_options.verify = true;
        return solve_subcommand.run(context, &solve_options);
    }

    verifier_client verifier;
    int status = verify_forest_file(context, options, &verifier);
    if (options->json && (status == STATUS_OK || status == STATUS_INVALID_FOREST)) {
        json_writer json = {.stream = stdout};
        json_open_container(&json, nullptr, '{');
        json_write_string(&json, "file", options->operands[0]);
        json_write_string(&json, "forest", options->operands[1]);
        write_verification_json(&json, &verifier);
        json_close_container(&json, '}');
    } else if (status == STATUS_OK) {
        printf("verified: igraph agrees that this is a %s spanning forest\n",
               options->read.maximum ? "maximum" : "minimum");
    }
    stop_verifier(&verifier);
    return status;
}

const subcommand verify_subcommand = {
    .id = COMMAND_VERIFY,
    .name = "verify",
    .synopsis = "verify GRAPH [FOREST]",
    .summary = "check a forest against igraph",
    .description =
        "Checks that a forest's edges are in the graph with those weights, that it is acyclic,\n"
        "and that its components and sorted weights equal those of igraph's forest.\n"
        "\n"
        "  mstool verify roads.gr             check mstool's own forest\n"
        "  mstool verify roads.gr other.tsv   check one from any tool, in any format\n",
    .details = "The input options describe GRAPH.\n",
    .run = run_verify,
};
