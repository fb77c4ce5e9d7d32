/* The merge tree of a forest: how components merge as its edges are added in edge order.
 *
 * The nodes of level 0 are the vertices, and those of each further level are the components of one
 * more Borůvka round on the forest. A node's *merge edge* is the first edge that leaves it. Its
 * parent is the lowest node that contains it and has a later merge edge. Levels and merge edges
 * therefore increase towards a root, and the depth is at most log2 n.
 *
 * A node's children, in the order of their merge edges, form a chain of the dendrogram. The first
 * two have the same edge, which joins them, and each further child joins all earlier ones. */
#pragma once

#include "mst/forest.h"
#include "query/vertex_index.h"
#include "sort/items.h"

/* The upper half is the merge edge as a *half-edge*: twice its rank in the edge order, plus 1 if
 * the node contains its larger endpoint. The lower half is the index of the parent. */
typedef uint64_t msti_merge_node;

#define MSTI_ROOT_NODE UINT64_MAX

/* A forest edge between two nodes of one level. `u` contains its smaller endpoint. */
typedef struct {
    uint32_t u;
    uint32_t v;
    uint32_t rank;
} msti_ranked_edge;

/* Each round at least halves the number of nodes that have an edge. */
enum { MSTI_MAX_LEVEL_COUNT = 32 };

typedef struct {
    msti_vertex_index index;
    msti_merge_node *nodes; /* on the graph's device; null until the tree is built */
    /* For each node above level 0, the edge between its first two children; and one spare item. */
    msti_ranked_edge *first_edges;
    unsigned level_count;
    /* The index of each level's first node, and then the node count. */
    uint32_t level_offsets[MSTI_MAX_LEVEL_COUNT + 1];
} msti_merge_tree;

MSTI_HD msti_merge_node msti_make_merge_node(uint32_t half_edge, uint32_t parent) {
    return (uint64_t)half_edge << 32 | parent;
}

MSTI_HD uint32_t msti_get_half_edge(msti_merge_node node) {
    return (uint32_t)(node >> 32);
}

MSTI_HD uint32_t msti_get_parent(msti_merge_node node) {
    return (uint32_t)node;
}

/* Lists the edges of the sorted `forest` in CSR order, which has the locality of the vertices. The
 * keys of `items` are edge indices, and its values are ranks. Free it even on failure. */
MSTI_EXTERN bool msti_list_ranked_edges(const msti_forest *forest, msti_items *items);

/* Sorts `forest` and builds `tree` over `vertex_count` vertices, as in msti_vertex_index, unless it
 * is built over them already. `tree` starts zeroed, and is zeroed on failure. */
MSTI_EXTERN bool msti_build_merge_tree(msti_forest *forest, uint32_t vertex_count,
                                       msti_merge_tree *tree);
/* Accepts a zeroed `tree`, and zeroes it. */
MSTI_EXTERN void msti_free_merge_tree(msti_merge_tree *tree);
