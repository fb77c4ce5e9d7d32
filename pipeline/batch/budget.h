/* The memory budgets of a batch solver: what fits them, how batches divide them, and the errors if
 * they are too small.
 *
 * Vertex names are on the host, and are deducted from its budget first. In batches, a fifth of the
 * rest goes to the input buffer and the cycle filter. The remainder is the *slab*: one allocation,
 * in which every batch lays out its arrays in the same way, so that fragmentation cannot
 * accumulate. */
#pragma once

#include "pipeline/batch/state.h"

/* The cycle filter may use this fraction of the input buffer's budget. */
enum { MSTI_FILTER_DIVISOR = 2 };

/* `device` is the runtime's host or its GPU, as in the other functions here. */
msti_budget *msti_get_budget(msti_batch_solver *solver, const msti_device *device);

/* Measures the budget of `device` again, for work that needs `bytes` (see msti_compute_budget). */
void msti_update_budget(msti_batch_solver *solver, msti_device *device, uint64_t bytes);

/* Returns true if the budget of `device` covers `bytes` plus the names. It updates the budget first
 * if that is too small, since it may be an underestimate. */
bool msti_fits_budget(msti_batch_solver *solver, msti_device *device, uint64_t bytes);

/* Returns true if the host budget covers the buffered entries plus `extra_bytes`. */
bool msti_fits_host_budget(msti_batch_solver *solver, uint64_t extra_bytes);

/* Returns true if the budget of `device` covers building and solving the buffered entries. */
bool msti_fits_in_core(msti_batch_solver *solver, msti_device *device);

/* Returns true if the buffered entries exceed a budget in core. It does not update the budgets. */
bool msti_exceeds_current_budgets(msti_batch_solver *solver);

/* Returns the budget of `solver->device`, less the names. */
size_t msti_get_in_core_budget(msti_batch_solver *solver);

/* Returns the smallest budget that solves a graph of `size`, in batches if they are allowed. */
uint64_t msti_estimate_min_budget(const msti_batch_solver *solver, msti_graph_size size);

/* Returns the size of the cycle filter, or 0 if it is not open. */
size_t msti_get_filter_bytes(const msti_batch_solver *solver);

/* Sets the capacity of `solver->input` from the budgets. */
void msti_update_input_limit(msti_batch_solver *solver);

/* Like msti_set_memory_error, but adds the stream buffer and the names to `bytes`. */
bool msti_set_batch_memory_error(msti_batch_solver *solver, const msti_device *device,
                                 const char *task, uint64_t bytes);

/* Sets the memory error for `count` vertices, with the id range and the weight type of `size`. */
void msti_set_vertex_memory_error(msti_batch_solver *solver, msti_graph_size size, uint64_t count);

/* Sets the memory error for the names so far. The rest could not be counted without storing them.
 */
void msti_set_name_memory_error(msti_batch_solver *solver, msti_device *device);

/* Sets `name_bytes` for the names so far, with a margin, and `input_bytes` to a fraction of the
 * rest. Fails if the names leave no memory. */
bool msti_divide_budget(msti_batch_solver *solver);

/* Returns true if the names need more than `solver->name_bytes`. */
bool msti_have_names_exceeded_margin(const msti_batch_solver *solver);

/* Returns the slab's fraction of the budget of `solver->device`. */
size_t msti_get_max_slab_bytes(msti_batch_solver *solver);

/* Returns as much of that as the input buffer and the cycle filter leave free now, and at least 1.
 */
size_t msti_compute_slab_bytes(msti_batch_solver *solver);
