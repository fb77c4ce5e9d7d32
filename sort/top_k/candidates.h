/* The candidate filter of top-k selects the items at or above a pivot, in input order.
 *
 * The pivot is one of 1,024 samples. Each sample is the maximum of many random items, so few
 * samples can estimate even the 99.999th percentile. If the pivot selects too few items or too
 * many, bisection finds another. This header has the logic that both devices share. */
#pragma once

#include "core/bits.h"
#include "sort/scratch.h"
#include "sort/top_k/input.h"

enum {
    MSTI_PIVOT_SAMPLE_COUNT = 1024,
    MSTI_MAX_RUNS_PER_SAMPLE = 32,
    MSTI_MAX_SAMPLE_RUN_SIZE = 16, /* consecutive keys, which cost no more to read than one */
    MSTI_FILTER_TILE_SIZE = 32 * 32,
    MSTI_MAX_FILTER_PARTITIONS = 1024,
    MSTI_RANKED_INDEX_BITS = 41,
};

/* encoded key << MSTI_RANKED_INDEX_BITS | index, which is unique to each item. */
typedef __uint128_t msti_ranked_key;

typedef struct {
    msti_ranked_key samples[MSTI_PIVOT_SAMPLE_COUNT];
    msti_ranked_key initial_pivot;
    uint64_t partition_counts[MSTI_MAX_FILTER_PARTITIONS]; /* of candidates */
    uint64_t candidate_count;
} msti_filter_state;

/* The filter writes the indices of at least k and at most candidates.count items to
 * candidates.values, and their number to `state`. input.count must exceed candidates.count. */
typedef struct {
    msti_top_k_input input;
    msti_key_order order;
    size_t k;
    unsigned runs_per_sample;
    unsigned run_size;
    unsigned pivot_rank; /* among the samples in descending order, counted from 1 */
    msti_items candidates;
    msti_filter_state *state;
    uint32_t *bitmap; /* a bit for each item, in whole tiles, followed by a word for each tile */
} msti_candidate_filter;

MSTI_HD size_t msti_count_filter_tiles(msti_top_k_input input) {
    return msti_divide_up(input.count, MSTI_FILTER_TILE_SIZE);
}

MSTI_HD size_t msti_get_key_index(msti_top_k_input input, size_t position) {
    return input.indices ? input.indices[position] : position;
}

MSTI_HD uint64_t msti_extract_sort_key(msti_ranked_key ranked_key) {
    return (uint64_t)(ranked_key >> MSTI_RANKED_INDEX_BITS);
}

MSTI_HD msti_ranked_key msti_load_ranked_key(const msti_candidate_filter *filter,
                                             unsigned key_width, size_t position) {
    size_t index = msti_get_key_index(filter->input, position);
    msti_ranked_key key = msti_load_sort_key(filter->order, filter->input.keys, key_width, index);
    return key << MSTI_RANKED_INDEX_BITS | index;
}

/* Returns the pseudorandom position of run `run_index` in an input of `count` items. */
MSTI_HD size_t msti_get_sample_run_begin(size_t run_index, size_t count) {
    size_t position_count = count - MSTI_MAX_SAMPLE_RUN_SIZE + 1;
    return (size_t)((__uint128_t)msti_hash_u64(run_index) * position_count >> 64);
}

MSTI_HD msti_ranked_key msti_find_run_maximum(const msti_candidate_filter *filter,
                                              unsigned key_width, unsigned sample, unsigned run) {
    size_t begin = msti_get_sample_run_begin((size_t)run * MSTI_PIVOT_SAMPLE_COUNT + sample,
                                             filter->input.count);
    msti_ranked_key max_key = 0;
    for (unsigned i = 0; i < filter->run_size; i++) {
        msti_ranked_key key = msti_load_ranked_key(filter, key_width, begin + i);
        max_key = MSTI_MAX(max_key, key);
    }
    return max_key;
}

typedef struct {
    msti_ranked_key pivot;
    msti_ranked_key lower_bound;
    msti_ranked_key upper_bound;
} msti_pivot_search;

MSTI_HD msti_pivot_search msti_start_pivot_search(msti_ranked_key pivot, unsigned key_width) {
    msti_pivot_search search = {pivot, 0,
                                (msti_ranked_key)1 << (8 * key_width + MSTI_RANKED_INDEX_BITS)};
    return search;
}

/* Returns true if the `candidate_count` that the pivot selects is acceptable. Otherwise it takes
 * one bisection step. */
MSTI_HD bool msti_accept_or_bisect_pivot(const msti_candidate_filter *filter,
                                         msti_pivot_search *search, size_t candidate_count) {
    if (candidate_count >= filter->k && candidate_count <= filter->candidates.count) return true;
    if (candidate_count < filter->k)
        search->upper_bound = search->pivot;
    else
        search->lower_bound = search->pivot;
    search->pivot = (search->lower_bound + search->upper_bound) / 2;
    return false;
}
