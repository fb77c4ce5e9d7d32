/* Applies one cycle filter to the partitions of all ranks, before they are solved.
 *
 * One partition alone is too sparse to give tight bottleneck bounds. But a bound that one rank has
 * found is valid for all, so between passes the ranks take the minimum of their bounds. */
#pragma once

#include "pipeline/batch/solver.h"

/* A collective call, after the read. It drops entries from `solver->input` if the graph is dense
 * enough. Ranks that have failed, are not in core or have parsed on a GPU keep their entries. */
void msti_filter_across_ranks(msti_batch_solver *solver, const mst_team *team);
