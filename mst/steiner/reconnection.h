/* Evaluates one move of the local search: it detaches some segments of a key tree (key_tree.h), and
 * reconnects the remaining components by shortest paths. The shortest-path labels are repaired only
 * in the detached regions, and are restored afterward. */
#pragma once

#include "mst/steiner/key_tree.h"

typedef struct {
    uint32_t vertex;
    bool is_on_path; /* the vertex is on one of the new paths */
    msti_region_label label;
} msti_saved_label;

typedef struct {
    msti_key_tree *key_tree;
    /* Each component but the last is the subtree of one of these key vertices, which ascend. The
     * last is the rest of the tree. */
    uint32_t *subtree_roots;
    uint32_t subtree_count;
    double max_weight; /* the new paths must weigh less than this in total */

    uint32_t *component_parents; /* a union-find */
    uint32_t *path_ends;         /* the segments in which the new paths end */
    double *queued_priorities;   /* by vertex: its heap key, if its label is saved */
    uint32_t *saved_indices;     /* by vertex: its index in `saved_labels`, or MSTI_NO_INDEX */
    msti_saved_label *saved_labels;
    uint32_t saved_count;
    uint64_t scanned_arc_count; /* by all moves so far */
} msti_reconnection;

/* The caller frees `move`, even on failure. */
bool msti_alloc_reconnection(msti_key_tree *key_tree, msti_reconnection *move);
void msti_free_reconnection(msti_reconnection *move);

/* To evaluate a move, set `subtree_roots`, `subtree_count`, `max_weight` and the segments' states.
 * Then call msti_queue_detached_region for each detached segment, msti_queue_boundary_vertex for
 * each boundary edge that may be useful, and msti_reconnect_components. */

/* Labels the boundary vertices of the region of `segment` from their active neighbors. */
void msti_queue_detached_region(msti_reconnection *move, uint32_t segment);
/* `vertex` has an edge on a path of `length` between two components. */
void msti_queue_boundary_vertex(msti_reconnection *move, uint32_t vertex, double length);
/* Returns true if paths within `max_weight` reconnect all components. Their vertices are then
 * members of the tree, and the segments in which they end are pinned. */
bool msti_reconnect_components(msti_reconnection *move);
