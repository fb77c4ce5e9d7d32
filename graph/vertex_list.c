#include "graph/vertex_list.h"

bool msti_list_vertices(msti_device *host, const msti_csr *graph, bool rows_only,
                        msti_vertex_list *list) {
    *list = (msti_vertex_list){.count = rows_only ? graph->row_count : graph->vertices.count,
                               .first_id = graph->vertices.first_id};
    /* Only a declared range of ids has vertices without a row. */
    if (!graph->ids || list->count != graph->row_count) return true;
    list->ids = msti_alloc(host, list->count, sizeof *list->ids);
    if (!list->ids) return false;
    if (!msti_download(graph->device, list->ids, graph->ids, list->count * sizeof *list->ids))
        return false;
    msti_csr host_view = *graph;
    host_view.ids = list->ids;
    for (uint32_t row = 0; graph->vertices.second_side_offset && row < list->count; row++)
        list->ids[row] = msti_get_row_id(&host_view, row);
    return true;
}
