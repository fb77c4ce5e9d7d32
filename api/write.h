/* The first and last steps of every public function that writes a file. */
#pragma once

#include "io/write/destination.h"

typedef struct {
    mst_write_options options;
    msti_destination destination;
} msti_write_request;

/* Validates `path` and `options`, which may be null, and selects one of `formats`. */
bool msti_load_write_request(mst_context *context, const char *path,
                             const msti_format_list *formats, const mst_write_options *options,
                             msti_write_request *request);

/* Like msti_finish_call, for the output `path`. */
mst_status msti_finish_write(mst_context *context, const char *path);

/* Returns the status of msti_load_write_request, and writes nothing. */
mst_status msti_check_write(mst_context *context, const char *path, const msti_format_list *formats,
                            const mst_write_options *options);
