#include "api/graph.h"
#include "pipeline/point_loader.h"

/* Checks what msti_load_points does not, and describes the array of `options` in `points`. */
static bool validate_array(mst_context *context, const mst_points *options,
                           msti_point_set *points) {
    msti_error *error = &context->runtime.error;
    if (options->type != MST_FLOAT32 && options->type != MST_FLOAT64)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "the type of the points must be MST_FLOAT32 or MST_FLOAT64");
    if (!msti_check_array(context, options->data, options->count, "data")) return false;
    *points = (msti_point_set){.data = options->data,
                               .type = options->type,
                               .count = options->count,
                               .dimension = options->dimension,
                               .on_gpu = options->on_gpu};
    size_t width = msti_get_coordinate_width(points);
    if (((uintptr_t)options->data | options->row_stride | options->column_stride) % width != 0)
        return msti_set_error(error, MST_BAD_ARGUMENT, "data is not aligned for its type");
    if (options->on_gpu && options->device == MST_CPU)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "points on the GPU cannot be solved on the CPU");
    points->row_stride = options->row_stride ? options->row_stride / width : points->dimension;
    points->column_stride = options->column_stride ? options->column_stride / width : 1;
    return true;
}

static bool load_options(msti_error *error, const mst_points *given, mst_points *options) {
    if (!given) return msti_set_error(error, MST_BAD_ARGUMENT, "the points are NULL");
    return msti_load_options(error, options, given);
}

mst_status mst_graph_from_points(mst_context *context, const mst_points *points,
                                 mst_graph **graph) {
    mst_points options;
    msti_point_input input = {};
    *graph = nullptr;
    if (!load_options(&context->runtime.error, points, &options) ||
        !validate_array(context, &options, &input.points))
        return msti_finish_call(context, nullptr);
    input.stream = options.stream;
    mst_read_options read_options = {.device = options.on_gpu ? MST_GPU : options.device,
                                     .metric = options.metric,
                                     .min_samples = options.min_samples};
    mst_graph loaded = {.context = context, .requested_device = read_options.device};
    loaded.source.dimension = input.points.dimension;
    if (msti_load_points(&context->runtime, &input, &read_options, &loaded.csr, &loaded.info))
        *graph = msti_create_graph(&loaded, nullptr);
    return msti_finish_call(context, nullptr);
}
