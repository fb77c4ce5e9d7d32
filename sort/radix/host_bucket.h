/* The single-threaded phase of the host's radix sort. */
#pragma once

#include "sort/items.h"

/* This many items fit a core's cache, and one thread sorts them. */
enum { MSTI_HOST_RUN_SIZE = 1 << 15 };

/* Returns the size of the buffer for sorting `bucket`, a multiple of the cache line size. */
size_t msti_get_bucket_buffer_bytes(msti_items bucket);

/* Sorts fewer than 2^32 items by unsigned key. `input` and `output` may share either array. */
void msti_sort_bucket(msti_items input, msti_items output, char *buffer);
