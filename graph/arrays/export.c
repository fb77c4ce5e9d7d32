#include "graph/arrays/export.h"

#include "graph/arrays/export_kernels.h"
#include "graph/arrays/triangle.h"

static bool match_batch(void *state, msti_device *device, const msti_indexed_batch *input) {
    msti_match_entries_args *args = state;
    args->input = *input;
    msti_match_entries(device, *args, input->batch.count);
    return true;
}

/* Ids from arrays are below 2^63, so the id of the last bucket cannot overflow. */
static bool build_radix_table(const msti_csr *graph, msti_radix_table *table) {
    enum { ROWS_PER_BUCKET = 2 };
    *table = (msti_radix_table){graph->ids, graph->row_count, 0, nullptr};
    if (!graph->ids) return true;
    uint64_t min_id = 0;
    uint64_t max_id = 0;
    if (!msti_download(graph->device, &min_id, graph->ids, sizeof min_id)) return false;
    if (!msti_download(graph->device, &max_id, graph->ids + graph->row_count - 1, sizeof max_id))
        return false;
    while ((max_id - min_id) >> table->shift > graph->row_count / ROWS_PER_BUCKET)
        table->shift++;
    size_t bucket_count = ((max_id - min_id) >> table->shift) + 2;
    table->bucket_rows = msti_alloc(graph->device, bucket_count, sizeof *table->bucket_rows);
    if (!table->bucket_rows) return false;
    msti_fill_radix_table(graph->device, *table, bucket_count);
    return true;
}

static bool match_by_entry(const msti_staged_arrays *input, const msti_csr *graph,
                           const uint32_t *edge_indices, size_t count, uint64_t *input_indices,
                           uint64_t *unmatched_count) {
    msti_device *device = graph->device;
    uint64_t *first_matches = msti_alloc(device, graph->edge_count, sizeof *first_matches);
    if (!first_matches) return false;
    msti_fill(device, first_matches, 0xff, graph->edge_count * sizeof *first_matches);
    msti_match_entries_args match_args = {.graph = *graph, .first_matches = first_matches};
    msti_gather_matches_args gather_args = {first_matches, edge_indices, input_indices};
    bool ok = build_radix_table(graph, &match_args.table);
    if (ok) ok = msti_for_each_array_batch(input, match_batch, &match_args);
    if (ok) ok = msti_gather_matches(device, gather_args, count, unmatched_count);
    msti_free(device, match_args.table.bucket_rows);
    msti_free(device, first_matches);
    return ok;
}

/* Matching by edge requires a CSR with the graph's rows and untransformed weights. It would be
 * quadratic if many of the `count` edges searched the row of a high-degree vertex. */
static bool should_match_by_edge(const msti_staged_arrays *input, const msti_csr *graph,
                                 size_t count) {
    enum { MAX_READS_PER_ENTRY = 16 };
    const msti_arrays *arrays = &input->arrays;
    if (!arrays->offsets.data || graph->ids || arrays->magnitudes || arrays->unweighted)
        return false;
    msti_count_long_rows_args args = {arrays->offsets,
                                      MAX_READS_PER_ENTRY * arrays->entry_count / count};
    uint64_t long_count = 0;
    return msti_count_long_rows(graph->device, args, arrays->vertex_count, &long_count) &&
           long_count == 0;
}

/* Returns false if the device fails, or if `input` is not what the graph was copied from. A match
 * reads seven arrays, so unless few edges are requested, all are matched in sequential order. */
static bool match_triangle(const msti_staged_arrays *input, const msti_csr *graph,
                           const uint32_t *edge_indices, size_t count, uint64_t *input_indices) {
    enum { MAX_MATCHED_EDGES_PER_OUTPUT = 8 };
    msti_device *device = graph->device;
    msti_match_triangle_args args = {*graph, {}, edge_indices, input_indices};
    uint32_t *offsets = nullptr;
    uint64_t *matches = nullptr;
    uint64_t unmatched_count = 0;
    bool ok = msti_view_as_csr(input, &args.arrays, &offsets);
    if (ok && graph->edge_count < count * MAX_MATCHED_EDGES_PER_OUTPUT) {
        args.edge_indices = nullptr;
        args.input_indices = matches = msti_alloc(device, graph->edge_count, sizeof *matches);
        ok = matches != nullptr;
    }
    if (ok)
        ok = msti_match_triangle(device, args, matches ? graph->edge_count : count,
                                 &unmatched_count);
    if (ok && matches && unmatched_count == 0)
        ok = msti_gather_matches(device,
                                 (msti_gather_matches_args){matches, edge_indices, input_indices},
                                 count, &unmatched_count);
    msti_free(device, matches);
    msti_free(device, offsets);
    return ok && unmatched_count == 0;
}

bool msti_find_input_indices(const msti_staged_arrays *input, const msti_csr *graph,
                             const uint32_t *edge_indices, size_t count, uint64_t *input_indices) {
    if (count == 0) return true;
    if (graph->is_input_triangle &&
        match_triangle(input, graph, edge_indices, count, input_indices))
        return true;
    if (msti_has_error(graph->device->error)) return false;
    uint64_t unmatched_count = 0;
    if (should_match_by_edge(input, graph, count)) {
        msti_match_edges_args args = {*graph, input->arrays, edge_indices, input_indices};
        if (!msti_match_edges(graph->device, args, count, &unmatched_count)) return false;
    } else if (!match_by_entry(input, graph, edge_indices, count, input_indices,
                               &unmatched_count)) {
        return false;
    }
    if (unmatched_count > 0)
        return msti_set_error(graph->device->error, MST_BAD_ARGUMENT,
                              "the arrays have changed since the graph was built");
    return true;
}

static bool copy_entries(const msti_staged_arrays *input, const uint64_t *input_indices,
                         size_t count, msti_extracted_arrays output) {
    msti_device *device = input->device;
    size_t flag_count = input->arrays.entry_count + 1; /* the last offset equals the entry count */
    size_t word_count = msti_divide_up(flag_count, MSTI_FLAGS_PER_WORD);
    msti_extraction args = {
        .arrays = input->arrays, .input_indices = input_indices, .output = output};
    args.flag_words =
        msti_alloc(device, word_count, sizeof *args.flag_words + sizeof *args.word_ranks);
    if (!args.flag_words) return false;
    args.word_ranks = (uint32_t *)(args.flag_words + word_count);
    msti_fill(device, args.flag_words, 0, word_count * sizeof *args.flag_words);
    msti_flag_entries(device, args, count);
    msti_selection selection;
    bool ok = msti_rank_flags_count(device, args, flag_count, &selection);
    if (ok) ok = msti_rank_flags_emit(device, args, &selection);
    if (ok) msti_copy_entries(device, args, count);
    if (ok && output.rows && args.arrays.offsets.data)
        msti_compact_offsets(device, args, args.arrays.vertex_count + 1);
    msti_free(device, args.flag_words);
    return ok;
}

/* Flagging and compacting is faster than a radix sort. `sorted_indices` needs a capacity of the
 * graph's edge count. */
static bool sort_edge_indices(const msti_csr *graph, const uint32_t *edge_indices, size_t count,
                              uint32_t *sorted_indices) {
    msti_device *device = graph->device;
    uint8_t *flags = msti_alloc(device, graph->edge_count, sizeof *flags);
    if (!flags) return false;
    msti_fill(device, flags, 0, graph->edge_count);
    msti_flag_edges(device, (msti_flag_edges_args){edge_indices, flags}, count);
    msti_select_flagged_args args = {flags, sorted_indices, graph->edge_count};
    msti_selection selection;
    bool ok = msti_select_flagged_count(device, args, args.count, &selection);
    if (ok) ok = msti_select_flagged_emit(device, args, &selection);
    msti_free(device, flags);
    return ok;
}

/* With the edges in CSR order, matching and copying access the arrays sequentially. */
bool msti_extract_entries(const msti_staged_arrays *input, const msti_csr *graph,
                          const uint32_t *edge_indices, size_t count,
                          msti_extracted_arrays output) {
    msti_device *device = graph->device;
    uint32_t *sorted_indices = msti_alloc(device, graph->edge_count, sizeof *sorted_indices);
    if (!sorted_indices) return false;
    uint64_t *input_indices = msti_alloc(device, count, sizeof *input_indices);
    bool ok = input_indices != nullptr;
    if (ok) ok = sort_edge_indices(graph, edge_indices, count, sorted_indices);
    if (ok) ok = msti_find_input_indices(input, graph, sorted_indices, count, input_indices);
    if (ok) ok = copy_entries(input, input_indices, count, output);
    msti_free(device, input_indices);
    msti_free(device, sorted_indices);
    return ok;
}

/* In weight order, each edge costs a cache miss in each of the graph's three arrays. If many edges
 * are requested, it is faster to interleave the arrays first. */
bool msti_fill_edge_columns(const msti_csr *graph, const uint32_t *edge_indices, size_t count,
                            bool is_weight_order, msti_edge_columns output) {
    enum { MAX_PACKED_EDGES_PER_OUTPUT = 4 };
    if (!output.u && !output.v && !output.weights) return true;
    msti_write_columns_args args = {*graph, edge_indices, nullptr, output};
    if (is_weight_order && graph->edge_count < count * MAX_PACKED_EDGES_PER_OUTPUT) {
        args.packed_edges = msti_alloc(graph->device, graph->edge_count, sizeof *args.packed_edges);
        if (!args.packed_edges) return false;
        msti_pack_edges(graph->device, args, graph->edge_count);
    }
    msti_write_columns(graph->device, args, count);
    msti_free(graph->device, args.packed_edges);
    return true;
}
