/* Keeps a reader's entries within the memory budget (budget.h). They arrive through sink.h.
 *
 * While they fit, the entries are only buffered, and the graph is built in core. After that, each
 * batch is merged with the partial forest and sparsified, on a background thread, while the readers
 * buffer the next.
 *
 *     IN_CORE --> BATCHED --> PIPELINED
 *        |           |            |
 *        v           v            v
 *     COUNTING_     COUNTING_VERTICES
 *     ENTRIES
 *
 * A reader that starts over returns the solver to IN_CORE from any state. */
#pragma once

#include "pipeline/batch/state.h"

/* `file` is where the reader describes the input. It and `selection` must outlive `solver`. */
void msti_open_batch_solver(msti_batch_solver *solver, msti_device_selection *selection,
                            const mst_read_options *options, const msti_file_info *file);
void msti_close_batch_solver(msti_batch_solver *solver);

/* Frees all entries, deselects the device, and returns to MSTI_IN_CORE. */
void msti_reset_batch_solver(msti_batch_solver *solver);

/* Call it while the readers are paused because the input buffer is full. Depending on the state, it
 * keeps the entries in core, solves them in batches, or counts and drops them. A failure is left in
 * the runtime's error. */
void msti_process_buffered_entries(msti_batch_solver *solver);

/* Call it after the last entry. Returns entries that have the forest of the whole input and can be
 * built on `solver->device`, or null on failure. In MSTI_IN_CORE these are the input buffer.
 * If the input has names, their ids are those of `solver->ranking`. */
msti_builder *msti_finish_input(msti_batch_solver *solver);

/* Call it after the last entry, and only under `forest_only`. Sparsifies all remaining entries into
 * `solver->forest`. The caller may then add runs to `solver->input`, and finish or sparsify again.
 */
bool msti_sparsify_input(msti_batch_solver *solver);
