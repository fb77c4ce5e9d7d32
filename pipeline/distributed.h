/* Combines the entries that several ranks have read from one file. */
#pragma once

#include "pipeline/batch/solver.h"

/* A collective call, after the read: every rank must make it, even one whose runtime has an error.
 * On return, rank 0's `solver` has the forests of all ranks, or its runtime has an error. */
void msti_reduce_forests(msti_batch_solver *solver, const mst_team *team);
