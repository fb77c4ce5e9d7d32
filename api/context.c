#include "api/context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/float_text.h"
#include "core/system_limits.h"
#include "datasets/catalog.h"

mst_context *mst_context_create(const mst_context_options *options) {
    msti_error error = {};
    mst_context_options loaded_options;
    if (!msti_load_options(&error, &loaded_options, options)) {
        errno = EINVAL;
        return nullptr;
    }
    mst_context *context = calloc(1, sizeof *context);
    if (context && msti_open_runtime(&context->runtime, &loaded_options)) return context;
    free(context);
    errno = ENOMEM;
    return nullptr;
}

void mst_context_free(mst_context *context) {
    if (!context) return;
    msti_close_runtime(&context->runtime);
    free(context);
    if (MSTI_HAVE_CUDA) msti_gpu_restore_current();
}

mst_status msti_finish_call(mst_context *context, const char *path) {
    msti_runtime *runtime = &context->runtime;
    msti_error *error = &runtime->error;
    mst_status status = error->status;
    if (status != MST_OK) {
        /* Kernels that are still queued use memory that the next call may give to other streams. */
        if (runtime->gpu_device.arena.reserved_bytes > 0) msti_synchronize(&runtime->gpu_device);
        msti_format_message(context->message, path, error->line, error->message);
        runtime->hints = error->hints;
        context->system_errno = error->system_errno;
        msti_clear_error(error);
    }
    if (MSTI_HAVE_CUDA) msti_gpu_restore_current();
    return status;
}

bool msti_check_array(mst_context *context, const void *array, size_t count, const char *name) {
    if (array || count == 0) return true;
    return msti_set_error(&context->runtime.error, MST_BAD_ARGUMENT, "%s is NULL", name);
}

const char *mst_error_message(const mst_context *context) {
    return context->message;
}

unsigned mst_get_hints(const mst_context *context) {
    return context->runtime.hints;
}

int mst_get_errno(const mst_context *context) {
    return context->system_errno;
}

void mst_abandon_output(mst_context *context) {
    msti_remove_temp_file(&context->runtime.temp_file);
}

uint64_t mst_free_memory() {
    return msti_get_available_memory(1);
}

void mst_weight_text(mst_weight weight, bool real, char text[MST_NUMBER_TEXT]) {
    if (real)
        *msti_format_double(text, weight.real) = '\0';
    else
        snprintf(text, MST_NUMBER_TEXT, "%" PRId64, weight.integer);
}

void mst_make_printable(char *text) {
    msti_make_printable(text);
}

bool mst_dataset_at(size_t index, mst_dataset *dataset) {
    const mst_dataset *entry = msti_get_dataset(index);
    if (entry) *dataset = *entry;
    return entry != nullptr;
}
