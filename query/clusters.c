/* The forest is not sorted. Top-k selection finds the first edge to remove, and all threads add the
 * edges before it to a union-find, in the solver's order, which has good locality. */
#include "query/clusters.h"

#include <inttypes.h>
#include <math.h>

#include "query/cluster_kernels.h"
#include "query/order_statistics.h"
#include "sort/sort.h"

static const msti_cut_point cut_after_all_edges = {UINT64_MAX, UINT32_MAX};

/* Sets `cut` so that the forest's last `count` edges are removed. `count` must be positive. */
static bool cut_last_edges(const msti_forest *forest, size_t count, msti_cut_point *cut) {
    const msti_csr *graph = forest->graph;
    msti_device *device = graph->device;
    unsigned key_width = msti_get_key_width(graph->encoding);
    uint32_t *removed = msti_alloc(device, count, sizeof *removed);
    if (!removed) return false;
    if (!msti_select_top_indices(device, (msti_index_order){graph->keys, key_width, 0},
                                 forest->edge_indices, forest->edge_count, count, removed))
        goto done;
    if (!msti_download(device, &cut->edge_index, &removed[count - 1], sizeof *removed)) goto done;
    msti_download_key(device, graph->keys, key_width, cut->edge_index, &cut->key);
done:
    msti_free(device, removed);
    return !msti_has_error(device->error);
}

/* The keys beyond the two infinities decode to NaN. Those before the first one are kept. */
static bool is_within_threshold(uint64_t key, msti_key_encoding encoding, long double threshold) {
    long double weight =
        msti_weight_to_long_double(msti_decode_key(key, encoding), encoding.is_real);
    if (isnan(weight)) return key < msti_encode_key(0, encoding);
    return encoding.maximum ? weight >= threshold : weight <= threshold;
}

static msti_cut_point cut_at_threshold(msti_key_encoding encoding, long double threshold) {
    __uint128_t key_count = (__uint128_t)1 << 8 * msti_get_key_width(encoding);
    __uint128_t first_removed = MSTI_PARTITION_POINT(
        __uint128_t, key, 0, key_count, is_within_threshold((uint64_t)key, encoding, threshold));
    if (first_removed == key_count) return cut_after_all_edges;
    return (msti_cut_point){(uint64_t)first_removed, 0};
}

static bool find_cut(const msti_forest *forest, const mst_cluster_options *options,
                     msti_cut_point *cut) {
    const msti_csr *graph = forest->graph;
    if (options->has_threshold) {
        *cut =
            cut_at_threshold(graph->encoding, msti_weight_to_long_double(options->threshold.bits,
                                                                         options->real_threshold));
        return true;
    }
    uint64_t component_count = graph->vertices.count - forest->edge_count;
    *cut = cut_after_all_edges;
    if (options->count == 0 || options->count == component_count) return true;
    if (options->count < component_count)
        return msti_set_input_error(graph->device->error, 0,
                                    "the graph has %" PRIu64 " components, so it cannot have fewer "
                                    "than %" PRIu64 " clusters",
                                    component_count, component_count);
    if (options->count > graph->vertices.count)
        return msti_set_input_error(graph->device->error, 0,
                                    "the graph has %" PRIu64 " vertices, too few for %" PRIu64
                                    " clusters",
                                    graph->vertices.count, options->count);
    return cut_last_edges(forest, options->count - component_count, cut);
}

static bool label_components(msti_labeling labeling, size_t edge_count, uint64_t *cluster_count) {
    msti_device *device = labeling.index.graph.device;
    size_t vertex_count = labeling.index.vertex_count;
    labeling.parents = msti_alloc(device, vertex_count, sizeof *labeling.parents);
    if (!labeling.parents) return false;
    msti_init_sets(device, labeling, vertex_count);
    msti_union_endpoints(device, labeling, edge_count);
    msti_selection roots;
    if (!msti_label_roots_count(device, labeling, vertex_count, &roots)) goto done;
    if (!msti_label_roots_emit(device, labeling, &roots)) goto done;
    msti_copy_root_labels(device, labeling, vertex_count);
    *cluster_count = roots.count;
done:
    msti_free(device, labeling.parents);
    return msti_synchronize(device);
}

bool msti_find_clusters(const msti_forest *forest, const mst_cluster_options *options,
                        uint32_t *labels, uint64_t *cluster_count) {
    msti_labeling labeling = {msti_index_all_vertices(forest->graph), forest->edge_indices,
                              .labels = labels};
    if (!find_cut(forest, options, &labeling.cut)) return false;
    return label_components(labeling, forest->edge_count, cluster_count);
}

bool msti_find_components(const msti_forest *forest, uint32_t *labels) {
    msti_labeling labeling = {{*forest->graph, forest->graph->row_count},
                              forest->edge_indices,
                              cut_after_all_edges,
                              .labels = labels};
    return label_components(labeling, forest->edge_count, &(uint64_t){});
}

bool msti_count_cluster_sizes(msti_device *device, const uint32_t *labels, size_t vertex_count,
                              size_t cluster_count, uint64_t *sizes) {
    uint64_t sums[MSTI_PRIVATE_BIN_COUNT];
    msti_fill(device, sizes, 0, cluster_count * sizeof *sizes);
    if (!msti_count_labels(device, (msti_count_labels_args){labels, vertex_count, sizes},
                           vertex_count, sums))
        return false;
    msti_store_private_bins(device, sizes, cluster_count, sums);
    return true;
}
