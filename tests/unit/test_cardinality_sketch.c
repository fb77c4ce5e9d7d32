/* The cardinality sketch, on entries with a known number of distinct ids. The hash is fixed, so the
 * estimates are deterministic. */
#include <math.h>
#include <stdlib.h>

#include "graph/build/cardinality_sketch.h"
#include "tests/support/check.h"

/* Four times the documented relative standard error. */
#define TOLERANCE (4 * 0.004)

static msti_cardinality_sketch *create_sketch(test_fixture *fixture) {
    msti_cardinality_sketch *sketch = msti_create_sketch(&fixture->error);
    CHECK(sketch);
    return sketch;
}

/* Adds a perfect matching on the ids i * id_scale, for i in [begin, end), in several runs on the
 * device under test. Each id occurs once, so half of them occur only as sources. */
static void add_matching(test_fixture *fixture, msti_cardinality_sketch *sketch, uint64_t begin,
                         uint64_t end, uint64_t id_scale) {
    enum { BATCH_SIZE = 30000 };
    msti_device *device = fixture->device;
    msti_builder builder = {.host = device, .gpu = device};
    mst_edge *entries = alloc_or_fail(BATCH_SIZE, sizeof *entries);
    while (begin < end) {
        size_t count = 0;
        for (; count < BATCH_SIZE && begin < end; begin += 2)
            entries[count++] = (mst_edge){.u = begin * id_scale, .v = (begin + 1) * id_scale};
        msti_edge_batch batch = {copy_to_device(device, entries, count * sizeof *entries), count,
                                 (begin - 1) * id_scale, false, fixture->on_gpu};
        msti_run run;
        CHECK(msti_add_run(&builder, device, &batch, &run));
        msti_store_batch(device, &batch, run);
        msti_free(device, batch.entries);
    }
    CHECK(msti_add_to_sketch(sketch, &builder, &fixture->host));
    msti_clear_builder(&builder);
    free(entries);
}

static void estimate_is_within_tolerance(test_fixture *fixture) {
    /* With the last two scales, the ids need 64 bits; with the last, their low halves are equal. */
    const uint64_t id_scales[] = {1, 1024, 0x123456789, (uint64_t)1 << 32};
    const uint64_t id_counts[] = {0, 2, 100, 10000, 65536, fixture->is_small ? 100000 : 2000000};
    for (size_t scale_index = 0; scale_index < MSTI_LENGTH(id_scales); scale_index++) {
        for (size_t i = 0; i < MSTI_LENGTH(id_counts); i++) {
            double id_count = (double)id_counts[i];
            describe_case("%.0f ids, scale %zu", id_count, scale_index);
            msti_cardinality_sketch *sketch = create_sketch(fixture);
            add_matching(fixture, sketch, 0, id_counts[i], id_scales[scale_index]);
            CHECK_AT_MOST(fabs((double)msti_estimate_cardinality(sketch) - id_count),
                          TOLERANCE * id_count);
            free(sketch);
        }
    }
}

static void estimate_ignores_order_and_duplicates(test_fixture *fixture) {
    msti_cardinality_sketch *reference = create_sketch(fixture);
    add_matching(fixture, reference, 0, 100000, 1);
    msti_cardinality_sketch *sketch = create_sketch(fixture);
    add_matching(fixture, sketch, 40000, 100000, 1);
    add_matching(fixture, sketch, 1, 70001, 1); /* sources and targets are swapped */
    add_matching(fixture, sketch, 0, 2, 1);
    CHECK_EQUAL(msti_estimate_cardinality(sketch), msti_estimate_cardinality(reference));
    free(sketch);
    free(reference);
}

int main(int argc, char **argv) {
    const test_case tests[] = {
        TEST(estimate_is_within_tolerance),
        TEST(estimate_ignores_order_and_duplicates),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
