#include "sort/radix/radix.h"

#include "sort/radix/radix_gpu.h"
#include "sort/radix/radix_host.h"

bool msti_sort_by_radix(msti_sorter *sorter, msti_items input, msti_items output) {
    if (input.count == 0) return true;
    if (msti_is_gpu(sorter->device)) return msti_sort_by_radix_on_gpu(sorter, input, output);
    return msti_sort_runs_on_host(sorter, input, output, MSTI_MAX(input.count, MSTI_HOST_RUN_SIZE));
}

size_t msti_get_radix_scratch_bytes(msti_items items) {
    size_t metadata_bytes =
        MSTI_HAVE_CUDA ? msti_pad_scratch_bytes(msti_get_radix_metadata_bytes(items)) : 0;
    return msti_get_item_scratch_bytes(items) + metadata_bytes;
}
