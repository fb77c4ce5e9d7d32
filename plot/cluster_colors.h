/* Assigns colors to clusters: one each to the largest, and shared ones to the rest. */
#pragma once

#include "core/device/device.h"
#include "plot/theme.h"

typedef struct {
    uint32_t label;
    uint32_t size;
} msti_cluster;

typedef struct {
    const uint32_t *labels;
    uint8_t *vertex_colors; /* an msti_color for each vertex; null without clusters */
    size_t cluster_count;
    size_t singleton_count; /* outside `largest`; they have the color of noise */
    size_t noise_count;
    /* By descending size; cluster i has the color MSTI_COLOR_PRIMARY_CLUSTER + i. */
    msti_cluster largest[MSTI_PRIMARY_CLUSTER_COLORS];
    size_t largest_count;
} msti_cluster_colors;

/* Each of `labels` must be MST_NOISE or below `vertex_count`. The caller frees `vertex_colors` on
 * `host`, also after a failure. */
bool msti_assign_cluster_colors(msti_device *host, const uint32_t *labels, size_t vertex_count,
                                msti_cluster_colors *colors);
