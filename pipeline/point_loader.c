#include "pipeline/point_loader.h"

#include <inttypes.h>

#include "core/clock.h"
#include "core/device/user_memory.h"
#include "mst/spatial/complete_graph.h"
#include "mst/spatial/solve.h"
#include "pipeline/cpu_fallback.h"
#include "pipeline/device_selection.h"
#include "pipeline/memory_budget.h"

static bool validate_options(msti_error *error, const msti_point_set *points,
                             const mst_read_options *options) {
    const struct {
        bool is_set;
        const char *message;
    } unsupported[] = {
        {options->maximum, "the maximum spanning tree of points is not supported"},
        {options->unweighted, "the edges between points cannot be unweighted"},
        {options->drop_zeros, "zero distances between points cannot be dropped"},
        {options->bipartite, "a graph of points cannot be bipartite"},
        {(unsigned)options->metric > MST_HAVERSINE, "the metric is unknown"},
    };
    for (size_t i = 0; i < MSTI_LENGTH(unsupported); i++)
        if (unsupported[i].is_set)
            return msti_set_error(error, MST_BAD_ARGUMENT, "%s", unsupported[i].message);
    if (points->count == 0) return true;
    if (points->count > MSTI_MAX_ROWS)
        return msti_set_input_error(error, 0, "%zu points exceed the limit of %" PRIu32,
                                    points->count, MSTI_MAX_ROWS);
    if (points->dimension == 0 || points->dimension > MSTI_MAX_DIMENSION)
        return msti_set_input_error(error, 0, "the points have %zu coordinates, but need 1 to %d",
                                    points->dimension, MSTI_MAX_DIMENSION);
    if (options->metric == MST_HAVERSINE && points->dimension != 2)
        return msti_set_input_error(
            error, 0,
            "the haversine metric needs 2 coordinates, the latitude and the "
            "longitude, but the points have %zu",
            points->dimension);
    if (options->min_samples > points->count)
        return msti_set_input_error(
            error, 0, "the core distance needs %" PRIu64 " samples, but there are only %zu points",
            options->min_samples, points->count);
    return true;
}

static bool report_entries(msti_runtime *runtime, const msti_point_problem *problem,
                           const mst_read_options *options) {
    if (problem->points.count > MST_MAX_COMPLETE_GRAPH_POINTS)
        return msti_set_input_error(&runtime->error, 0,
                                    "too many points to list the edges of their complete graph: "
                                    "%zu, where the limit is %d",
                                    problem->points.count, MST_MAX_COMPLETE_GRAPH_POINTS);
    return msti_list_complete_graph(&runtime->host, problem, options);
}

static bool solve_points(msti_device_selection *selection, const msti_point_problem *problem,
                         void *stream, msti_csr *csr, mst_graph_info *info) {
    msti_runtime *runtime = selection->runtime;
    msti_device *device =
        msti_select_device(selection, 0, msti_estimate_point_bytes(problem, true));
    if (!device) return false;
    uint64_t bytes = msti_estimate_point_bytes(problem, device->gpu != nullptr);
    if (!msti_check_budget(runtime, device, "solving these points", bytes, 0)) return false;
    if (problem->points.on_gpu && problem->points.count > 0 && msti_is_gpu(device)) {
        if (!msti_gpu_check_pointer(device->gpu, problem->points.data, "data")) return false;
        if (!msti_gpu_synchronize_stream(device->gpu, stream)) return false;
    }
    double start_ms = msti_get_time_ms();
    if (!msti_solve_points(device, problem, MSTI_SEARCH_AUTO, csr)) return false;
    info->device = device->gpu ? MST_GPU : MST_CPU;
    info->startup_ms = selection->startup_ms;
    info->build_ms = msti_get_time_ms() - start_ms;
    return true;
}

bool msti_load_points(msti_runtime *runtime, const msti_point_input *input,
                      const mst_read_options *options, msti_csr *csr, mst_graph_info *info) {
    if (!validate_options(&runtime->error, &input->points, options)) return false;
    uint64_t count = input->points.count;
    *info = (mst_graph_info){.format = "points",
                             .device = MST_CPU,
                             .vertices = count,
                             .ids_declared = true,
                             .entries = count * (count - 1) / 2,
                             .edges = count * (count - 1) / 2,
                             .weighted = true,
                             .real = true};
    msti_point_problem problem = {.points = input->points,
                                  .ids = input->ids,
                                  .metric = options->metric,
                                  .min_samples =
                                      (uint32_t)MSTI_MAX(MSTI_MIN(options->min_samples, count), 1)};
    if (options->on_entries && !report_entries(runtime, &problem, options)) return false;
    if (!csr) return true;
    msti_device_selection selection = {
        .runtime = runtime,
        .requested = input->points.on_gpu ? MST_GPU : options->device,
        .extra_core_ms = msti_estimate_point_core_ms(&input->points)};
    while (!solve_points(&selection, &problem, input->stream, csr, info)) {
        if (!msti_fall_back_to_host(runtime, selection.requested, &runtime->error)) return false;
        selection.requested = MST_CPU;
    }
    return true;
}
