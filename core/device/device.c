#include "core/device/device.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "core/device/staging.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    MAX_MALLOC_BYTES = 256 << 10,
    COPY_TASK_BYTES = MSTI_STAGING_BYTES,
    MIN_STAGED_BYTES = 8 * MSTI_STAGING_BYTES, /* a smaller copy does not repay the pinning */
};

/* Huge pages cut the cost of first-touch page faults to a third. They must be aligned. */
static void *map_huge_pages(const msti_gpu *gpu, size_t bytes) {
    char *mapping = mmap(nullptr, bytes + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    size_t padding = -(uintptr_t)mapping % HUGE_PAGE_BYTES;
    if (padding) munmap(mapping, padding);
    munmap(mapping + padding + bytes, HUGE_PAGE_BYTES - padding);
    madvise(mapping + padding, bytes, MADV_HUGEPAGE);
    return mapping + padding;
}

static void unmap_pages(const msti_gpu *gpu, void *slab, size_t bytes) {
    munmap(slab, bytes);
}

msti_device msti_make_host_device(msti_pool *pool, msti_error *error) {
    return (msti_device){.pool = pool,
                         .error = error,
                         .arena = {.alloc_slab = map_huge_pages, .free_slab = unmap_pages}};
}

msti_device msti_make_gpu_device(msti_gpu *gpu, msti_pool *pool) {
    msti_device device = {.gpu = gpu, .pool = pool, .error = gpu->error};
    if (MSTI_HAVE_CUDA)
        device.arena =
            (msti_arena){.alloc_slab = msti_gpu_alloc, .free_slab = msti_gpu_free, .gpu = gpu};
    return device;
}

msti_device msti_clone_device(const msti_device *device) {
    const msti_arena *arena = &device->arena;
    msti_device clone = *device;
    clone.arena = (msti_arena){.alloc_slab = arena->alloc_slab,
                               .free_slab = arena->free_slab,
                               .gpu = arena->gpu,
                               .is_caching_disabled = arena->is_caching_disabled};
    return clone;
}

void msti_close_device(msti_device *device) {
    msti_arena_trim(&device->arena);
}

void *msti_alloc(msti_device *device, size_t count, size_t item_bytes) {
    void *array = nullptr;
    if (item_bytes == 0 || count <= SIZE_MAX / 2 / item_bytes) {
        size_t bytes = MSTI_MAX(count * item_bytes, 1);
        bool uses_malloc =
            !device->gpu && (bytes < MAX_MALLOC_BYTES || device->arena.is_caching_disabled);
        array = uses_malloc ? malloc(bytes) : msti_arena_alloc(&device->arena, bytes);
    }
    if (!array)
        msti_set_error(device->error, device->gpu ? MST_GPU_ERROR : MST_NO_MEMORY,
                       "out of %smemory (%.1f MiB more were needed)", device->gpu ? "GPU " : "",
                       (double)count * (double)item_bytes / (1 << 20));
    return array;
}

void msti_free(msti_device *device, void *array) {
    if (array && !msti_arena_free(&device->arena, array)) free(array);
}

typedef struct {
    char *destination;
    const char *source; /* null to fill with `byte` */
    int byte;
    size_t bytes;
    const msti_gpu *gpu;
    msti_copy_kind kind;
} copy_job;

static void run_copy_task(void *state, size_t task_index, unsigned worker) {
    const copy_job *job = state;
    size_t offset = task_index * COPY_TASK_BYTES;
    size_t bytes = MSTI_MIN(job->bytes - offset, COPY_TASK_BYTES);
    char *destination = job->destination + offset;
    if (MSTI_HAVE_CUDA && job->kind != MSTI_DIRECT_COPY)
        msti_copy_staged(job->gpu, job->kind, destination, job->source + offset, bytes);
    else if (job->source)
        memcpy(destination, job->source + offset, bytes);
    else
        memset(destination, job->byte, bytes);
}

static void run_copy_job(msti_device *device, copy_job job) {
    msti_pool_run(device->pool, msti_divide_up(job.bytes, COPY_TASK_BYTES), run_copy_task, &job);
}

void msti_fill(msti_device *device, void *array, int byte, size_t bytes) {
    if (msti_is_gpu(device))
        msti_gpu_fill(device->gpu, array, byte, bytes);
    else
        run_copy_job(device, (copy_job){.destination = array, .byte = byte, .bytes = bytes});
}

void msti_copy(msti_device *device, void *destination, const void *source, size_t bytes) {
    copy_job job = {destination, source, 0, bytes, device->gpu, MSTI_DIRECT_COPY};
    if (msti_is_gpu(device) && bytes >= MIN_STAGED_BYTES)
        job.kind = msti_get_copy_kind(device->gpu, destination, source);
    if (msti_is_gpu(device) && job.kind == MSTI_DIRECT_COPY)
        msti_gpu_copy(device->gpu, destination, source, bytes);
    else
        run_copy_job(device, job);
}

bool msti_synchronize(msti_device *device) {
    return msti_is_gpu(device) ? msti_gpu_synchronize(device->gpu) : !msti_has_error(device->error);
}

bool msti_download(msti_device *device, void *destination, const void *source, size_t bytes) {
    msti_copy(device, destination, source, bytes);
    return msti_synchronize(device);
}

bool msti_transfer(msti_device *destination_device, void *destination, msti_device *source_device,
                   const void *source, size_t bytes) {
    return msti_download(source_device->gpu ? source_device : destination_device, destination,
                         source, bytes);
}

bool msti_report_step(msti_device *device, const char *stage, double fraction) {
    const mst_context_options *callbacks = device->callbacks;
    if (msti_has_error(device->error)) return false;
    if (!callbacks || !callbacks->on_step) return true;
    if (callbacks->on_step(callbacks->step_state, stage, fraction)) return true;
    return msti_set_error(device->error, MST_INTERRUPTED, "interrupted during %s", stage);
}
