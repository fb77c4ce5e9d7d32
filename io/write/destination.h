/* Where output goes and in which format, as selected by a file extension or a format name. */
#pragma once

#include "io/stream/output.h"

/* The formats in which one kind of output can be written. */
typedef struct {
    /* Returns the extension of format `index`, or null past the last. Format 0 is the default. */
    const char *(*get_extension)(size_t index);
    bool supports_gzip;
    bool requires_extension; /* a regular file does not get the default format */
} msti_format_list;

typedef struct {
    const char *path;
    msti_temp_file *temp_file;
    size_t format_index; /* in an msti_format_list */
    bool is_gzip;
} msti_destination;

/* Sets `format_index` and `is_gzip` from `format_name`, such as "gr.gz", or from the extension of
 * the destination's path if `format_name` is null. A stream with any other extension gets the
 * default format. Otherwise an unknown format is MST_BAD_ARGUMENT, and the message lists `formats`.
 */
bool msti_select_output_format(const msti_format_list *formats, const char *format_name,
                               msti_destination *destination, msti_error *error);
