/* The passes of a merge sort on both devices, and the host's merge loop. */
#include "sort/merge/merge.h"

#include "core/bits.h"
#include "sort/merge/merge_gpu.h"
#include "sort/radix/radix.h"
#include "sort/radix/radix_gpu.h"
#include "sort/radix/radix_host.h"

enum { HOST_TILE_SIZE = 1 << 15 };

MSTI_HD void merge_tile(unsigned key_width, unsigned value_width, const msti_merge_pass *pass,
                        uint32_t tile_index) {
    msti_merge_tile tile = msti_get_merge_tile(pass, HOST_TILE_SIZE, tile_index);
    msti_items inputs[2] = {msti_get_merge_input(pass, tile.merge_index, 0),
                            msti_get_merge_input(pass, tile.merge_index, 1)};
    msti_key_order order = pass->order;
    size_t split[2];
    msti_find_merge_split(inputs, 2, key_width, order, tile.diagonal, split);
    msti_items first = msti_slice_clamped(inputs[0], split[0], HOST_TILE_SIZE);
    msti_items second = msti_slice_clamped(inputs[1], split[1], HOST_TILE_SIZE);
    for (size_t output_index = 0, i = 0; output_index < tile.output.count; output_index++) {
        size_t j = output_index - i;
        bool use_first = j >= second.count;
        if (!use_first && i < first.count)
            use_first = msti_load_sort_key(order, first.keys, key_width, i) <=
                        msti_load_sort_key(order, second.keys, key_width, j);
        size_t index = use_first ? i : j;
        msti_set_word(tile.output.keys, key_width, output_index,
                      msti_get_word(use_first ? first.keys : second.keys, key_width, index));
        msti_set_word(
            tile.output.values, value_width, output_index,
            msti_load_item_value(use_first ? first.values : second.values, value_width, index));
        i += use_first;
    }
}

static void run_merge_task(void *argument, size_t tile_index, unsigned worker) {
    const msti_merge_pass *pass = argument;
    MSTI_DISPATCH_WIDTHS(pass->output, merge_tile, pass, (uint32_t)tile_index);
}

static void run_merge_pass(msti_device *device, msti_merge_pass pass, size_t *splits) {
    if (msti_is_gpu(device))
        msti_merge_on_gpu(device->gpu, &pass, splits);
    else
        msti_pool_run(device->pool, msti_count_merge_tiles(&pass, HOST_TILE_SIZE), run_merge_task,
                      &pass);
}

static bool alloc_splits(msti_sorter *sorter, msti_items output, size_t **splits) {
    if (!msti_is_gpu(sorter->device)) return true;
    *splits = msti_alloc_scratch(sorter, msti_get_merge_split_bytes(output));
    return *splits != nullptr;
}

bool msti_merge_sorted_items(msti_sorter *sorter, msti_items first, msti_items second,
                             msti_items output) {
    size_t *splits = nullptr;
    if (output.count == 0) return true;
    if (!alloc_splits(sorter, output, &splits)) return false;
    msti_merge_pass pass = {first, second, 0, 2, output, sorter->order};
    run_merge_pass(sorter->device, pass, splits);
    return true;
}

static unsigned choose_way_count(const msti_device *device, size_t run_size, size_t count) {
    return msti_is_gpu(device) && 2 * run_size < count ? MSTI_MAX_MERGE_WAYS : 2;
}

bool msti_sort_by_merging(msti_sorter *sorter, msti_items input, msti_items output) {
    msti_device *device = sorter->device;
    size_t count = output.count;
    size_t run_size = msti_is_gpu(device) ? msti_get_radix_tile_size(input) : MSTI_HOST_RUN_SIZE;
    if (count <= run_size) return msti_sort_by_radix(sorter, input, output);
    msti_items buffers[2] = {output, output};
    size_t *splits = nullptr;
    if (!msti_alloc_scratch_items(sorter, &buffers[1])) return false;
    if (!alloc_splits(sorter, output, &splits)) return false;

    /* Start in the buffer from which the last pass ends in `output`. */
    unsigned current = 0;
    for (size_t size = run_size; size < count; size *= choose_way_count(device, size, count))
        current ^= 1;
    if (msti_is_gpu(device))
        msti_sort_tiles_on_gpu(sorter, input, buffers[current]);
    else if (!msti_sort_runs_on_host(sorter, input, buffers[current], run_size))
        return false;
    for (; run_size < count; current ^= 1) {
        unsigned way_count = choose_way_count(device, run_size, count);
        msti_merge_pass pass = {buffers[current],  {},           run_size, way_count,
                                buffers[!current], sorter->order};
        run_merge_pass(device, pass, splits);
        run_size *= way_count;
    }
    return true;
}

size_t msti_get_merge_scratch_bytes(msti_items output) {
    return MSTI_HAVE_CUDA ? msti_pad_scratch_bytes(msti_get_merge_split_bytes(output)) : 0;
}

size_t msti_get_sort_scratch_bytes(msti_items output) {
    size_t merge_bytes = msti_get_item_scratch_bytes(output) + msti_get_merge_scratch_bytes(output);
    size_t radix_bytes = msti_get_radix_scratch_bytes(output);
    return MSTI_MAX(merge_bytes, radix_bytes);
}
