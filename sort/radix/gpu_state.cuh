/* The state that the blocks of the radix sort share in global memory, between grid barriers.
 *
 * A segment is a range of items, larger than a tile, that an MSD level partitions into buckets. A
 * chunk is the tiles of one segment that one block histograms. A batch is a range of consecutive
 * buckets that together fit one tile. */
#pragma once

#include <cooperative_groups.h>

#include "core/atomics.h"
#include "sort/radix/gpu_adaptive_digit.cuh"
#include "sort/radix/gpu_tile.cuh"
#include "sort/radix/gpu_work_queue.cuh"

constexpr unsigned MAX_BLOCKS = 1024;
/* How often an item can be partitioned. The adaptive digit may consume only one bit. */
constexpr unsigned MAX_PARTITION_DEPTH = 1 + 64 / DIGIT_BITS;
/* A segment may be histogrammed twice for each partition, and the last level may only copy. */
constexpr unsigned MAX_LEVELS = 2 * MAX_PARTITION_DEPTH + 2;

enum buffer_id : unsigned { INPUT, OUTPUT, TEMPORARY };
enum segment_action : unsigned { SKIP, COPY, PARTITION };
enum digit_type : unsigned { BIT_FIELD_DIGIT, ADAPTIVE_DIGIT };

/* At most one tile of items, currently stored in `buffer`. */
struct item_range {
    size_t begin;
    unsigned count;
    buffer_id buffer;
};

struct segment_info {
    size_t begin;
    size_t count;
    uint64_t varying_bits; /* an estimate, which the histogram phase checks */
    unsigned first_tile;
    buffer_id buffer;
    segment_action action;
};

struct tile_info {
    item_range range;
    unsigned segment_index;
    unsigned offsets[DIGIT_COUNT]; /* each digit's count in the earlier tiles of the chunk */
};

struct chunk_info {
    uint64_t varying_bits;
    bool has_inversion;
    uint64_t histogram[DIGIT_COUNT]; /* after the scan: of the segment's earlier chunks */
};

struct sort_counters {
    uint64_t level_sizes[MAX_LEVELS]; /* segment count << 32 | tile count */
    uint64_t batch_count;
    unsigned tile_tickets[MAX_LEVELS];
    unsigned batch_tickets;
    digit_type first_digit_type;
};

struct sort_params {
    msti_items buffers[3]; /* by buffer_id */
    msti_key_order order;
    const uint64_t *deferred_count;
    sort_counters *counters;    /* null to sort each tile independently */
    uint64_t *global_histogram; /* of a level with a single segment; otherwise zero */
    adaptive_digit_table *adaptive_digit;
    segment_info *segments[2];               /* of the even and the odd levels */
    uint64_t (*bucket_offsets)[DIGIT_COUNT]; /* for each segment */
    tile_info *tiles;
    chunk_info *chunks;
    item_range *batches;
};

MSTI_DEVICE void sync_grid() {
    cooperative_groups::this_grid().sync();
}

MSTI_DEVICE item_range get_tile_range(size_t tile_index, size_t tile_size, size_t item_count,
                                      buffer_id buffer) {
    size_t begin = tile_index * tile_size;
    return {begin, (unsigned)min(item_count - begin, tile_size), buffer};
}

/* Returns the buffer into which items in `buffer` are partitioned. */
MSTI_DEVICE buffer_id get_alternate_buffer(buffer_id buffer) {
    return buffer == TEMPORARY ? OUTPUT : TEMPORARY;
}

/* Accessors of sort_params with constant widths. */
template <unsigned key_width, unsigned value_width>
struct sort_state {
    MSTI_DEVICE msti_items get_items(const sort_params &params, buffer_id buffer, size_t begin,
                                     size_t count) {
        msti_items items = {params.buffers[buffer].keys, params.buffers[buffer].values, 0,
                            key_width, value_width};
        return msti_slice_items(items, begin, count);
    }

    /* From `range` to the same range of the final output. */
    MSTI_DEVICE tile_io make_output_io(const sort_params &params, item_range range) {
        return {get_items(params, range.buffer, range.begin, range.count),
                get_items(params, OUTPUT, range.begin, range.count)};
    }

    /* From `range` to the whole alternate buffer. */
    MSTI_DEVICE tile_io make_partition_io(const sort_params &params, item_range range) {
        return {get_items(params, range.buffer, range.begin, range.count),
                get_items(params, get_alternate_buffer(range.buffer), 0, 0)};
    }

    /* One atomic reserves both the index of `segment` and its tile indices. */
    MSTI_DEVICE void append_segment(const sort_params &params, unsigned level_index,
                                    segment_info segment) {
        uint64_t previous_sizes = msti_atomic_add_u64(
            &params.counters->level_sizes[level_index],
            1ULL << 32 | msti_divide_up(segment.count, get_tile_size(key_width, value_width)));
        segment.first_tile = (unsigned)previous_sizes;
        params.segments[level_index % 2][previous_sizes >> 32] = segment;
    }
};
