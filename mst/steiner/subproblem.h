/* Splits a solution into subproblems that threads can improve independently.
 *
 * The tree is cut at vertices into subtrees. The terminals of a subproblem are those of its subtree
 * and the cut vertices, so any trees of all subproblems together connect the instance's terminals.
 * Its graph consists of the Voronoi cells that the subtree touches. */
#pragma once

#include "mst/steiner/tree.h"
#include "mst/steiner/voronoi.h"

/* The vertices of an instance, grouped by Voronoi cell. */
typedef struct {
    const msti_steiner_instance *instance;
    const uint32_t *cells; /* by vertex; belongs to the diagram */
    uint32_t *ranks;       /* by vertex: its index within its cell */
    uint32_t *vertices;    /* sorted by cell */
    uint32_t *offsets;     /* by cell, into `vertices` */
} msti_cell_index;

/* `cells` are those of a truncated diagram. The caller frees `index`, even on failure. */
bool msti_build_cell_index(const msti_steiner_instance *instance, const uint32_t *cells,
                           msti_cell_index *index);
void msti_free_cell_index(msti_device *host, msti_cell_index *index);

typedef struct {
    uint32_t root;              /* an entry index */
    uint32_t first_entry;       /* the head of the list of its other entries */
    uint32_t cell_vertex_count; /* in the cells of its terminals, which estimates its size */
} msti_subtree;

typedef struct {
    const msti_steiner_tree *tree;
    msti_subtree *subtrees;
    uint32_t subtree_count;
    uint32_t *next_entries; /* by entry; MSTI_NO_INDEX ends a list */
    bool *is_cut;           /* by entry: it is the root of a subtree */
} msti_tree_partition;

/* A subtree is cut off once it has reached both of these. */
typedef struct {
    uint32_t terminal_count;
    uint32_t cell_vertex_count;
} msti_subtree_size;

/* Partitions the edges of `tree`, which must be built. The caller frees `partition`, even on
 * failure. */
bool msti_partition_tree(const msti_steiner_tree *tree, const msti_cell_index *index,
                         msti_subtree_size min_size, msti_tree_partition *partition);
void msti_free_tree_partition(msti_tree_partition *partition);

typedef struct {
    msti_steiner_instance instance;
    msti_steiner_tree tree; /* its members are the subtree's vertices; it is not built */
    uint32_t *original_vertices;
} msti_subproblem;

/* Copies `subtree` and its cells to `subproblem`, which must not move afterward. `cell_offsets` is
 * scratch with MSTI_NO_INDEX for each cell and one more, and is restored. The caller frees
 * `subproblem`, even on failure. */
bool msti_extract_subproblem(msti_device *host, const msti_cell_index *index,
                             const msti_tree_partition *partition, msti_subtree subtree,
                             uint32_t *cell_offsets, msti_subproblem *subproblem);
void msti_free_subproblem(msti_device *host, msti_subproblem *subproblem);
