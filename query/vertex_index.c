#include "query/vertex_index.h"

#include <inttypes.h>

#include "query/vertex_index_kernels.h"

enum { MAX_VERTICES_WITHOUT_ROWS = 1 << 24 };

bool msti_check_vertex_count(const msti_csr *graph) {
    uint64_t vertex_count = graph->vertices.count;
    if (vertex_count - graph->row_count <= MAX_VERTICES_WITHOUT_ROWS &&
        vertex_count <= MSTI_MAX_ROWS)
        return true;
    return msti_set_input_error(graph->device->error, 0,
                                "the result would list %" PRIu64 " vertices, of which only %" PRIu32
                                " occur in an entry; convert the graph to an edge list without the "
                                "isolated vertices",
                                vertex_count, graph->row_count);
}

void msti_list_vertex_ids(msti_vertex_index index, uint64_t *ids) {
    msti_store_vertex_ids(index.graph.device, (msti_store_vertex_ids_args){index, ids},
                          index.vertex_count);
}

bool msti_reject_pair(msti_error *error, mst_pair pair, uint64_t id_index) {
    return msti_set_input_error(
        error, 0, "the graph has no vertex %" PRIu64 " (in the pair %" PRIu64 " %" PRIu64 ")",
        id_index % 2 ? pair.v : pair.u, pair.u, pair.v);
}
