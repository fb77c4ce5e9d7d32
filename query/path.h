/* The forest path between two vertices. */
#pragma once

#include "mst/forest.h"

/* Sets *edges to the *edge_count edges from the id pair.u to the id pair.v, in order, each with its
 * earlier endpoint as `u`. The array is on `host`, and the caller frees it even on failure. Fails
 * if an id is not a vertex. */
bool msti_find_path(const msti_forest *forest, mst_pair pair, msti_device *host, mst_edge **edges,
                    size_t *edge_count);
