/* Finds where a deflate block probably starts, without the data before it. */
#pragma once

#include "io/stream/input.h"

/* Returns the first bit offset in the `size` bytes at `offset` of the seekable `input` at which a
 * dynamic block header is valid. Returns 0 if there is none, and on failure. */
uint64_t msti_find_deflate_block(msti_input *input, uint64_t offset, size_t size);
