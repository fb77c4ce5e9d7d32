/* The colors of the pictures. */
#pragma once

#include "core/portable.h"

enum {
    MSTI_COLORMAP_SIZE = 8,
    MSTI_PRIMARY_CLUSTER_COLORS = 10, /* each belongs to one of the largest clusters */
    MSTI_SHARED_CLUSTER_COLORS = 6,   /* the other clusters take turns */
};

/* An index into a theme. Where edges of two clusters share a pixel, the lower index wins. */
typedef unsigned msti_color;

enum {
    MSTI_COLOR_BACKGROUND,
    MSTI_COLOR_PANEL,
    MSTI_COLOR_GRID,
    MSTI_COLOR_LABEL,
    MSTI_COLOR_TITLE,
    MSTI_COLOR_CURVE,
    MSTI_COLOR_TOP,
    MSTI_COLOR_CRITICAL,
    MSTI_COLOR_STEINER,
    MSTI_COLOR_COLORMAP, /* from light weights to heavy ones */
};

enum {
    MSTI_COLOR_PRIMARY_CLUSTER = MSTI_COLOR_COLORMAP + MSTI_COLORMAP_SIZE,
    MSTI_COLOR_SHARED_CLUSTER = MSTI_COLOR_PRIMARY_CLUSTER + MSTI_PRIMARY_CLUSTER_COLORS,
    MSTI_COLOR_MUTED = MSTI_COLOR_SHARED_CLUSTER + MSTI_SHARED_CLUSTER_COLORS,
    MSTI_COLOR_COUNT = MSTI_COLOR_MUTED + 1,
};

/* Returns `color` as 0xRRGGBB. */
uint32_t msti_get_rgb(mst_theme theme, msti_color color);
