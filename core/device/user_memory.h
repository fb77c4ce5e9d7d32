/* The caller's GPU memory and streams. Call these only where MSTI_HAVE_CUDA is true. */
#pragma once

#include "core/device/gpu.h"

/* Fails unless `array` is in the memory of `gpu`. The error message calls it `name`. */
MSTI_EXTERN bool msti_gpu_check_pointer(const msti_gpu *gpu, const void *array, const char *name);

/* Waits for `stream`, a cudaStream_t that may come from another copy of the CUDA runtime. */
MSTI_EXTERN bool msti_gpu_synchronize_stream(const msti_gpu *gpu, void *stream);
