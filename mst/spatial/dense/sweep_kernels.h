/* Selects the tile pairs that a sweep (sweep.h) must multiply. scan.h defines tiles, slots, scores
 * and thresholds. */
#pragma once

#include "mst/spatial/dense/sweep.h"

typedef struct {
    float max_threshold;
    uint32_t label; /* the component of all its points, or MSTI_NO_POINT if they differ */
} msti_tile_summary;

typedef struct {
    msti_operand operand;
    uint32_t tile_size;
    msti_tile_summary *summaries;
} msti_summarize_tiles_args;

MSTI_HD void msti_summarize_tiles_item(const msti_summarize_tiles_args *args, size_t tile) {
    const msti_scan_operand *encoded = &args->operand.encoded;
    size_t begin = tile * args->tile_size;
    uint32_t label = encoded->labels[begin]; /* padding follows the points */
    float max_threshold = -INFINITY;
    bool is_mixed = false;
    MSTI_UNROLL
    for (size_t slot = begin; slot < begin + args->tile_size; slot++) {
        max_threshold = MSTI_MAX(max_threshold, encoded->thresholds[slot]);
        is_mixed |=
            (args->operand.points[slot] != MSTI_NO_POINT) & (encoded->labels[slot] != label);
    }
    args->summaries[tile] = (msti_tile_summary){max_threshold, is_mixed ? MSTI_NO_POINT : label};
}
MSTI_DEFINE_FOR_EACH(msti_summarize_tiles)

/* Selects from a band of tile pairs: `width` offsets from `first_offset`, for consecutive row
 * tiles. With equal operands, the column tile is the row tile plus the offset, cyclically;
 * otherwise it is the offset. Concurrent blocks thus share most of their tiles in the cache. */
typedef struct {
    msti_operand rows;
    msti_operand columns;
    const msti_tile_summary *summaries; /* of `rows` */
    uint32_t *tile_bounds;              /* msti_sweep.tile_bounds, as [offset][row tile] */
    size_t tile_bound_count;
    size_t first_row_tile;
    size_t first_offset;
    size_t width;
    msti_tile_pair *tile_pairs;
    uint64_t *tile_pair_count;
} msti_select_tile_pairs_args;

MSTI_HD void msti_select_tile_pairs_item(const msti_select_tile_pairs_args *args, size_t i) {
    size_t tile_count = args->rows.tile_count;
    size_t row_tile = args->first_row_tile + i / args->width;
    size_t offset = args->first_offset + i % args->width;
    size_t column_tile = offset;
    msti_tile_summary summary = args->summaries[row_tile];
    if (args->rows.points == args->columns.points) {
        /* Half a cycle reaches the same pair from both of its tiles. */
        if (2 * offset == tile_count && row_tile >= offset) return;
        column_tile = (row_tile + offset) % tile_count;
        msti_tile_summary other = args->summaries[column_tile];
        if (summary.label == other.label && summary.label != MSTI_NO_POINT) return;
        summary.max_threshold = MSTI_MAX(summary.max_threshold, other.max_threshold);
    }
    size_t bound_index = offset * tile_count + row_tile;
    bool has_bound = bound_index < args->tile_bound_count;
    float bound = 0;
    if (has_bound) memcpy(&bound, &args->tile_bounds[bound_index], sizeof bound);
    if (bound >= summary.max_threshold) return;
    if (has_bound) args->tile_bounds[bound_index] = 0x7f800000; /* infinity */
    args->tile_pairs[msti_atomic_add_u64(args->tile_pair_count, 1)] =
        (msti_tile_pair){(uint32_t)row_tile, (uint32_t)column_tile,
                         args->rows.tile_centers[row_tile], args->columns.tile_centers[column_tile],
                         has_bound ? (uint32_t)bound_index : MSTI_NO_TILE_BOUND};
}
MSTI_DEFINE_FOR_EACH(msti_select_tile_pairs)
