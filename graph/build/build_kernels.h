/* The kernels that pack entries into runs, and turn a sorted run into a CSR. */
#pragma once

#include "core/bits.h"
#include "core/device/primitives.h"
#include "core/search.h"
#include "graph/build/pack.h"
#include "graph/csr.h"
#include "sort/sort.h"

typedef struct {
    const mst_edge *entries;
    uint64_t *pairs;
    uint64_t *high_pairs;
    msti_weight_bits *weights;
} msti_pack_entries_args;

MSTI_HD void msti_pack_entries_item(const msti_pack_entries_args *args, size_t i) {
    msti_pack_entry(args->entries[i], i, args->pairs, args->high_pairs, args->weights);
}
MSTI_DEFINE_FOR_EACH(msti_pack_entries)

typedef struct {
    msti_weight_bits *weights;
} msti_convert_to_reals_args;

MSTI_HD void msti_convert_to_reals_item(const msti_convert_to_reals_args *args, size_t i) {
    args->weights[i] = msti_integer_to_real(args->weights[i]);
}
MSTI_DEFINE_FOR_EACH(msti_convert_to_reals)

/* ---- Deduplication: each distinct pair, except self-loops, becomes one edge of `graph` ---- */

typedef struct {
    const uint64_t *pairs;           /* sorted */
    const msti_weight_bits *weights; /* null for unit weights */
    size_t count;
    uint32_t row_base; /* the value that represents row 0 in `pairs` */
    bool drop_zeros;
    msti_csr graph;
} msti_deduplicate_args;

enum {
    MSTI_SUM_SELF_LOOPS,
    MSTI_SUM_ZERO_EDGES,
    MSTI_SUM_CONFLICTS,
    MSTI_SUM_64_BIT_WEIGHTS,
    MSTI_DEDUPLICATION_SUM_COUNT,
};

typedef struct {
    msti_weight_bits weight; /* the one with the smallest key */
    bool exists;             /* false if all duplicates were dropped as zeros */
    bool has_conflict;       /* the duplicates differ in weight */
} msti_merged_edge;

/* Merges the duplicates of the pair whose first occurrence is at `begin`. */
MSTI_HD msti_merged_edge msti_merge_duplicates(const msti_deduplicate_args *args, size_t begin) {
    msti_key_encoding encoding = {args->graph.encoding.is_real, args->graph.encoding.maximum,
                                  false};
    msti_merged_edge edge = {1, !args->weights, false};
    if (!args->weights) return edge;
    size_t i = begin;
    do {
        msti_weight_bits weight = args->weights[i];
        if (args->drop_zeros && msti_is_zero_weight(weight, encoding.is_real)) continue;
        if (!edge.exists) edge.weight = weight;
        edge.exists = true;
        if (MSTI_UNLIKELY(weight != edge.weight)) {
            /* With the keys in local variables, GCC adds instructions to the common path. */
            edge.has_conflict |=
                msti_encode_key(weight, encoding) != msti_encode_key(edge.weight, encoding);
            if (msti_encode_key(weight, encoding) < msti_encode_key(edge.weight, encoding))
                edge.weight = weight;
        }
    } while (++i < args->count && args->pairs[i] == args->pairs[begin]);
    return edge;
}

MSTI_HD bool msti_deduplicate_predicate(const msti_deduplicate_args *args, size_t i,
                                        uint64_t *sums) {
    uint64_t pair = args->pairs[i];
    bool is_self_loop = pair >> 32 == (uint32_t)pair;
    sums[MSTI_SUM_SELF_LOOPS] += is_self_loop;
    if (is_self_loop || (i > 0 && args->pairs[i - 1] == pair)) return false;
    msti_merged_edge edge = msti_merge_duplicates(args, i);
    if (!edge.exists) return false;
    sums[MSTI_SUM_ZERO_EDGES] += msti_is_zero_weight(edge.weight, args->graph.encoding.is_real);
    sums[MSTI_SUM_CONFLICTS] += edge.has_conflict;
    sums[MSTI_SUM_64_BIT_WEIGHTS] += !msti_fits_32_bits(edge.weight, args->graph.encoding.is_real);
    return true;
}

MSTI_HD void msti_deduplicate_item(const msti_deduplicate_args *args, size_t i, bool is_selected,
                                   size_t edge) {
    if (!is_selected) return;
    const msti_csr *graph = &args->graph;
    uint64_t key = msti_encode_key(msti_merge_duplicates(args, i).weight, graph->encoding);
    graph->sources[edge] = (uint32_t)(args->pairs[i] >> 32) - args->row_base;
    graph->targets[edge] = (uint32_t)args->pairs[i] - args->row_base;
    msti_set_word(graph->keys, msti_get_key_width(graph->encoding), edge, key);
}
MSTI_DEFINE_SELECT(msti_deduplicate, MSTI_DEDUPLICATION_SUM_COUNT)

/* ---- Row offsets from the sorted sources. Each item is a group of consecutive rows ---- */

/* Returns the first edge from `begin` whose source is at least `row`. A nonzero `begin` is the
 * previous row's offset, so the search gallops from there. */
MSTI_HD uint32_t msti_find_first_edge(const msti_csr *graph, uint32_t row, uint32_t begin) {
    uint32_t remaining_count = graph->edge_count - begin;
    uint32_t length = begin ? 16 : remaining_count;
    while (length < remaining_count / 4 && graph->sources[begin + length] < row)
        length *= 4;
    if (length >= remaining_count / 4) length = remaining_count;
    return MSTI_PARTITION_POINT(uint32_t, edge, begin, begin + length, graph->sources[edge] < row);
}

typedef struct {
    msti_csr graph;
    uint32_t rows_per_group;
} msti_find_offsets_args;

MSTI_HD void msti_find_offsets_item(const msti_find_offsets_args *args, size_t group) {
    enum { SHORT_ROW_LENGTH = 4 }; /* such a row is skipped by a branchless count */
    const msti_csr *graph = &args->graph;
    uint32_t row = (uint32_t)group * args->rows_per_group;
    uint32_t end = MSTI_MIN(row + args->rows_per_group, graph->row_count + 1);
    for (uint32_t edge = 0; row < end; row++) {
        if (graph->edge_count - edge > SHORT_ROW_LENGTH &&
            graph->sources[edge + SHORT_ROW_LENGTH] >= row) {
            const uint32_t *next = graph->sources + edge;
            edge += (next[0] < row) + (next[1] < row) + (next[2] < row) + (next[3] < row);
        } else {
            edge = msti_find_first_edge(graph, row, edge);
        }
        graph->offsets[row] = edge;
    }
}
MSTI_DEFINE_FOR_EACH(msti_find_offsets)
