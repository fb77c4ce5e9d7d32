/* A progress line on standard error, updated in place during a long read or computation. */
#pragma once

#include "mstool.h"

/* Returns the time of the monotonic clock. */
double get_time_ms();

/* These set `on_step` and `on_progress` if standard error is a terminal. The second also starts the
 * delay before the first update. */
void enable_step_progress(mst_context_options *options);
void enable_progress(mst_read_options *options);
/* Erases the line. Call it before writing anything else. */
void clear_progress();
