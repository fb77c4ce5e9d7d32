/* Merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012). A merge is a monotonic path through the
 * grid of its inputs. A search finds where the path crosses any diagonal, so the output can be
 * divided into equal tiles that are merged independently. Among equal keys, the earlier input comes
 * first. */
#pragma once

#include "core/bits.h"
#include "sort/scratch.h"

/* A four-way merge halves the number of passes over memory in a merge sort. */
enum { MSTI_MAX_MERGE_WAYS = 4 };

/* If `run_size` is 0, one merge of `first` and `second`. Otherwise `first` consists of sorted runs
 * of `run_size` items, and each group of `way_count` runs is one merge. */
typedef struct {
    msti_items first;
    msti_items second;
    size_t run_size;
    unsigned way_count;
    msti_items output;
    msti_key_order order;
} msti_merge_pass;

typedef struct {
    size_t merge_index;
    size_t diagonal; /* the tile's offset in the output of its merge */
    msti_items output;
    bool is_last; /* in its merge */
} msti_merge_tile;

MSTI_HD size_t msti_get_merge_size(const msti_merge_pass *pass) {
    return pass->run_size ? pass->run_size * pass->way_count : pass->output.count;
}

MSTI_HD size_t msti_count_merge_tiles(const msti_merge_pass *pass, size_t tile_size) {
    size_t merge_size = msti_get_merge_size(pass);
    return pass->output.count / merge_size * msti_divide_up(merge_size, tile_size) +
           msti_divide_up(pass->output.count % merge_size, tile_size);
}

MSTI_HD msti_merge_tile msti_get_merge_tile(const msti_merge_pass *pass, size_t tile_size,
                                            uint32_t tile_index) {
    size_t merge_size = msti_get_merge_size(pass);
    uint32_t tiles_per_merge = (uint32_t)msti_divide_up(merge_size, tile_size);
    size_t diagonal = tile_index % tiles_per_merge * tile_size;
    msti_items merge_output =
        msti_slice_clamped(pass->output, tile_index / tiles_per_merge * merge_size, merge_size);
    msti_merge_tile tile = {tile_index / tiles_per_merge, diagonal,
                            msti_slice_clamped(merge_output, diagonal, tile_size),
                            merge_output.count - diagonal <= tile_size};
    return tile;
}

MSTI_HD msti_items msti_get_merge_input(const msti_merge_pass *pass, size_t merge_index,
                                        unsigned way) {
    if (pass->run_size)
        return msti_slice_clamped(
            pass->first, (merge_index * pass->way_count + way) * pass->run_size, pass->run_size);
    return way ? pass->second : pass->first;
}

/* Sets split[way] to the number of items of inputs[way] among the first `diagonal` merged items.
 * The input with the smallest key `step` items ahead contributes at least `step` more, because
 * fewer than `step` items of each other input precede that key. */
MSTI_HD void msti_find_merge_split(const msti_items *inputs, unsigned way_count, unsigned key_width,
                                   msti_key_order order, size_t diagonal, size_t *split) {
    for (unsigned way = 0; way < way_count; way++)
        split[way] = 0;
    while (diagonal > 0) {
        size_t step = msti_divide_up(diagonal, way_count);
        unsigned min_way = way_count;
        uint64_t min_key = 0;
        for (unsigned way = 0; way < way_count; way++) {
            bool in_bounds = split[way] + step <= inputs[way].count;
            uint64_t key =
                in_bounds ? msti_get_word(inputs[way].keys, key_width, split[way] + step - 1) : 0;
            key = msti_encode_sort_key(order, key_width, key);
            if (!in_bounds || (min_way < way_count && key >= min_key)) continue;
            min_way = way;
            min_key = key;
        }
        for (unsigned way = 0; way < way_count; way++)
            split[way] += way == min_way ? step : 0;
        diagonal -= step;
    }
}
