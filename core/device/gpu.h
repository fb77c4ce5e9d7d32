/* A C interface to the CUDA runtime. Call these only where MSTI_HAVE_CUDA is true.
 *
 * A function that takes an msti_gpu first makes that GPU current on the calling thread. One that
 * returns nothing records a failure in `gpu->error`, which msti_gpu_synchronize then reports. */
#pragma once

#include <pthread.h>

#include "core/error.h"

typedef struct CUstream_st *msti_stream;

enum { MSTI_STAGING_BUFFER_COUNT = 16 };

/* The state of core/device/staging.h. It is embedded, so that opening a GPU allocates nothing. */
typedef struct {
    pthread_mutex_t allocation_lock;
    char *memory;
    uint64_t acquired_count;
    struct {
        pthread_mutex_t lock;
        struct CUevent_st *last_use;
    } buffers[MSTI_STAGING_BUFFER_COUNT];
} msti_staging_ring;

typedef struct {
    msti_stream stream;
    msti_error *error;
    unsigned multiprocessor_count;
    unsigned index;                  /* the CUDA device number */
    struct CUctx_st *cuda_context;   /* the device's primary context */
    msti_staging_ring *staging_ring; /* null in a copy by msti_gpu_create_stream */
    msti_staging_ring ring_storage;
} msti_gpu;

typedef enum { MSTI_GPU_READY, MSTI_GPU_ABSENT, MSTI_GPU_UNUSABLE } msti_gpu_state;

/* Returns the calling thread's current CUDA device. It does not start CUDA. */
MSTI_EXTERN unsigned msti_gpu_get_current_index();

/* Starts CUDA on device `gpu->index`, which takes a few hundred milliseconds. Unless the result is
 * MSTI_GPU_READY, it sets `reason`. `gpu` must not move afterwards. */
MSTI_EXTERN msti_gpu_state msti_gpu_open(msti_gpu *gpu, msti_error *reason);
/* Sets `copy` to `gpu` with a new stream, for another thread. */
MSTI_EXTERN bool msti_gpu_create_stream(const msti_gpu *gpu, msti_gpu *copy);
/* Destroys the stream and the staging ring of either. */
MSTI_EXTERN void msti_gpu_close(msti_gpu *gpu);

/* Makes `gpu` current on the calling thread. Call it before any direct call to CUDA. */
MSTI_EXTERN void msti_gpu_set_current(const msti_gpu *gpu);
/* Restores the device that was current before this thread's calls to msti_gpu_set_current. */
MSTI_EXTERN void msti_gpu_restore_current();

MSTI_EXTERN size_t msti_gpu_get_free_bytes(const msti_gpu *gpu);
/* Returns null, and records no error, if the memory is not available. */
MSTI_EXTERN void *msti_gpu_alloc(const msti_gpu *gpu, size_t bytes);
MSTI_EXTERN void msti_gpu_free(const msti_gpu *gpu, void *block, size_t bytes);

/* Page-locked host memory that is mapped for kernels. */
MSTI_EXTERN void *msti_gpu_alloc_pinned(const msti_gpu *gpu, size_t bytes);
MSTI_EXTERN void msti_gpu_free_pinned(const msti_gpu *gpu, void *block);

/* Asynchronous, on the stream. `destination` and `source` may each be on the host or the GPU. */
MSTI_EXTERN void msti_gpu_copy(const msti_gpu *gpu, void *destination, const void *source,
                               size_t bytes);
MSTI_EXTERN void msti_gpu_fill(const msti_gpu *gpu, void *block, int byte, size_t bytes);
/* Waits for the stream. Returns false if `gpu->error` is set. */
MSTI_EXTERN bool msti_gpu_synchronize(const msti_gpu *gpu);
