/* Lists of nearest neighbors with a bound on all others, and the core lengths.
 *
 * One sweep keeps the smallest scores of each point in a heap, and the listed lengths are then
 * computed exactly. The largest kept score bounds every unlisted neighbor. A point whose nearest
 * neighbor or core length is not below its bound is swept again, with exact lengths in the heap. */
#pragma once

#include "mst/spatial/dense/duplicates.h"
#include "mst/spatial/dense/encoding.h"
#include "mst/spatial/dense/length.h"

typedef struct {
    double length;
    uint32_t id;
} msti_neighbor_bound;

/* Only representatives (duplicates.h) are listed, and only their items are valid. */
typedef struct {
    msti_neighbor *lists; /* [point][list_length], ascending */
    uint32_t list_length; /* 0 if lists that reach the core length would be too large */
    /* No edge to an unlisted representative precedes the bound in (weight, id) order. */
    msti_neighbor_bound *bounds;
    double *core_lengths; /* each has the weight of the exact one */
} msti_neighbors;

/* Returns the largest number of list entries that exist at once. */
MSTI_EXTERN size_t msti_get_max_neighbor_count(size_t point_count, uint32_t min_samples);

/* Free `neighbors` even if this fails. */
MSTI_EXTERN bool msti_find_neighbors(msti_executor *executor, const msti_search_input *input,
                                     const msti_duplicates *duplicates,
                                     const msti_encoding *encoding, msti_neighbors *neighbors);
MSTI_EXTERN void msti_free_neighbors(msti_device *device, msti_neighbors *neighbors);

/* Returns whether `left` precedes `right`. MSTI_NO_POINT follows all points of the same weight. */
MSTI_HD bool msti_is_nearer(const msti_metric *metric, const uint32_t *ids, msti_neighbor left,
                            msti_neighbor right) {
    /* The common case has no unpredictable branch. */
    double limit = msti_get_tie_limit(metric, MSTI_MIN(left.length, right.length));
    if (!MSTI_UNLIKELY(MSTI_MAX(left.length, right.length) < limit))
        return left.length < right.length;
    int sign = msti_compare_weights(metric, left.length, right.length);
    if (sign != 0) return sign < 0;
    if (left.point == MSTI_NO_POINT || right.point == MSTI_NO_POINT)
        return left.point < right.point;
    return msti_get_point_id(ids, left.point) < msti_get_point_id(ids, right.point);
}
