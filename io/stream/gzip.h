/* The gzip decoder. */
#pragma once

#include "io/stream/input.h"

/* Returns an input that inflates every member of `inner` and verifies its checksum, or null. Zero
 * padding may follow a member; any other trailing data is an error. */
msti_input *msti_open_gzip(msti_input *inner);

/* Returns the most memory that msti_start_decoder_threads uses for `thread_count` threads. */
size_t msti_get_max_gzip_bytes(size_t thread_count);
