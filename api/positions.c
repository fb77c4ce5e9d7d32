#include "api/positions.h"

#include <math.h>

#include "io/formats/coordinates.h"
#include "io/stream/path.h"

/* A file's header alone must not exhaust memory. */
enum { MAX_VERTICES_WITHOUT_ROW = 1 << 20 };

static bool copy_array(msti_error *error, const double *array, msti_positions *positions) {
    for (size_t i = 0; i < positions->vertices.count; i++) {
        msti_point point = {array[2 * i], array[2 * i + 1]};
        if (isinf(point.x) || isinf(point.y))
            return msti_set_error(error, MST_BAD_ARGUMENT, "row %zu of the positions is infinite",
                                  i);
        if (!isnan(point.x) && !isnan(point.y)) positions->points[i] = point;
    }
    return true;
}

/* For the haversine metric, a point is a latitude and then a longitude. */
static void copy_graph_points(const mst_graph *graph, msti_positions *positions) {
    const msti_vertex_data *data = &graph->vertex_data;
    positions->is_geographic = graph->read_options.metric == MST_HAVERSINE;
    size_t x_axis = positions->is_geographic;
    for (size_t row = 0; row < data->points.count; row++) {
        size_t vertex =
            data->point_ids ? msti_find_listed_id(&positions->vertices, data->point_ids[row]) : row;
        if (vertex < positions->vertices.count)
            positions->points[vertex] =
                (msti_point){msti_load_coordinate(&data->points, row, x_axis),
                             msti_load_coordinate(&data->points, row, 1 - x_axis)};
    }
}

bool msti_load_positions(const mst_graph *graph, msti_position_source source,
                         msti_positions *positions) {
    msti_device *host = &graph->context->runtime.host;
    const msti_csr *csr = &graph->csr;
    bool has_points = graph->vertex_data.points.dimension == 2;
    bool rows_only = !source.lists_all_vertices && !source.array && !has_points &&
                     csr->vertices.count - csr->row_count > MAX_VERTICES_WITHOUT_ROW;
    *positions = (msti_positions){.is_geographic = source.array && source.is_geographic};
    if (source.path && source.array)
        return msti_set_error(
            host->error, MST_BAD_ARGUMENT,
            "a file of coordinates and an array of positions are mutually exclusive");
    if (!msti_list_vertices(host, csr, rows_only, &positions->vertices)) return false;
    if (!source.path && !source.array && !has_points) return true;

    size_t count = positions->vertices.count;
    positions->points = msti_alloc(host, count, sizeof *positions->points);
    if (!positions->points) return false;
    msti_fill(host, positions->points, 0xff, count * sizeof *positions->points); /* NaN */
    if (source.path)
        return msti_read_coordinates(source.path, csr, host->pool, positions, host->error);
    if (source.array) return copy_array(host->error, source.array, positions);
    copy_graph_points(graph, positions);
    return true;
}

void msti_free_positions(msti_device *host, msti_positions *positions) {
    msti_free(host, positions->points);
    msti_free(host, positions->vertices.ids);
}

bool msti_check_output_is_not_coordinates(const char *path, const char *coordinates_path,
                                          msti_error *error) {
    if (!coordinates_path) return true;
    struct stat coordinates = msti_stat_input(coordinates_path);
    return msti_check_output_is_not_input(path, &coordinates, error);
}
