/* The Voronoi diagram of the terminals: each vertex is in the cell of its nearest terminal. */
#pragma once

#include "mst/steiner/instance.h"

typedef struct {
    uint64_t *distances; /* the bits of doubles, which ascend as the distances do */
    /* The next vertex on a shortest path to the terminal; for a terminal, itself. */
    uint32_t *parents;
    /* The index of the terminal. This and the parent are MSTI_NO_INDEX if the search did not reach
     * the vertex. */
    uint32_t *cells;
} msti_voronoi;

/* Computes `diagram` in parallel, at least up to the length of the longest path of Mehlhorn's tree.
 * Up to that distance, it does not depend on the thread count. The caller frees `diagram`, even on
 * failure. */
bool msti_compute_voronoi(const msti_steiner_instance *instance, msti_voronoi *diagram);
/* Moves the vertices beyond `radius` to an extra cell, whose index is the terminal count, and frees
 * all but the cells. */
void msti_truncate_voronoi(const msti_steiner_instance *instance, double radius,
                           msti_voronoi *diagram);
void msti_free_voronoi(msti_device *host, msti_voronoi *diagram);
