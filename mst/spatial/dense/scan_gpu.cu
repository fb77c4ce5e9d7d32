#include "mst/spatial/dense/scan_gpu.cuh"

/* Returns false if `Shape` does not divide the dimension, or if `gpu` lacks its engine or its
 * shared memory. */
template <class Shape>
static bool try_launch_scan(const msti_gpu *gpu, const msti_scan *scan) {
    if (scan->padded_dimension / MSTI_GPU_CHUNK_LENGTH % Shape::CHUNK_COUNT != 0) return false;
    constexpr size_t shared_bytes = sizeof(scan_stage<Shape>) * Shape::STAGE_COUNT;
    int max_shared_bytes = 0;
    cudaFuncAttributes attributes = {};
    msti_gpu_set_current(gpu);
    cudaDeviceGetAttribute(&max_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu->index);
    if (!msti_check_cuda(gpu, cudaFuncGetAttributes(&attributes, scan_kernel<Shape>))) return true;
    if ((size_t)max_shared_bytes < shared_bytes + attributes.sharedSizeBytes ||
        (unsigned)attributes.maxThreadsPerBlock < Shape::BLOCK_SIZE)
        return false;
    msti_launch_with_shared_memory(gpu, scan_kernel<Shape>, scan->segment_count, Shape::BLOCK_SIZE,
                                   shared_bytes, *scan);
    return true;
}

extern "C" void msti_scan_on_gpu(const msti_gpu *gpu, const msti_scan *scan) {
    constexpr unsigned depth = MSTI_GPU_DIMENSION_MULTIPLE;
    using deep_hopper_shape = scan_shape<warpgroup_engine, 128, 256, 2 * depth, 4>;
    using hopper_shape = scan_shape<warpgroup_engine, 128, 256, depth, 4>;
    using default_shape = scan_shape<warp_engine, 128, 256, depth, 3>;
    using turing_shape = scan_shape<warp_engine, 128, 256, depth, 2>;
    static_assert(sizeof(scan_stage<turing_shape>) * 2 < MSTI_MAX_SHARED_BYTES);
    if (try_launch_scan<deep_hopper_shape>(gpu, scan)) return;
    if (try_launch_scan<hopper_shape>(gpu, scan)) return;
    if (try_launch_scan<default_shape>(gpu, scan)) return;
    if (try_launch_scan<turing_shape>(gpu, scan)) return;
    msti_record_error(gpu->error, msti_make_error_code(MST_GPU_ERROR, 0, 0, 0),
                      "the GPU has too little shared memory for matrix products");
}
