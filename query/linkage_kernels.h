/* The kernels that turn a merge tree into a linkage matrix, or into the nodes of a dendrogram. */
#pragma once

#include "core/device/primitives.h"
#include "query/linkage.h"
#include "query/prefetch.h"

typedef struct {
    msti_csr graph;
    const uint32_t *edge_indices;
    size_t edge_count;
    mst_merge *linkage;
} msti_store_heights_args;

enum { MSTI_NEGATIVE_HEIGHT_COUNT, MSTI_FINITE_HEIGHT_COUNT, MSTI_HEIGHT_SUM_COUNT };

MSTI_HD void msti_store_heights_item(const msti_store_heights_args *args, size_t row,
                                     uint64_t *sums) {
    msti_prefetch_word(args->graph.keys, msti_get_key_width(args->graph.encoding),
                       args->edge_indices[msti_get_prefetch_index(row, args->edge_count)]);
    double height = msti_get_height(&args->graph, args->edge_indices[row]);
    args->linkage[row].height = height;
    sums[MSTI_NEGATIVE_HEIGHT_COUNT] += height < 0;
    sums[MSTI_FINITE_HEIGHT_COUNT] += height < __builtin_huge_val();
}
MSTI_DEFINE_REDUCE(msti_store_heights, MSTI_HEIGHT_SUM_COUNT)

typedef struct {
    mst_merge *linkage;
    double height;
} msti_fill_heights_args;

MSTI_HD void msti_fill_heights_item(const msti_fill_heights_args *args, size_t row) {
    args->linkage[row].height = args->height;
}
MSTI_DEFINE_FOR_EACH(msti_fill_heights)

/* The cluster that a node forms just before its merge edge. */
typedef struct {
    uint32_t index; /* in the numbering of the linkage matrix */
    uint32_t size;
} msti_node_cluster;

/* The nodes other than the first two children of a parent, sorted by parent and then by half-edge,
 * so that each chain is contiguous. The roots come last, under the extra parent `node_count`. */
typedef struct {
    const msti_merge_node *nodes;
    uint32_t vertex_count;
    uint32_t node_count;
    uint32_t edge_count;
    /* One of these two is the output, and the other is null. */
    mst_merge *linkage;
    msti_dendrogram_node *dendrogram;

    /* By chain, which is the index of the parent minus `vertex_count`. */
    msti_ranked_edge *first_edges;
    msti_node_cluster *clusters;
    /* The complement of the position after the last child that is larger than all earlier ones
     * together, or of 0 if there is none. Null unless roots are merged. */
    uint32_t *dominant_children;

    /* By position in the sorted order. */
    uint64_t *keys;
    uint32_t *children;
    uint32_t *sizes; /* of the child; after the scan, of its chain up to and including it */

    /* A kernel processes the positions [begin, end), or the chains [first_chain, end_chain). */
    size_t begin;
    size_t end;
    size_t first_chain;
    size_t end_chain;
    size_t stride; /* of one pass of the scan */
} msti_chains;

MSTI_HD uint32_t msti_get_chain(const msti_chains *chains, size_t position) {
    return (uint32_t)(chains->keys[position] >> 32);
}

MSTI_HD msti_node_cluster msti_get_cluster(const msti_chains *chains, uint32_t node) {
    msti_node_cluster leaf = {node, 1};
    return node < chains->vertex_count ? leaf : chains->clusters[node - chains->vertex_count];
}

/* Makes `parent` the parent of the cluster `index`, unless that is a vertex. */
MSTI_HD void msti_store_parent(const msti_chains *chains, uint32_t index, uint32_t parent) {
    if (index >= chains->vertex_count)
        chains->dendrogram[chains->edge_count - (index - chains->vertex_count)].parent = parent;
}

MSTI_HD void msti_store_row(const msti_chains *chains, uint32_t row, uint32_t first_index,
                            uint32_t second_index, uint32_t size) {
    if (chains->dendrogram) {
        chains->dendrogram[chains->edge_count - row].size = size;
        msti_store_parent(chains, first_index, chains->edge_count - row);
        msti_store_parent(chains, second_index, chains->edge_count - row);
        return;
    }
    chains->linkage[row].left = MSTI_MIN(first_index, second_index);
    chains->linkage[row].right = MSTI_MAX(first_index, second_index);
    chains->linkage[row].size = size;
}

MSTI_HD void msti_prefetch_row(const msti_chains *chains, uint32_t row) {
    if (chains->dendrogram)
        msti_prefetch(&chains->dendrogram[chains->edge_count - row]);
    else
        msti_prefetch(&chains->linkage[row]);
}

typedef msti_chains msti_list_children_args;

MSTI_HD bool msti_list_children_predicate(const msti_chains *chains, size_t i, uint64_t *sums) {
    msti_merge_node node = chains->nodes[i];
    return node == MSTI_ROOT_NODE ||
           chains->first_edges[msti_get_parent(node) - chains->vertex_count].rank !=
               msti_get_half_edge(node) / 2;
}

MSTI_HD void msti_list_children_item(const msti_chains *chains, size_t i, bool is_selected,
                                     size_t position) {
    if (!is_selected) return;
    uint64_t parent = MSTI_MIN(msti_get_parent(chains->nodes[i]), chains->node_count);
    chains->keys[position] =
        (parent - chains->vertex_count) << 32 | msti_get_half_edge(chains->nodes[i]);
    chains->children[position] = (uint32_t)i;
}
MSTI_DEFINE_SELECT(msti_list_children, 1)

/* Finds the position at which the children of each level's nodes begin. */
typedef struct {
    msti_chains chains;
    uint32_t *offsets; /* node indices on input, and positions on output */
} msti_find_level_positions_args;

MSTI_HD void msti_find_level_positions_item(const msti_find_level_positions_args *args,
                                            size_t level) {
    const msti_chains *chains = &args->chains;
    args->offsets[level] = MSTI_PARTITION_POINT(uint32_t, i, 0, (uint32_t)chains->end,
                                                chains->vertex_count + msti_get_chain(chains, i) <
                                                    args->offsets[level]);
}
MSTI_DEFINE_FOR_EACH(msti_find_level_positions)

typedef msti_chains msti_start_chains_args;

MSTI_HD void msti_start_chains_item(const msti_chains *chains, size_t i) {
    size_t chain = chains->first_chain + i;
    msti_prefetch_row(chains,
                      chains->first_edges[msti_get_prefetch_index(chain, chains->end_chain)].rank);
    msti_ranked_edge edge = chains->first_edges[chain];
    msti_node_cluster u = msti_get_cluster(chains, edge.u);
    msti_node_cluster v = msti_get_cluster(chains, edge.v);
    msti_node_cluster merged = {chains->vertex_count + edge.rank, u.size + v.size};
    msti_store_row(chains, edge.rank, u.index, v.index, merged.size);
    chains->clusters[chain] = merged;
}
MSTI_DEFINE_FOR_EACH(msti_start_chains)

MSTI_HD bool msti_is_first_in_chain(const msti_chains *chains, size_t position) {
    return position == chains->begin ||
           msti_get_chain(chains, position - 1) != msti_get_chain(chains, position);
}

typedef msti_chains msti_gather_sizes_args;

MSTI_HD void msti_gather_sizes_item(const msti_chains *chains, size_t i) {
    size_t position = chains->begin + i;
    uint32_t first_size = chains->clusters[msti_get_chain(chains, position)].size;
    chains->sizes[position] = msti_get_cluster(chains, chains->children[position]).size +
                              first_size * msti_is_first_in_chain(chains, position);
}
MSTI_DEFINE_FOR_EACH(msti_gather_sizes)

/* A segmented Brent-Kung scan of `sizes`. A pass visits each `stride`-th position, in groups. */
enum { MSTI_SCAN_GROUP_SIZE = 8 };

MSTI_HD void msti_add_prefix_size(const msti_chains *chains, size_t position, size_t prefix) {
    bool is_same_chain = msti_get_chain(chains, position) == msti_get_chain(chains, prefix);
    chains->sizes[position] += chains->sizes[prefix] * is_same_chain;
}

typedef msti_chains msti_sweep_sizes_up_args;

MSTI_HD void msti_sweep_sizes_up_item(const msti_chains *chains, size_t group) {
    size_t stride = chains->stride;
    size_t prefix = chains->begin + (group * MSTI_SCAN_GROUP_SIZE + 1) * stride - 1;
    for (int k = 1; k < MSTI_SCAN_GROUP_SIZE && prefix + stride < chains->end; k++) {
        msti_add_prefix_size(chains, prefix + stride, prefix);
        prefix += stride;
    }
}
MSTI_DEFINE_FOR_EACH(msti_sweep_sizes_up)

/* Item i is group i + 1, whose last position is already complete. */
typedef msti_chains msti_sweep_sizes_down_args;

MSTI_HD void msti_sweep_sizes_down_item(const msti_chains *chains, size_t i) {
    size_t stride = chains->stride;
    size_t prefix = chains->begin + (i + 1) * MSTI_SCAN_GROUP_SIZE * stride - 1;
    for (size_t k = 1; k < MSTI_SCAN_GROUP_SIZE && prefix + k * stride < chains->end; k++)
        msti_add_prefix_size(chains, prefix + k * stride, prefix);
}
MSTI_DEFINE_FOR_EACH(msti_sweep_sizes_down)

typedef msti_chains msti_extend_chains_args;

MSTI_HD void msti_extend_chains_item(const msti_chains *chains, size_t i) {
    size_t position = chains->begin + i;
    size_t prefetch_position = msti_get_prefetch_index(position, chains->end);
    msti_prefetch_row(chains, (uint32_t)chains->keys[prefetch_position] / 2);
    uint32_t chain = msti_get_chain(chains, position);
    uint32_t half_edge = (uint32_t)chains->keys[position];
    uint32_t previous_row = msti_is_first_in_chain(chains, position)
                                ? chains->first_edges[chain].rank
                                : (uint32_t)chains->keys[position - 1] / 2;
    msti_node_cluster child = msti_get_cluster(chains, chains->children[position]);
    msti_node_cluster merged = {chains->vertex_count + half_edge / 2, chains->sizes[position]};
    msti_store_row(chains, half_edge / 2, chains->vertex_count + previous_row, child.index,
                   merged.size);
    if (position + 1 == chains->end || msti_get_chain(chains, position + 1) != chain)
        chains->clusters[chain] = merged;
    /* Of two equal sides, the one with the edge's smaller endpoint is dominant. */
    if (chains->dominant_children && child.size >= merged.size - child.size + half_edge % 2)
        msti_atomic_min_u32(&chains->dominant_children[chain], ~(uint32_t)(position + 1));
}
MSTI_DEFINE_FOR_EACH(msti_extend_chains)

MSTI_HD uint32_t msti_get_dominant_child(const msti_chains *chains, uint32_t chain) {
    uint32_t end = ~chains->dominant_children[chain];
    if (end > 0) return chains->children[end - 1];
    msti_ranked_edge edge = chains->first_edges[chain];
    bool is_v_larger =
        msti_get_cluster(chains, edge.u).size < msti_get_cluster(chains, edge.v).size;
    return is_v_larger ? edge.v : edge.u;
}

/* Replaces the key of each root by its representative: the vertex that is reached by always
 * descending to the dominant side, which is the root in a union-find by size. */
typedef msti_chains msti_find_representatives_args;

MSTI_HD void msti_find_representatives_item(const msti_chains *chains, size_t i) {
    uint32_t node = chains->children[chains->begin + i];
    while (node >= chains->vertex_count)
        node = msti_get_dominant_child(chains, node - chains->vertex_count);
    chains->keys[chains->begin + i] = node;
}
MSTI_DEFINE_FOR_EACH(msti_find_representatives)

/* Makes the roots the chain `first_chain`, in the rows after those of the forest's edges. Item i is
 * root i + 1. */
typedef msti_chains msti_chain_roots_args;

MSTI_HD void msti_chain_roots_item(const msti_chains *chains, size_t i) {
    size_t position = chains->begin + i + 1;
    msti_ranked_edge edge = {chains->children[position - 1], chains->children[position],
                             chains->edge_count + (uint32_t)i};
    if (i == 0) chains->first_edges[chains->first_chain] = edge;
    chains->keys[position] = (uint64_t)chains->first_chain << 32 | 2 * (uint64_t)edge.rank;
}
MSTI_DEFINE_FOR_EACH(msti_chain_roots)
