#include "tests/faults/fault_injection.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MAX_DESCRIPTOR_COUNT = 256 };

static fault_plan plan;
static atomic_size_t request_count;
static atomic_size_t resource_count;

void begin_faults(fault_plan new_plan) {
    plan = new_plan;
    request_count = 0;
}

bool end_faults() {
    bool was_triggered = plan.request_number && request_count >= plan.request_number;
    plan = (fault_plan){};
    return was_triggered;
}

size_t count_resources() {
    size_t count = resource_count;
    struct stat status;
    for (int descriptor = 0; descriptor < MAX_DESCRIPTOR_COUNT; descriptor++)
        count += fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    return count;
}

static bool should_fail(bool is_gpu_request) {
    if (!plan.request_number || (plan.is_gpu_only && !is_gpu_request)) return false;
    size_t number = ++request_count;
    if (plan.is_persistent ? number < plan.request_number : number != plan.request_number)
        return false;
    errno = ENOMEM;
    return true;
}

void *mock_reallocarray(void *block, size_t count, size_t size) {
    bool is_new = block == nullptr;
    void *resized = should_fail(false) ? nullptr : reallocarray(block, count, size);
    resource_count += resized && is_new;
    return resized;
}

void *mock_realloc(void *block, size_t bytes) {
    return mock_reallocarray(block, bytes, 1);
}

void *mock_malloc(size_t bytes) {
    return mock_realloc(nullptr, bytes);
}

void *mock_calloc(size_t count, size_t size) {
    void *block = should_fail(false) ? nullptr : calloc(count, size);
    resource_count += block != nullptr;
    return block;
}

void mock_free(void *block) {
    resource_count -= block != nullptr;
    free(block);
}

void *mock_mmap(void *address, size_t bytes, int protection, int flags, int descriptor,
                off_t offset) {
    void *pages = should_fail(false) ? MAP_FAILED
                                     : mmap(address, bytes, protection, flags, descriptor, offset);
    if (pages != MAP_FAILED) resource_count += bytes;
    return pages;
}

int mock_munmap(void *pages, size_t bytes) {
    resource_count -= bytes;
    return munmap(pages, bytes);
}

int mock_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                        void *argument) {
    return should_fail(false) ? EAGAIN : pthread_create(thread, attributes, start, argument);
}

#if MSTI_HAVE_CUDA
/* CUDA's headers are not on the C compiler's path. */
enum { CUDA_SUCCESS, CUDA_OUT_OF_MEMORY = 2 };
int cudaMalloc(void **block, size_t bytes);
int cudaHostAlloc(void **block, size_t bytes, unsigned flags);
int cudaFree(void *block);
int cudaFreeHost(void *block);
int cudaStreamQuery(void *stream);

static int count_allocation(int status) {
    resource_count += status == CUDA_SUCCESS;
    return status;
}

int mock_cudaMalloc(void **block, size_t bytes) {
    return should_fail(true) ? CUDA_OUT_OF_MEMORY : count_allocation(cudaMalloc(block, bytes));
}

int mock_cudaHostAlloc(void **block, size_t bytes, unsigned flags) {
    return should_fail(true) ? CUDA_OUT_OF_MEMORY
                             : count_allocation(cudaHostAlloc(block, bytes, flags));
}

int mock_cudaFree(void *block) {
    resource_count -= block != nullptr;
    return cudaFree(block);
}

int mock_cudaFreeHost(void *block) {
    resource_count -= block != nullptr;
    return cudaFreeHost(block);
}
#endif

bool is_stream_idle([[maybe_unused]] void *stream) {
#if MSTI_HAVE_CUDA
    if (stream) return cudaStreamQuery(stream) == CUDA_SUCCESS;
#endif
    return true;
}
