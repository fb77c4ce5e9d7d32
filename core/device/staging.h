/* A ring of pinned buffers, through which pageable host memory reaches the GPU. The driver stages
 * such a copy on one thread, at a fifth of the bus's bandwidth; here many threads can do it.
 *
 * All copies are queued on the GPU's stream. Many threads may call these functions concurrently,
 * but each may hold only one buffer. The buffers are pinned on first use. */
#pragma once

#include "core/device/gpu.h"

enum { MSTI_STAGING_BYTES = 1 << 20 };

typedef enum { MSTI_DIRECT_COPY, MSTI_STAGED_UPLOAD, MSTI_STAGED_DOWNLOAD } msti_copy_kind;

/* Returns a buffer of MSTI_STAGING_BYTES that no queued copy uses, or null with the error set. */
MSTI_EXTERN void *msti_acquire_staging_buffer(const msti_gpu *gpu);
/* The ring reuses `buffer` after the work that has been queued so far. */
MSTI_EXTERN void msti_release_staging_buffer(const msti_gpu *gpu, void *buffer);

/* A copy is staged if exactly one of its ends is pageable memory. */
MSTI_EXTERN msti_copy_kind msti_get_copy_kind(const msti_gpu *gpu, const void *destination,
                                              const void *source);
/* Copies at most MSTI_STAGING_BYTES. On return, the host's end of the copy is no longer in use. */
MSTI_EXTERN void msti_copy_staged(const msti_gpu *gpu, msti_copy_kind kind, void *destination,
                                  const void *source, size_t bytes);
