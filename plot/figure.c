#include "plot/figure.h"

long double msti_get_weight_at_rank(const msti_figure *figure, size_t rank) {
    size_t index = figure->encoding.maximum ? figure->forest.count - 1 - rank : rank;
    return msti_get_edge_weight(figure, figure->forest.edges[index]);
}

void msti_find_weight_bins(msti_figure *figure) {
    msti_weight_bins *bins = &figure->weight_bins;
    for (size_t i = 1; figure->forest.count > 0 && i <= MSTI_COLORMAP_SIZE; i++) {
        size_t rank = msti_divide_up(i * figure->forest.count, MSTI_COLORMAP_SIZE) - 1;
        long double max_weight = msti_get_weight_at_rank(figure, rank);
        if (bins->count == 0 || max_weight > bins->max_weights[bins->count - 1])
            bins->max_weights[bins->count++] = max_weight;
    }
}

msti_color msti_get_bin_color(const msti_weight_bins *bins, unsigned index) {
    if (bins->count < 2) return MSTI_COLOR_COLORMAP + MSTI_COLORMAP_SIZE / 4;
    return MSTI_COLOR_COLORMAP + index * (MSTI_COLORMAP_SIZE - 1) / (bins->count - 1);
}

msti_color msti_get_edge_color(const msti_figure *figure, mst_edge edge) {
    const msti_cluster_colors *clusters = &figure->clusters;
    if (clusters->vertex_colors && clusters->labels[edge.u] == clusters->labels[edge.v])
        return clusters->vertex_colors[edge.u];
    if (!msti_is_colored_by_weight(figure)) return MSTI_COLOR_MUTED;
    const msti_weight_bins *bins = &figure->weight_bins;
    long double weight = msti_get_edge_weight(figure, edge);
    unsigned index = 0;
    while (index + 1 < bins->count && weight > bins->max_weights[index])
        index++;
    return msti_get_bin_color(bins, index);
}
