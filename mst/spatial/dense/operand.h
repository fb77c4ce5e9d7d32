/* A subset of the points, ordered and encoded for the product scan. */
#pragma once

#include "mst/spatial/dense/encoding.h"

enum { MSTI_SLOT_KEY_BITS = 56 };
#define MSTI_EXCLUDED_KEY UINT64_MAX

typedef struct {
    /* The caller sets the thresholds and labels of all slots before a sweep. */
    msti_scan_operand encoded;
    uint32_t *points;      /* of each slot; MSTI_NO_POINT for padding, whose scores are infinite */
    uint8_t *tile_centers; /* of each tile */
    size_t tile_count;
} msti_operand;

/* Encodes the points in the order of their centers, and then of their `keys`, which it overwrites.
 * A key has MSTI_SLOT_KEY_BITS bits, or is MSTI_EXCLUDED_KEY. Free `operand` even if this fails. */
MSTI_EXTERN bool msti_build_operand(msti_executor *executor, const msti_encoding *encoding,
                                    uint64_t *keys, msti_operand *operand);
MSTI_EXTERN void msti_free_operand(msti_device *device, msti_operand *operand);
