/* The schedule of passes on both devices, and the host's loops. */
#include "sort/network/network.h"

#include "core/bits.h"
#include "sort/network/network_gpu.h"

enum { SUBNETWORKS_PER_TASK = 1 << 10 };

MSTI_HD void run_subnetworks(unsigned key_width, unsigned value_width, msti_network_array array,
                             msti_network_pass pass, size_t begin, size_t max_count) {
    size_t end = MSTI_MIN(begin + max_count, msti_count_subnetworks(pass, array.items.count));
    for (size_t subnetwork = begin; subnetwork < end; subnetwork++)
        msti_run_subnetwork(key_width, value_width, array, pass, subnetwork);
}

static void run_network_task(void *argument, size_t task, unsigned worker) {
    const msti_network_job *job = argument;
    msti_network_array array = {job->items, job->order, false};
    if (job->is_tile_local)
        array.items =
            msti_slice_clamped(job->items, task * MSTI_NETWORK_TILE_SIZE, MSTI_NETWORK_TILE_SIZE);
    size_t begin = job->is_tile_local ? 0 : task * SUBNETWORKS_PER_TASK;
    size_t max_count = job->is_tile_local ? MSTI_NETWORK_TILE_SIZE : SUBNETWORKS_PER_TASK;
    msti_network_pass pass = job->first_pass;
    for (unsigned i = 0; i < job->pass_count; i++, pass = msti_get_next_pass(pass))
        MSTI_DISPATCH_WIDTHS(array.items, run_subnetworks, array, pass, begin, max_count);
}

static void run_network_job(msti_device *device, msti_network_job job) {
    size_t subnetwork_count = msti_count_subnetworks(job.first_pass, job.items.count);
    size_t task_count = job.is_tile_local ? msti_divide_up(job.items.count, MSTI_NETWORK_TILE_SIZE)
                                          : msti_divide_up(subnetwork_count, SUBNETWORKS_PER_TASK);
    if (msti_is_gpu(device))
        msti_run_network_on_gpu(device->gpu, job);
    else
        msti_pool_run(device->pool, task_count, run_network_task, &job);
}

static bool is_tile_local(msti_network_pass pass) {
    unsigned block_bits =
        pass.type == MSTI_BITONIC ? pass.stride_bits + MSTI_FUSED_STEPS : pass.stage;
    return block_bits <= MSTI_NETWORK_TILE_BITS;
}

void msti_sort_by_network(msti_sorter *sorter, msti_network_type type, msti_items input,
                          msti_items output) {
    if (output.count == 0) return;
    msti_copy_items(sorter->device, output, input);
    unsigned stage_count = msti_get_bit_length(output.count - 1);
    for (msti_network_pass pass = {type, 1, 0}; pass.stage <= stage_count;) {
        msti_network_job job = {output, sorter->order, pass, 0, is_tile_local(pass)};
        do {
            job.pass_count++;
            pass = msti_get_next_pass(pass);
        } while (job.is_tile_local && is_tile_local(pass) && pass.stage <= stage_count);
        run_network_job(sorter->device, job);
    }
}
