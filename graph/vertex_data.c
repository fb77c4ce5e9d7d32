#include "graph/vertex_data.h"

#include <stdlib.h>

void msti_free_vertex_points(msti_vertex_data *data) {
    free((void *)data->points.data);
    free(data->point_ids);
    data->points = (msti_point_set){};
    data->point_ids = nullptr;
}

void msti_free_vertex_data(msti_vertex_data *data) {
    msti_free_names(data->names);
    free(data->terminals);
    msti_free_vertex_points(data);
    *data = (msti_vertex_data){};
}
