#include "sort/top_k/candidates_host.h"

#include <stdlib.h>

#include "core/bits.h"

enum { SAMPLES_PER_TASK = 128, MIN_PARTITION_SIZE = 16 * MSTI_FILTER_TILE_SIZE, WORD_BITS = 32 };

typedef struct {
    msti_candidate_filter filter;
    size_t partition_size;
    msti_ranked_key pivot;
} filter_job;

static void compute_samples(void *argument, size_t task, unsigned worker) {
    const msti_candidate_filter *filter = &((const filter_job *)argument)->filter;
    for (unsigned i = task * SAMPLES_PER_TASK; i < (task + 1) * SAMPLES_PER_TASK; i++) {
        msti_ranked_key max_key = 0;
        for (unsigned run = 0; run < filter->runs_per_sample; run++) {
            msti_ranked_key key =
                msti_find_run_maximum(filter, filter->candidates.key_width, i, run);
            max_key = MSTI_MAX(max_key, key);
        }
        filter->state->samples[i] = max_key;
    }
}

static int compare_descending(const void *left, const void *right) {
    msti_ranked_key left_key = *(const msti_ranked_key *)left;
    msti_ranked_key right_key = *(const msti_ranked_key *)right;
    return (left_key < right_key) - (left_key > right_key);
}

static size_t get_partition_begin(const filter_job *job, size_t partition) {
    return MSTI_MIN(partition * job->partition_size, job->filter.input.count);
}

MSTI_HD void mark_candidates(unsigned key_width, filter_job job, size_t partition) {
    const msti_candidate_filter *filter = &job.filter;
    uint64_t min_key = msti_extract_sort_key(job.pivot);
    size_t end = get_partition_begin(&job, partition + 1);
    size_t count = 0;
    for (size_t begin = get_partition_begin(&job, partition); begin < end; begin += WORD_BITS) {
        uint32_t word = 0;
        for (size_t i = begin; i < MSTI_MIN(begin + WORD_BITS, end); i++) {
            size_t index = msti_get_key_index(filter->input, i);
            if (msti_load_sort_key(filter->order, filter->input.keys, key_width, index) < min_key ||
                msti_load_ranked_key(filter, key_width, i) < job.pivot)
                continue;
            word |= 1U << i % WORD_BITS;
            count++;
        }
        filter->bitmap[begin / WORD_BITS] = word;
    }
    filter->state->partition_counts[partition] = count;
}

static void mark_partition(void *argument, size_t partition, unsigned worker) {
    const filter_job *job = argument;
    if (job->filter.candidates.key_width == 4)
        mark_candidates(4, *job, partition);
    else
        mark_candidates(8, *job, partition);
}

static uint64_t count_candidates_before(const msti_candidate_filter *filter, size_t partition) {
    uint64_t count = 0;
    for (size_t i = 0; i < partition; i++)
        count += filter->state->partition_counts[i];
    return count;
}

static void write_candidates(void *argument, size_t partition, unsigned worker) {
    const filter_job *job = argument;
    const msti_candidate_filter *filter = &job->filter;
    size_t offset = count_candidates_before(filter, partition);
    size_t end = get_partition_begin(job, partition + 1);
    for (size_t begin = get_partition_begin(job, partition); begin < end; begin += WORD_BITS)
        for (uint32_t word = filter->bitmap[begin / WORD_BITS]; word; word &= word - 1)
            msti_set_word(
                filter->candidates.values, filter->candidates.value_width, offset++,
                msti_get_key_index(filter->input, begin + msti_count_trailing_zeros(word)));
}

void msti_filter_candidates_on_host(msti_pool *pool, const msti_candidate_filter *filter) {
    size_t tiles_per_partition =
        msti_divide_up(msti_count_filter_tiles(filter->input), MSTI_MAX_FILTER_PARTITIONS);
    filter_job job = {.filter = *filter};
    job.partition_size = MSTI_MAX(tiles_per_partition * MSTI_FILTER_TILE_SIZE, MIN_PARTITION_SIZE);
    size_t partition_count = msti_divide_up(filter->input.count, job.partition_size);
    msti_filter_state *state = filter->state;
    msti_pool_run(pool, MSTI_PIVOT_SAMPLE_COUNT / SAMPLES_PER_TASK, compute_samples, &job);
    qsort(state->samples, MSTI_PIVOT_SAMPLE_COUNT, sizeof *state->samples, compare_descending);
    msti_pivot_search search = msti_start_pivot_search(state->samples[filter->pivot_rank - 1],
                                                       filter->candidates.key_width);
    do {
        job.pivot = search.pivot;
        msti_pool_run(pool, partition_count, mark_partition, &job);
        state->candidate_count = count_candidates_before(filter, partition_count);
    } while (!msti_accept_or_bisect_pivot(filter, &search, state->candidate_count));
    msti_pool_run(pool, partition_count, write_candidates, &job);
}
