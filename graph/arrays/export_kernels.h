/* The kernels that match edges to the caller's entries, and fill the caller's arrays. */
#pragma once

#include "core/atomics.h"
#include "core/bits.h"
#include "graph/arrays/import.h"
#include "graph/arrays/triangle_kernels.h"

/* ---- Matching by entry: each entry looks up its edge in the graph. Works for any input ---- */

/* Narrows the search for an id to a few rows. bucket_rows[i] is the last row whose id is at most
 * ids[0] + (i << shift). */
typedef struct {
    const uint64_t *ids;
    uint32_t row_count;
    unsigned shift;
    uint32_t *bucket_rows;
} msti_radix_table;

typedef msti_radix_table msti_fill_radix_table_args;

MSTI_HD void msti_fill_radix_table_item(const msti_radix_table *table, size_t i) {
    uint64_t id = table->ids[0] + (i << table->shift);
    table->bucket_rows[i] =
        MSTI_PARTITION_POINT(uint32_t, row, 1, table->row_count, table->ids[row] <= id) - 1;
}
MSTI_DEFINE_FOR_EACH(msti_fill_radix_table)

/* Returns the row of `id`, or the row count if it has none. */
MSTI_HD uint32_t msti_find_row(const msti_csr *graph, const msti_radix_table *table, uint64_t id) {
    if (!graph->ids) return (uint32_t)MSTI_MIN(id - graph->vertices.first_id, graph->row_count);
    if (id < graph->ids[0] || id > graph->ids[graph->row_count - 1]) return graph->row_count;
    const uint32_t *bounds = table->bucket_rows + ((id - graph->ids[0]) >> table->shift);
    uint32_t row = MSTI_PARTITION_POINT(uint32_t, i, bounds[0], bounds[1], graph->ids[i] < id);
    return graph->ids[row] == id ? row : graph->row_count;
}

typedef struct {
    msti_csr graph; /* has at least one edge */
    msti_radix_table table;
    msti_indexed_batch input;
    uint64_t *first_matches; /* for each edge of the graph, its minimum input index so far */
} msti_match_entries_args;

MSTI_HD void msti_match_entries_item(const msti_match_entries_args *args, size_t i) {
    const msti_csr *graph = &args->graph;
    mst_edge entry = args->input.batch.entries[i];
    uint32_t source = msti_find_row(graph, &args->table, MSTI_MIN(entry.u, entry.v));
    uint32_t target = msti_find_row(graph, &args->table, MSTI_MAX(entry.u, entry.v));
    if (source == graph->row_count) return;
    uint32_t begin = graph->offsets[source];
    uint32_t end = graph->offsets[source + 1];
    if (begin == end) return;
    uint32_t edge = MSTI_PARTITION_POINT(uint32_t, k, begin, end - 1, graph->targets[k] < target);
    if (graph->targets[edge] != target) return;
    const uint32_t *indices = args->input.relative_indices;
    if (graph->encoding.is_32_bit && !msti_fits_32_bits(entry.weight.bits, graph->encoding.is_real))
        return;
    if (msti_encode_key(entry.weight.bits, graph->encoding) ==
        msti_get_word(graph->keys, msti_get_key_width(graph->encoding), edge))
        msti_atomic_min_u64(&args->first_matches[edge],
                            args->input.first_index + (indices ? indices[i] : i));
}
MSTI_DEFINE_FOR_EACH(msti_match_entries)

typedef struct {
    const uint64_t *first_matches;
    const uint32_t *edge_indices;
    uint64_t *input_indices;
} msti_gather_matches_args;

MSTI_HD void msti_gather_matches_item(const msti_gather_matches_args *args, size_t i,
                                      uint64_t *unmatched_count) {
    args->input_indices[i] = args->first_matches[args->edge_indices[i]];
    *unmatched_count += args->input_indices[i] == MSTI_NO_INDEX;
}
MSTI_DEFINE_REDUCE(msti_gather_matches, 1)

/* ---- Matching in a triangle: each row of the graph is a suffix of that of the input CSR ---- */

typedef struct {
    msti_csr graph; /* in matching by edge, it has the same rows as `arrays` */
    msti_arrays arrays;
    const uint32_t *edge_indices; /* null for all edges */
    uint64_t *input_indices;
} msti_match_edges_args;

/* Returns true if entry `index` has the weight of the graph's `edge`. */
MSTI_HD bool msti_has_edge_weight(const msti_arrays *arrays, size_t index, const msti_csr *graph,
                                  size_t edge) {
    uint64_t key = msti_get_word(graph->keys, msti_get_key_width(graph->encoding), edge);
    msti_weight_bits expected = msti_decode_key(key, graph->encoding);
    msti_weight_bits weight = msti_load_weight(arrays->weights, index);
    return (weight == expected) | msti_is_zero_weight(weight | expected, graph->encoding.is_real);
}

typedef msti_match_edges_args msti_match_triangle_args;

MSTI_HD void msti_match_triangle_item(const msti_match_edges_args *args, size_t i,
                                      uint64_t *unmatched_count) {
    const msti_csr *graph = &args->graph;
    const msti_arrays *arrays = &args->arrays;
    uint32_t edge = args->edge_indices ? args->edge_indices[i] : (uint32_t)i;
    uint32_t source = graph->sources[edge];
    uint64_t row = MSTI_MIN(msti_get_row_id(graph, source), arrays->vertex_count - 1);
    uint32_t row_end = msti_load_low_word(arrays->offsets, row + 1);
    uint32_t index = row_end - (graph->offsets[source + 1] - edge);
    index = MSTI_MIN(index, (uint32_t)arrays->entry_count - 1);
    *unmatched_count += (index < msti_load_low_word(arrays->offsets, row)) | (index >= row_end) |
                        (msti_load_integer(arrays->targets, index) !=
                         msti_get_row_id(graph, graph->targets[edge])) |
                        !msti_has_edge_weight(arrays, index, graph, edge);
    args->input_indices[i] = index;
}
MSTI_DEFINE_REDUCE_SPECIALIZED(msti_match_triangle, 1, msti_is_scipy_csr(&args.arrays))

/* ---- Matching by edge: each requested edge searches its endpoints' rows of the input CSR ---- */

typedef struct {
    mst_array offsets;
    uint64_t max_length;
} msti_count_long_rows_args;

MSTI_HD void msti_count_long_rows_item(const msti_count_long_rows_args *args, size_t row,
                                       uint64_t *long_count) {
    *long_count +=
        msti_load_integer(args->offsets, row + 1) - msti_load_integer(args->offsets, row) >
        args->max_length;
}
MSTI_DEFINE_REDUCE(msti_count_long_rows, 1)

MSTI_HD void msti_match_edges_item(const msti_match_edges_args *args, size_t i,
                                   uint64_t *unmatched_count) {
    const msti_csr *graph = &args->graph;
    const msti_arrays *arrays = &args->arrays;
    uint32_t edge = args->edge_indices[i];
    uint64_t key = msti_get_word(graph->keys, msti_get_key_width(graph->encoding), edge);
    mst_edge forward = {graph->sources[edge],
                        graph->targets[edge],
                        {.bits = msti_decode_key(key, graph->encoding)}};
    mst_edge reverse = {forward.v, forward.u, forward.weight};
    uint64_t index = msti_find_in_row(arrays, forward, arrays->entry_count);
    if (index == MSTI_NO_INDEX && !arrays->symmetric)
        index = msti_find_in_row(arrays, reverse, arrays->entry_count);
    args->input_indices[i] = index;
    *unmatched_count += index == MSTI_NO_INDEX;
}
MSTI_DEFINE_REDUCE_SPECIALIZED(msti_match_edges, 1, msti_is_scipy_csr(&args.arrays))

/* ---- Extraction ---- */

typedef struct {
    const uint32_t *edge_indices;
    uint8_t *flags;
} msti_flag_edges_args;

MSTI_HD void msti_flag_edges_item(const msti_flag_edges_args *args, size_t i) {
    args->flags[args->edge_indices[i]] = 1;
}
MSTI_DEFINE_FOR_EACH(msti_flag_edges)

enum { MSTI_FLAGS_PER_WORD = 8 };

typedef struct {
    msti_arrays arrays;
    const uint64_t *input_indices; /* of the entries to extract */
    uint64_t *flag_words;          /* one byte for each entry: 1 if it is extracted */
    uint32_t *word_ranks;          /* for each word, the number of flags set in earlier words */
    msti_extracted_arrays output;
} msti_extraction;

/* Returns the number of extracted entries before `input_index`. */
MSTI_HD size_t msti_get_output_index(const msti_extraction *args, size_t input_index) {
    size_t word = input_index / MSTI_FLAGS_PER_WORD;
    uint64_t mask = ((uint64_t)1 << input_index % MSTI_FLAGS_PER_WORD * 8) - 1;
    /* The multiplication sums all bytes into the top byte. */
    return args->word_ranks[word] + ((args->flag_words[word] & mask) * 0x0101010101010101U >> 56);
}

typedef msti_extraction msti_flag_entries_args;

MSTI_HD void msti_flag_entries_item(const msti_extraction *args, size_t i) {
    ((uint8_t *)args->flag_words)[args->input_indices[i]] = 1;
}
MSTI_DEFINE_FOR_EACH(msti_flag_entries)

typedef msti_extraction msti_rank_flags_args;

MSTI_HD bool msti_rank_flags_predicate(const msti_extraction *args, size_t i, uint64_t *sums) {
    return ((const uint8_t *)args->flag_words)[i];
}

MSTI_HD void msti_rank_flags_item(const msti_extraction *args, size_t i, bool is_selected,
                                  size_t rank) {
    if (i % MSTI_FLAGS_PER_WORD == 0) args->word_ranks[i / MSTI_FLAGS_PER_WORD] = (uint32_t)rank;
}
MSTI_DEFINE_SELECT(msti_rank_flags, 1)

MSTI_HD void msti_copy_element(void *output, size_t output_index, mst_array input, size_t index) {
    if (output && input.data)
        msti_set_word(output, msti_get_type_width(input.type), output_index,
                      msti_load_bits(input, index));
}

typedef msti_extraction msti_copy_entries_args;

MSTI_HD void msti_copy_entries_item(const msti_extraction *args, size_t i) {
    size_t input_index = args->input_indices[i];
    size_t output_index = msti_get_output_index(args, input_index);
    msti_copy_element(args->output.rows, output_index, args->arrays.sources, input_index);
    msti_copy_element(args->output.targets, output_index, args->arrays.targets, input_index);
    msti_copy_element(args->output.weights, output_index, args->arrays.weights, input_index);
}
MSTI_DEFINE_FOR_EACH_SPECIALIZED(msti_copy_entries, msti_is_scipy_csr(&args.arrays))

typedef msti_extraction msti_compact_offsets_args;

MSTI_HD void msti_compact_offsets_item(const msti_extraction *args, size_t row) {
    msti_set_word(args->output.rows, msti_get_type_width(args->arrays.offsets.type), row,
                  msti_get_output_index(args, msti_load_integer(args->arrays.offsets, row)));
}
MSTI_DEFINE_FOR_EACH_SPECIALIZED(msti_compact_offsets, msti_is_scipy_csr(&args.arrays))

/* ---- Columns ---- */

typedef struct {
    alignas(16) uint32_t source;
    uint32_t target;
    uint64_t key;
} msti_packed_edge;

typedef struct {
    msti_csr graph;
    const uint32_t *edge_indices;
    msti_packed_edge *packed_edges; /* an optional copy of all edges of `graph` */
    msti_edge_columns output;
} msti_write_columns_args;

MSTI_HD msti_packed_edge msti_pack_edge(const msti_csr *graph, size_t edge) {
    msti_packed_edge packed = {
        graph->sources[edge], graph->targets[edge],
        msti_get_word(graph->keys, msti_get_key_width(graph->encoding), edge)};
    return packed;
}

typedef msti_write_columns_args msti_pack_edges_args;

MSTI_HD void msti_pack_edges_item(const msti_write_columns_args *args, size_t edge) {
    args->packed_edges[edge] = msti_pack_edge(&args->graph, edge);
}
MSTI_DEFINE_FOR_EACH(msti_pack_edges)

MSTI_HD void msti_write_columns_item(const msti_write_columns_args *args, size_t i) {
    const msti_csr *graph = &args->graph;
    uint32_t index = args->edge_indices[i];
    msti_packed_edge edge =
        args->packed_edges ? args->packed_edges[index] : msti_pack_edge(graph, index);
    if (args->output.u) args->output.u[i] = msti_get_row_id(graph, edge.source);
    if (args->output.v) args->output.v[i] = msti_get_row_id(graph, edge.target);
    if (args->output.weights) args->output.weights[i] = msti_decode_key(edge.key, graph->encoding);
}
MSTI_DEFINE_FOR_EACH(msti_write_columns)
