#include "core/device/gpu.cuh"

#include <cuda.h>
#include <dlfcn.h>

/* The GPU is selected through the driver, since cudaSetDevice cannot restore a thread that had no
 * context: it would create one on device 0. */
struct driver_functions {
    decltype(cuCtxGetCurrent) *get_current_context;
    decltype(cuCtxSetCurrent) *set_current_context;
    decltype(cuDeviceGet) *get_device;
    decltype(cuDevicePrimaryCtxRetain) *retain_primary_context;
};

template <class Function>
static Function *find_driver_function(const char *name) {
    void *address = nullptr;
    cudaGetDriverEntryPointByVersion(name, &address, CUDART_VERSION, cudaEnableDefault);
    return reinterpret_cast<Function *>(address);
}

#define FIND_DRIVER_FUNCTION(name) find_driver_function<decltype(name)>(#name)

static const driver_functions &get_driver() {
    static const driver_functions driver = {
        FIND_DRIVER_FUNCTION(cuCtxGetCurrent), FIND_DRIVER_FUNCTION(cuCtxSetCurrent),
        FIND_DRIVER_FUNCTION(cuDeviceGet), FIND_DRIVER_FUNCTION(cuDevicePrimaryCtxRetain)};
    return driver;
}

static thread_local bool has_saved_context;
static thread_local CUcontext saved_context;

void msti_gpu_set_current(const msti_gpu *gpu) {
    if (!gpu->cuda_context) return;
    CUcontext current = nullptr;
    get_driver().get_current_context(&current);
    if (current == gpu->cuda_context) return;
    if (!has_saved_context) saved_context = current;
    has_saved_context = true;
    get_driver().set_current_context(gpu->cuda_context);
}

void msti_gpu_restore_current() {
    if (has_saved_context) get_driver().set_current_context(saved_context);
    has_saved_context = false;
}

unsigned msti_gpu_get_current_index() {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver) return 0;
    /* Unlike cudaGetDevice, this fails at once if the driver has not been initialized. */
    auto get_device = reinterpret_cast<decltype(cuCtxGetDevice) *>(dlsym(driver, "cuCtxGetDevice"));
    CUdevice device = 0;
    if (!get_device || get_device(&device) != CUDA_SUCCESS) device = 0;
    dlclose(driver);
    return (unsigned)device;
}

bool msti_check_cuda(const msti_gpu *gpu, cudaError_t status) {
    if (status == cudaSuccess) return true;
    cudaGetLastError(); /* clears it, or the next launch would report it again */
    return msti_set_error(gpu->error, MST_GPU_ERROR, "the GPU failed: %s",
                          cudaGetErrorString(status));
}

/* Querying a kernel's attributes fails if this build has no code for the GPU. */
static __global__ void probe_kernel() {
}

static void init_staging_ring(msti_staging_ring *ring) {
    *ring = {};
    pthread_mutex_init(&ring->allocation_lock, nullptr);
    for (auto &buffer : ring->buffers)
        pthread_mutex_init(&buffer.lock, nullptr);
}

static void destroy_staging_ring(msti_staging_ring *ring) {
    if (!ring) return;
    for (auto &buffer : ring->buffers)
        if (buffer.last_use) cudaEventDestroy(buffer.last_use);
    if (ring->memory) cudaFreeHost(ring->memory);
}

static cudaError_t initialize_gpu(msti_gpu *gpu, int *has_cooperative_launch) {
    int index = (int)gpu->index;
    int multiprocessor_count = 0;
    cudaError_t status =
        cudaDeviceGetAttribute(&multiprocessor_count, cudaDevAttrMultiProcessorCount, index);
    if (status != cudaSuccess) return status;
    gpu->multiprocessor_count = (unsigned)multiprocessor_count;
    status = cudaDeviceGetAttribute(has_cooperative_launch, cudaDevAttrCooperativeLaunch, index);
    if (status != cudaSuccess || !*has_cooperative_launch) return status;

    CUdevice device = 0;
    CUresult result = get_driver().get_device(&device, index);
    if (result == CUDA_SUCCESS)
        result = get_driver().retain_primary_context(&gpu->cuda_context, device);
    if (result != CUDA_SUCCESS)
        return static_cast<cudaError_t>(result); /* the codes are the same */
    msti_gpu_set_current(gpu);
    cudaFuncAttributes attributes;
    status = cudaFuncGetAttributes(&attributes, probe_kernel);
    if (status != cudaSuccess) return status;
    gpu->staging_ring = &gpu->ring_storage;
    init_staging_ring(gpu->staging_ring);
    return cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking);
}

msti_gpu_state msti_gpu_open(msti_gpu *gpu, msti_error *reason) {
    int has_cooperative_launch = 0;
    cudaError_t status = initialize_gpu(gpu, &has_cooperative_launch);
    if (status == cudaSuccess && has_cooperative_launch) return MSTI_GPU_READY;
    int driver_version = 0;
    cudaDriverGetVersion(&driver_version);
    cudaGetLastError();
    const char *cause = cudaGetErrorString(status);
    if (driver_version == 0)
        cause = "no NVIDIA driver is installed";
    else if (status == cudaSuccess)
        cause = "the GPU does not support cooperative kernel launches";
    else if (status == cudaErrorNoKernelImageForDevice)
        cause = "this build has no code for the GPU; see CMAKE_CUDA_ARCHITECTURES";
    msti_set_error(reason, MST_GPU_ERROR, "no usable GPU: %s", cause);
    bool is_absent =
        driver_version == 0 || status == cudaErrorNoDevice || status == cudaErrorStubLibrary;
    return is_absent ? MSTI_GPU_ABSENT : MSTI_GPU_UNUSABLE;
}

bool msti_gpu_create_stream(const msti_gpu *gpu, msti_gpu *copy) {
    msti_gpu_set_current(gpu);
    *copy = *gpu;
    copy->stream = nullptr;
    copy->staging_ring = nullptr;
    return msti_check_cuda(gpu, cudaStreamCreateWithFlags(&copy->stream, cudaStreamNonBlocking));
}

void msti_gpu_close(msti_gpu *gpu) {
    if (!gpu->stream) return;
    msti_gpu_set_current(gpu);
    destroy_staging_ring(gpu->staging_ring);
    gpu->staging_ring = nullptr;
    cudaStreamDestroy(gpu->stream);
    gpu->stream = nullptr;
}

size_t msti_gpu_get_free_bytes(const msti_gpu *gpu) {
    msti_gpu_set_current(gpu);
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    return cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess ? free_bytes : 0;
}

void *msti_gpu_alloc(const msti_gpu *gpu, size_t bytes) {
    msti_gpu_set_current(gpu);
    void *block = nullptr;
    if (cudaMalloc(&block, bytes) == cudaSuccess) return block;
    cudaGetLastError();
    return nullptr;
}

void msti_gpu_free(const msti_gpu *gpu, void *block, size_t) {
    msti_gpu_set_current(gpu);
    cudaFree(block);
}

void *msti_gpu_alloc_pinned(const msti_gpu *gpu, size_t bytes) {
    msti_gpu_set_current(gpu);
    void *block = nullptr;
    return msti_check_cuda(gpu, cudaHostAlloc(&block, bytes, cudaHostAllocMapped)) ? block
                                                                                   : nullptr;
}

void msti_gpu_free_pinned(const msti_gpu *gpu, void *block) {
    msti_gpu_set_current(gpu);
    cudaFreeHost(block);
}

void msti_gpu_copy(const msti_gpu *gpu, void *destination, const void *source, size_t bytes) {
    msti_gpu_set_current(gpu);
    msti_check_cuda(gpu,
                    cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, gpu->stream));
}

void msti_gpu_fill(const msti_gpu *gpu, void *block, int byte, size_t bytes) {
    msti_gpu_set_current(gpu);
    msti_check_cuda(gpu, cudaMemsetAsync(block, byte, bytes, gpu->stream));
}

bool msti_gpu_synchronize(const msti_gpu *gpu) {
    msti_gpu_set_current(gpu);
    return msti_check_cuda(gpu, cudaStreamSynchronize(gpu->stream)) && !msti_has_error(gpu->error);
}
