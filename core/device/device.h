/* A device is where arrays are stored and kernels run: the host's threads, or a GPU. Drivers are
 * written once, against this interface. One thread at a time may use a device. */
#pragma once

#include "core/device/arena.h"
#include "core/device/gpu.h"
#include "core/thread_pool.h"

typedef struct {
    msti_gpu *gpu; /* null on the host */
    msti_pool *pool;
    msti_error *error;
    msti_arena arena;
    const mst_context_options *callbacks; /* for msti_report_step; may be null */
} msti_device;

/* A macro, so that without CUDA it is a constant, and the calls that it guards are not linked. */
#define msti_is_gpu(device) (MSTI_HAVE_CUDA && (device)->gpu != nullptr)

MSTI_EXTERN msti_device msti_make_host_device(msti_pool *pool, msti_error *error);
MSTI_EXTERN msti_device msti_make_gpu_device(msti_gpu *gpu, msti_pool *pool);
/* Returns `device` with an empty arena of its own, so that another thread can allocate. */
MSTI_EXTERN msti_device msti_clone_device(const msti_device *device);
/* Frees the cached memory. All arrays of `device` must have been freed. */
MSTI_EXTERN void msti_close_device(msti_device *device);

/* Returns an uninitialized array of `count` items, or null with the error set. `count` may be 0. */
MSTI_EXTERN void *msti_alloc(msti_device *device, size_t count, size_t item_bytes);
/* `array` may be null. Kernels that are already queued on `device` may still use it. */
MSTI_EXTERN void msti_free(msti_device *device, void *array);

/* These two are asynchronous on the GPU. `source` is on `device` or on the host. A large copy
 * to or from pageable memory uses the device's pool, so a task of that pool must not make one. */
MSTI_EXTERN void msti_fill(msti_device *device, void *array, int byte, size_t bytes);
MSTI_EXTERN void msti_copy(msti_device *device, void *destination, const void *source,
                           size_t bytes);

/* Waits for the queued work. Returns false if the device's error is set. */
MSTI_EXTERN bool msti_synchronize(msti_device *device);
/* Copies from `device` to the host, and synchronizes. */
MSTI_EXTERN bool msti_download(msti_device *device, void *destination, const void *source,
                               size_t bytes);
/* Copies between any two devices, and synchronizes. */
MSTI_EXTERN bool msti_transfer(msti_device *destination_device, void *destination,
                               msti_device *source_device, const void *source, size_t bytes);

/* Passes the progress of a long computation to the caller's `on_step`. Call it on the caller's
 * thread, about ten times a second. Returns false, with the error set, if the computation must
 * stop. */
MSTI_EXTERN bool msti_report_step(msti_device *device, const char *stage, double fraction);
