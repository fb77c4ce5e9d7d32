/* Digit extraction and warp-level digit matching. Keys here are encoded (sort/key_order.h), and
 * `varying_bits` is the mask of the bits in which some keys differ. */
#pragma once

#include "core/bits.h"
#include "core/device/gpu.cuh"

constexpr unsigned DIGIT_BITS = 8;
constexpr unsigned DIGIT_COUNT = 1 << DIGIT_BITS;

MSTI_DEVICE uint64_t make_low_mask(unsigned bit_count) {
    return bit_count < 64 ? ((uint64_t)1 << bit_count) - 1 : UINT64_MAX;
}

/* A 64-bit key often packs two numbers, with constant bits between them. Removing the highest such
 * gap preserves the order, and lets one digit take bits from both numbers. */
template <class Key>
struct bit_gap {
    Key low_mask = ~Key(0); /* the bits below the gap */
    unsigned width = 0;

    __device__ explicit bit_gap(Key varying_bits) {
        if (sizeof(Key) < 8) return;
        unsigned end_bit =
            msti_get_bit_length(~varying_bits & make_low_mask(msti_get_bit_length(varying_bits)));
        unsigned begin_bit = msti_get_bit_length(varying_bits & make_low_mask(end_bit));
        low_mask = make_low_mask(begin_bit);
        width = end_bit - begin_bit;
    }

    __device__ Key compress_bits(Key key) const {
        return sizeof(Key) < 8 ? key : (key >> width & ~low_mask) | (key & low_mask);
    }

    __device__ Key expand_bits(Key compressed) const {
        return (compressed & ~low_mask) << width | (compressed & low_mask);
    }
};

template <class Key>
struct digit_extractor {
    bit_gap<Key> gap;
    unsigned shift; /* in the compressed key */

    __device__ unsigned extract_digit(Key key) const {
        return (unsigned)(gap.compress_bits(key) >> shift) % DIGIT_COUNT;
    }

    /* Returns the bits of a key that form the digit. */
    __device__ Key get_mask() const {
        return gap.expand_bits(Key(DIGIT_COUNT - 1) << shift);
    }
};

template <class Key>
MSTI_DEVICE digit_extractor<Key> make_msd_extractor(Key varying_bits) {
    bit_gap<Key> gap(varying_bits);
    unsigned bit_length = msti_get_bit_length(gap.compress_bits(varying_bits));
    return {gap, max(bit_length, DIGIT_BITS) - DIGIT_BITS};
}

template <class Key>
MSTI_DEVICE digit_extractor<Key> make_lsd_extractor(Key varying_bits) {
    bit_gap<Key> gap(varying_bits);
    return {gap, varying_bits ? msti_count_trailing_zeros(gap.compress_bits(varying_bits)) : 0};
}

template <class Key>
struct key_range {
    Key min_key;
    Key max_key;
    Key varying_bits;
};

/* A block-wide all-reduce of `range`. Consecutive calls need a barrier between them. */
template <unsigned warp_count, class Key>
MSTI_DEVICE key_range<Key> reduce_key_range(key_range<Key> range) {
    __shared__ key_range<Key> warp_ranges[warp_count];
    auto reduce_in_warp = [](key_range<Key> local) {
        return key_range<Key>{warp_reduce(local.min_key, [](Key a, Key b) { return min(a, b); }),
                              warp_max(local.max_key),
                              warp_reduce(local.varying_bits, [](Key a, Key b) { return a | b; })};
    };
    range = reduce_in_warp(range);
    if (get_lane_index() == 0) warp_ranges[get_thread_index() / WARP] = range;
    __syncthreads();
    return reduce_in_warp(warp_ranges[get_lane_index() % warp_count]);
}

/* Returns the mask of the lanes whose `word` differs from this lane's in `bit`. Written in C++, it
 * compiles to twice as many instructions. */
MSTI_DEVICE unsigned get_mismatched_lanes(unsigned word, unsigned bit) {
    unsigned lanes;
    asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                 "  vote.sync.ballot.b32 %0, set, 0xffffffff;"
                 "  @set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(word & 1U << bit));
    return lanes;
}

/* Returns the mask of the lanes with the same `digit`, like __match_any_sync. ptxas converts each
 * half of the digit to predicate registers at once; with all 8 bits it can run out of them. */
MSTI_DEVICE unsigned match_digit(unsigned digit) {
    constexpr unsigned HALF_BITS = DIGIT_BITS / 2;
    unsigned halves[2] = {digit, make_opaque(digit >> HALF_BITS)};
    unsigned peers = ALL_LANES;
#pragma unroll
    for (unsigned bit = 0; bit < DIGIT_BITS; bit += 2) {
        unsigned first = get_mismatched_lanes(halves[bit / HALF_BITS], bit % HALF_BITS);
        unsigned second = get_mismatched_lanes(halves[bit / HALF_BITS], bit % HALF_BITS + 1);
        /* peers &= ~first & ~second */
        asm("lop3.b32 %0, %0, %1, %2, 0x10;" : "+r"(peers) : "r"(first), "r"(second));
    }
    return peers;
}

/* Estimates from one `digit` per lane whether atomics on the digits' counters would serialize. */
MSTI_DEVICE bool has_atomic_contention(unsigned digit) {
    bool is_duplicate = __shfl_xor_sync(ALL_LANES, digit, WARP / 2) == digit;
    return __popc(__ballot_sync(ALL_LANES, is_duplicate)) >= 4;
}
