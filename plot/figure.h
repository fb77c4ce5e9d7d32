/* What the pictures of a forest show, on the host. A vertex is an index into `vertices`. */
#pragma once

#include "plot/cluster_colors.h"
#include "plot/text.h"

typedef struct {
    mst_edge *edges;
    size_t count;
} msti_edge_list;

/* The edges drawn over the forest: mst_plot_options.top and .critical_edges. */
typedef enum {
    MSTI_HIGHLIGHT_TOP,
    MSTI_HIGHLIGHT_CRITICAL,
    MSTI_HIGHLIGHT_KIND_COUNT
} msti_highlight_kind;

/* Only this many highlighted edges of each kind are labeled with their rank. */
enum { MSTI_MAX_NUMBERED_EDGES = 30 };

/* Up to MSTI_COLORMAP_SIZE bins of weights, with about equally many edges. */
typedef struct {
    unsigned count;
    long double max_weights[MSTI_COLORMAP_SIZE]; /* the maximum weight of each bin, ascending */
} msti_weight_bins;

typedef struct {
    msti_device *host;
    msti_canvas *canvas;
    mst_theme theme;
    msti_heading heading;

    msti_vertex_list vertices;
    const mst_names *names; /* null if the vertices are numbers */
    msti_key_encoding encoding;
    msti_edge_list forest; /* in edge order */
    bool is_steiner_tree;  /* `forest` is one, and not a spanning forest */
    msti_weight_bins weight_bins;
    msti_cluster_colors clusters;

    msti_edge_list highlights[MSTI_HIGHLIGHT_KIND_COUNT];
    msti_edge_list steiner_tree;
    uint32_t *terminals;
    size_t terminal_count;
} msti_figure;

static inline msti_color msti_get_highlight_color(msti_highlight_kind kind) {
    return kind == MSTI_HIGHLIGHT_TOP ? MSTI_COLOR_TOP : MSTI_COLOR_CRITICAL;
}

static inline bool msti_has_steiner_tree(const msti_figure *figure) {
    return figure->steiner_tree.count > 0 || figure->terminal_count > 0;
}

/* Returns true if the colors of the forest's edges stand for their weights. */
static inline bool msti_is_colored_by_weight(const msti_figure *figure) {
    return !figure->clusters.vertex_colors && !msti_has_steiner_tree(figure);
}

static inline long double msti_get_edge_weight(const msti_figure *figure, mst_edge edge) {
    return msti_weight_to_long_double(edge.weight.bits, figure->encoding.is_real);
}

/* Returns the weight at index `rank` of the forest's weights in ascending order. */
long double msti_get_weight_at_rank(const msti_figure *figure, size_t rank);

/* Sets `weight_bins` from `forest`. */
void msti_find_weight_bins(msti_figure *figure);
msti_color msti_get_bin_color(const msti_weight_bins *bins, unsigned index);
/* For an edge of the forest. */
msti_color msti_get_edge_color(const msti_figure *figure, mst_edge edge);
