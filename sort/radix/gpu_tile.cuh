/* Block-wide operations on a tile, which is as many items as a block's registers hold: load, rank
 * by a digit, and scatter. Items are exchanged through shared memory, so that writes coalesce.
 *
 * In registers the items are warp-striped: each warp has consecutive items, and item j of a thread
 * has index get_first_index() + j * WARP. An item's rank is its index in the reordered tile. */
#pragma once

#include "sort/radix/gpu_digits.cuh"
#include "sort/scratch.h"

constexpr unsigned BLOCK_THREADS = 512;
constexpr unsigned BLOCK_WARPS = BLOCK_THREADS / WARP;

constexpr __host__ __device__ unsigned get_tile_size(unsigned key_width, unsigned value_width) {
    return BLOCK_THREADS * (key_width == 8 || value_width == 8 ? 11 : 16);
}

/* The histogram of gpu_tile_sort.cuh has about two 16-bit bins per item. Each thread scans one row
 * of bins, and the padding of a row avoids bank conflicts. */
constexpr unsigned BIN_BITS = 14;
constexpr unsigned BINS_PER_ROW = (1 << BIN_BITS) / BLOCK_THREADS;
constexpr unsigned ROW_PADDING = 8;
constexpr unsigned VECTORS_PER_ROW =
    (BINS_PER_ROW + ROW_PADDING) * sizeof(uint16_t) / sizeof(uint4);

/* A block-wide bitwise OR. */
template <class Key>
MSTI_DEVICE Key reduce_varying_bits(Key varying_bits) {
    return reduce_key_range<BLOCK_WARPS>(key_range<Key>{0, 0, varying_bits}).varying_bits;
}

/* `input` is one tile. It may overlap `output`. */
struct tile_io {
    msti_items input;
    msti_items output;
};

template <unsigned key_width, unsigned value_width>
struct block_tile {
    using Key = msti_word<key_width>;
    using Value = msti_word<value_width>;
    static constexpr unsigned SIZE = get_tile_size(key_width, value_width);
    static constexpr unsigned ITEMS_PER_THREAD = SIZE / BLOCK_THREADS;
    /* One word for each of a thread's items. */
    template <class Word>
    using Registers = Word[ITEMS_PER_THREAD];

    /* The kernel's dynamic shared memory. */
    struct shared_storage {
        union {
            struct {
                union {
                    Key keys[SIZE];
                    Value values[SIZE];
                    struct {
                        uint16_t ranks[SIZE];
                        uint8_t digits[SIZE];
                    } lsd;
                };
                unsigned warp_histograms[BLOCK_WARPS][DIGIT_COUNT];
            } exchange;
            uint4 bins[BLOCK_THREADS][VECTORS_PER_ROW];
        };
        int64_t output_offsets[DIGIT_COUNT]; /* output index minus rank, for each digit */
    };

    MSTI_DEVICE shared_storage &get_storage() {
        return get_shared_memory<shared_storage>();
    }

    MSTI_DEVICE unsigned get_first_index() {
        return make_opaque(get_thread_index() / WARP * ITEMS_PER_THREAD * WARP + get_lane_index());
    }

    /* Calls visit(j) while j * stride < remaining. In a full tile no branch separates the calls, so
     * their latencies overlap. */
    template <int stride, class Visit>
    MSTI_DEVICE void for_each_strided(int remaining, Visit visit) {
        if ((int)(ITEMS_PER_THREAD - 1) * stride < remaining) {
#pragma unroll
            for (int j = 0; j < ITEMS_PER_THREAD; j++)
                visit(j);
        } else if (remaining > 0) {
#pragma unroll
            for (int j = 0; j < ITEMS_PER_THREAD - 1; j++)
                if (j * stride < remaining) visit(j);
        }
    }

    /* Visits this thread's warp-striped items in a tile of `size` items. */
    template <class Visit>
    MSTI_DEVICE void for_each_item(unsigned size, Visit visit) {
        for_each_strided<WARP>(make_opaque(size - get_first_index()), visit);
    }

    /* Visits the block-striped indices j * BLOCK_THREADS + get_thread_index() below `size`. */
    template <class Visit>
    MSTI_DEVICE void for_each_striped(unsigned size, Visit visit) {
        for_each_strided<BLOCK_THREADS>(make_opaque(size - get_thread_index()), visit);
    }

    template <class Word>
    MSTI_DEVICE void load_words(const void *input, unsigned size, Word padding,
                                Registers<Word> &words) {
        const Word *thread_input = (const Word *)input + get_first_index();
#pragma unroll
        for (Word &word : words)
            word = padding;
        for_each_item(size, [&](unsigned j) { words[j] = thread_input[j * WARP]; });
    }

    /* Loads the keys without encoding them, and pads with the key that sorts last. */
    MSTI_DEVICE void load_keys(const msti_items &input, msti_key_order order,
                               Registers<Key> &keys) {
        load_words(input.keys, input.count, (Key)msti_decode_sort_key(order, key_width, ~Key(0)),
                   keys);
    }

    template <class Word>
    MSTI_DEVICE void copy_words(const void *input, void *output, unsigned size) {
        Registers<Word> words;
        load_words(input, size, Word(0), words);
        Word *thread_output = (Word *)output + get_first_index();
        for_each_item(size, [&](unsigned j) { thread_output[j * WARP] = words[j]; });
    }

    MSTI_DEVICE void copy_items(const tile_io &io) {
        copy_words<Key>(io.input.keys, io.output.keys, io.input.count);
        if (value_width) copy_words<Value>(io.input.values, io.output.values, io.input.count);
    }

    template <class Word>
    MSTI_DEVICE void scatter_to_shared(unsigned size, const Registers<Word> &words,
                                       const Registers<unsigned> &ranks) {
        auto *exchange = (Word *)get_storage().exchange.keys;
        for_each_item(size, [&](unsigned j) { exchange[ranks[j]] = words[j]; });
    }

    /* Writes the keys, which are in shared memory in rank order, and then their values. The item
     * with rank i goes to output index i + get_offset(get_digit(key)). */
    template <class GetDigit, class GetOffset>
    MSTI_DEVICE void scatter_to_global(const tile_io &io, const Registers<unsigned> &ranks,
                                       GetDigit get_digit, GetOffset get_offset) {
        auto &exchange = get_storage().exchange;
        __syncthreads();
        unsigned size = io.input.count;
        Registers<Value> values;
        if (value_width) load_words(io.input.values, size, Value(0), values);
        unsigned packed_digits[(ITEMS_PER_THREAD + 3) / 4] = {}; /* one byte each */
        Key *output_keys = (Key *)io.output.keys + get_thread_index();
        for_each_striped(size, [&](unsigned j) {
            Key key = exchange.keys[j * BLOCK_THREADS + get_thread_index()];
            packed_digits[j / 4] |= get_digit(key) << j % 4 * 8;
            (output_keys + get_offset(get_digit(key)))[j * BLOCK_THREADS] = key;
        });
        if (value_width == 0) return;
        __syncthreads();
        scatter_to_shared(size, values, ranks);
        __syncthreads();
        Value *output_values = (Value *)io.output.values + get_thread_index();
        for_each_striped(size, [&](unsigned j) {
            unsigned digit = packed_digits[j / 4] >> j % 4 * 8 & 0xff;
            (output_values + get_offset(digit))[j * BLOCK_THREADS] =
                exchange.values[j * BLOCK_THREADS + get_thread_index()];
        });
    }

    /* Sets ranks[j] to (rank among the warp's items with the same digit) << DIGIT_BITS | digit, and
     * counts the digits in `histogram`. Atomics take far fewer instructions than matching, but
     * their order is undefined, so they are used only if `is_stable` is false. */
    template <class GetItemDigit>
    MSTI_DEVICE void rank_in_warp(GetItemDigit get_item_digit, unsigned *histogram, bool is_stable,
                                  Registers<unsigned> &ranks) {
        if (!is_stable && !has_atomic_contention(get_item_digit(0))) {
#pragma unroll
            for (unsigned j = 0; j < ITEMS_PER_THREAD; j++) {
                unsigned digit = get_item_digit(j);
                ranks[j] = make_opaque(atomicAdd(&histogram[digit], 1) << DIGIT_BITS | digit);
            }
            return;
        }
        unsigned higher_lanes = make_opaque(~1U << get_lane_index());
#pragma unroll
        for (unsigned j = 0; j < ITEMS_PER_THREAD; j++) {
            unsigned digit = get_item_digit(j);
            unsigned peers = match_digit(digit);
            unsigned rank = histogram[digit] + count_lower_lanes(peers);
            __syncwarp();
            if ((peers & higher_lanes) == 0) histogram[digit] = rank + 1;
            __syncwarp();
            ranks[j] = make_opaque(rank << DIGIT_BITS | digit);
        }
    }

    /* Ranks the items by get_item_digit(j), like cub::BlockRadixRankMatch. Padding must have the
     * highest digit. Thread d calls on_first_rank(rank) with the first rank of digit d. */
    template <class GetItemDigit, class OnFirstRank>
    MSTI_DEVICE void rank_by_digit(unsigned size, GetItemDigit get_item_digit, bool is_stable,
                                   Registers<unsigned> &ranks, OnFirstRank on_first_rank) {
        auto &warp_histograms = get_storage().exchange.warp_histograms;
        unsigned *histogram = warp_histograms[get_thread_index() / WARP];
        int remaining = size - get_thread_index() / WARP * ITEMS_PER_THREAD * WARP;
        for (unsigned digit = 0; digit < DIGIT_COUNT; digit += WARP)
            histogram[digit + get_lane_index()] = 0;
        __syncwarp();
        /* A warp with padding ranks stably, which keeps the padding last. */
        if (remaining > 0)
            rank_in_warp(get_item_digit, histogram,
                         is_stable || remaining < (int)(ITEMS_PER_THREAD * WARP), ranks);
        __syncthreads();

        /* An exclusive scan of the histograms in (digit, warp) order. */
        unsigned total = 0;
        for (unsigned warp = 0; warp < BLOCK_WARPS && get_thread_index() < DIGIT_COUNT; warp++)
            total += warp_histograms[warp][get_thread_index()];
        unsigned offset = block_exclusive_scan(total);
        if (get_thread_index() < DIGIT_COUNT) {
            on_first_rank(offset);
#pragma unroll 8
            for (unsigned warp = 0; warp < BLOCK_WARPS; warp++) {
                unsigned count = warp_histograms[warp][get_thread_index()];
                warp_histograms[warp][get_thread_index()] = offset;
                offset += count;
            }
        }
        __syncthreads();
#pragma unroll
        for (unsigned &rank : ranks)
            rank = histogram[rank % DIGIT_COUNT] + (rank >> DIGIT_BITS);
    }

    /* Scatters the tile, whose `keys` come from load_keys, to the buckets of its digits. Thread d
     * passes the `output_index` in io.output of the first item with digit d. */
    template <class Extractor>
    MSTI_DEVICE void partition_by_digit(const tile_io &io, const Registers<Key> &keys,
                                        msti_key_order order, Extractor extractor, bool is_stable,
                                        uint64_t output_index) {
        auto &output_offsets = get_storage().output_offsets;
        auto get_digit = [&](Key key) {
            return extractor.extract_digit(msti_encode_sort_key(order, key_width, key));
        };
        Registers<unsigned> ranks = {};
        rank_by_digit(
            io.input.count, [&](unsigned j) { return get_digit(make_opaque(keys[j])); }, is_stable,
            ranks, [&](unsigned first_rank) { output_offsets[get_thread_index()] = first_rank; });
        scatter_to_shared(io.input.count, keys, ranks);
        /* `output_index` is first used here, which hides the latency of its load. */
        if (get_thread_index() < DIGIT_COUNT)
            output_offsets[get_thread_index()] = output_index - output_offsets[get_thread_index()];
        scatter_to_global(io, ranks, get_digit,
                          [&](unsigned digit) { return output_offsets[digit]; });
    }
};
