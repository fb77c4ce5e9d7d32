/* More than 2^31 items on a GPU with enough memory, and a few million on the CPU. The input repeats
 * one block of distinct keys, so the expected key at each index has a closed form. */
#include <stdio.h>
#include <stdlib.h>

#include "sort/merge/merge.h"
#include "sort/network/network.h"
#include "sort/radix/radix.h"
#include "sort/top_k/top_k.h"
#include "tests/support/check.h"

enum { BLOCK_SIZE = 1 << 20, WINDOW_SIZE = 1 << 14, WINDOW_COUNT = 64, EXIT_SKIPPED = 77 };

/* The distance between consecutive distinct keys. The wide spacing uses all 32 bits. */
enum { WIDE_SPACING = 4093, NARROW_SPACING = 7 };

static size_t get_block_count(const test_fixture *fixture) {
    return fixture->on_gpu && !fixture->is_small ? 2049 : 3;
}

/* The odd multiplier permutes a block. */
static uint32_t get_input_key(size_t index, uint32_t spacing) {
    return (uint32_t)(index * 0x9e377 % BLOCK_SIZE * spacing);
}

/* Each value equals its key. */
static void fill_items(test_fixture *fixture, msti_items items, uint32_t spacing) {
    uint32_t *block = alloc_or_fail(BLOCK_SIZE, sizeof *block);
    for (size_t i = 0; i < BLOCK_SIZE; i++)
        block[i] = get_input_key(i, spacing);
    uint32_t *keys = items.keys;
    msti_copy(fixture->device, keys, block, BLOCK_SIZE * sizeof *keys);
    for (size_t filled = BLOCK_SIZE; filled < items.count; filled *= 2)
        msti_copy(fixture->device, keys + filled, keys,
                  MSTI_MIN(filled, items.count - filled) * sizeof *keys);
    msti_copy(fixture->device, items.values, keys, items.count * sizeof *keys);
    free(block);
}

static msti_items alloc_items_or_skip(test_fixture *fixture) {
    msti_items items = {nullptr, nullptr, get_block_count(fixture) * BLOCK_SIZE, 4, 4};
    if (MSTI_HAVE_CUDA && fixture->on_gpu &&
        msti_gpu_get_free_bytes(&fixture->gpu) + fixture->device->arena.reserved_bytes <
            items.count * 18) {
        puts("skipped: the GPU has too little memory");
        exit(EXIT_SKIPPED);
    }
    CHECK(msti_alloc_items(fixture->device, &items));
    return items;
}

/* Checks evenly spaced windows, and one at the start of the last block: index 2^31 on the GPU. */
static void check_windows(test_fixture *fixture, const uint32_t *sorted, size_t count,
                          uint32_t spacing) {
    static uint32_t actual[WINDOW_SIZE];
    for (size_t window = 0; window <= WINDOW_COUNT + 1; window++) {
        size_t begin = window <= WINDOW_COUNT ? (count - WINDOW_SIZE) * window / WINDOW_COUNT
                                              : count - BLOCK_SIZE - WINDOW_SIZE / 2;
        CHECK(msti_download(fixture->device, actual, sorted + begin, sizeof actual));
        for (size_t i = 0; i < WINDOW_SIZE; i++) {
            size_t key_rank = (begin + i) / get_block_count(fixture);
            CHECK_EQUAL(actual[i], key_rank * spacing);
        }
    }
}

static void sorts_handle_huge_counts(test_fixture *fixture) {
    const mst_sort_method methods[] = {MST_RADIX, MST_RADIX, MST_MERGE, MST_BITONIC};
    msti_items items = alloc_items_or_skip(fixture);
    for (size_t i = 0; i < MSTI_LENGTH(methods); i++) {
        uint32_t spacing = i == 0 ? NARROW_SPACING : WIDE_SPACING;
        describe_case("method %d, spacing %u", methods[i], spacing);
        msti_sorter sorter = {.device = fixture->device};
        fill_items(fixture, items, spacing);
        if (methods[i] == MST_RADIX) CHECK(msti_sort_by_radix(&sorter, items, items));
        if (methods[i] == MST_MERGE) CHECK(msti_sort_by_merging(&sorter, items, items));
        if (methods[i] == MST_BITONIC) msti_sort_by_network(&sorter, MSTI_BITONIC, items, items);
        check_windows(fixture, items.keys, items.count, spacing);
        check_windows(fixture, items.values, items.count, spacing);
        msti_release_scratch(&sorter);
    }
    msti_free_items(fixture->device, &items);
}

static void top_k_handles_huge_counts(test_fixture *fixture) {
    enum { K = 5000 };
    static uint64_t indices[K];
    msti_items items = alloc_items_or_skip(fixture);
    fill_items(fixture, items, WIDE_SPACING);
    msti_items top = {nullptr, msti_alloc(fixture->device, K, sizeof *indices), K, 4, 8};
    msti_sorter sorter = {.device = fixture->device};
    CHECK(top.values);
    CHECK(msti_select_top_k(&sorter, (msti_top_k_input){items.keys, nullptr, items.count}, top));
    CHECK(msti_download(fixture->device, indices, top.values, sizeof indices));
    size_t block_count = get_block_count(fixture);
    for (size_t i = 0; i < K; i++) {
        size_t key_rank = BLOCK_SIZE - 1 - i / block_count;
        size_t block = indices[i] / BLOCK_SIZE;
        CHECK_EQUAL(get_input_key(indices[i], WIDE_SPACING), key_rank * WIDE_SPACING);
        CHECK_EQUAL(block, block_count - 1 - i % block_count);
    }
    msti_release_scratch(&sorter);
    msti_free_items(fixture->device, &top);
    msti_free_items(fixture->device, &items);
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(sorts_handle_huge_counts), TEST(top_k_handles_huge_counts)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
