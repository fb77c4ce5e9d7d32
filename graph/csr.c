#include "graph/csr.h"

#include "graph/csr_kernels.h"
#include "sort/sort.h"

void msti_free_csr(msti_csr *graph) {
    void *arrays[] = {graph->ids, graph->offsets, graph->sources, graph->targets, graph->keys};
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++)
        msti_free(graph->device, arrays[i]);
    *graph = (msti_csr){};
}

/* A failure is recorded in the device's error. */
static void *copy_array(msti_device *device, const msti_csr *graph, const void *array, size_t count,
                        size_t width) {
    void *copy = array ? msti_alloc(device, count, width) : nullptr;
    if (copy) msti_transfer(device, copy, graph->device, array, count * width);
    return copy;
}

bool msti_copy_csr(const msti_csr *graph, msti_device *device, msti_csr *result) {
    size_t row_count = graph->row_count;
    size_t edge_count = graph->edge_count;
    msti_csr copy = *graph;
    copy.device = device;
    copy.ids = copy_array(device, graph, graph->ids, row_count, sizeof *copy.ids);
    copy.offsets = copy_array(device, graph, graph->offsets, row_count + 1, sizeof *copy.offsets);
    copy.sources = copy_array(device, graph, graph->sources, edge_count, sizeof *copy.sources);
    copy.targets = copy_array(device, graph, graph->targets, edge_count, sizeof *copy.targets);
    copy.keys =
        copy_array(device, graph, graph->keys, edge_count, msti_get_key_width(graph->encoding));
    if (!msti_synchronize(device)) {
        msti_free_csr(&copy);
        return false;
    }
    *result = copy;
    return true;
}

bool msti_move_csr(msti_csr *graph, msti_device *device) {
    msti_csr copy;
    if (!msti_copy_csr(graph, device, &copy)) return false;
    msti_free_csr(graph);
    *graph = copy;
    return true;
}

bool msti_download_edges(const msti_csr *graph, const uint32_t *edge_indices, size_t count,
                         bool use_row_indices, mst_edge *edges) {
    msti_device *device = graph->device;
    msti_decode_edges_args args = {*graph, edge_indices, edges};
    if (use_row_indices) {
        args.graph.ids = nullptr;
        args.graph.vertices.first_id = 0;
    }
    if (device->gpu) {
        args.edges = msti_alloc(device, count, sizeof *edges);
        if (!args.edges) return false;
    }
    msti_decode_edges(device, args, count);
    if (!device->gpu) return true;
    bool ok = msti_download(device, edges, args.edges, count * sizeof *edges);
    msti_free(device, args.edges);
    return ok;
}

bool msti_download_heaviest_edges(const msti_csr *graph, const uint32_t *edge_indices, size_t count,
                                  size_t k, mst_edge *edges) {
    msti_index_order by_weight = {graph->keys, msti_get_key_width(graph->encoding),
                                  msti_get_key_flip_mask(graph->encoding)};
    uint32_t *top_indices = msti_alloc(graph->device, k, sizeof *top_indices);
    if (!top_indices) return false;
    bool ok =
        msti_select_top_indices(graph->device, by_weight, edge_indices, count, k, top_indices);
    if (ok) ok = msti_download_edges(graph, top_indices, k, false, edges);
    msti_free(graph->device, top_indices);
    return ok;
}
