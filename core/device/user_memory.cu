#include "core/device/user_memory.h"

#include "core/device/gpu.cuh"

bool msti_gpu_check_pointer(const msti_gpu *gpu, const void *array, const char *name) {
    msti_gpu_set_current(gpu);
    cudaPointerAttributes attributes;
    if (!msti_check_cuda(gpu, cudaPointerGetAttributes(&attributes, array))) return false;
    if (attributes.type == cudaMemoryTypeUnregistered || attributes.type == cudaMemoryTypeHost)
        return msti_set_error(gpu->error, MST_BAD_ARGUMENT,
                              "%s is in host memory, but was given as on the GPU", name);
    if (attributes.device != (int)gpu->index)
        return msti_set_error(gpu->error, MST_BAD_ARGUMENT,
                              "%s is on GPU %d, but the context uses GPU %u", name,
                              attributes.device, gpu->index);
    return true;
}

bool msti_gpu_synchronize_stream(const msti_gpu *gpu, void *stream) {
    msti_gpu_set_current(gpu);
    return msti_check_cuda(gpu, cudaStreamSynchronize(static_cast<cudaStream_t>(stream)));
}
