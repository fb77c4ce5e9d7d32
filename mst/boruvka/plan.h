/* Chooses the solver's parameters from a sample of the edges. */
#pragma once

#include "mst/boruvka/boruvka.h"

typedef struct {
    msti_quantizer quantizer; /* for 64-bit keys */
    /* Host storage for the splitters of `quantizer` and of the solver's `tile_quantizer`. */
    uint64_t splitters[2][MSTI_MAX_SPLITTERS];
} msti_key_plan;

/* Sets `key_plan` and the plan in `solver`. `graph` must have an edge. `strategy` is null, or
 * overrides the planner's choice. */
bool msti_plan_solve(const msti_csr *graph, const msti_strategy *strategy, msti_solver *solver,
                     msti_key_plan *key_plan);
