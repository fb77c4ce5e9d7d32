#include "core/device/staging.h"

#include "core/device/gpu.cuh"

void *msti_acquire_staging_buffer(const msti_gpu *gpu) {
    msti_staging_ring *ring = gpu->staging_ring;
    msti_gpu_set_current(gpu);
    pthread_mutex_lock(&ring->allocation_lock);
    if (!ring->memory)
        ring->memory = (char *)msti_gpu_alloc_pinned(gpu, (size_t)MSTI_STAGING_BUFFER_COUNT *
                                                              MSTI_STAGING_BYTES);
    char *memory = ring->memory;
    size_t index = ring->acquired_count++ % MSTI_STAGING_BUFFER_COUNT;
    pthread_mutex_unlock(&ring->allocation_lock);
    if (!memory) return nullptr;

    auto &buffer = ring->buffers[index];
    pthread_mutex_lock(&buffer.lock);
    cudaError_t status = buffer.last_use
                             ? cudaEventSynchronize(buffer.last_use)
                             : cudaEventCreateWithFlags(&buffer.last_use, cudaEventDisableTiming);
    if (msti_check_cuda(gpu, status)) return memory + index * MSTI_STAGING_BYTES;
    pthread_mutex_unlock(&buffer.lock);
    return nullptr;
}

static auto &find_buffer(const msti_gpu *gpu, const void *memory) {
    msti_staging_ring *ring = gpu->staging_ring;
    return ring->buffers[((const char *)memory - ring->memory) / MSTI_STAGING_BYTES];
}

void msti_release_staging_buffer(const msti_gpu *gpu, void *memory) {
    auto &buffer = find_buffer(gpu, memory);
    msti_check_cuda(gpu, cudaEventRecord(buffer.last_use, gpu->stream));
    pthread_mutex_unlock(&buffer.lock);
}

static bool is_pageable(const void *pointer) {
    cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess &&
           attributes.type == cudaMemoryTypeUnregistered;
}

msti_copy_kind msti_get_copy_kind(const msti_gpu *gpu, const void *destination,
                                  const void *source) {
    msti_gpu_set_current(gpu);
    bool is_upload = is_pageable(source);
    if (!gpu->staging_ring || is_upload == is_pageable(destination)) return MSTI_DIRECT_COPY;
    return is_upload ? MSTI_STAGED_UPLOAD : MSTI_STAGED_DOWNLOAD;
}

void msti_copy_staged(const msti_gpu *gpu, msti_copy_kind kind, void *destination,
                      const void *source, size_t bytes) {
    void *memory = msti_acquire_staging_buffer(gpu);
    if (!memory) return;
    if (kind == MSTI_STAGED_UPLOAD) {
        msti_gpu_copy(gpu, destination, memcpy(memory, source, bytes), bytes);
        msti_release_staging_buffer(gpu, memory);
        return;
    }
    auto &buffer = find_buffer(gpu, memory);
    msti_gpu_copy(gpu, memory, source, bytes);
    if (msti_check_cuda(gpu, cudaEventRecord(buffer.last_use, gpu->stream)) &&
        msti_check_cuda(gpu, cudaEventSynchronize(buffer.last_use)))
        memcpy(destination, memory, bytes);
    pthread_mutex_unlock(&buffer.lock);
}
