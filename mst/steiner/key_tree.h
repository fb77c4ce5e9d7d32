/* The structure of a connected tree that key-path exchange and key-vertex elimination work on.
 *
 * A *key vertex* is a terminal or a vertex of degree 3 or more, and a *key path* joins two of them
 * through other vertices only. Key vertices are numbered in preorder. Each has two *segments*: the
 * interior of the key path to its parent, and itself. A subtree is thus a range of segments. The
 * *region* of a segment is its Voronoi region: the vertices to which it is the nearest. "Pinned"
 * and "forbidden" are the terms of Uchoa and Werneck (2012). */
#pragma once

#include "mst/steiner/tree.h"

typedef struct {
    double path_weight; /* of the key path to the parent */
    uint32_t parent;
    uint32_t end; /* follows the subtree; the first child is the next key vertex, if it is below */
    bool is_terminal;
} msti_key_vertex;

typedef enum : uint8_t {
    MSTI_SEGMENT_ACTIVE,
    MSTI_SEGMENT_DETACHED,  /* by the move that is being evaluated */
    MSTI_SEGMENT_FORBIDDEN, /* an earlier move has changed its ancestors, so no path may end in it
                             */
} msti_segment_state;

typedef struct {
    /* The head of a list of the region's vertices that have a neighbor in another region. */
    uint32_t first_boundary_vertex;
    msti_segment_state state;
    bool is_pinned; /* an earlier move relies on it, so it must not be removed */
    bool is_removed;
} msti_segment;

/* A shortest path from a vertex to the tree. */
typedef struct {
    double distance;
    uint32_t parent; /* MSTI_NO_INDEX at the end of the path */
    uint32_t segment;
} msti_region_label;

typedef struct {
    msti_steiner_tree *tree;
    msti_key_vertex *key_vertices;
    uint32_t key_vertex_count;
    /* A last, forbidden segment has the vertices that are too far from the tree for any move. */
    msti_segment *segments;
    msti_region_label *labels;        /* by vertex */
    uint32_t *next_boundary_vertices; /* by vertex; MSTI_NO_INDEX ends a list */
} msti_key_tree;

static inline uint32_t msti_get_path_segment(uint32_t key_vertex) {
    return 2 * key_vertex;
}

static inline uint32_t msti_get_vertex_segment(uint32_t key_vertex) {
    return 2 * key_vertex + 1;
}

/* `tree` must be built and connected. The caller frees `key_tree`, even on failure. */
bool msti_build_key_tree(msti_steiner_tree *tree, msti_key_tree *key_tree);
void msti_free_key_tree(msti_key_tree *key_tree);
