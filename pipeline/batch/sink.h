/* The callbacks through which a reader passes its entries to a batch solver. They also select the
 * parser and the device of the input buffer, from estimates of the input's size. */
#pragma once

#include "pipeline/batch/state.h"

/* Sets the state, the builder and the memory callbacks of `sink`, which must outlive the open
 * `solver`. */
void msti_connect_sink(msti_batch_solver *solver, msti_sink *sink);
