/* A declared vertex without a row is isolated. Such vertices are counted, and never listed, so the
 * time and the memory follow the entries. */
#include "query/statistics.h"

#include "query/clusters.h"
#include "query/forest_flags.h"
#include "query/order_statistics.h"
#include "query/statistics_kernels.h"

/* Returns the index of `quantile` among `count` ascending values. `count` must be positive. */
static uint64_t get_quantile_rank(mst_quantile quantile, uint64_t count) {
    static const unsigned percentages[MST_QUANTILE_COUNT] = {0, 25, 50, 75, 90, 99, 100};
    uint64_t value_count = (uint64_t)(((__uint128_t)count * percentages[quantile] + 99) / 100);
    return MSTI_MAX(value_count, 1) - 1;
}

/* Describes the integers of `listed` together with `min_count` more of `min_value`, which is not
 * above any of them. `total` is the sum of all. */
static bool describe_counts(msti_device *device, msti_key_array listed, uint64_t min_value,
                            uint64_t min_count, uint64_t total, mst_distribution *distribution) {
    uint64_t count = listed.count + min_count;
    if (count == 0) return true;
    uint64_t ranks[MST_QUANTILE_COUNT];
    uint64_t values[MST_QUANTILE_COUNT] = {};
    for (mst_quantile i = 0; i < MST_QUANTILE_COUNT; i++)
        ranks[i] = MSTI_MAX(get_quantile_rank(i, count), min_count) - min_count;
    if (listed.count > 0 && !msti_select_ranks(device, listed, ranks, MST_QUANTILE_COUNT, values))
        return false;
    *distribution = (mst_distribution){count, .mean = (double)total / (double)count};
    for (mst_quantile i = 0; i < MST_QUANTILE_COUNT; i++)
        distribution->quantiles[i].bits =
            get_quantile_rank(i, count) < min_count ? min_value : values[i];
    return true;
}

/* Describes the weights of `edges`, whose `edge_indices` may be null. `total` is their sum. */
static bool describe_weights(const msti_forest *edges, double total,
                             mst_distribution *distribution) {
    const msti_csr *graph = edges->graph;
    size_t count = edges->edge_count;
    if (count == 0) return true;
    uint64_t ranks[MST_QUANTILE_COUNT];
    uint64_t selected_keys[MST_QUANTILE_COUNT];
    for (mst_quantile i = 0; i < MST_QUANTILE_COUNT; i++) {
        uint64_t rank = get_quantile_rank(i, count);
        ranks[i] = graph->encoding.maximum ? count - 1 - rank : rank;
    }
    msti_key_array array = {graph->keys, msti_get_key_width(graph->encoding), count,
                            edges->edge_indices};
    if (!msti_select_ranks(graph->device, array, ranks, MST_QUANTILE_COUNT, selected_keys))
        return false;
    *distribution = (mst_distribution){count, .mean = total / (double)count};
    for (mst_quantile i = 0; i < MST_QUANTILE_COUNT; i++)
        distribution->quantiles[i].bits = msti_decode_key(selected_keys[i], graph->encoding);
    return true;
}

/* `degrees` has an item for each row, or is null if `histogram` has no degree in its last bin. */
static bool describe_degrees(const msti_csr *graph, const uint64_t *histogram,
                             const uint32_t *degrees, uint64_t edge_count,
                             mst_distribution *distribution) {
    uint64_t count = graph->vertices.count;
    uint64_t unlisted_count = count - graph->row_count;
    if (degrees || count == 0)
        return describe_counts(graph->device,
                               (msti_key_array){degrees, 4, graph->row_count, nullptr}, 0,
                               unlisted_count, 2 * edge_count, distribution);
    *distribution = (mst_distribution){count, .mean = (double)(2 * edge_count) / (double)count};
    uint64_t cumulative_count = unlisted_count + histogram[0];
    int64_t degree = 0;
    for (mst_quantile i = 0; i < MST_QUANTILE_COUNT; i++) {
        while (cumulative_count <= get_quantile_rank(i, count))
            cumulative_count += histogram[++degree];
        distribution->quantiles[i].integer = degree;
    }
    return true;
}

static bool describe_components(const msti_forest *forest, mst_distribution *distribution) {
    const msti_csr *graph = forest->graph;
    msti_device *device = graph->device;
    uint64_t component_count = graph->row_count - forest->edge_count;
    uint64_t *sizes = msti_alloc(device, component_count, sizeof *sizes);
    uint32_t *labels = nullptr;
    if (!sizes) goto done;
    if (component_count == 1) {
        msti_copy(device, sizes, &(uint64_t){graph->row_count}, sizeof *sizes);
    } else {
        labels = msti_alloc(device, graph->row_count, sizeof *labels);
        if (!labels || !msti_find_components(forest, labels) ||
            !msti_count_cluster_sizes(device, labels, graph->row_count, component_count, sizes))
            goto done;
    }
    describe_counts(device, (msti_key_array){sizes, sizeof *sizes, component_count, nullptr}, 1,
                    graph->vertices.count - graph->row_count, graph->vertices.count, distribution);
done:
    msti_free(device, sizes);
    msti_free(device, labels);
    return !msti_has_error(device->error);
}

/* Fills the members of `statistics` that concern degrees. */
static bool count_degrees(const msti_forest *forest, bool has_all_edges,
                          mst_statistics *statistics) {
    const msti_csr *graph = forest->graph;
    msti_device *device = graph->device;
    size_t row_count = graph->row_count;
    uint8_t *flags = msti_flag_forest_edges(forest);
    uint64_t histograms[MSTI_DEGREE_SUM_COUNT];
    const uint64_t *forest_histogram = histograms + MSTI_DEGREE_BIN_COUNT;
    msti_selection selection;
    msti_degree_counts counts = {
        *graph, flags,
        .forest_counts = msti_alloc(device, graph->edge_count + 1, sizeof *counts.forest_counts),
        .target_counts = msti_alloc(device, row_count, sizeof *counts.target_counts)};
    if (msti_has_error(device->error)) goto done;
    msti_fill(device, counts.forest_counts, 0, sizeof *counts.forest_counts);
    msti_fill(device, counts.target_counts, 0, row_count * sizeof *counts.target_counts);
    if (!msti_count_targets_count(device, counts, graph->edge_count, &selection) ||
        !msti_count_targets_emit(device, counts, &selection) ||
        !msti_count_degrees(device, counts, row_count, histograms))
        goto done;
    if (histograms[MSTI_DEGREE_BIN_COUNT - 1] > 0) {
        counts.degrees = msti_alloc(device, 2 * row_count, sizeof *counts.degrees);
        if (!counts.degrees || !msti_count_degrees(device, counts, row_count, histograms))
            goto done;
    }
    statistics->isolated_vertices = graph->vertices.count - row_count + histograms[0];
    statistics->forest_leaves = forest_histogram[1];
    if (describe_degrees(graph, forest_histogram,
                         counts.degrees ? counts.degrees + row_count : nullptr, forest->edge_count,
                         &statistics->forest_degrees) &&
        has_all_edges)
        describe_degrees(graph, histograms, counts.degrees, graph->edge_count,
                         &statistics->graph_degrees);
done:
    msti_free(device, flags);
    msti_free(device, counts.forest_counts);
    msti_free(device, counts.target_counts);
    msti_free(device, counts.degrees);
    return !msti_has_error(device->error);
}

bool msti_compute_statistics(const msti_forest *forest, double forest_total, bool has_all_edges,
                             mst_statistics *statistics) {
    *statistics = (mst_statistics){};
    if (!count_degrees(forest, has_all_edges, statistics) ||
        !describe_components(forest, &statistics->component_sizes) ||
        !describe_weights(forest, forest_total, &statistics->forest_weights))
        return false;
    if (!has_all_edges) return true;
    msti_forest all_edges = {.graph = forest->graph, .edge_count = forest->graph->edge_count};
    msti_weight_sum total;
    if (!msti_sum_forest_weights(&all_edges, &total)) return false;
    return describe_weights(&all_edges, total.real, &statistics->graph_weights);
}
