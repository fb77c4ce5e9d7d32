/* Sums by bin, such as a histogram, without contention on the first bins. */
#pragma once

#include "core/device/primitives.h"

/* A reduction with this many sums keeps the first bins in them, and so private to each thread. Give
 * the lowest indices to the bins that are likely to be frequent. */
enum { MSTI_PRIVATE_BIN_COUNT = 64 };

/* `bins` starts zeroed, and `sums` are those of the reduction. */
MSTI_HD void msti_add_to_bin(uint64_t *bins, uint64_t *sums, uint32_t bin, uint64_t amount) {
    if (bin < MSTI_PRIVATE_BIN_COUNT)
        sums[bin] += amount;
    else if (amount != 0)
        msti_atomic_add_u64(&bins[bin], amount);
}

/* Completes the `bin_count` `bins` with the `sums` that the reduction returned. */
static inline void msti_store_private_bins(msti_device *device, uint64_t *bins, size_t bin_count,
                                           const uint64_t *sums) {
    msti_copy(device, bins, sums,
              MSTI_MIN(bin_count, (size_t)MSTI_PRIVATE_BIN_COUNT) * sizeof *bins);
}
