/* Batcher's sorting networks (1968) on either device. They are not stable, and need no scratch. */
#pragma once

#include "sort/network/network_type.h"
#include "sort/scratch.h"

/* Each array of `output` must be the same array of `input`, or not overlap it. */
MSTI_EXTERN void msti_sort_by_network(msti_sorter *sorter, msti_network_type type, msti_items input,
                                      msti_items output);
