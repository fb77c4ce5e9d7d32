#pragma once

#include "core/device/primitives.h"
#include "query/path_cover.h"
#include "query/prefetch.h"

/* Separates the edges of `graph` into a list of forest edges and a graph of the others. */
typedef struct {
    msti_csr graph;
    const uint8_t *is_forest_edge;
    msti_csr remainder;
    uint32_t *forest_edge_indices;
    uint32_t *remainder_counts; /* item i is the number of non-forest edges before edge i */
} msti_edge_split;

typedef msti_edge_split msti_split_edges_args;

MSTI_HD bool msti_split_edges_predicate(const msti_edge_split *split, size_t edge, uint64_t *sums) {
    return !split->is_forest_edge[edge];
}

MSTI_HD void msti_split_edges_item(const msti_edge_split *split, size_t edge, bool is_selected,
                                   size_t output_index) {
    split->remainder_counts[edge + 1] = (uint32_t)output_index + is_selected;
    if (!is_selected) {
        split->forest_edge_indices[edge - output_index] = (uint32_t)edge;
        return;
    }
    unsigned key_width = msti_get_key_width(split->graph.encoding);
    split->remainder.sources[output_index] = split->graph.sources[edge];
    split->remainder.targets[output_index] = split->graph.targets[edge];
    msti_set_word(split->remainder.keys, key_width, output_index,
                  msti_get_word(split->graph.keys, key_width, edge));
}
MSTI_DEFINE_SELECT(msti_split_edges, 1)

typedef msti_edge_split msti_split_offsets_args;

MSTI_HD void msti_split_offsets_item(const msti_edge_split *split, size_t row) {
    split->remainder.offsets[row] = split->remainder_counts[split->graph.offsets[row]];
}
MSTI_DEFINE_FOR_EACH(msti_split_offsets)

/* Converts the candidates, which are edges of `remainder`, to paths and to edges by rank. */
typedef struct {
    msti_csr remainder;
    const uint32_t *edge_indices;
    const uint32_t *ranks;
    msti_ranked_edge *paths;
    mst_edge *candidates;
} msti_decode_candidates_args;

MSTI_HD void msti_decode_candidates_item(const msti_decode_candidates_args *args, size_t i) {
    uint32_t edge = args->edge_indices[i];
    msti_ranked_edge path = {args->remainder.sources[edge], args->remainder.targets[edge],
                             args->ranks[i]};
    args->paths[i] = path;
    args->candidates[path.rank] = msti_decode_edge(&args->remainder, edge);
}
MSTI_DEFINE_FOR_EACH(msti_decode_candidates)

typedef struct {
    msti_csr graph;
    const mst_edge *candidates;      /* by rank */
    const uint32_t *candidate_ranks; /* of the replacements, by edge index */
    const uint32_t *edge_indices;    /* of the forest edges to process */
    size_t edge_count;
    mst_replacement *rows;

    /* For the edges that are not bridges. */
    uint32_t *replaceable_edges;
    uint64_t *costs;
    uint32_t *top_indices; /* into those two arrays */
} msti_replacement_table;

/* Returns the absolute difference of two weights: as a uint64_t for integers, and as the bits of a
 * double for reals. Either way, the results compare as unsigned integers. */
MSTI_HD uint64_t msti_get_weight_difference(mst_weight first, mst_weight second, bool is_real) {
    if (is_real)
        return first.real == second.real
                   ? 0
                   : msti_double_to_bits(first.real - second.real) & ~MSTI_SIGN64;
    return first.integer < second.integer ? second.bits - first.bits : first.bits - second.bits;
}

/* Prefetches the key and the replacement of edges that follow item `i`. Returns one of them. */
MSTI_HD uint32_t msti_prefetch_replacement(const msti_replacement_table *table, size_t i) {
    size_t later = msti_get_prefetch_index(i, table->edge_count);
    uint32_t edge = table->edge_indices[later];
    uint32_t rank = table->candidate_ranks[edge];
    msti_prefetch(&table->candidate_ranks[table->edge_indices[msti_get_prefetch_index(
        later, table->edge_count)]]);
    msti_prefetch(&table->candidates[rank == MSTI_UNCOVERED ? 0 : rank]);
    msti_prefetch_word(table->graph.keys, msti_get_key_width(table->graph.encoding), edge);
    return edge;
}

typedef msti_replacement_table msti_list_costs_args;

MSTI_HD bool msti_list_costs_predicate(const msti_replacement_table *table, size_t i,
                                       uint64_t *sums) {
    return table->candidate_ranks[table->edge_indices[i]] != MSTI_UNCOVERED;
}

MSTI_HD void msti_list_costs_item(const msti_replacement_table *table, size_t i, bool is_selected,
                                  size_t output_index) {
    msti_prefetch_replacement(table, i);
    if (!is_selected) return;
    msti_key_encoding encoding = table->graph.encoding;
    uint32_t edge = table->edge_indices[i];
    mst_weight weight;
    weight.bits = msti_decode_key(
        msti_get_word(table->graph.keys, msti_get_key_width(encoding), edge), encoding);
    table->replaceable_edges[output_index] = edge;
    table->costs[output_index] = msti_get_weight_difference(
        weight, table->candidates[table->candidate_ranks[edge]].weight, encoding.is_real);
}
MSTI_DEFINE_SELECT(msti_list_costs, 1)

/* Replaces `top_indices` by edge indices. */
typedef msti_replacement_table msti_gather_top_edges_args;

MSTI_HD void msti_gather_top_edges_item(const msti_replacement_table *table, size_t i) {
    table->top_indices[i] = table->replaceable_edges[table->top_indices[i]];
}
MSTI_DEFINE_FOR_EACH(msti_gather_top_edges)

/* Fills the rows, and counts the bridges among them. */
typedef msti_replacement_table msti_store_replacements_args;

MSTI_HD void msti_store_replacements_item(const msti_replacement_table *table, size_t i,
                                          uint64_t *sums) {
    msti_key_encoding encoding = table->graph.encoding;
    uint32_t edge = table->edge_indices[i];
    uint32_t rank = table->candidate_ranks[edge];
    uint32_t later_edge = msti_prefetch_replacement(table, i);
    msti_prefetch(&table->graph.sources[later_edge]);
    msti_prefetch(&table->graph.targets[later_edge]);
    mst_replacement row;
    memset(&row, 0, sizeof row);
    row.edge = msti_decode_edge(&table->graph, edge);
    row.is_bridge = rank == MSTI_UNCOVERED;
    if (!row.is_bridge) {
        row.replacement = table->candidates[rank];
        uint64_t cost =
            msti_get_weight_difference(row.edge.weight, row.replacement.weight, encoding.is_real);
        double magnitude = encoding.is_real ? msti_bits_to_double(cost) : (double)cost;
        row.increase = encoding.maximum ? 0 - magnitude : magnitude;
    }
    table->rows[i] = row;
    sums[0] += row.is_bridge;
}
MSTI_DEFINE_REDUCE(msti_store_replacements, 1)
