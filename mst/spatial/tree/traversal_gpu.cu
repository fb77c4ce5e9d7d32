/* The GPU's traversals. A warp processes each item. */
#include "mst/spatial/tree/traversal_item.h"

constexpr uint32_t ANY_DIMENSION = 0;
constexpr unsigned WARPS_PER_BLOCK = 2;
constexpr unsigned BLOCK_SIZE = WARPS_PER_BLOCK * WARP;

using traversal_kernel = void(msti_leaf_batch);

/* The shuffle tells the compiler that the result is the same in all lanes. */
MSTI_DEVICE uint32_t get_warp_index() {
    return __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
}

MSTI_DEVICE uint32_t get_item(const msti_leaf_batch &batch) {
    return batch.begin + blockIdx.x * WARPS_PER_BLOCK + get_warp_index();
}

template <uint32_t dimension>
MSTI_DEVICE uint32_t get_dimension(const msti_leaf_batch &batch) {
    return dimension == ANY_DIMENSION ? batch.state.tree.dimension : dimension;
}

template <uint32_t dimension>
static __global__ void __launch_bounds__(BLOCK_SIZE)
    min_edge_kernel(const __grid_constant__ msti_leaf_batch batch) {
    uint32_t item = get_item(batch);
    if (item < batch.end)
        msti_find_min_edges(&batch.state, get_dimension<dimension>(batch),
                            batch.state.queries[item]);
}

template <uint32_t dimension, uint32_t list_size>
static __global__ void __launch_bounds__(BLOCK_SIZE)
    sorted_list_kernel(const __grid_constant__ msti_leaf_batch batch) {
    uint32_t item = get_item(batch);
    if (item < batch.end)
        msti_run_neighbor_item(&batch, get_dimension<dimension>(batch), item, list_size, nullptr);
}

template <bool uses_shared_memory>
static __global__ void __launch_bounds__(BLOCK_SIZE)
    heap_kernel(const __grid_constant__ msti_leaf_batch batch) {
    extern __shared__ double shared_heaps[];
    uint32_t item = get_item(batch);
    if (item >= batch.end) return;
    size_t heap_bytes = msti_get_heap_bytes(batch.state.neighbor_count);
    char *heap_memory = uses_shared_memory ? (char *)shared_heaps + get_warp_index() * heap_bytes
                                           : batch.heap_memory + (item - batch.begin) * heap_bytes;
    msti_run_neighbor_item(&batch, batch.state.tree.dimension, item, 0, heap_memory);
}

/* A longer list than `neighbor_count` gives the same results. */
template <uint32_t dimension>
static traversal_kernel *select_kernel(const msti_leaf_batch *batch) {
    uint32_t neighbor_count = batch->state.neighbor_count;
    if (!batch->finds_neighbors) return min_edge_kernel<dimension>;
    if (neighbor_count <= 7) return sorted_list_kernel<dimension, 7>;
    if (neighbor_count <= 9) return sorted_list_kernel<dimension, 9>;
    if (neighbor_count <= 13) return sorted_list_kernel<dimension, 13>;
    return sorted_list_kernel<dimension, MSTI_MAX_SORTED_NEIGHBORS>;
}

void msti_traverse_on_gpu(const msti_gpu *gpu, const msti_leaf_batch *batch) {
    uint32_t dimension = batch->state.tree.dimension;
    uint32_t neighbor_count = batch->finds_neighbors ? batch->state.neighbor_count : 0;
    traversal_kernel *kernel = dimension == 2   ? select_kernel<2>(batch)
                               : dimension == 3 ? select_kernel<3>(batch)
                                                : select_kernel<ANY_DIMENSION>(batch);
    size_t shared_bytes = 0;
    if (neighbor_count > MSTI_MAX_LISTED_NEIGHBORS) {
        kernel = heap_kernel<false>;
    } else if (neighbor_count > MSTI_MAX_SORTED_NEIGHBORS) {
        kernel = heap_kernel<true>;
        shared_bytes = WARPS_PER_BLOCK * msti_get_heap_bytes(neighbor_count);
    }
    msti_launch_with_shared_memory(gpu, kernel,
                                   msti_divide_up(batch->end - batch->begin, WARPS_PER_BLOCK),
                                   BLOCK_SIZE, shared_bytes, *batch);
}
