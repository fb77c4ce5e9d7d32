/* The context handle, and the steps that all public calls share. */
#pragma once

#include "api/options.h"
#include "pipeline/runtime.h"

struct mst_context {
    msti_runtime runtime;
    /* Of the last failed call. */
    char message[MSTI_FULL_MESSAGE_BYTES];
    int system_errno;
};

/* Ends a public call: restores the caller's current GPU, and returns the status of the runtime's
 * error. An error becomes the context's message, prefixed by `path` unless that is null, and is
 * cleared. */
mst_status msti_finish_call(mst_context *context, const char *path);

/* Fails with MST_BAD_ARGUMENT if `array`, called `name`, is null and `count` is not 0. */
bool msti_check_array(mst_context *context, const void *array, size_t count, const char *name);
