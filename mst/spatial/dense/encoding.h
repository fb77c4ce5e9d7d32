/* The parameters with which points are rounded for the product scan.
 *
 * The scan's error is proportional to the squared distance of the points from the origin that they
 * are encoded in. So each point is encoded relative to the nearest of a few centers: the mean of a
 * sample, and a point of each cluster that is too tight to be resolved from elsewhere. These
 * choices affect only the speed. */
#pragma once

#include "mst/spatial/dense/executor.h"
#include "mst/spatial/dense/scan.h"
#include "mst/spatial/search.h"

enum { MSTI_MAX_CENTER_COUNT = 255 };

/* The number format of a device's scan. operand_kernels.h derives the error bound from it. */
typedef struct {
    bool is_half; /* FP16 in the GPU's layout; otherwise float in the host's */
    uint32_t tile_size;
    uint32_t padded_dimension;
    uint32_t fraction_bits; /* of a coordinate */
    double dot_error;       /* gamma: bounds the accumulation error relative to |x| |y| */
    double shrink_factor;   /* lambda: slightly below 1, and exact as a float */
} msti_scan_format;

typedef struct {
    msti_space space;
    msti_scan_format format;
    uint32_t center_count;
    double *centers;        /* [axis][center] */
    uint8_t *point_centers; /* for each point, the index of its center */
    /* Powers of two. A score is a length times `unit` squared, which makes typical ones near 1. */
    double unit;
    double length_per_score;
} msti_encoding;

MSTI_EXTERN msti_scan_format msti_get_scan_format(bool on_gpu, size_t dimension);
/* Returns the largest `center_count` for `point_count` points. */
MSTI_EXTERN size_t msti_get_max_center_count(msti_scan_format format, size_t point_count);

/* `multiplicities` is as in duplicates.h, with `distinct_count` nonzero items. Free `encoding` even
 * if this fails. */
MSTI_EXTERN bool msti_choose_encoding(msti_executor *executor, const msti_space *space,
                                      const uint32_t *multiplicities, size_t distinct_count,
                                      msti_encoding *encoding);
MSTI_EXTERN void msti_free_encoding(msti_device *device, msti_encoding *encoding);

/* Returns the size of a point's coordinates in an operand. */
MSTI_HD size_t msti_get_encoded_bytes(const msti_scan_format *format) {
    return format->padded_dimension * (format->is_half ? sizeof(uint16_t) : sizeof(float));
}

/* Returns a lower bound on the length of a pair with `score`. */
MSTI_HD double msti_score_to_length(const msti_encoding *encoding, double score) {
    return MSTI_MAX(score, 0) * encoding->length_per_score;
}

/* Returns a positive threshold above the score of every pair whose weight is at most that of
 * `length`, which may be infinite. */
MSTI_HD float msti_length_to_threshold(const msti_encoding *encoding, double length) {
    double limit = msti_get_tie_limit(&encoding->space.metric, length);
    double score = limit * encoding->unit * encoding->unit;
    return score > 0x1p126 ? INFINITY : (float)(score * (1 + 0x1p-22) + 0x1p-100);
}
