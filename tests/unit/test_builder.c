/* The routes by which entries reach the builder: copies between devices, uploads of host batches,
 * and the removal of reverse arcs. */
#include <stdlib.h>

#include "core/bits.h"
#include "core/device/staging.h"
#include "graph/build/builder.h"
#include "tests/support/check.h"

static void large_copies_preserve_all_bytes(test_fixture *fixture) {
    const size_t sizes[] = {(size_t)8 * MSTI_STAGING_BYTES - 1, (size_t)8 * MSTI_STAGING_BYTES,
                            (size_t)40 * MSTI_STAGING_BYTES + 3};
    msti_device *device = fixture->device;
    for (size_t i = 0; i < MSTI_LENGTH(sizes); i++) {
        size_t bytes = sizes[i];
        describe_case("%zu bytes", bytes);
        uint8_t *expected = alloc_or_fail(bytes + 1, 1);
        uint8_t *actual = alloc_or_fail(bytes + 1, 1);
        for (size_t j = 0; j < bytes; j++)
            actual[j] = expected[j] = (uint8_t)msti_hash_u64(j);
        char *first = msti_alloc(device, bytes, 1);
        char *second = msti_alloc(device, bytes, 1);
        CHECK(first && second);
        msti_copy(device, first, actual, bytes);
        memset(actual, 0, bytes); /* a pageable source may be reused at once */
        msti_copy(device, second, first, bytes);
        CHECK(msti_download(device, actual, second, bytes));
        CHECK_MEMORY(actual, expected, bytes + 1);
        msti_free(device, first);
        msti_free(device, second);
        free(actual);
        free(expected);
    }
}

typedef struct {
    mst_edge *edges;
    size_t count;
    uint64_t self_loop_count;
    uint64_t conflict_count;
} build_result;

/* Stores `entries` as host batches of `batch_size`, and builds them on the device under test. */
static build_result build_entries(test_fixture *fixture, const mst_edge *entries, size_t count,
                                  size_t batch_size, bool uploads_batches) {
    msti_builder builder = {.host = &fixture->host,
                            .gpu = fixture->device,
                            .uploads_batches = uploads_batches,
                            .is_weighted = true};
    for (size_t begin = 0; begin < count; begin += batch_size) {
        msti_edge_batch batch = {.entries = (mst_edge *)entries + begin,
                                 .count = MSTI_MIN(batch_size, count - begin)};
        for (size_t i = 0; i < batch.count; i++)
            batch.max_id = MSTI_MAX(batch.max_id, MSTI_MAX(batch.entries[i].u, batch.entries[i].v));
        msti_run slice;
        CHECK(msti_reserve_batch(&builder, &batch, &slice));
        CHECK(slice.device == (uploads_batches ? fixture->device : &fixture->host));
        msti_store_batch(&fixture->host, &batch, slice);
    }
    msti_csr graph;
    CHECK(msti_build_csr(&builder, fixture->device, (msti_vertex_set){}, (msti_build_options){},
                         &graph));
    build_result result = {alloc_or_fail(graph.edge_count, sizeof *entries), graph.edge_count,
                           graph.self_loop_count, graph.conflict_count};
    CHECK(msti_download_edges(&graph, nullptr, result.count, false, result.edges));
    msti_free_csr(&graph);
    return result;
}

static int compare_endpoints(const void *left, const void *right) {
    const mst_edge *a = left;
    const mst_edge *b = right;
    return a->u != b->u ? (a->u > b->u) - (a->u < b->u) : (a->v > b->v) - (a->v < b->v);
}

static void host_batches_give_the_sorted_edges(test_fixture *fixture) {
    size_t count = fixture->is_small ? 50000 : 300000;
    mst_edge *entries = alloc_or_fail(count, sizeof *entries);
    mst_edge *expected = alloc_or_fail(count, sizeof *expected);
    /* A path whose ids start at 0, outgrow 32 bits, and end at the largest. */
    for (size_t i = 0; i < count; i++) {
        uint64_t id = i + 1 == count ? UINT64_MAX : i < count / 3 ? i + 1 : msti_hash_u64(i);
        entries[i] = (mst_edge){id, i ? entries[i - 1].u : 0, {.bits = get_random_bits()}};
        expected[i] =
            (mst_edge){MSTI_MIN(id, entries[i].v), MSTI_MAX(id, entries[i].v), entries[i].weight};
    }
    qsort(expected, count, sizeof *expected, compare_endpoints);
    const size_t batch_sizes[] = {999, MSTI_STAGING_BYTES / sizeof *entries + 1};
    for (size_t i = 0; i < 2 * MSTI_LENGTH(batch_sizes); i++) {
        describe_case("batches of %zu, uploaded: %zu", batch_sizes[i / 2], i % 2);
        build_result actual = build_entries(fixture, entries, count, batch_sizes[i / 2], i % 2);
        CHECK_EQUAL(actual.count, count);
        CHECK_MEMORY(actual.edges, expected, count * sizeof *expected);
        free(actual.edges);
    }
    free(expected);
    free(entries);
}

static void dropping_reverse_arcs_preserves_the_graph(test_fixture *fixture) {
    enum { MAX_COUNT = 3000 };
    mst_edge *entries = alloc_or_fail(MAX_COUNT, sizeof *entries);
    for (unsigned trial = 0; trial < (fixture->is_small ? 10 : 200); trial++) {
        size_t count = 1 + get_random_below(MAX_COUNT);
        uint64_t id_count = 2 + get_random_below(trial % 2 ? 20 : 2000);
        uint64_t max_distance = 1 + get_random_below(trial % 3 ? 300 : 1);
        uint64_t reverse_period = 1 + get_random_below(trial % 5 ? 3 : 50);
        describe_case("trial %u", trial);
        for (size_t i = 0; i < count; i++) {
            entries[i] = (mst_edge){get_random_below(id_count),
                                    get_random_below(id_count),
                                    {.bits = get_random_below(3)}};
            if (i < max_distance || get_random_below(reverse_period)) continue;
            mst_edge earlier = entries[i - 1 - get_random_below(max_distance)];
            entries[i] = (mst_edge){earlier.v, earlier.u, earlier.weight};
        }
        build_result expected = build_entries(fixture, entries, count, count, false);
        msti_edge_batch batch = {.entries = entries, .count = count};
        msti_drop_reverse_arcs(&batch);
        build_result actual = build_entries(fixture, entries, batch.count, count, false);
        CHECK_EQUAL(actual.count, expected.count);
        CHECK_EQUAL(actual.self_loop_count, expected.self_loop_count);
        CHECK_EQUAL(actual.conflict_count, expected.conflict_count);
        CHECK_MEMORY(actual.edges, expected.edges, expected.count * sizeof *expected.edges);
        free(actual.edges);
        free(expected.edges);
    }
    free(entries);
}

static void reverse_arcs_in_nearby_rows_are_dropped(test_fixture *fixture) {
    enum { WIDTH = 30, VERTEX_COUNT = 100 * WIDTH };
    const int64_t steps[] = {-WIDTH, -1, 1, WIDTH};
    msti_edge_batch batch = {.entries = alloc_or_fail((size_t)4 * VERTEX_COUNT, sizeof(mst_edge))};
    for (uint64_t row = 0; row < VERTEX_COUNT; row++)
        for (size_t i = 0; i < MSTI_LENGTH(steps); i++)
            if (row + steps[i] < VERTEX_COUNT)
                batch.entries[batch.count++] = (mst_edge){row, row + steps[i], {.bits = 5}};
    size_t edge_count = batch.count / 2;
    msti_drop_reverse_arcs(&batch);
    CHECK_AT_LEAST(batch.count, edge_count);
    CHECK_AT_MOST(batch.count, 1.05 * (double)edge_count);
    free(batch.entries);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(large_copies_preserve_all_bytes),
        TEST(host_batches_give_the_sorted_edges),
        TEST(dropping_reverse_arcs_preserves_the_graph),
        TEST(reverse_arcs_in_nearby_rows_are_dropped),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
