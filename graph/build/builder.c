#include "graph/build/builder.h"

#include <stdlib.h>

#include "graph/build/build_kernels.h"
#include "graph/build/renumber.h"

/* Moves all runs to the graph's device, and converts their weights to the graph's type. */
static bool gather_runs(msti_builder *builder, msti_csr *graph) {
    for (size_t i = 0; i < builder->run_count; i++) {
        msti_run *run = &builder->runs[i];
        if (!msti_move_run(run, graph->device)) return false;
        if (run->is_real != graph->encoding.is_real)
            msti_convert_to_reals(graph->device, (msti_convert_to_reals_args){run->items.values},
                                  run->items.count);
    }
    return true;
}

static int compare_sizes_descending(const void *left, const void *right) {
    size_t left_count = ((const msti_run *)left)->items.count;
    size_t right_count = ((const msti_run *)right)->items.count;
    return (left_count < right_count) - (left_count > right_count);
}

/* Leaves at most one run, which is sorted. Always merging the two smallest runs moves the fewest
 * bytes. */
static bool sort_runs(msti_builder *builder, msti_device *device) {
    for (size_t i = 0; i < builder->run_count; i++)
        if (!msti_radix_sort(device, builder->runs[i].items)) return false;
    for (; builder->run_count > 1; builder->run_count--) {
        qsort(builder->runs, builder->run_count, sizeof *builder->runs, compare_sizes_descending);
        msti_run *smallest = &builder->runs[builder->run_count - 2];
        msti_items merged = smallest[0].items;
        merged.count += smallest[1].items.count;
        bool ok = msti_alloc_items(device, &merged);
        if (ok) ok = msti_merge_items(device, smallest[0].items, smallest[1].items, merged);
        msti_free_run(&smallest[0]);
        msti_free_run(&smallest[1]);
        smallest[0].items = merged;
        if (!ok) return false;
    }
    return true;
}

/* Sets the edge arrays and the statistics of `graph` from the builder's sorted run. */
static bool build_edges(const msti_builder *builder, bool drop_zeros, msti_csr *graph) {
    msti_device *device = graph->device;
    msti_items sorted = builder->run_count ? builder->runs[0].items : (msti_items){};
    msti_deduplicate_args args = {.pairs = sorted.keys,
                                  .weights = sorted.values,
                                  .count = sorted.count,
                                  .row_base = graph->ids ? 0 : (uint32_t)graph->vertices.first_id,
                                  .drop_zeros = drop_zeros,
                                  .graph = *graph};
    msti_selection edges;
    if (!msti_deduplicate_count(device, args, args.count, &edges)) return false;
    if (edges.count > MSTI_MAX_EDGES)
        return msti_set_input_error(device->error, 0, "%zu distinct edges exceed the limit of %u",
                                    edges.count, MSTI_MAX_EDGES);
    graph->edge_count = (uint32_t)edges.count;
    graph->self_loop_count = edges.sums[MSTI_SUM_SELF_LOOPS];
    graph->zero_edge_count = edges.sums[MSTI_SUM_ZERO_EDGES];
    graph->conflict_count = edges.sums[MSTI_SUM_CONFLICTS];
    graph->encoding.is_32_bit = edges.sums[MSTI_SUM_64_BIT_WEIGHTS] == 0;
    graph->sources = msti_alloc(device, edges.count, sizeof *graph->sources);
    graph->targets = msti_alloc(device, edges.count, sizeof *graph->targets);
    graph->keys = msti_alloc(device, edges.count, msti_get_key_width(graph->encoding));
    if (!graph->sources || !graph->targets || !graph->keys) return false;
    args.graph = *graph;
    return msti_deduplicate_emit(device, args, &edges);
}

static bool build_offsets(msti_csr *graph) {
    size_t offset_count = (size_t)graph->row_count + 1;
    graph->offsets = msti_alloc(graph->device, offset_count, sizeof *graph->offsets);
    if (!graph->offsets) return false;
    /* A large group saves binary searches, but leaves a GPU with too few, serial threads. */
    msti_find_offsets_args args = {*graph, graph->device->gpu ? 4 : 64};
    msti_find_offsets(graph->device, args, msti_divide_up(offset_count, args.rows_per_group));
    return msti_synchronize(graph->device);
}

bool msti_build_csr(msti_builder *builder, msti_device *device, msti_vertex_set vertices,
                    msti_build_options options, msti_csr *graph) {
    *graph = (msti_csr){.device = device,
                        .vertices = vertices,
                        .encoding = {.is_real = options.is_real, .maximum = options.maximum}};
    bool ok = gather_runs(builder, graph);
    if (ok) ok = msti_assign_rows(builder, graph);
    if (ok) ok = sort_runs(builder, device);
    if (ok) ok = build_edges(builder, options.drop_zeros, graph);
    msti_clear_builder(builder);
    if (!ok) return false;
    return build_offsets(graph);
}
