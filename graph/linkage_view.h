/* A dendrogram on the host, for the code that writes or draws it. */
#pragma once

#include "graph/names.h"
#include "graph/vertex_list.h"

/* Node i is leaf i if i is below `leaves.count`, and otherwise merge i - `leaves.count`. */
typedef struct {
    msti_vertex_list leaves;
    const mst_names *names; /* null if the vertices are numbers */
    const mst_merge *merges;
    double disconnected_height;
} msti_linkage_view;

static inline double msti_get_node_height(const msti_linkage_view *linkage, size_t node) {
    return node < linkage->leaves.count ? 0 : linkage->merges[node - linkage->leaves.count].height;
}
