/* A sweep is one pass over the distance matrix. It scans (scan.h) all tile pairs of two operands
 * that can contain a pair below a threshold, and passes the emitted pairs to a consumer in batches.
 * The consumer may lower thresholds, so the batches start small and grow geometrically. */
#pragma once

#include "mst/spatial/dense/operand.h"

#define MSTI_NO_LINK UINT32_MAX

/* One batch. A pair has two sides: its row (0) and its column (1). A consumer first links the sides
 * that it needs into a list for each slot, in parallel over the pairs, and then walks the lists, in
 * parallel over the slots and without atomic operations. */
typedef struct {
    msti_operand rows;
    msti_operand columns;
    msti_slot_pair *pairs;
    const msti_queue_segment *segments;
    uint32_t segment_capacity;
    uint32_t max_pair_count; /* of a segment */
    size_t item_count;       /* for msti_find_pair */
    uint32_t *heads;         /* the first link of each row slot; a link is 2 * pair index + side */
    uint32_t *next_links;
} msti_pair_batch;

typedef void msti_batch_consumer(msti_executor *executor, void *state,
                                 const msti_pair_batch *batch);

typedef struct {
    /* If they are the same, each unordered pair occurs once. Otherwise the thresholds of `columns`
     * must be -infinity. */
    const msti_operand *rows;
    const msti_operand *columns;
    /* Optional, and only for the same operands: the minimum score of each tile pair when it was
     * last scanned, or 0. It stays a lower bound as long as labels only merge. */
    uint32_t *tile_bounds;
    msti_batch_consumer *consume; /* it must walk every list that it links */
    void *state;
    double final_progress; /* the sweep advances the executor's progress to this */
} msti_sweep;

/* Returns the length of `tile_bounds`, which is at most linear in the slots. */
MSTI_EXTERN size_t msti_get_tile_bound_count(const msti_operand *operand);
/* Estimates the memory of a sweep and its `tile_bounds`. */
MSTI_EXTERN uint64_t msti_estimate_sweep_bytes(const msti_scan_format *format, size_t slot_count);

/* Sets `scanned_fraction` to the fraction of the tile pairs that it multiplied. */
MSTI_EXTERN bool msti_run_sweep(msti_executor *executor, const msti_scan_format *format,
                                const msti_sweep *sweep, double *scanned_fraction);

/* Returns the index in `pairs` of `item`, or MSTI_NO_LINK if there is no such pair. */
MSTI_HD uint32_t msti_find_pair(const msti_pair_batch *batch, size_t item, uint32_t tile_size) {
    uint32_t segment = (uint32_t)item / batch->max_pair_count;
    uint32_t offset = (uint32_t)item % batch->max_pair_count;
    if (offset >= batch->segments[segment].pair_count) return MSTI_NO_LINK;
    uint32_t index = segment * batch->segment_capacity + offset;
    /* A tile's product with itself has each pair twice. Tile sizes are powers of two. */
    const msti_slot_pair *pair = &batch->pairs[index];
    bool is_mirrored = batch->rows.points == batch->columns.points &&
                       (pair->row_slot ^ pair->column_slot) < tile_size &&
                       pair->row_slot > pair->column_slot;
    return is_mirrored ? MSTI_NO_LINK : index;
}

MSTI_HD uint32_t msti_get_side_slot(const msti_slot_pair *pair, uint32_t side) {
    return side == 0 ? pair->row_slot : pair->column_slot;
}

MSTI_HD float msti_get_side_threshold(const msti_pair_batch *batch, const msti_slot_pair *pair,
                                      uint32_t side) {
    return side == 0 ? batch->rows.encoded.thresholds[pair->row_slot]
                     : batch->columns.encoded.thresholds[pair->column_slot];
}

MSTI_HD void msti_link_side(const msti_pair_batch *batch, uint32_t index, uint32_t side) {
    uint32_t link = 2 * index + side;
    uint32_t *head = &batch->heads[msti_get_side_slot(&batch->pairs[index], side)];
#ifdef __CUDA_ARCH__
    batch->next_links[link] = atomicExch(head, link);
#else
    batch->next_links[link] = __atomic_exchange_n(head, link, __ATOMIC_RELAXED);
#endif
}

/* Returns the first link of `slot`, and empties its list. */
MSTI_HD uint32_t msti_detach_links(const msti_pair_batch *batch, size_t slot) {
    uint32_t link = batch->heads[slot];
    if (link != MSTI_NO_LINK) batch->heads[slot] = MSTI_NO_LINK;
    return link;
}

/* Returns the point on the opposite side of `link`. */
MSTI_HD uint32_t msti_get_linked_point(const msti_pair_batch *batch, uint32_t link) {
    return batch->columns.points[msti_get_side_slot(&batch->pairs[link / 2], 1 - link % 2)];
}
