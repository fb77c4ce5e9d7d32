/* Sample select (Ribizel and Anzt, 2019): a sample divides the keys into buckets, one pass counts
 * them, and only the buckets that contain a requested rank are sorted. The sample affects the time,
 * and never the result. */
#include "query/order_statistics.h"

#include <stdlib.h>

#include "query/order_statistics_kernels.h"
#include "sort/sort.h"

/* A rank's position in the sample has a standard deviation of at most 45. */
enum { SAMPLE_SIZE = 8192, BOUND_SPACING = 32 };

static int compare_keys(const void *first, const void *second) {
    return (*(const uint64_t *)first > *(const uint64_t *)second) -
           (*(const uint64_t *)first < *(const uint64_t *)second);
}

/* Fills `bounds`, on the host, so that the buckets are narrow around the estimate of each rank. A
 * frequent key gets a bucket of its own, which needs no sort. */
static bool choose_bounds(msti_device *device, msti_key_array array, const uint64_t *ranks,
                          size_t rank_count, uint64_t *bounds) {
    uint64_t sample[SAMPLE_SIZE];
    msti_sample_select select = {array, .output = msti_alloc(device, 1, sizeof sample)};
    if (!select.output) return false;
    msti_sample_array(device, select, SAMPLE_SIZE);
    bool ok = msti_radix_sort(device, (msti_items){select.output, nullptr, SAMPLE_SIZE, 8, 0}) &&
              msti_download(device, sample, select.output, sizeof sample);
    msti_free(device, select.output);
    if (!ok) return false;
    bounds[0] = 0;
    bounds[MSTI_BUCKET_COUNT] = UINT64_MAX;
    int64_t half_count = (int64_t)((MSTI_BUCKET_COUNT - 1) / rank_count / 2);
    for (size_t i = 0; i < MSTI_BUCKET_COUNT - 1; i++) {
        int64_t center = (int64_t)(ranks[i % rank_count] * SAMPLE_SIZE / array.count);
        int64_t position = center + ((int64_t)(i / rank_count) - half_count) * BOUND_SPACING;
        bounds[i + 1] = sample[MSTI_MAX(MSTI_MIN(position, SAMPLE_SIZE - 1), 0)];
    }
    qsort(bounds, MSTI_BUCKET_COUNT, sizeof *bounds, compare_keys);
    for (size_t i = 2; i < MSTI_BUCKET_COUNT; i++)
        bounds[i] += bounds[i] <= bounds[i - 1] && bounds[i] < UINT64_MAX;
    return true;
}

/* Returns the bucket of `rank`, and sets *position to its index among the buckets in `mask`. */
static unsigned locate_rank(const uint64_t *counts, uint64_t mask, uint64_t rank,
                            uint64_t *position) {
    unsigned bucket = 0;
    *position = rank;
    for (; rank >= counts[bucket]; bucket++) {
        rank -= counts[bucket];
        if (!(mask >> bucket & 1)) *position -= counts[bucket];
    }
    return bucket;
}

/* Allocates select->output, and fills it with the sorted keys of select->bucket_mask. */
static bool sort_buckets(msti_device *device, msti_sample_select *select) {
    msti_selection selection;
    if (!msti_extract_buckets_count(device, *select, select->array.count, &selection)) return false;
    select->output = msti_alloc(device, selection.count, select->array.width);
    if (!select->output || !msti_extract_buckets_emit(device, *select, &selection)) return false;
    return msti_radix_sort(
        device, (msti_items){select->output, nullptr, selection.count, select->array.width, 0});
}

bool msti_select_ranks(msti_device *device, msti_key_array array, const uint64_t *ranks,
                       size_t rank_count, uint64_t *results) {
    uint64_t bounds[MSTI_BUCKET_COUNT + 1];
    uint64_t counts[MSTI_BUCKET_COUNT];
    uint64_t position = 0;
    msti_sample_select select = {
        array, msti_alloc(device, 1, sizeof bounds),
        .cell_buckets = msti_alloc(device, MSTI_CELL_COUNT, sizeof *select.cell_buckets),
        .buckets = msti_alloc(device, array.count, sizeof *select.buckets)};
    if (msti_has_error(device->error) || !choose_bounds(device, array, ranks, rank_count, bounds))
        goto done;
    msti_copy(device, select.bounds, bounds, sizeof bounds);
    select.grid_origin = bounds[1];
    select.cell_bits =
        msti_get_bit_length((bounds[MSTI_BUCKET_COUNT - 1] - bounds[1]) / MSTI_CELL_COUNT);
    msti_classify_cells(device, select, MSTI_CELL_COUNT);
    if (!msti_classify_keys(device, select, array.count, counts)) goto done;
    for (size_t i = 0; i < rank_count; i++) {
        unsigned bucket = locate_rank(counts, 0, ranks[i], &position);
        bool has_one_key =
            bucket + 1 < MSTI_BUCKET_COUNT && bounds[bucket + 1] - bounds[bucket] == 1;
        if (!has_one_key) select.bucket_mask |= (uint64_t)1 << bucket;
    }
    if (select.bucket_mask && !sort_buckets(device, &select)) goto done;
    for (size_t i = 0; i < rank_count; i++) {
        unsigned bucket = locate_rank(counts, select.bucket_mask, ranks[i], &position);
        results[i] = bounds[bucket];
        if (select.bucket_mask >> bucket & 1)
            msti_download_key(device, select.output, array.width, position, &results[i]);
    }
done:
    msti_free(device, select.bounds);
    msti_free(device, select.cell_buckets);
    msti_free(device, select.buckets);
    msti_free(device, select.output);
    return !msti_has_error(device->error);
}

bool msti_download_key(msti_device *device, const void *keys, unsigned width, size_t index,
                       uint64_t *key) {
    union {
        uint32_t narrow;
        uint64_t wide;
    } word = {};
    bool ok = msti_download(device, &word, (const char *)keys + index * width, width);
    *key = width == 4 ? word.narrow : word.wide;
    return ok;
}
