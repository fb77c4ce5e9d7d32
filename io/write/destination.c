#include "io/write/destination.h"

#include <stdio.h>

#include "core/span.h"
#include "io/stream/path.h"

static bool reject_format(const msti_format_list *formats, msti_error *error) {
    char list[MSTI_MESSAGE_BYTES] = "";
    for (size_t i = 0; formats->get_extension(i); i++) {
        const char *separator = formats->get_extension(i + 1) ? ", " : " or ";
        size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s.%s", i ? separator : "",
                 formats->get_extension(i));
    }
    return msti_set_error(error, MST_BAD_ARGUMENT, "the output must be %s%s", list,
                          formats->supports_gzip ? ", with or without .gz" : "");
}

bool msti_select_output_format(const msti_format_list *formats, const char *format_name,
                               msti_destination *destination, msti_error *error) {
    msti_span name = msti_make_span(format_name ? format_name : basename(destination->path));
    destination->is_gzip = formats->supports_gzip && msti_ends_with(name, ".gz");
    if (destination->is_gzip) name.end -= strlen(".gz");
    const char *dot = memrchr(name.begin, '.', msti_get_span_length(name));
    if (dot) name.begin = dot + 1;

    bool has_extension = dot || format_name;
    for (size_t i = 0; has_extension && formats->get_extension(i); i++) {
        destination->format_index = i;
        if (msti_equals_ignoring_case(name, msti_make_span(formats->get_extension(i)))) return true;
    }
    destination->format_index = 0;
    if (!has_extension && !formats->requires_extension) return true;
    if (!format_name && msti_is_stream_path(destination->path)) return true;
    return reject_format(formats, error);
}
