/* Sorts distinct names by their bytes, on the host's threads.
 *
 * A group of names with a common prefix is radix-sorted by an integer code of the bytes that
 * follow. The code is a mixed-radix number whose digits count only the byte values that occur at
 * each position, so it spans a name such as "ENSG00000139618" in 32 bits. Names with equal codes
 * form a group of the next round, or are compared directly if they are few. */
#pragma once

#include "core/device/device.h"
#include "graph/name_store.h"

/* Writes the `store->name_count` keys of `store` to `keys`, ascending by name. */
bool msti_sort_names(msti_device *host, const msti_name_store *store, uint32_t *keys);
