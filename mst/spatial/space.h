/* Validates a point set, and maps it to the Euclidean space of its metric. */
#pragma once

#include "core/device/device.h"
#include "mst/spatial/metric.h"

/* A space whose points are row-major, packed and on `device`. */
typedef struct {
    msti_space space;
    msti_device *device;
    void *point_copy; /* null if the space refers to the caller's array */
    double *row_scales;
} msti_staged_space;

/* Fails with MST_BAD_INPUT, and names the first such row, if `metric` is undefined for a point.
 * `points` are on `device` or on the host. The caller frees `staged`, even on failure. */
bool msti_stage_space(msti_device *device, const msti_point_set *points, mst_metric metric,
                      msti_staged_space *staged);
void msti_free_staged_space(msti_staged_space *staged);

/* Returns the memory that msti_stage_space allocates on the host or, with `on_gpu`, on the GPU. */
uint64_t msti_estimate_space_bytes(const msti_point_set *points, mst_metric metric, bool on_gpu);
