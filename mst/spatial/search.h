/* The interface between Borůvka's rounds (rounds.h) and a nearest-neighbor search.
 *
 * Edges are compared by (weight, smaller id, larger id), where the weight follows from the length
 * (metric.h). With `min_samples` above 1, the length of an edge is the largest of the squared
 * distance and the *core lengths* of both endpoints: the `min_samples`-th smallest squared distance
 * from that point, counting its own 0. Duplicate points are not merged beforehand. */
#pragma once

#include "core/atomics.h"
#include "core/device/device.h"
#include "graph/weight.h"
#include "mst/spatial/metric.h"

#define MSTI_NO_POINT UINT32_MAX
#define MSTI_INFINITE_LENGTH_BITS ((uint64_t)0x7ff << 52)

enum { MSTI_COMPONENT_PADDING = 32 };

/* The input of a search. Its arrays are on `device`, and outlive the search. */
typedef struct {
    msti_device *device;
    msti_space space;     /* at least 2 points; row-major and packed for the dense search */
    const uint32_t *ids;  /* the vertex id of each row; null if it is the row */
    uint32_t min_samples; /* from 1 to the number of points */
} msti_search_input;

/* The state of a round. Each array has an item for each point, in the search's order of the points.
 * A component is identified by its first point. */
typedef struct {
    msti_metric metric;
    const uint32_t *ids; /* null if a point's id is its index */
    uint32_t point_count;
    uint32_t component_count; /* at least 2 */
    /* Estimated from a sample. The search may skip it, since the others will merge with it. */
    uint32_t largest_component;
    uint32_t *components; /* followed by MSTI_COMPONENT_PADDING zeros, for vector loads */

    /* Each point's candidate edge to another component, or the target MSTI_NO_POINT. Only the
     * search writes them: they start uninitialized, and keep their values between rounds. */
    uint32_t *targets;
    double *lengths;
    /* For each component, the bits of its candidates' smallest length. Each round starts with
     * infinity. */
    uint64_t *min_lengths;
} msti_round;

typedef struct msti_search {
    const uint32_t *ids; /* becomes msti_round.ids; a search that keeps the rows' order passes on
                            the input's */
    /* Finds the lightest edge that leaves each component, makes it the candidate of its endpoint in
     * that component, and passes it to msti_update_min_length. Other points may have any real edge
     * to another component as their candidate, and may pass it too.
     *
     * It may skip components, though not all: their `min_lengths` stay infinite, and the candidates
     * of their points are ignored. The search calls msti_report_step. */
    bool (*find_min_edges)(struct msti_search *search, const msti_round *round);
    void (*destroy)(struct msti_search *search);
} msti_search;

/* The stages for msti_report_step. */
#define MSTI_STAGE_NEIGHBORS "finding neighbors"
#define MSTI_STAGE_ROUNDS "connecting components"

MSTI_HD uint32_t msti_get_point_id(const uint32_t *ids, uint32_t point) {
    return ids ? ids[point] : point;
}

/* Lengths are not negative, so their bits have the same order. */
MSTI_HD void msti_update_min_length(const msti_round *round, uint32_t component, double length) {
    uint64_t *min_length = &round->min_lengths[component];
    if (msti_double_to_bits(length) < msti_atomic_load_cached_u64(min_length))
        msti_atomic_min_u64(min_length, msti_double_to_bits(length));
}

/* Returns the progress of MSTI_STAGE_ROUNDS, on the assumption that each round divides the number
 * of components by the same factor. */
static inline double msti_get_round_progress(const msti_round *round) {
    return 1 - log(round->component_count) / log(round->point_count);
}
