/* An adaptive first digit for skewed keys, most of which share their top bits.
 *
 * The majority key follows the majority of a sample at every bit of a binary trie. Every other key
 * branches off that path at some bit. Each branch gets a number of digit values in proportion to
 * its fraction of the sample, and takes them from its next bits, so each digit value is still a
 * prefix. Signed keys cluster on both sides of the top bit, so each half of the key space has its
 * own majority key. */
#pragma once

#include "core/bits.h"
#include "sort/radix/gpu_digits.cuh"

constexpr unsigned HALF_COUNT = 2;
constexpr unsigned BRANCHES_PER_HALF = 64; /* by the bit length of key ^ majority key */

/* For the keys of one branch, digit = ((key >> shift) + offset) % DIGIT_COUNT. */
struct alignas(2) branch_digit {
    uint8_t shift;
    uint8_t offset;
};

struct adaptive_digit_table {
    uint64_t majority_keys[HALF_COUNT];
    branch_digit branches[HALF_COUNT * BRANCHES_PER_HALF];
    uint8_t suffix_bits[DIGIT_COUNT]; /* the number of key bits below each digit's prefix */
};

template <class Key>
struct adaptive_extractor {
    Key lower_majority_key;
    Key upper_majority_key;
    const branch_digit *branches;

    /* `branches` is table->branches, or a copy in shared memory. */
    __device__ adaptive_extractor(const adaptive_digit_table *table, const branch_digit *branches)
        : lower_majority_key(table->majority_keys[0]), upper_majority_key(table->majority_keys[1]),
          branches(branches) {
    }

    __device__ unsigned extract_digit(Key key) const {
        bool is_upper = key >> (8 * sizeof(Key) - 1);
        unsigned length =
            msti_get_bit_length(key ^ (is_upper ? upper_majority_key : lower_majority_key));
        branch_digit branch = branches[length * HALF_COUNT + is_upper];
        return ((unsigned)(key >> branch.shift) + branch.offset) % DIGIT_COUNT;
    }
};

template <class Key>
struct majority_path {
    Key key;
    bool has_samples;
    unsigned branch_sample_count;
};

/* Finds the majority key of `half`, and counts the samples in its branch `branch_length`. Each
 * thread of the block passes one `sample`. */
template <class Key>
MSTI_DEVICE majority_path<Key> find_majority_path(Key sample, unsigned half,
                                                  unsigned branch_length) {
    constexpr int TOP_BIT = 8 * sizeof(Key) - 1;
    unsigned path_count = __syncthreads_count(sample >> TOP_BIT == half);
    majority_path<Key> path = {Key(half) << TOP_BIT, path_count > 0, 0};
    for (int bit = TOP_BIT - 1; path.has_samples && bit >= 0; bit--) {
        unsigned one_count = __syncthreads_count(sample >> bit == (path.key >> bit | 1));
        if (2 * one_count > path_count) path.key |= Key(1) << bit;
        unsigned minority_count = min(one_count, path_count - one_count);
        if (branch_length == bit + 1) path.branch_sample_count = minority_count;
        path_count -= minority_count;
    }
    return path;
}

/* Fills `table` from one `sample` per thread. The threads of each half take its possible branches
 * in ascending key order: those below the majority key, that key itself, and those above it. A half
 * without samples gets a single digit value. */
template <class Key>
MSTI_DEVICE void build_adaptive_digit(Key sample, adaptive_digit_table *table) {
    constexpr int TOP_BIT = 8 * sizeof(Key) - 1;
    unsigned half = threadIdx.x / (blockDim.x / HALF_COUNT);
    int position = threadIdx.x % (blockDim.x / HALF_COUNT);
    unsigned length = abs(position - TOP_BIT);
    majority_path<Key> path = {};
    for (unsigned i = 0; i < HALF_COUNT; i++) {
        majority_path<Key> result = find_majority_path(sample, i, length);
        if (i == half) path = result;
    }
    bool has_branch = length == 0 || (path.has_samples && length <= TOP_BIT &&
                                      (path.key >> (length - 1) & 1) == (position < TOP_BIT));
    unsigned bits_below_branch = path.has_samples ? max(length, 1U) - 1 : TOP_BIT;

    /* Reduce the scale until the digit values of all branches fit. */
    unsigned digit_bits = 0;
    unsigned first_digit = 0;
    for (unsigned scale = 2 * DIGIT_COUNT;; scale -= scale / 8) {
        digit_bits = min(msti_get_bit_length(path.branch_sample_count * scale / blockDim.x | 1) - 1,
                         bits_below_branch);
        first_digit = block_exclusive_scan(has_branch ? 1U << digit_bits : 0);
        if (!__syncthreads_or(has_branch && first_digit + (1U << digit_bits) > DIGIT_COUNT)) break;
    }
    if (!has_branch) return;
    unsigned shift = bits_below_branch - digit_bits;
    unsigned min_prefix = (unsigned)(path.key >> bits_below_branch ^ (length > 0)) << digit_bits;
    for (unsigned i = length; i <= (path.has_samples ? length : TOP_BIT); i++)
        table->branches[i * HALF_COUNT + half] = {(uint8_t)shift,
                                                  (uint8_t)(first_digit - min_prefix)};
    for (unsigned i = 0; i < 1U << digit_bits; i++)
        table->suffix_bits[first_digit + i] = shift;
    if (length == 0) table->majority_keys[half] = path.key;
}
