/* The state that all calls on one context share: threads, devices, the error and the warnings. */
#pragma once

#include <limits.h>

#include "core/device/device.h"
#include "io/parse/gpu_parser.h"
#include "io/stream/output.h"

/* The size of a message with its path and line number. */
enum { MSTI_FULL_MESSAGE_BYTES = PATH_MAX + MSTI_MESSAGE_BYTES + 32 };

typedef enum { MSTI_CUDA_NOT_STARTED, MSTI_CUDA_STARTING, MSTI_CUDA_STARTED } msti_cuda_state;

/* The last measurement of a device's available memory. */
typedef struct {
    size_t bytes; /* 0 before the first measurement */
    double time_ms;
} msti_memory_sample;

typedef struct {
    msti_cuda_state cuda_state;
    pthread_t startup_thread;
    bool is_gpu_ready; /* atomic; true once msti_wait_for_cuda would succeed without blocking */
    /* Valid in state MSTI_CUDA_STARTED. Unless the GPU is ready, `startup_error` has the reason. */
    msti_gpu_state gpu_state;
    msti_error startup_error;
    bool has_warned_of_startup;
    msti_gpu gpu;
    msti_gpu_parser gpu_parser;

    mst_context_options options;
    msti_error error; /* of the current public call */
    unsigned hints;   /* the result of mst_get_hints */
    msti_pool *pool;
    msti_device host;
    msti_device gpu_device;
    msti_memory_sample host_memory;
    msti_memory_sample gpu_memory;
    msti_temp_file temp_file;
} msti_runtime;

/* Initializes `runtime`, which must be zeroed and must not move afterwards. It starts neither
 * threads nor CUDA. Returns false if memory runs out; there is then nothing to close. */
bool msti_open_runtime(msti_runtime *runtime, const mst_context_options *options);
void msti_close_runtime(msti_runtime *runtime);

/* Starts CUDA on a background thread, unless it has been started. */
void msti_start_cuda(msti_runtime *runtime);
/* Starts CUDA if necessary, and waits for it. Returns true if the GPU is ready. */
bool msti_wait_for_cuda(msti_runtime *runtime);

/* Writes the printable text "subject:line: text" to `message`. A null `subject` and a `line` of 0
 * are omitted, and the subject "-" is shown as standard input. */
void msti_format_message(char message[MSTI_FULL_MESSAGE_BYTES], const char *subject, uint64_t line,
                         const char *text);
/* Passes "subject: text" to the caller's `on_note`. Call it on the caller's thread. */
void msti_emit_warning(msti_runtime *runtime, const char *subject, const char *text,
                       unsigned hints);
