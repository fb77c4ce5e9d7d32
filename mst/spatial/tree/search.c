#include "mst/spatial/tree/search.h"

#include <stdlib.h>

#include "core/clock.h"
#include "mst/spatial/tree/search_kernels.h"
#include "mst/spatial/tree/traversal.h"

/* Progress is reported between batches of leaves, whose size adapts to take about this long. */
enum { BATCH_MS = 100 };
enum { FIRST_HOST_BATCH_SIZE = 32, FIRST_GPU_BATCH_SIZE = 1 << 21, LEAVES_PER_TASK = 8 };
enum { MAX_GPU_HEAP_BYTES = 256 << 20 };
enum { PROBE_LEAF_COUNT = 32 };

typedef struct {
    msti_search base;
    msti_device *device;
    msti_tree_state state;
    msti_host_traversal *traverse_on_host;
    char *heap_memory;
    size_t batch_size;
    size_t max_heap_count; /* in `heap_memory` on the GPU */
} tree_search;

static msti_host_traversal *select_host_traversal(unsigned max_vector_bytes) {
#ifdef __x86_64__
    if (max_vector_bytes == 0) max_vector_bytes = 64;
    if (max_vector_bytes >= 64 && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return msti_traverse_avx512;
    if (max_vector_bytes >= 32 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return msti_traverse_avx2;
#endif
    return msti_traverse_generic;
}

typedef struct {
    const msti_leaf_batch *batch;
    msti_host_traversal *traverse;
    uint32_t task_size;
} host_job;

static void run_host_task(void *state, size_t task, unsigned worker) {
    const host_job *job = state;
    const msti_leaf_batch *batch = job->batch;
    char *heap_memory =
        batch->heap_memory + (worker * msti_get_heap_bytes(batch->state.neighbor_count));
    uint32_t begin = batch->begin + ((uint32_t)task * job->task_size);
    for (uint32_t item = begin; item < MSTI_MIN(begin + job->task_size, batch->end); item++)
        job->traverse(batch, item, heap_memory);
}

static void run_batch(const tree_search *search, const msti_leaf_batch *batch) {
    msti_device *device = search->device;
    if (msti_is_gpu(device)) {
        msti_traverse_on_gpu(device->gpu, batch);
        return;
    }
    size_t item_count = batch->end - batch->begin;
    size_t task_size = item_count / ((size_t)64 * msti_pool_get_size(device->pool));
    host_job job = {batch, search->traverse_on_host,
                    (uint32_t)MSTI_MAX(task_size, LEAVES_PER_TASK)};
    msti_pool_run(device->pool, msti_divide_up(item_count, job.task_size), run_host_task, &job);
}

/* Runs the first `item_count` items of `batch`, and reports the progress. */
static bool run_batches(tree_search *search, msti_leaf_batch batch, uint32_t item_count) {
    msti_device *device = search->device;
    batch.state = search->state;
    batch.heap_memory = search->heap_memory;
    for (; batch.begin < item_count; batch.begin = batch.end) {
        size_t size = search->batch_size;
        if (batch.finds_neighbors) size = MSTI_MIN(size, search->max_heap_count);
        batch.end = (uint32_t)MSTI_MIN(batch.begin + size, item_count);
        double start_ms = msti_get_time_ms();
        run_batch(search, &batch);
        if (batch.end == item_count) break;
        bool ok = msti_synchronize(device);
        double factor = BATCH_MS / (msti_get_time_ms() - start_ms);
        search->batch_size = (size_t)((double)size * MSTI_MIN(factor, 8)) + FIRST_HOST_BATCH_SIZE;
        if (ok && batch.finds_neighbors)
            ok = msti_report_step(device, MSTI_STAGE_NEIGHBORS, (double)batch.end / item_count);
        else if (ok)
            ok = msti_report_step(device, MSTI_STAGE_ROUNDS,
                                  msti_get_round_progress(&batch.state.round));
        if (!ok) return false;
    }
    return true;
}

static bool find_min_edges(msti_search *base, const msti_round *round) {
    tree_search *search = (tree_search *)base;
    msti_device *device = search->device;
    msti_tree_state *state = &search->state;
    const msti_tree *tree = &state->tree;
    state->round = *round;
    msti_refresh_candidates(device, *state, tree->point_count);
    msti_fill(device, state->counter, 0, sizeof *state->counter);
    msti_fill(device, state->query_masks, 0, tree->leaf_count * sizeof *state->query_masks);
    msti_find_queries(device, *state, tree->point_count);
    uint64_t query_count = 0;
    if (!msti_download(device, &query_count, state->counter, sizeof query_count)) return false;
    for (uint32_t level = 0; query_count > 0 && level < tree->level_count; level++)
        msti_label_nodes(device, (msti_label_nodes_args){*state, tree->level_begins[level]},
                         msti_get_level_size(tree, level));
    return run_batches(search, (msti_leaf_batch){}, (uint32_t)query_count);
}

static void destroy_search(msti_search *base) {
    tree_search *search = (tree_search *)base;
    msti_tree_state *state = &search->state;
    void *arrays[] = {search->heap_memory, state->neighbors, state->neighbor_lengths,
                      state->cores,        state->bounds,    state->is_exact,
                      state->min_cores,    state->labels,    state->queries,
                      state->query_masks,  state->counter};
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++)
        msti_free(search->device, arrays[i]);
    msti_free_tree(search->device, &state->tree);
    free(search);
}

/* One neighbor beyond the core length lets the edges of that length be exact. Further ones save
 * later traversals, but cost more the higher the dimension. */
static uint32_t get_neighbor_count(size_t dimension, uint32_t min_samples,
                                   uint32_t requested_count) {
    uint32_t count = requested_count;
    if (count == 0) count = MSTI_MAX(dimension <= 2 ? 9 : 7, dimension <= 3 ? min_samples + 2 : 0);
    uint32_t max_count = requested_count ? MSTI_MAX_LISTED_NEIGHBORS : MSTI_MAX_SORTED_NEIGHBORS;
    return MSTI_MAX(MSTI_MIN(count, max_count), min_samples) | 1;
}

static uint32_t get_list_length(uint32_t neighbor_count) {
    return neighbor_count <= MSTI_MAX_LISTED_NEIGHBORS ? neighbor_count - 1 : 0;
}

static bool allocate_state(tree_search *search) {
    msti_device *device = search->device;
    msti_tree_state *state = &search->state;
    size_t count = state->tree.point_count;
    size_t node_count = state->tree.node_stride;
    size_t heap_bytes = msti_get_heap_bytes(state->neighbor_count);
    size_t heap_count = device->gpu ? 0 : msti_pool_get_size(device->pool);
    search->max_heap_count = SIZE_MAX;
    if (device->gpu && state->neighbor_count > MSTI_MAX_LISTED_NEIGHBORS)
        search->max_heap_count = heap_count =
            MSTI_MIN(state->tree.leaf_count, (MAX_GPU_HEAP_BYTES / heap_bytes) + 1);
    search->heap_memory = msti_alloc(device, heap_count, heap_bytes);
    state->neighbors = msti_alloc(device, count * state->list_length, sizeof(uint32_t));
    state->neighbor_lengths = msti_alloc(device, count * state->list_length, sizeof(double));
    state->bounds = msti_alloc(device, count, sizeof *state->bounds);
    state->is_exact = msti_alloc(device, count, sizeof *state->is_exact);
    state->labels = msti_alloc(device, node_count, sizeof *state->labels);
    state->queries = msti_alloc(device, state->tree.leaf_count, sizeof *state->queries);
    state->query_masks = msti_alloc(device, state->tree.leaf_count, sizeof *state->query_masks);
    state->counter = msti_alloc(device, 1, sizeof *state->counter);
    if (state->min_samples > 1) {
        state->cores = msti_alloc(device, count + MSTI_TREE_WIDTH, sizeof *state->cores);
        state->min_cores = msti_alloc(device, node_count, sizeof *state->min_cores);
    }
    if (msti_has_error(device->error)) return false;
    msti_fill(device, state->labels, 0xff, node_count * sizeof *state->labels);
    if (!state->cores) return true;
    msti_fill(device, state->cores + count, 0, MSTI_TREE_WIDTH * sizeof *state->cores);
    msti_fill(device, state->min_cores, 0, node_count * sizeof *state->min_cores);
    return true;
}

/* Returns the rough time of a whole solve, for each unit of msti_find_neighbors' work. */
static double get_ms_per_work(const msti_device *device, uint32_t dimension) {
    if (device->gpu) return 3e-8 * (dimension + 4);
    return 6e-6 * (dimension + 4) / msti_pool_get_size(device->pool);
}

/* Returns true if a sample of the leaves predicts a solve within `max_ms`. */
static bool probe_tree(tree_search *search, double max_ms) {
    const msti_tree *tree = &search->state.tree;
    double max_mean_work =
        max_ms / get_ms_per_work(search->device, tree->dimension) / tree->leaf_count;
    uint32_t sample_size = MSTI_MIN(PROBE_LEAF_COUNT, (tree->leaf_count / PROBE_LEAF_COUNT) + 1);
    msti_leaf_batch batch = {.finds_neighbors = true,
                             .leaf_stride = tree->leaf_count / sample_size,
                             .max_work = (uint32_t)MSTI_MIN(2 * max_mean_work, INT32_MAX)};
    uint64_t work = 0;
    msti_fill(search->device, search->state.counter, 0, sizeof work);
    if (!run_batches(search, batch, sample_size)) return false;
    if (!msti_download(search->device, &work, search->state.counter, sizeof work)) return false;
    return (double)work <= max_mean_work * sample_size;
}

static bool find_neighbors(tree_search *search) {
    const msti_tree *tree = &search->state.tree;
    msti_leaf_batch batch = {.finds_neighbors = true, .leaf_stride = 1, .max_work = UINT32_MAX};
    if (!run_batches(search, batch, tree->leaf_count)) return false;
    for (uint32_t level = 0; search->state.cores && level < tree->level_count; level++)
        msti_find_min_cores(search->device,
                            (msti_find_min_cores_args){search->state, tree->level_begins[level]},
                            msti_get_level_size(tree, level));
    return true;
}

msti_search *msti_create_tree_search(const msti_search_input *input, msti_tree_options options,
                                     double max_ms) {
    msti_device *device = input->device;
    tree_search *search = msti_calloc(device->error, 1, sizeof *search);
    if (!search) return nullptr;
    size_t dimension = input->space.points.dimension;
    uint32_t neighbor_count =
        get_neighbor_count(dimension, input->min_samples, options.neighbor_count);
    *search = (tree_search){
        .base = {.find_min_edges = find_min_edges, .destroy = destroy_search},
        .device = device,
        .state = {.min_samples = input->min_samples,
                  .neighbor_count = neighbor_count,
                  .list_length = get_list_length(neighbor_count)},
        .traverse_on_host = select_host_traversal(options.max_vector_bytes),
        .batch_size = device->gpu
                          ? (size_t)FIRST_GPU_BATCH_SIZE >> MSTI_MIN(dimension - 1, 8)
                          : (size_t)FIRST_HOST_BATCH_SIZE * msti_pool_get_size(device->pool)};
    bool ok = msti_build_tree(input, &search->state.tree);
    if (ok) ok = allocate_state(search);
    if (ok && max_ms < INFINITY) ok = probe_tree(search, max_ms);
    if (ok) ok = find_neighbors(search);
    search->base.ids = search->state.tree.ids;
    if (ok) return &search->base;
    destroy_search(&search->base);
    return nullptr;
}

/* Leaves are typically three times as full as this assumes. */
uint64_t msti_estimate_tree_bytes(size_t count, size_t dimension, uint32_t min_samples) {
    enum { BYTES_PER_POINT = 25, BYTES_PER_NODE = 28, POINTS_PER_NODE = 7 };
    size_t list_length = get_list_length(get_neighbor_count(dimension, min_samples, 0));
    size_t point_bytes = BYTES_PER_POINT + (dimension * sizeof(double)) +
                         (list_length * (sizeof(uint32_t) + sizeof(double)));
    size_t node_bytes = BYTES_PER_NODE + (2 * dimension * sizeof(double));
    return (count * point_bytes) + (count / POINTS_PER_NODE * node_bytes);
}
