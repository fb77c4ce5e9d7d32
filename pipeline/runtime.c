#include "pipeline/runtime.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/system_limits.h"
#include "io/stream/path.h"

bool msti_open_runtime(msti_runtime *runtime, const mst_context_options *options) {
    unsigned thread_count = options->threads;
    if (thread_count == 0) thread_count = msti_get_usable_core_count(options->host_sharers);
    runtime->options = *options;
    runtime->pool = msti_pool_create(thread_count, &runtime->error);
    if (!runtime->pool) return false;
    runtime->host = msti_make_host_device(runtime->pool, &runtime->error);
    runtime->gpu.error = &runtime->error;
    runtime->gpu_device = msti_make_gpu_device(&runtime->gpu, runtime->pool);
    runtime->host.callbacks = runtime->gpu_device.callbacks = &runtime->options;
    runtime->gpu_parser.device = &runtime->gpu_device;
    return true;
}

void msti_close_runtime(msti_runtime *runtime) {
    if (MSTI_HAVE_CUDA && runtime->cuda_state != MSTI_CUDA_NOT_STARTED &&
        msti_wait_for_cuda(runtime)) {
        msti_close_parser_streams(&runtime->gpu_parser);
        msti_close_device(&runtime->gpu_device);
        msti_gpu_close(&runtime->gpu);
    }
    msti_close_device(&runtime->host);
    msti_pool_destroy(runtime->pool);
}

/* CUDA's current device is thread-local, so this must run on the caller's thread. */
static void set_gpu_index(msti_runtime *runtime) {
    if (runtime->options.has_gpu_index)
        runtime->gpu.index = runtime->options.gpu_index;
    else if (MSTI_HAVE_CUDA)
        runtime->gpu.index = msti_gpu_get_current_index();
}

static void *open_gpu(void *argument) {
    msti_runtime *runtime = argument;
    runtime->gpu_state = MSTI_GPU_ABSENT;
    if (MSTI_HAVE_CUDA)
        runtime->gpu_state = msti_gpu_open(&runtime->gpu, &runtime->startup_error);
    else
        msti_set_error(&runtime->startup_error, MST_GPU_ERROR,
                       "no usable GPU: this build has no CUDA");
    __atomic_store_n(&runtime->is_gpu_ready, runtime->gpu_state == MSTI_GPU_READY,
                     __ATOMIC_RELEASE);
    return nullptr;
}

void msti_start_cuda(msti_runtime *runtime) {
    if (runtime->cuda_state != MSTI_CUDA_NOT_STARTED) return;
    set_gpu_index(runtime);
    if (pthread_create(&runtime->startup_thread, nullptr, open_gpu, runtime) == 0)
        runtime->cuda_state = MSTI_CUDA_STARTING;
}

bool msti_wait_for_cuda(msti_runtime *runtime) {
    if (runtime->cuda_state == MSTI_CUDA_NOT_STARTED) {
        set_gpu_index(runtime);
        open_gpu(runtime);
    } else if (runtime->cuda_state == MSTI_CUDA_STARTING) {
        pthread_join(runtime->startup_thread, nullptr);
    }
    runtime->cuda_state = MSTI_CUDA_STARTED;
    return runtime->gpu_state == MSTI_GPU_READY;
}

void msti_format_message(char message[MSTI_FULL_MESSAGE_BYTES], const char *subject, uint64_t line,
                         const char *text) {
    char line_suffix[24] = "";
    if (line) snprintf(line_suffix, sizeof line_suffix, ":%" PRIu64, line);
    if (subject && msti_is_standard_stream(subject)) subject = "(standard input)";
    snprintf(message, MSTI_FULL_MESSAGE_BYTES, "%.*s%s%s%s", PATH_MAX, subject ? subject : "",
             line_suffix, subject ? ": " : "", text);
    msti_make_printable(message);
}

void msti_emit_warning(msti_runtime *runtime, const char *subject, const char *text,
                       unsigned hints) {
    if (!runtime->options.on_note) return;
    char message[MSTI_FULL_MESSAGE_BYTES];
    msti_format_message(message, subject, 0, text);
    unsigned last_error_hints = runtime->hints;
    runtime->hints = hints;
    runtime->options.on_note(runtime->options.note_state, message);
    runtime->hints = last_error_hints;
}
