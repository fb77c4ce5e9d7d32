/* The parallel loop of the formats whose entries are computed or decoded, and not parsed. */
#pragma once

#include "io/parse/reader.h"

enum { MSTI_BLOCK_ITEMS = 1 << 14 };

/* Adds at most one entry to `chunk` for each item from `begin` to `end`, or sets its error. Blocks
 * are started in ascending order, and `chunk->ticket` is the index of this one. */
typedef void msti_fill_function(void *state, msti_chunk *chunk, uint64_t begin, uint64_t end);

/* Like msti_parse_text, for `item_count` items that `fill_block` converts on all threads. */
bool msti_generate_entries(msti_reader *reader, uint64_t item_count, msti_fill_function *fill_block,
                           void *state);
