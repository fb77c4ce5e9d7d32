/* The graph's device finds the path's edges, and the host puts them in order. */
#include "query/path.h"

#include "query/path_kernels.h"
#include "sort/sort.h"

/* Sets *edges to the edges of `path`, in no particular order, on `host`. */
static bool download_path_edges(const msti_forest *forest, const msti_ranked_edge *path,
                                msti_device *host, mst_edge **edges, size_t *edge_count) {
    msti_device *device = forest->graph->device;
    uint32_t *min_ranks = msti_alloc(device, forest->graph->edge_count, sizeof *min_ranks);
    msti_list_covered_edges_args args = {forest->edge_indices, min_ranks, nullptr};
    msti_selection selection;
    if (!min_ranks || !msti_cover_forest_edges(forest, path, 1, "path", min_ranks)) goto done;
    if (!msti_list_covered_edges_count(device, args, forest->edge_count, &selection)) goto done;
    *edge_count = selection.count;
    *edges = msti_alloc(host, selection.count, sizeof **edges);
    args.covered_edges = msti_alloc(device, selection.count, sizeof *args.covered_edges);
    if (*edges && args.covered_edges && msti_list_covered_edges_emit(device, args, &selection))
        msti_download_edges(forest->graph, args.covered_edges, selection.count, false, *edges);
done:
    msti_free(device, min_ranks);
    msti_free(device, args.covered_edges);
    return !msti_has_error(device->error);
}

/* Copies the `edge_count` edges of a path that starts at `first_id` to `ordered`. Endpoint 2i is
 * the `u` of edge i, and 2i + 1 its `v`. Sorting by id pairs the two endpoints at each vertex. */
static void order_path_edges(msti_device *host, const mst_edge *edges, size_t edge_count,
                             uint64_t first_id, mst_edge *ordered) {
    msti_items items = {.count = 2 * edge_count, .key_width = 8, .value_width = 4};
    uint32_t *partners = msti_alloc(host, items.count, sizeof *partners);
    if (!msti_alloc_items(host, &items) || !partners) goto done;
    uint64_t *ids = items.keys;
    uint32_t *endpoints = items.values;
    uint32_t endpoint = 0;
    for (uint32_t i = 0; i < items.count; i++) {
        ids[i] = i % 2 ? edges[i / 2].v : edges[i / 2].u;
        endpoints[i] = partners[i] = i;
        if (ids[i] == first_id) endpoint = i;
    }
    if (!msti_radix_sort(host, items)) goto done;
    for (size_t i = 1; i < items.count; i++) {
        if (ids[i] != ids[i - 1]) continue;
        partners[endpoints[i]] = endpoints[i - 1];
        partners[endpoints[i - 1]] = endpoints[i];
    }
    for (size_t i = 0; i < edge_count; i++) {
        mst_edge edge = edges[endpoint / 2];
        ordered[i] = endpoint % 2 ? (mst_edge){edge.v, edge.u, edge.weight} : edge;
        endpoint = partners[endpoint ^ 1];
    }
done:
    msti_free_items(host, &items);
    msti_free(host, partners);
}

bool msti_find_path(const msti_forest *forest, mst_pair pair, msti_device *host, mst_edge **edges,
                    size_t *edge_count) {
    msti_device *device = forest->graph->device;
    msti_resolve_endpoints_args args = {{*forest->graph, forest->graph->row_count},
                                        pair,
                                        msti_alloc(device, 1, sizeof *args.endpoints)};
    msti_path_endpoints endpoints;
    mst_edge *unordered = nullptr;
    *edges = nullptr;
    *edge_count = 0;
    if (!args.endpoints) goto done;
    msti_fill(device, args.endpoints, 0xff, sizeof endpoints);
    msti_resolve_endpoints(device, args, 1);
    if (!msti_download(device, &endpoints, args.endpoints, sizeof endpoints)) goto done;
    if (endpoints.first_invalid != UINT64_MAX) {
        msti_reject_pair(device->error, pair, endpoints.first_invalid);
        goto done;
    }
    if (endpoints.path.u == endpoints.path.v ||
        !download_path_edges(forest, &args.endpoints->path, host, &unordered, edge_count))
        goto done;
    *edges = msti_alloc(host, *edge_count, sizeof **edges);
    if (*edges) order_path_edges(host, unordered, *edge_count, pair.u, *edges);
done:
    msti_free(device, args.endpoints);
    msti_free(host, unordered);
    return !msti_has_error(device->error);
}
