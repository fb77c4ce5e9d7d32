#pragma once

#include "core/bits.h"
#include "core/device/primitives.h"
#include "query/order_statistics.h"
#include "query/prefetch.h"

enum { MSTI_BUCKET_COUNT = 64, MSTI_CELL_COUNT = 1 << 14 };

typedef struct {
    msti_key_array array;
    /* The ascending lower bounds of the buckets, from 0. A key is in the last one that it reaches.
     */
    uint64_t *bounds; /* with a last item UINT64_MAX */
    /* A grid of equal cells spans the sample. The bucket of a cell's first key is usually that of
     * all its keys, which saves the search. */
    uint64_t grid_origin;
    unsigned cell_bits;
    uint8_t *cell_buckets;
    uint8_t *buckets;     /* of each key */
    uint64_t bucket_mask; /* a bit for each bucket to extract */
    void *output;         /* the sample, or the extracted keys */
} msti_sample_select;

MSTI_HD size_t msti_get_key_index(msti_key_array array, size_t i) {
    return array.indices ? array.indices[i] : i;
}

MSTI_HD uint64_t msti_get_array_key(msti_key_array array, size_t i) {
    return msti_get_word(array.keys, array.width, msti_get_key_index(array, i));
}

/* The output has keys of 8 bytes. */
typedef msti_sample_select msti_sample_array_args;

MSTI_HD void msti_sample_array_item(const msti_sample_select *select, size_t i) {
    msti_set_word(select->output, sizeof(uint64_t), i,
                  msti_get_array_key(select->array, msti_hash_u64(i) % select->array.count));
}
MSTI_DEFINE_FOR_EACH(msti_sample_array)

MSTI_HD size_t msti_find_bucket(const uint64_t *bounds, uint64_t key) {
    size_t bucket = 0;
    MSTI_UNROLL
    for (size_t step = MSTI_BUCKET_COUNT / 2; step > 0; step /= 2)
        bucket += (bounds[bucket + step] <= key) * step;
    return bucket;
}

typedef msti_sample_select msti_classify_cells_args;

MSTI_HD void msti_classify_cells_item(const msti_sample_select *select, size_t cell) {
    select->cell_buckets[cell] = (uint8_t)msti_find_bucket(
        select->bounds, select->grid_origin + ((uint64_t)cell << select->cell_bits));
}
MSTI_DEFINE_FOR_EACH(msti_classify_cells)

typedef msti_sample_select msti_classify_keys_args;

MSTI_HD void msti_classify_keys_item(const msti_sample_select *select, size_t i, uint64_t *sums) {
    uint64_t key = msti_get_array_key(select->array, i);
    size_t bucket = select->cell_buckets[(key - select->grid_origin) >> select->cell_bits &
                                         (MSTI_CELL_COUNT - 1)];
    if (key - select->bounds[bucket] >= select->bounds[bucket + 1] - select->bounds[bucket])
        bucket = msti_find_bucket(select->bounds, key);
    select->buckets[i] = (uint8_t)bucket;
    sums[bucket]++;
}
MSTI_DEFINE_REDUCE_SPECIALIZED(msti_classify_keys, MSTI_BUCKET_COUNT, args.array.width == 4)

typedef msti_sample_select msti_extract_buckets_args;

MSTI_HD bool msti_extract_buckets_predicate(const msti_sample_select *select, size_t i,
                                            uint64_t *sums) {
    return select->bucket_mask >> select->buckets[i] & 1;
}

MSTI_HD void msti_extract_buckets_item(const msti_sample_select *select, size_t i, bool is_selected,
                                       size_t output_index) {
    msti_key_array array = select->array;
    msti_prefetch_word(array.keys, array.width,
                       msti_get_key_index(array, msti_get_prefetch_index(i, array.count)));
    if (is_selected)
        msti_set_word(select->output, select->array.width, output_index,
                      msti_get_array_key(select->array, i));
}
MSTI_DEFINE_SELECT(msti_extract_buckets, 1)
