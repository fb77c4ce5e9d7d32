/* A bounding-volume hierarchy in which every node has up to 32 children, and every leaf up to 32
 * points: one for each lane of a warp.
 *
 * The points are sorted by Morton code, which defines a binary tree of midpoint splits. A leaf is a
 * largest subtree with at most 32 points, and each level above is formed from the one below in the
 * same way. So the boxes of a level do not overlap, unlike those of runs of a fixed size. Points
 * with equal codes get new codes within their own box, so outliers and far offsets do no harm. */
#pragma once

#include "mst/spatial/search.h"

enum {
    MSTI_TREE_WIDTH = 32,
    MSTI_MIN_MEAN_WIDTH = 8,  /* of each level above the leaves */
    MSTI_MAX_TREE_LEVELS = 12 /* which that implies for 2^31 leaves */
};

/* Points are numbered in the order of the leaves. Nodes are numbered level by level from the
 * leaves, with one unused number after each level. A vector may read MSTI_TREE_WIDTH items from any
 * index of these arrays. */
typedef struct {
    uint32_t point_count;
    uint32_t dimension;
    uint32_t leaf_count;
    uint32_t root;        /* never a leaf */
    uint32_t node_stride; /* the capacity of the arrays of nodes */
    uint32_t level_count;
    uint32_t level_begins[MSTI_MAX_TREE_LEVELS + 1];

    /* The children of a node, or the points of a leaf, are [begins[node], begins[node + 1]). */
    uint32_t *begins;
    /* The bounds of a node on an axis are at axis * node_stride + node. */
    double *lows;
    double *highs;
    uint32_t *min_ids; /* of each node's points */

    /* Each leaf has a column-major block, from its first point times `dimension`. */
    double *coordinates;
    uint32_t *ids;
    uint32_t *leaves; /* of each point */
} msti_tree;

/* The caller frees `tree`, even on failure. */
MSTI_EXTERN bool msti_build_tree(const msti_search_input *input, msti_tree *tree);
MSTI_EXTERN void msti_free_tree(msti_device *device, msti_tree *tree);

static inline uint32_t msti_get_level_size(const msti_tree *tree, uint32_t level) {
    return tree->level_begins[level + 1] - tree->level_begins[level] - 1;
}
