/* A stable sort of one tile in shared memory. It is a bucket sort into 2^BIN_BITS bins, with
 * comparisons inside each bin. If a bin overflows, it falls back to an LSD radix sort. */
#pragma once

#include "core/bits.h"
#include "sort/radix/gpu_tile.cuh"

constexpr unsigned MAX_BIN_SIZE = 64; /* above this, comparing within a bin is too slow */

template <unsigned key_width, unsigned value_width>
struct tile_sorter {
    using Tile = block_tile<key_width, value_width>;
    using Key = typename Tile::Key;
    static constexpr unsigned ITEMS_PER_THREAD = Tile::ITEMS_PER_THREAD;
    static_assert(Tile::SIZE <= 1 << BIN_BITS);

    /* A block-wide exclusive scan of the bins, of which each thread passes its `row`. The first
     * padding bin gets the end of the row. Each 32-bit word is a pair of bins. */
    MSTI_DEVICE void scan_bins(uint4 (&row)[VECTORS_PER_ROW]) {
        constexpr unsigned BOTH_HALVES = 0x10001;
        unsigned pair_sum = 0;
#pragma unroll 2
        for (unsigned i = 0; i + 1 < VECTORS_PER_ROW; i++) {
            uint4 pairs = row[i];
            pair_sum += pairs.x + pairs.y + pairs.z + pairs.w;
        }
        unsigned prefix = block_exclusive_scan(pair_sum * BOTH_HALVES >> 16);
        auto scan_pair = [&](unsigned pair) {
            unsigned offsets = prefix * BOTH_HALVES + (pair << 16);
            prefix += pair * BOTH_HALVES >> 16;
            return offsets;
        };
#pragma unroll 2
        for (unsigned i = 0; i + 1 < VECTORS_PER_ROW; i++) {
            uint4 pairs = row[i];
            row[i] = uint4{scan_pair(pairs.x), scan_pair(pairs.y), scan_pair(pairs.z),
                           scan_pair(pairs.w)};
        }
        row[VECTORS_PER_ROW - 1].x = prefix;
    }

    /* Ranks the items by bucket sort, or returns false if a bin overflows. get_relative_key(j) is
     * the key of item j minus the minimum key, and is at most `max_relative_key`. */
    template <class GetRelativeKey>
    MSTI_DEVICE bool rank_by_bins(unsigned size, Key max_relative_key,
                                  GetRelativeKey get_relative_key,
                                  unsigned (&ranks)[ITEMS_PER_THREAD]) {
        auto &storage = Tile::get_storage();
        unsigned shift = max(msti_get_bit_length(max_relative_key), BIN_BITS) - BIN_BITS;
        for (unsigned i = 0; i < VECTORS_PER_ROW; i++)
            storage.bins[get_thread_index()][i] = uint4{};
        __syncthreads();
        bool is_skewed = has_atomic_contention(Tile::get_first_index() < size
                                                   ? (unsigned)(get_relative_key(0) >> shift)
                                                   : ~get_thread_index());
        /* Build the histogram. A rank temporarily is (arrival order in the bin) << 16 | bin. */
        unsigned all_arrivals = 0;
        Tile::for_each_item(is_skewed ? 0 : size, [&](unsigned j) {
            unsigned bin = get_relative_key(j) >> shift;
            unsigned padded_bin = bin + bin / BINS_PER_ROW * ROW_PADDING;
            unsigned half_shift = padded_bin % 2 * 16;
            unsigned pair = atomicAdd((unsigned *)storage.bins + padded_bin / 2, 1U << half_shift);
            unsigned arrival = pair >> half_shift << 16;
            all_arrivals |= arrival;
            ranks[j] = make_opaque(arrival | padded_bin);
        });
        if (__syncthreads_or(is_skewed || all_arrivals >> 16 >= MAX_BIN_SIZE)) return false;
        scan_bins(storage.bins[get_thread_index()]);
        __syncthreads();
        /* A rank becomes (bin size) << 24 | (arrival order) << 16 | (bin offset). */
#pragma unroll
        for (unsigned &rank : ranks) {
            const uint16_t *bounds = (const uint16_t *)storage.bins + (rank & 0xffff);
            rank = make_opaque((bounds[1] - bounds[0]) << 24 | (rank & ~0xffffU) | bounds[0]);
        }
        __syncthreads();

        /* A tag is the key followed by the item's index, which makes the sort stable. The high bits
         * that it loses are equal within a bin. */
        Key *tags = storage.exchange.keys;
        unsigned first_index = Tile::get_first_index();
        auto get_tag_index = [](unsigned rank) { return (rank & 0xffff) + (rank >> 16 & 0xff); };
        Tile::for_each_item(size, [&](unsigned j) {
            tags[get_tag_index(ranks[j])] =
                get_relative_key(j) << BIN_BITS | (first_index + j * WARP);
        });
        __syncthreads();
        /* The final rank is the bin's offset plus the number of smaller tags in the bin. */
#pragma unroll
        for (unsigned &rank : ranks) {
            rank = make_opaque(rank);
            int remaining = rank >> 24;
            const Key *other_tags = &tags[rank & 0xffff];
            Key tag = remaining > 1 ? tags[get_tag_index(rank)] : 0;
            rank &= 0xffff;
            remaining = remaining > 1 ? remaining : 0;
#pragma unroll 1
            for (; remaining > 0; remaining -= 2, other_tags += 2)
                rank += (other_tags[0] < tag) + (remaining > 1 && other_tags[1] < tag);
        }
        __syncthreads();
        return true;
    }

    /* Ranks the items by LSD radix sort without moving them. In each pass an item writes its digit
     * at its current rank, the digits are ranked, and the item reads its new rank from there. */
    MSTI_DEVICE void rank_by_lsd(const msti_items &input, msti_key_order order, Key varying_bits,
                                 unsigned (&ranks)[ITEMS_PER_THREAD]) {
        auto &shared = Tile::get_storage().exchange.lsd;
#pragma unroll
        for (unsigned j = 0; j < ITEMS_PER_THREAD; j++)
            ranks[j] = Tile::get_first_index() + j * WARP;
#pragma unroll 1
        while (varying_bits) {
            digit_extractor<Key> extractor = make_lsd_extractor(varying_bits);
            varying_bits &= ~extractor.get_mask();
            Key keys[ITEMS_PER_THREAD];
            Tile::load_keys(input, order, keys);
#pragma unroll
            for (unsigned j = 0; j < ITEMS_PER_THREAD; j++)
                shared.digits[ranks[j]] =
                    extractor.extract_digit(msti_encode_sort_key(order, key_width, keys[j]));
            __syncthreads();
            unsigned first_index = Tile::get_first_index();
            unsigned next_ranks[ITEMS_PER_THREAD] = {};
            Tile::rank_by_digit(
                input.count, [&](unsigned j) { return shared.digits[first_index + j * WARP]; },
                true, next_ranks, [](unsigned) {});
            Tile::for_each_item(input.count, [&](unsigned j) {
                shared.ranks[first_index + j * WARP] = next_ranks[j];
            });
            __syncthreads();
            Tile::for_each_item(input.count,
                                [&](unsigned j) { ranks[j] = shared.ranks[ranks[j]]; });
        }
        __syncthreads();
    }

    MSTI_DEVICE void sort_tile(const tile_io &io, msti_key_order order) {
        const msti_items &input = io.input;
        Key keys[ITEMS_PER_THREAD];
        Key first_key = *(const Key *)input.keys;
        Tile::load_words(input.keys, input.count, first_key, keys);
        first_key = msti_encode_sort_key(order, key_width, first_key);
        key_range<Key> range = {first_key, first_key, 0};
#pragma unroll
        for (Key &key : keys) {
            key = make_opaque((Key)msti_encode_sort_key(order, key_width, key));
            range = {min(range.min_key, key), max(range.max_key, key),
                     range.varying_bits | (key ^ first_key)};
        }
        range = reduce_key_range<BLOCK_WARPS>(range);
        bit_gap<Key> gap(range.varying_bits);
        Key min_key = gap.compress_bits(range.min_key);
        unsigned ranks[ITEMS_PER_THREAD] = {};
        auto get_relative_key = [&](unsigned j) {
            return gap.compress_bits(make_opaque(keys[j])) - min_key;
        };
        if (rank_by_bins(input.count, gap.compress_bits(range.max_key) - min_key, get_relative_key,
                         ranks)) {
#pragma unroll
            for (Key &key : keys)
                key = msti_decode_sort_key(order, key_width, key);
        } else {
            rank_by_lsd(input, order, range.varying_bits, ranks);
            Tile::load_keys(input, order, keys);
        }
        auto get_zero = [](auto) { return 0U; };
        Tile::scatter_to_shared(input.count, keys, ranks);
        Tile::scatter_to_global(io, ranks, get_zero, get_zero);
    }
};
