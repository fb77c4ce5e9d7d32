/* Local search on one connected solution, on one thread. A pass tries every vertex insertion,
 * key-path exchange and key-vertex elimination once, in O(m log n) time. */
#pragma once

#include "mst/steiner/tree.h"

typedef struct {
    msti_steiner_instance *instance;
    msti_steiner_tree *tree;
    uint64_t seed; /* advances with each use */
    /* Called after each pass. Returning false, with the error set, stops the search. */
    bool (*on_pass)(void *state);
    void *state;
} msti_local_search;

/* Builds the tree from its members, and runs passes until one gains nothing. */
bool msti_descend(msti_local_search *search, unsigned max_pass_count);

/* Runs `pass_count` passes, each under a new and smaller random perturbation of the
 * weights, as in simulated annealing. The members change, and the weights are restored. */
bool msti_perturb_tree(msti_local_search *search, unsigned pass_count);
