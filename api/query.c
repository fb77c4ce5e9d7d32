#include "api/query.h"

#include "pipeline/cpu_fallback.h"

static bool run_on_device(msti_device *host, msti_forest *forest, msti_merge_tree *tree,
                          msti_query query, mst_location location) {
    msti_output_set outputs =
        msti_open_outputs(forest->graph->device, location.on_gpu, location.stream);
    query.outputs = &outputs;
    size_t bytes = query.item_count * query.item_bytes;
    size_t alignment = query.item_bytes == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
    void *output = msti_add_output(&outputs, query.array, bytes / alignment, alignment, query.name);
    /* Touch the pages in parallel: a download would fault them in one by one, on one thread. */
    if (output && output != query.array) msti_fill(host, query.array, 0, bytes);
    if (!msti_has_error(host->error)) query.run(&query, forest, tree, output);
    msti_close_outputs(&outputs);
    return !msti_has_error(host->error);
}

static bool run_on_host_copy(msti_device *host, const msti_forest *source, msti_query query) {
    msti_csr graph;
    if (!msti_copy_csr(source->graph, host, &graph)) return false;
    msti_merge_tree tree = {};
    msti_forest forest = *source;
    forest.graph = &graph;
    forest.edge_indices = msti_alloc(host, forest.edge_count, sizeof *forest.edge_indices);
    if (forest.edge_indices &&
        msti_download(source->graph->device, forest.edge_indices, source->edge_indices,
                      forest.edge_count * sizeof *forest.edge_indices))
        run_on_device(host, &forest, &tree, query, (mst_location){});
    msti_free_merge_tree(&tree);
    msti_free_forest(&forest);
    msti_free_csr(&graph);
    return !msti_has_error(host->error);
}

bool msti_run_query(mst_forest *forest, msti_query query, const mst_location *given_location) {
    mst_context *context = forest->graph->context;
    msti_runtime *runtime = &context->runtime;
    mst_location location;
    if (!msti_load_options(&runtime->error, &location, given_location)) return false;
    if (!msti_check_array(context, query.array, query.item_count, query.name)) return false;
    if (run_on_device(&runtime->host, &forest->forest, &forest->merge_tree, query, location))
        return true;
    /* A query may need more GPU memory than the solve did, whichever device was requested. */
    if (location.on_gpu || !msti_fall_back_to_host(runtime, MST_AUTO, &runtime->error))
        return false;
    return run_on_host_copy(&runtime->host, &forest->forest, query);
}
