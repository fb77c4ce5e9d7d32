/* The caching allocator, over a system allocator that counts its slabs and has a capacity. */
#include <stdlib.h>

#include "tests/support/check.h"

static constexpr size_t MIB = 1 << 20;

static size_t slab_count;
static size_t system_free_bytes;

static void *alloc_slab(const msti_gpu *gpu, size_t bytes) {
    if (bytes > system_free_bytes) return nullptr;
    system_free_bytes -= bytes;
    slab_count++;
    return aligned_alloc(256, msti_round_up(bytes, 256));
}

static void free_slab(const msti_gpu *gpu, void *slab, size_t bytes) {
    system_free_bytes += bytes;
    slab_count--;
    free(slab);
}

static msti_arena create_arena(size_t capacity) {
    system_free_bytes = capacity;
    return (msti_arena){.alloc_slab = alloc_slab, .free_slab = free_slab};
}

static void destroy_arena(msti_arena *arena) {
    msti_arena_trim(arena);
    CHECK_EQUAL(arena->reserved_bytes, 0);
    CHECK_EQUAL(slab_count, 0);
}

static void freed_regions_are_coalesced_and_reused(test_fixture *fixture) {
    msti_arena arena = create_arena(8 * MIB);
    char *slab = msti_arena_alloc(&arena, 6 * MIB);
    CHECK(msti_arena_free(&arena, slab));
    char *blocks[3];
    for (size_t i = 0; i < 3; i++) {
        blocks[i] = msti_arena_alloc(&arena, 2 * MIB);
        CHECK_EQUAL(blocks[i] - slab, 2 * MIB * i);
    }
    for (size_t i = 0; i < 3; i++)
        CHECK(msti_arena_free(&arena, blocks[2 * i % 3]));
    CHECK_EQUAL((char *)msti_arena_alloc(&arena, 6 * MIB) - slab, 0);
    CHECK_EQUAL(arena.peak_bytes, 6 * MIB);
    CHECK(!msti_arena_free(&arena, &arena));
    CHECK(msti_arena_free(&arena, slab));
    destroy_arena(&arena);
}

static void unused_slabs_are_freed_for_a_larger_request(test_fixture *fixture) {
    for (int has_limit = 0; has_limit < 2; has_limit++) {
        describe_case("has_limit %d", has_limit);
        msti_arena arena = create_arena(has_limit ? 64 * MIB : 8 * MIB);
        arena.max_reserved_bytes = has_limit ? 8 * MIB : 0;
        CHECK(msti_arena_free(&arena, msti_arena_alloc(&arena, 4 * MIB)));
        void *block = msti_arena_alloc(&arena, 6 * MIB);
        CHECK_EQUAL(arena.reserved_bytes, 6 * MIB);
        CHECK(!msti_arena_alloc(&arena, 64 * MIB));
        CHECK(msti_arena_free(&arena, block));
        destroy_arena(&arena);
    }
}

static void a_reserved_slab_uses_first_fit(test_fixture *fixture) {
    msti_arena arena = create_arena(8 * MIB);
    msti_arena_begin_first_fit(&arena, 8 * MIB);
    char *first = msti_arena_alloc(&arena, 4 * MIB);
    char *second = msti_arena_alloc(&arena, 3 * MIB);
    CHECK(msti_arena_free(&arena, first));
    CHECK_EQUAL((char *)msti_arena_alloc(&arena, MIB) - first, 0);
    msti_arena_end_first_fit(&arena);
    char *best_fit = msti_arena_alloc(&arena, MIB);
    CHECK_EQUAL(best_fit - first, 7 * MIB);
    CHECK(msti_arena_free(&arena, first));
    CHECK(msti_arena_free(&arena, second));
    CHECK(msti_arena_free(&arena, best_fit));
    destroy_arena(&arena);
}

static void allocated_blocks_never_overlap(test_fixture *fixture) {
    enum { BLOCK_COUNT = 32 };
    for (int is_exact = 0; is_exact < 2; is_exact++) {
        msti_arena arena = create_arena(SIZE_MAX);
        arena.is_caching_disabled = is_exact;
        uintptr_t begins[BLOCK_COUNT] = {};
        size_t sizes[BLOCK_COUNT] = {};
        void *blocks[BLOCK_COUNT] = {};
        for (int step = 0; step < 2000; step++) {
            describe_case("is_exact %d, step %d", is_exact, step);
            size_t i = get_random_below(BLOCK_COUNT);
            if (blocks[i]) CHECK(msti_arena_free(&arena, blocks[i]));
            sizes[i] = 1 + get_random_below(3 * MIB);
            blocks[i] = msti_arena_alloc(&arena, sizes[i]);
            begins[i] = (uintptr_t)blocks[i];
            CHECK_EQUAL(begins[i] % 256, 0);
            size_t allocated_bytes = 0;
            for (size_t j = 0; j < BLOCK_COUNT; j++) {
                allocated_bytes += sizes[j];
                if (j != i && begins[j] <= begins[i])
                    CHECK_AT_MOST(begins[j] + sizes[j], begins[i]);
                if (begins[j] > begins[i]) CHECK_AT_MOST(begins[i] + sizes[i], begins[j]);
            }
            if (is_exact) CHECK_EQUAL(arena.reserved_bytes, allocated_bytes);
        }
        for (size_t i = 0; i < BLOCK_COUNT; i++)
            CHECK(msti_arena_free(&arena, blocks[i]));
        destroy_arena(&arena);
    }
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(freed_regions_are_coalesced_and_reused),
        TEST(unused_slabs_are_freed_for_a_larger_request),
        TEST(a_reserved_slab_uses_first_fit),
        TEST(allocated_blocks_never_overlap),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
