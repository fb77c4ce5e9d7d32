/* The queries index vertices from 0, by ascending id. If ids are sparse, a declared vertex that
 * occurs in no entry has no CSR row, so vertex indices can differ from row indices. */
#pragma once

#include "core/atomics.h"
#include "core/search.h"
#include "graph/csr.h"

#define MSTI_NO_VERTEX UINT32_MAX

typedef struct {
    msti_csr graph;
    /* graph.row_count to index only the rows, or graph.vertices.count to index all vertices. */
    uint32_t vertex_count;
} msti_vertex_index;

/* Fails if `graph` has too many vertices without a row for a result that lists every vertex. This
 * keeps a file's header alone from exhausting memory. */
MSTI_EXTERN bool msti_check_vertex_count(const msti_csr *graph);

/* Requires that msti_check_vertex_count has succeeded. */
static inline msti_vertex_index msti_index_all_vertices(const msti_csr *graph) {
    msti_vertex_index index = {*graph, (uint32_t)graph->vertices.count};
    return index;
}

/* Writes the id of each vertex of `index` to `ids`, on the graph's device. */
MSTI_EXTERN void msti_list_vertex_ids(msti_vertex_index index, uint64_t *ids);

/* Fails because `pair` has an id that is not a vertex: `v` if `id_index` is odd, and else `u`. */
MSTI_EXTERN bool msti_reject_pair(msti_error *error, mst_pair pair, uint64_t id_index);

/* Returns true if the ids are not known to be consecutive from the graph's first id. */
MSTI_HD bool msti_has_id_array(const msti_vertex_index *index) {
    return index->graph.ids && index->vertex_count == index->graph.row_count;
}

/* The remaining functions must run on the device that stores index->graph.ids. */

MSTI_HD uint32_t msti_get_row_vertex(const msti_vertex_index *index, uint32_t row) {
    if (index->vertex_count == index->graph.row_count) return row;
    return (uint32_t)(msti_get_row_id(&index->graph, row) - index->graph.vertices.first_id);
}

MSTI_HD uint64_t msti_get_vertex_id(const msti_vertex_index *index, uint32_t vertex) {
    return msti_has_id_array(index) ? msti_get_row_id(&index->graph, vertex)
                                    : index->graph.vertices.first_id + vertex;
}

/* Returns the index of the vertex with `id`, or MSTI_NO_VERTEX. */
MSTI_HD uint32_t msti_find_vertex(const msti_vertex_index *index, uint64_t id) {
    if (index->vertex_count == 0) return MSTI_NO_VERTEX;
    /* Most ids have no gap below them, and need no search. */
    uint64_t offset = id - msti_get_vertex_id(index, 0);
    if (offset < index->vertex_count && msti_get_vertex_id(index, (uint32_t)offset) == id)
        return (uint32_t)offset;
    uint32_t vertex = MSTI_PARTITION_POINT(uint32_t, i, 0, index->vertex_count - 1,
                                           msti_get_vertex_id(index, i) < id);
    return msti_get_vertex_id(index, vertex) == id ? vertex : MSTI_NO_VERTEX;
}

/* Returns the vertex with `id`. Returns MSTI_NO_VERTEX for a declared vertex without an index,
 * which is isolated, and for an invalid id, for which it lowers *first_invalid to `id_index`. */
MSTI_HD uint32_t msti_resolve_id(const msti_vertex_index *index, uint64_t id, uint64_t id_index,
                                 uint64_t *first_invalid) {
    msti_vertex_set vertices = index->graph.vertices;
    uint32_t vertex = msti_find_vertex(index, id);
    bool is_declared = vertices.is_declared && id - vertices.first_id < vertices.count;
    if (vertex == MSTI_NO_VERTEX && !is_declared) msti_atomic_min_u64(first_invalid, id_index);
    return vertex;
}
