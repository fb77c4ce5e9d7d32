#include "graph/build/renumber.h"

#include "graph/build/memory_estimate.h"
#include "graph/build/renumber_kernels.h"

static bool allocate_ids(msti_csr *graph, size_t row_count) {
    if (row_count > MSTI_MAX_ROWS)
        return msti_set_input_error(graph->device->error, 0,
                                    "%zu vertices with edges exceed the limit of %u", row_count,
                                    MSTI_MAX_ROWS);
    graph->row_count = (uint32_t)row_count;
    if (!graph->vertices.is_declared) graph->vertices.count = row_count;
    graph->ids = msti_alloc(graph->device, row_count, sizeof *graph->ids);
    return graph->ids != nullptr;
}

static bool renumber_by_table(const msti_builder *builder, msti_csr *graph) {
    msti_device *device = graph->device;
    size_t table_size = builder->max_id + 1;
    uint32_t *table = msti_alloc(device, table_size, sizeof *table);
    if (!table) return false;
    msti_fill(device, table, 0, table_size * sizeof *table);
    for (size_t i = 0; i < builder->run_count; i++) {
        msti_items run = builder->runs[i].items;
        msti_flag_ids(device, (msti_flag_ids_args){run.keys, table}, run.count);
    }
    msti_selection used_ids;
    msti_rank_ids_args args = {.table = table};
    bool ok = msti_rank_ids_count(device, args, table_size, &used_ids);
    if (ok) ok = allocate_ids(graph, used_ids.count);
    args.ids = graph->ids;
    if (ok) ok = msti_rank_ids_emit(device, args, &used_ids);
    /* If every id occurs, the table is the identity. */
    for (size_t i = 0; ok && graph->row_count < table_size && i < builder->run_count; i++) {
        msti_items run = builder->runs[i].items;
        msti_look_up_rows(device, (msti_look_up_rows_args){run.keys, table}, run.count);
    }
    msti_free(device, table);
    return ok;
}

static bool renumber_by_sort(const msti_builder *builder, msti_csr *graph) {
    msti_device *device = graph->device;
    msti_items endpoints = {.count = 2 * builder->entry_count, .key_width = 8, .value_width = 8};
    bool ok = msti_alloc_items(device, &endpoints);
    for (size_t i = 0, offset = 0; ok && i < builder->run_count; i++) {
        const msti_run *run = &builder->runs[i];
        msti_list_endpoints_args args = {run->items.keys, run->high_pairs,
                                         (uint64_t *)endpoints.keys + offset,
                                         (msti_pair_half **)endpoints.values + offset};
        msti_list_endpoints(device, args, 2 * run->items.count);
        offset += 2 * run->items.count;
    }
    msti_selection distinct_ids;
    msti_rank_endpoints_args args = {endpoints.keys, endpoints.values, nullptr};
    if (ok) ok = msti_radix_sort(device, endpoints);
    if (ok) ok = msti_rank_endpoints_count(device, args, endpoints.count, &distinct_ids);
    if (ok) ok = allocate_ids(graph, distinct_ids.count);
    args.ids = graph->ids;
    if (ok) ok = msti_rank_endpoints_emit(device, args, &distinct_ids);
    msti_free_items(device, &endpoints);
    return ok;
}

bool msti_assign_rows(const msti_builder *builder, msti_csr *graph) {
    msti_renumbering method =
        msti_select_renumbering(msti_get_graph_size(builder, graph->vertices));
    if (method == MSTI_RENUMBER_BY_TABLE) return renumber_by_table(builder, graph);
    if (method == MSTI_RENUMBER_BY_SORT) return renumber_by_sort(builder, graph);
    graph->row_count = (uint32_t)graph->vertices.count;
    return true;
}
