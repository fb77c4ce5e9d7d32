#include "graph/build/cardinality_sketch.h"

#include "core/bits.h"

enum { BUCKET_COUNT = 1 << 16 };

struct msti_cardinality_sketch {
    uint64_t min_hashes[BUCKET_COUNT]; /* UINT64_MAX in an empty bucket */
};

msti_cardinality_sketch *msti_create_sketch(msti_error *error) {
    msti_cardinality_sketch *sketch = msti_calloc(error, 1, sizeof *sketch);
    if (sketch) memset(sketch->min_hashes, 0xff, sizeof sketch->min_hashes);
    return sketch;
}

static void add_id(msti_cardinality_sketch *sketch, uint64_t high_half, uint64_t low_half) {
    uint64_t hash = msti_hash_u64(high_half << 32 | low_half);
    uint64_t *min_hash = &sketch->min_hashes[hash % BUCKET_COUNT];
    *min_hash = MSTI_MIN(*min_hash, hash);
}

bool msti_add_to_sketch(msti_cardinality_sketch *sketch, msti_builder *builder, msti_device *host) {
    for (size_t run_index = 0; run_index < builder->run_count; run_index++) {
        msti_run *run = &builder->runs[run_index];
        if (run->device->gpu && !msti_move_run(run, host)) return false;
        const uint64_t *pairs = run->items.keys;
        for (size_t i = 0; i < run->items.count; i++) {
            uint64_t high_pair = run->high_pairs ? run->high_pairs[i] : 0;
            add_id(sketch, high_pair >> 32, pairs[i] >> 32);
            add_id(sketch, (uint32_t)high_pair, (uint32_t)pairs[i]);
        }
    }
    return true;
}

/* Scaled to [0, 1], a bucket's minimum is exponentially distributed and censored at 1. The maximum
 * likelihood estimate of its rate, the ids per bucket, is nonempty_count / sum. */
uint64_t msti_estimate_cardinality(const msti_cardinality_sketch *sketch) {
    double nonempty_count = 0;
    double sum = 0;
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        nonempty_count += sketch->min_hashes[i] != UINT64_MAX;
        sum += (double)sketch->min_hashes[i] * 0x1p-64;
    }
    return (uint64_t)(BUCKET_COUNT * nonempty_count / sum);
}
