/* A graph's vertices on the host, by ascending id, for the code that writes or draws them. */
#pragma once

#include "core/search.h"
#include "graph/csr.h"

typedef struct {
    size_t count;
    uint64_t *ids; /* null if they are consecutive from `first_id` */
    uint64_t first_id;
} msti_vertex_list;

/* Lists all vertices of `graph` or, with `rows_only`, those that have a row. The caller frees
 * `list->ids` on `host`, also after a failure. */
bool msti_list_vertices(msti_device *host, const msti_csr *graph, bool rows_only,
                        msti_vertex_list *list);

static inline uint64_t msti_get_listed_id(const msti_vertex_list *list, size_t index) {
    return list->ids ? list->ids[index] : list->first_id + index;
}

/* Returns the index of `id`, or `list->count` if it is not listed. */
static inline size_t msti_find_listed_id(const msti_vertex_list *list, uint64_t id) {
    if (!list->ids) return MSTI_MIN(id - list->first_id, list->count);
    size_t index = MSTI_PARTITION_POINT(size_t, i, 0, list->count, list->ids[i] < id);
    return index < list->count && list->ids[index] == id ? index : list->count;
}
