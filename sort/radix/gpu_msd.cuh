/* MSD radix partitioning, after Stehle and Jacobsen (2017), but stable. Each level partitions every
 * segment by its highest varying digit, until all buckets fit a tile. With the final tile sort,
 * 10^8 uniform keys of either width are moved three times.
 *
 * A level has three phases, with a grid barrier after each: histogram the tiles, plan each segment
 * (scan its histograms and list its buckets), and scatter the tiles. */
#pragma once

#include "core/atomics.h"
#include "core/bits.h"
#include "core/search.h"
#include "sort/radix/gpu_state.cuh"

/* Each block histograms `tiles_per_block` consecutive tiles, so the chunk of block b in segment s
 * has the unique index b + s. */
struct msd_level {
    unsigned index;
    segment_info *segments;
    unsigned segment_count;
    work_queue tiles;
    unsigned tiles_per_block;
    digit_type digit;
};

struct msd_tile_task : tile_io {
    unsigned tile_index;
    unsigned segment_index;
    unsigned chunk_index;
    segment_action action;
    uint64_t varying_bits;
};

constexpr size_t MSD_SHARED_BYTES =
    sizeof(msd_level) + sizeof(adaptive_digit_table::branches) + TASK_SHARED_BYTES<msd_tile_task>;

template <unsigned key_width, unsigned value_width>
struct msd_partitioner {
    using State = sort_state<key_width, value_width>;
    using Tile = block_tile<key_width, value_width>;
    using Key = typename Tile::Key;

    MSTI_DEVICE branch_digit *get_shared_branches() {
        __shared__ branch_digit branches[HALF_COUNT * BRANCHES_PER_HALF];
        return branches;
    }

    /* Calls `function` with the digit extractor of a segment with `varying_bits`. */
    template <class Function>
    MSTI_DEVICE auto dispatch_extractor(const sort_params &params, const msd_level &level,
                                        uint64_t varying_bits, Function function) {
        if (level.digit == ADAPTIVE_DIGIT)
            return function(adaptive_extractor<Key>(params.adaptive_digit, get_shared_branches()));
        return function(make_msd_extractor((Key)varying_bits));
    }

    /* A single segment can have hundreds of chunks, so all blocks scan them while one plans it. */
    MSTI_DEVICE bool has_single_segment(const msd_level &level) {
        return level.segment_count == 1;
    }

    /* Histograms the tiles from `tile_index` up to `end_tile` or the end of the segment, and
     * returns the next tile index. It also finds the varying bits, and whether the keys are sorted.
     */
    template <class Extractor>
    MSTI_DEVICE unsigned histogram_chunk(const sort_params &params, const msd_level &level,
                                         unsigned segment_index, Extractor extractor,
                                         unsigned tile_index, unsigned end_tile) {
        segment_info segment = level.segments[segment_index];
        unsigned *histogram = Tile::get_storage().exchange.warp_histograms[0];
        auto *input = (const Key *)State::get_items(params, segment.buffer, segment.begin, 0).keys;
        auto encode_key = [&](Key key) {
            return msti_encode_sort_key(params.order, key_width, key);
        };
        Key first_key = input[0];
        Key first_encoded_key = encode_key(first_key);
        Key varying_bits = 0;
        bool has_inversion = false;
        if (get_thread_index() < DIGIT_COUNT) histogram[get_thread_index()] = 0;
        size_t begin = (size_t)(tile_index - segment.first_tile) * Tile::SIZE;
        for (; tile_index < end_tile && begin < segment.count; tile_index++, begin += Tile::SIZE) {
            unsigned size = min(segment.count - begin, (size_t)Tile::SIZE);
            Key keys[Tile::ITEMS_PER_THREAD];
            Tile::load_words(input + begin, size, first_key, keys);
            tile_info *tile = &params.tiles[tile_index];
            __syncthreads();
            if (get_thread_index() < DIGIT_COUNT)
                tile->offsets[get_thread_index()] = histogram[get_thread_index()];
            if (get_thread_index() == DIGIT_COUNT) {
                tile->range = {segment.begin + begin, size, segment.buffer};
                tile->segment_index = segment_index;
            }
            has_inversion = __syncthreads_or(has_inversion);
#pragma unroll
            for (Key &key : keys) {
                key = encode_key(key);
                varying_bits |= key ^ first_encoded_key;
            }
            Tile::for_each_item(size, [&](unsigned j) {
                atomicAdd(&histogram[extractor.extract_digit(keys[j])], 1);
            });
            if (has_inversion) continue;
            const Key *thread_input = input + begin + Tile::get_first_index();
            Tile::for_each_item(size, [&](unsigned j) {
                if (j > 0 || thread_input > input)
                    has_inversion |= encode_key((thread_input + j * WARP)[-1]) > keys[j];
            });
        }
        has_inversion = __syncthreads_or(has_inversion);
        varying_bits = reduce_varying_bits(varying_bits);
        chunk_info *chunk = &params.chunks[blockIdx.x + segment_index];
        if (get_thread_index() < DIGIT_COUNT)
            chunk->histogram[get_thread_index()] = histogram[get_thread_index()];
        if (get_thread_index() < DIGIT_COUNT && has_single_segment(level))
            msti_atomic_add_u64(&params.global_histogram[get_thread_index()],
                                histogram[get_thread_index()]);
        if (get_thread_index() == DIGIT_COUNT) {
            chunk->varying_bits = varying_bits;
            chunk->has_inversion = has_inversion;
        }
        return tile_index;
    }

    MSTI_DEVICE void histogram_tiles(const sort_params &params, const msd_level &level) {
        unsigned tile_index = blockIdx.x * level.tiles_per_block;
        unsigned end_tile = min(tile_index + level.tiles_per_block, level.tiles.task_count);
        unsigned next_segment = MSTI_PARTITION_POINT(unsigned, i, 1, level.segment_count,
                                                     level.segments[i].first_tile <= tile_index);
        for (unsigned segment_index = next_segment - 1; tile_index < end_tile; segment_index++)
            tile_index = dispatch_extractor(
                params, level, level.segments[segment_index].varying_bits, [&](auto extractor) {
                    return histogram_chunk(params, level, segment_index, extractor, tile_index,
                                           end_tile);
                });
    }

    /* Thread d passes the `offset` of bucket d in `segment`. A bucket larger than a tile becomes a
     * segment of the next level, and the other buckets are packed greedily into batches. */
    MSTI_DEVICE void schedule_buckets(const sort_params &params, const msd_level &level,
                                      segment_info segment, uint64_t offset) {
        struct packing_storage {
            uint64_t offsets[DIGIT_COUNT + 1];
            uint16_t group_ends[DIGIT_COUNT]; /* if a group of buckets began at this digit */
            bool is_group_head[DIGIT_COUNT];
        };
        static_assert(sizeof(packing_storage) <= sizeof(typename Tile::shared_storage));
        auto &[offsets, group_ends, is_group_head] = get_shared_memory<packing_storage>();
        unsigned digit = get_thread_index();
        if (digit <= DIGIT_COUNT) offsets[digit] = offset;
        __syncthreads();
        unsigned end = digit + 1;
        if (digit < DIGIT_COUNT) {
            end = MSTI_PARTITION_POINT(unsigned, i, end, DIGIT_COUNT,
                                       offsets[i + 1] - offset <= Tile::SIZE);
            group_ends[digit] = end;
            is_group_head[digit] = false;
        }
        __syncthreads();
        for (unsigned head = 0; digit == 0 && head < DIGIT_COUNT; head = group_ends[head])
            is_group_head[head] = true;
        __syncthreads();
        if (digit >= DIGIT_COUNT || !is_group_head[digit]) return;
        segment.begin += offset;
        segment.count = offsets[end] - offset;
        if (segment.count > Tile::SIZE) {
            if (level.digit == ADAPTIVE_DIGIT)
                segment.varying_bits &= make_low_mask(params.adaptive_digit->suffix_bits[digit]);
            State::append_segment(params, level.index + 1, segment);
        } else if (segment.count > 0) {
            params.batches[msti_atomic_add_u64(&params.counters->batch_count, 1)] = {
                segment.begin, (unsigned)segment.count, segment.buffer};
        }
    }

    /* Checks a digit that was chosen from an estimate against the actual `varying_bits`. It must
     * cover the highest varying bits, and waste few of its own unless the buckets are small anyway.
     */
    MSTI_DEVICE bool is_digit_usable(Key digit_mask, Key varying_bits, size_t item_count) {
        unsigned useful_bits = __popcll(digit_mask & varying_bits);
        bool is_leading =
            (varying_bits & ~digit_mask) >> msti_count_trailing_zeros(digit_mask) == 0;
        return is_leading && useful_bits > 0 &&
               (useful_bits + 1 >=
                    __popcll(make_msd_extractor(varying_bits).get_mask() & varying_bits) ||
                item_count >> useful_bits < Tile::SIZE / 4);
    }

    /* An exclusive scan of the count of `digit` across `chunks`, in place, by one thread or by one
     * warp (`lane_count` is 1 or WARP). Returns the total. */
    template <unsigned lane_count>
    MSTI_DEVICE uint64_t scan_chunks(chunk_info *chunks, unsigned chunk_count, unsigned digit) {
        constexpr unsigned LOADS_IN_FLIGHT = lane_count == 1 ? 16 : 10;
        uint64_t total = 0;
        for (unsigned begin = 0; begin < chunk_count; begin += LOADS_IN_FLIGHT * lane_count) {
            unsigned first = begin + get_thread_index() % lane_count;
            unsigned counts[LOADS_IN_FLIGHT];
#pragma unroll
            for (unsigned j = 0; j < LOADS_IN_FLIGHT; j++) {
                unsigned index = first + j * lane_count;
                counts[j] = index < chunk_count ? chunks[index].histogram[digit] : 0;
            }
#pragma unroll
            for (unsigned j = 0; j < LOADS_IN_FLIGHT; j++) {
                unsigned index = first + j * lane_count;
                uint64_t sum =
                    lane_count == 1 ? counts[j] : warp_inclusive_scan<uint64_t>(counts[j]);
                if (index < chunk_count) chunks[index].histogram[digit] = total + sum - counts[j];
                total += lane_count == 1 ? sum : __shfl_sync(ALL_LANES, sum, WARP - 1);
            }
        }
        return total;
    }

    MSTI_DEVICE void scan_single_segment(const sort_params &params, const msd_level &level) {
        unsigned chunk_count = msti_divide_up(level.tiles.task_count, level.tiles_per_block);
        for_each_warp_item(DIGIT_COUNT, [&](unsigned digit) {
            scan_chunks<WARP>(params.chunks, chunk_count, digit);
        });
    }

    /* Sets the action of a segment. A sorted one is at most copied to the output, one with an
     * unusable digit is retried in the next level, and any other is partitioned. */
    MSTI_DEVICE void plan_segment(const sort_params &params, const msd_level &level,
                                  unsigned segment_index) {
        segment_info segment = level.segments[segment_index];
        unsigned first_block = segment.first_tile / level.tiles_per_block;
        unsigned last_block =
            (segment.first_tile + (segment.count - 1) / Tile::SIZE) / level.tiles_per_block;
        chunk_info *chunks = &params.chunks[first_block + segment_index];
        unsigned chunk_count = last_block - first_block + 1;
        uint64_t bucket_size = 0;
        if (get_thread_index() < DIGIT_COUNT && has_single_segment(level)) {
            bucket_size = params.global_histogram[get_thread_index()];
            params.global_histogram[get_thread_index()] = 0;
        }
        Key varying_bits = 0;
        bool has_inversion = false;
        for (unsigned i = get_thread_index(); i < chunk_count; i += BLOCK_THREADS) {
            varying_bits |= chunks[i].varying_bits;
            has_inversion |= chunks[i].has_inversion;
        }
        has_inversion = __syncthreads_or(has_inversion);
        varying_bits = reduce_varying_bits(varying_bits);
        Key digit_mask = level.digit == ADAPTIVE_DIGIT
                             ? 0
                             : make_msd_extractor((Key)segment.varying_bits).get_mask();
        segment_action action = PARTITION;
        if (!has_inversion) action = segment.buffer == OUTPUT ? SKIP : COPY;
        if (has_inversion && level.digit == BIT_FIELD_DIGIT &&
            !is_digit_usable(digit_mask, varying_bits, segment.count)) {
            action = SKIP;
            segment.varying_bits = varying_bits;
            if (get_thread_index() == 0) State::append_segment(params, level.index + 1, segment);
        }
        if (get_thread_index() == 0) level.segments[segment_index].action = action;
        if (action != PARTITION) return;

        if (get_thread_index() < DIGIT_COUNT && !has_single_segment(level))
            bucket_size = scan_chunks<1>(chunks, chunk_count, get_thread_index());
        uint64_t offset = block_exclusive_scan(bucket_size);
        if (get_thread_index() < DIGIT_COUNT)
            params.bucket_offsets[segment_index][get_thread_index()] = segment.begin + offset;
        segment.varying_bits = varying_bits & ~digit_mask;
        segment.buffer = get_alternate_buffer(segment.buffer);
        if (segment.varying_bits)
            schedule_buckets(params, level, segment, offset);
        else if (segment.buffer != OUTPUT && get_thread_index() == 0)
            State::append_segment(params, level.index + 1, segment); /* sorted, but to be copied */
    }

    MSTI_DEVICE msd_tile_task make_tile_task(const sort_params &params, const msd_level &level,
                                             unsigned tile_index) {
        const tile_info &tile = params.tiles[tile_index];
        const segment_info &segment = level.segments[tile.segment_index];
        unsigned chunk_index = tile_index / level.tiles_per_block + tile.segment_index;
        tile_io io = segment.action == PARTITION ? State::make_partition_io(params, tile.range)
                                                 : State::make_output_io(params, tile.range);
        return {io,          tile_index,     tile.segment_index,
                chunk_index, segment.action, segment.varying_bits};
    }

    MSTI_DEVICE uint64_t get_output_index(const sort_params &params, const msd_tile_task &task,
                                          unsigned digit) {
        return params.bucket_offsets[task.segment_index][digit] +
               params.chunks[task.chunk_index].histogram[digit] +
               params.tiles[task.tile_index].offsets[digit];
    }

    MSTI_DEVICE void scatter_tile(const sort_params &params, const msd_level &level,
                                  const msd_tile_task &task) {
        if (task.action == COPY) Tile::copy_items(task);
        if (task.action != PARTITION) return;
        Key keys[Tile::ITEMS_PER_THREAD];
        Tile::load_keys(task.input, params.order, keys);
        uint64_t output_index = get_thread_index() < DIGIT_COUNT
                                    ? get_output_index(params, task, get_thread_index())
                                    : 0;
        /* Without values, stability is unobservable in an MSD sort. */
        dispatch_extractor(params, level, task.varying_bits, [&](auto extractor) {
            Tile::partition_by_digit(task, keys, params.order, extractor, value_width > 0,
                                     output_index);
        });
    }

    MSTI_DEVICE msd_level load_level(const sort_params &params, unsigned index) {
        uint64_t sizes = params.counters->level_sizes[index];
        digit_type first_digit_type = params.counters->first_digit_type;
        unsigned tile_count = (unsigned)sizes;
        return {index,
                params.segments[index % 2],
                (unsigned)(sizes >> 32),
                {&params.counters->tile_tickets[index], tile_count},
                (tile_count + gridDim.x - 1) / gridDim.x,
                index > 0 ? BIT_FIELD_DIGIT : first_digit_type};
    }

    /* Runs levels until no segment remains. State that outlives a tile is in shared memory: in
     * registers it would spill, and the streaming items evict spills from L1. */
    MSTI_DEVICE void partition_into_batches(const sort_params &params) {
        __shared__ msd_level level;
        for (unsigned index = 0;; index = level.index + 1, sync_grid()) {
            if (get_thread_index() == 0) level = load_level(params, index);
            __syncthreads();
            if (level.segment_count == 0) return;
            if (level.digit == ADAPTIVE_DIGIT && get_thread_index() < HALF_COUNT * 8 * key_width)
                get_shared_branches()[get_thread_index()] =
                    params.adaptive_digit->branches[get_thread_index()];
            histogram_tiles(params, level);
            sync_grid();
            if (has_single_segment(level)) scan_single_segment(params, level);
            /* Start from the last block, which is the least likely to have had a digit to scan. */
            for (unsigned i = gridDim.x - 1 - blockIdx.x; i < level.segment_count; i += gridDim.x)
                plan_segment(params, level, i);
            sync_grid();
            for_each_task(
                level.tiles, [&](unsigned i) { return make_tile_task(params, level, i); },
                [&](const msd_tile_task &task) { scatter_tile(params, level, task); });
        }
    }
};
