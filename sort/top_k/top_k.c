/* Top-k filters the input down to slightly more than k candidates, and sorts only those. Indices
 * break all ties, so equal keys cannot inflate the number of candidates. */
#include "sort/top_k/top_k.h"

#include <math.h>

#include "sort/radix/radix.h"
#include "sort/top_k/candidates_gpu.h"
#include "sort/top_k/candidates_host.h"
#include "sort/top_k/top_k_kernels.h"

enum {
    MAX_UNFILTERED_KEY_BYTES = 1 << 15, /* a GPU sorts this much as a single tile */
    MIN_SAMPLING_INTERVAL = 64,         /* at most one item in this many is sampled */
};

bool msti_gather_and_sort(msti_sorter *sorter, const void *keys, msti_items items,
                          bool are_indices_sorted) {
    if (!are_indices_sorted) {
        msti_sorter index_sorter = {.device = sorter->device,
                                    .deferred_count = sorter->deferred_count};
        msti_items indices = {items.values, nullptr, items.count, items.value_width, 0};
        bool ok = msti_sort_by_radix(&index_sorter, indices, indices);
        msti_release_scratch(&index_sorter);
        if (!ok) return false;
    }
    msti_gather_keys(sorter->device, (msti_gather_keys_args){keys, items, sorter->deferred_count},
                     items.count);
    return msti_sort_by_radix(sorter, items, items);
}

/* Returns a bound that a binomial count of samples with this `mean` exceeds with a probability of
 * about 10^-6. */
static double get_binomial_bound(double mean) {
    return mean + 5 * sqrt(mean * (1 - mean / MSTI_PIVOT_SAMPLE_COUNT)) + 4;
}

/* Chooses the sampling parameters and the capacity for candidates. If that capacity is input.count,
 * no filter is to be run. */
static msti_candidate_filter plan_filter(msti_top_k_input input, msti_items output) {
    size_t count = input.count;
    size_t k = output.count;
    msti_candidate_filter filter = {.input = input, .k = k};
    filter.candidates =
        (msti_items){nullptr, nullptr, k ? count : 0, output.key_width, count > UINT32_MAX ? 8 : 4};
    if (count <= MAX_UNFILTERED_KEY_BYTES / output.key_width || k == 0) return filter;
    /* The samples are most informative if about a third of them are in the top k. */
    size_t items_per_sample =
        MSTI_MIN(count / k / 3, count / MIN_SAMPLING_INTERVAL / MSTI_PIVOT_SAMPLE_COUNT);
    unsigned run_count = MSTI_MAX(MSTI_MIN(items_per_sample, MSTI_MAX_RUNS_PER_SAMPLE), 1);
    filter.runs_per_sample = run_count;
    filter.run_size = MSTI_MAX(MSTI_MIN(items_per_sample / run_count, MSTI_MAX_SAMPLE_RUN_SIZE), 1);
    /* An upper bound on the probability that a run contains one of the top k. */
    double run_probability =
        fmin((double)(k * filter.run_size) / (double)(count - MSTI_MAX_SAMPLE_RUN_SIZE), 1);
    double pivot_rank =
        get_binomial_bound(MSTI_PIVOT_SAMPLE_COUNT * (1 - pow(1 - run_probability, run_count)));
    /* An upper bound on the probability that a sample reaches the pivot. For the capacity, a run
     * counts as one item, since adjacent keys may be correlated. */
    double sample_probability =
        (get_binomial_bound(fmin(pivot_rank, MSTI_PIVOT_SAMPLE_COUNT)) + 6) /
        MSTI_PIVOT_SAMPLE_COUNT;
    if (sample_probability >= 1) return filter;
    double capacity = (double)count * (1 - pow(1 - sample_probability, 1.0 / run_count));
    filter.pivot_rank = (unsigned)ceil(pivot_rank);
    filter.candidates.count =
        MSTI_MIN(MSTI_MAX((size_t)capacity, k) + MSTI_MAX_SAMPLE_RUN_SIZE, count);
    return filter;
}

static size_t get_bitmap_bytes(msti_top_k_input input) {
    return msti_count_filter_tiles(input) * (MSTI_FILTER_TILE_SIZE / 8 + sizeof(uint32_t));
}

static bool filter_and_sort(msti_sorter *sorter, msti_candidate_filter *filter) {
    msti_device *device = sorter->device;
    filter->order = sorter->order;
    filter->state = msti_alloc_scratch(sorter, sizeof *filter->state);
    filter->bitmap = msti_alloc_scratch(sorter, get_bitmap_bytes(filter->input));
    if (!filter->state || !filter->bitmap) return false;
    if (msti_is_gpu(device)) {
        msti_filter_candidates_on_gpu(device->gpu, filter);
        sorter->deferred_count = &filter->state->candidate_count;
    } else {
        msti_filter_candidates_on_host(device->pool, filter);
        filter->candidates.count = filter->state->candidate_count;
    }
    /* After a failed launch, the deferred count is uninitialized. */
    if (msti_has_error(device->error)) return false;
    return msti_gather_and_sort(sorter, filter->input.keys, filter->candidates,
                                !filter->input.indices);
}

static bool copy_and_sort(msti_sorter *sorter, msti_top_k_input input, msti_items items) {
    msti_copy_top_k_input(sorter->device, (msti_copy_top_k_input_args){input, items}, items.count);
    if (input.indices) return msti_gather_and_sort(sorter, input.keys, items, false);
    return msti_sort_by_radix(sorter, items, items);
}

bool msti_select_top_k(msti_sorter *sorter, msti_top_k_input input, msti_items output) {
    if (output.count == 0) return true;
    msti_candidate_filter filter = plan_filter(input, output);
    if (!msti_alloc_scratch_items(sorter, &filter.candidates)) return false;
    bool ok = filter.candidates.count < input.count
                  ? filter_and_sort(sorter, &filter)
                  : copy_and_sort(sorter, input, filter.candidates);
    if (!ok) return false;
    msti_copy_reversed_args args = {filter.candidates, sorter->deferred_count, output};
    msti_copy_reversed(sorter->device, args, output.count);
    return true;
}

size_t msti_get_top_k_scratch_bytes(size_t input_count, msti_items output) {
    msti_candidate_filter filter = plan_filter((msti_top_k_input){.count = input_count}, output);
    return msti_pad_scratch_bytes(sizeof *filter.state) +
           msti_pad_scratch_bytes(get_bitmap_bytes(filter.input)) +
           msti_get_item_scratch_bytes(filter.candidates) +
           msti_get_radix_scratch_bytes(filter.candidates);
}
