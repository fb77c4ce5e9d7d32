/* Decompression on a dedicated thread. If the parser threads alternated at it, every handoff would
 * stall the decoder for the wake-up latency of a sleeping core. */
#pragma once

#include "io/stream/input.h"

enum { MSTI_READ_AHEAD_BYTES = 4 << 20 };

/* Returns an input that a new thread fills from `inner`. Its `offset` tracks that of `file`, the
 * input below all decoders, for progress reports. Returns null with an error if memory runs out,
 * and without one if the thread cannot be created. */
msti_input *msti_open_read_ahead(msti_input *inner, const msti_input *file);
