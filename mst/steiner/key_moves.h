/* Key-path exchange and key-vertex elimination (Uchoa and Werneck, 2012). */
#pragma once

#include "mst/steiner/tree.h"

/* Tries to replace each key path of `tree`, and each non-terminal key vertex with its key paths, by
 * lighter paths. `tree` must be built and connected. Returns the number of moves that it applied to
 * the members; the caller then rebuilds the tree. A failure sets the instance's error. */
uint32_t msti_apply_key_moves(msti_steiner_tree *tree);
