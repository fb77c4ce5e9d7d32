/* Vertex insertion: adds a vertex to a solution if that makes the spanning tree lighter. */
#pragma once

#include "mst/steiner/tree.h"

/* Evaluates every neighbor of `tree`, which must be built and connected, and adds those whose gains
 * are independent to the members. Returns their number; the caller then rebuilds the tree. A
 * failure sets the instance's error. */
uint32_t msti_insert_vertices(msti_steiner_tree *tree);
