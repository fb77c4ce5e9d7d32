/* The product scan: the only part of the dense search that differs between the devices.
 *
 * It multiplies tiles of encoded points (operand.h), and computes for each row p and column q
 *
 *     score = bias(p) + bias(q) - 2 scale(p) scale(q) dot(p, q),
 *
 * a lower bound on their scaled squared distance. It ignores pairs with equal labels, and appends
 * to a queue those whose score is below the threshold of p or that of q. */
#pragma once

#include "core/device/device.h"

enum {
    MSTI_HOST_TILE_SIZE = 128,
    MSTI_GPU_TILE_SIZE = 256,
    /* The GPU's coordinates are FP16, in chunks of 16 bytes. */
    MSTI_GPU_CHUNK_LENGTH = 8,
    MSTI_GPU_DIMENSION_MULTIPLE = 32,
};

#define MSTI_NO_TILE_BOUND UINT32_MAX

/* Encoded points. A point's position is its slot, and `slot_count` is a multiple of the tile size.
 * All points of a tile are encoded relative to the same center. */
typedef struct {
    /* The host has float [tile][dimension][slot in tile], and the GPU has
     * FP16 [tile][chunk][slot in tile][MSTI_GPU_CHUNK_LENGTH]. */
    void *coordinates;
    float *biases; /* [center of the other tile][slot] */
    float *scales;
    float *thresholds;
    uint32_t *labels; /* the component of each point, or the point itself */
    size_t slot_count;
} msti_scan_operand;

typedef struct {
    uint32_t row_tile;
    uint32_t column_tile;
    uint16_t row_center;
    uint16_t column_center;
    uint32_t bound_index; /* in `tile_bounds`, or MSTI_NO_TILE_BOUND */
} msti_tile_pair;

typedef struct {
    uint32_t row_slot;
    uint32_t column_slot;
    double value; /* the score; the queue's consumer may overwrite it */
} msti_slot_pair;

/* Each thread block or host task appends to its own segment of the queue. */
typedef struct {
    uint32_t pair_count;
    uint32_t is_unfinished; /* it stopped because the segment could overflow */
    uint32_t cursor;        /* private to the scan */
} msti_queue_segment;

typedef struct {
    msti_scan_operand rows;
    msti_scan_operand columns;
    uint32_t padded_dimension;

    const msti_tile_pair *tile_pairs;
    uint32_t tile_pair_count;
    /* The bits of non-negative floats. The scan lowers each tile pair's entry to its minimum score,
     * or to 0 if that is negative. */
    uint32_t *tile_bounds;

    msti_slot_pair *pairs;        /* [segment][segment_capacity] */
    msti_queue_segment *segments; /* zeroed before the first scan of `tile_pairs` */
    uint32_t segment_count;
    uint32_t segment_capacity; /* at least the square of the tile size */
} msti_scan;

/* Refills the queue from its start, as does msti_scan_on_host. While a segment is unfinished,
 * another call continues with the remaining tile pairs. */
MSTI_EXTERN void msti_scan_on_gpu(const msti_gpu *gpu, const msti_scan *scan);
