/* The calls that copy a forest to the caller's arrays. */
#include "api/arrays.h"
#include "pipeline/array_export.h"

/* Like msti_validate_arrays, but also checks that `given` matches what `graph` was built from. */
static bool validate_input(const mst_graph *graph, const mst_arrays *given, mst_arrays *options,
                           msti_arrays *input) {
    if (!msti_validate_arrays(graph->context, given, options, input)) return false;
    if (graph->path || input->entry_count != graph->info.entries ||
        (input->has_declared_vertices && input->vertex_count != graph->info.vertices) ||
        msti_has_real_weights(input) != graph->info.real ||
        (input->on_gpu && graph->info.device != MST_GPU))
        return msti_set_error(&graph->context->runtime.error, MST_BAD_ARGUMENT,
                              "the graph was not made from these arrays");
    return true;
}

mst_status mst_forest_columns(mst_forest *forest, const mst_columns *columns) {
    const mst_graph *graph = forest->graph;
    mst_columns output;
    mst_arrays options = {};
    msti_arrays input = {};
    bool ok = msti_load_options(&graph->context->runtime.error, &output, columns);
    if (ok && output.indices && forest->forest.edge_count > 0)
        ok = validate_input(graph, output.input, &options, &input);
    if (ok) msti_export_columns(&forest->forest, &output, &input, options.stream);
    return msti_finish_call(graph->context, graph->path);
}

mst_status mst_forest_extract(const mst_forest *forest, const mst_arrays *input, void *rows,
                              void *targets, void *weights) {
    mst_arrays options;
    msti_arrays arrays;
    if (validate_input(forest->graph, input, &options, &arrays))
        msti_export_entries(&forest->forest, &arrays, options.stream,
                            (msti_extracted_arrays){rows, targets, weights});
    return msti_finish_call(forest->graph->context, forest->graph->path);
}
