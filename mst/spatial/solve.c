#include "mst/spatial/solve.h"

#include "graph/build/builder.h"
#include "mst/spatial/dense/search.h"
#include "mst/spatial/rounds.h"
#include "mst/spatial/space.h"

/* Between these dimensions, the faster search depends on the distribution of the points. */
enum { MAX_TREE_ONLY_DIMENSION = 5, MAX_TREE_DIMENSION = 32 };

static msti_search *create_search(const msti_search_input *input, msti_tree_options options,
                                  msti_search_kind kind) {
    const msti_device *device = input->device;
    const msti_point_set *points = &input->space.points;
    if (kind == MSTI_SEARCH_AUTO && points->dimension <= MAX_TREE_ONLY_DIMENSION)
        kind = MSTI_SEARCH_TREE;
    if (kind == MSTI_SEARCH_TREE) return msti_create_tree_search(input, options, INFINITY);
    if (kind == MSTI_SEARCH_AUTO && points->dimension <= MAX_TREE_DIMENSION) {
        double dense_ms =
            msti_estimate_dense_ms(device->gpu != nullptr, msti_pool_get_size(device->pool),
                                   points->count, points->dimension);
        msti_search *search = msti_create_tree_search(input, options, dense_ms);
        if (search || msti_has_error(device->error)) return search;
    }
    return msti_create_dense_search(input);
}

/* Adds the edges of the tree to `builder`. */
static bool find_tree_edges(msti_search_input input, const msti_point_problem *problem,
                            msti_search_kind search_kind, msti_builder *builder) {
    msti_device *device = input.device;
    size_t count = problem->points.count;
    msti_search *search = nullptr;
    uint32_t *ids = nullptr;
    bool ok = false;
    if (problem->ids) {
        input.ids = ids = msti_alloc(device, count, sizeof *ids);
        if (!ids) goto done;
        msti_copy(device, ids, problem->ids, count * sizeof *ids);
    }
    search = create_search(&input, problem->tree_options, search_kind);
    if (!search) goto done;
    msti_edge_batch batch = {
        .count = count - 1, .max_id = count - 1, .is_real = true, .on_gpu = device->gpu != nullptr};
    msti_run run;
    if (msti_add_run(builder, device, &batch, &run))
        ok = msti_run_rounds(&input, search, run.items);
done:
    if (search) search->destroy(search);
    msti_free(device, ids);
    return ok;
}

bool msti_solve_points(msti_device *device, const msti_point_problem *problem,
                       msti_search_kind search_kind, msti_csr *graph) {
    *graph = (msti_csr){.device = device};
    msti_builder builder = {.host = device, .gpu = device, .is_weighted = true};
    msti_staged_space staged;
    bool ok = msti_stage_space(device, &problem->points, problem->metric, &staged);
    if (ok && problem->points.count > 1)
        ok = find_tree_edges((msti_search_input){.device = device,
                                                 .space = staged.space,
                                                 .min_samples = problem->min_samples},
                             problem, search_kind, &builder);
    msti_free_staged_space(&staged);
    msti_vertex_set vertices = {.is_declared = true, .count = problem->points.count};
    if (ok)
        ok = msti_build_csr(&builder, device, vertices, (msti_build_options){.is_real = true},
                            graph);
    msti_clear_builder(&builder);
    graph->is_forest = true;
    if (ok) return true;
    msti_synchronize(device); /* a kernel may still be reading the caller's array */
    msti_free_csr(graph);
    return false;
}

uint64_t msti_estimate_point_bytes(const msti_point_problem *problem, bool on_gpu) {
    const msti_point_set *points = &problem->points;
    size_t count = points->count;
    size_t dimension = problem->metric == MST_HAVERSINE ? 3 : points->dimension;
    uint64_t tree_bytes = 0;
    uint64_t dense_bytes = 0;
    if (dimension <= MAX_TREE_DIMENSION)
        tree_bytes = msti_estimate_tree_bytes(count, dimension, problem->min_samples);
    if (dimension > MAX_TREE_ONLY_DIMENSION)
        dense_bytes = msti_estimate_dense_bytes(on_gpu, count, dimension, problem->min_samples);
    size_t edge_bytes = sizeof(uint64_t) + sizeof(double);
    size_t id_bytes = problem->ids ? sizeof *problem->ids : 0;
    return MSTI_MAX(tree_bytes, dense_bytes) +
           msti_estimate_space_bytes(points, problem->metric, on_gpu) +
           (count * (MSTI_ROUND_BYTES_PER_POINT + edge_bytes + id_bytes));
}

double msti_estimate_point_core_ms(const msti_point_set *points) {
    double dense_ms = msti_estimate_dense_ms(false, 1, points->count, points->dimension);
    if (points->dimension > MAX_TREE_DIMENSION) return dense_ms;
    /* For uniform points, which are the tree's worst case. */
    double tree_ms = 4e-4 * pow(1.5, (double)points->dimension) * (double)points->count;
    return MSTI_MIN(tree_ms, dense_ms);
}
