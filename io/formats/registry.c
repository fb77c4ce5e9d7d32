#include "io/formats/registry.h"

#include <stdio.h>

#include "io/formats/unsupported.h"

enum { PROBE_BYTES = 1 << 16 };

#define FORMAT_ADDRESS(name) &msti_##name##_format,
static const msti_format *const formats[] = {MSTI_INPUT_FORMATS(FORMAT_ADDRESS)};

const msti_format *msti_get_format(size_t index) {
    return index < MSTI_LENGTH(formats) ? formats[index] : nullptr;
}

const msti_format *msti_find_format(const char *name) {
    for (size_t i = 0; i < MSTI_LENGTH(formats); i++)
        if (strcmp(formats[i]->name, name) == 0) return formats[i];
    return nullptr;
}

void msti_list_formats(unsigned capabilities, char *list, size_t capacity) {
    size_t length = 0;
    for (size_t i = 0; i < MSTI_LENGTH(formats) && length < capacity; i++)
        if ((formats[i]->capabilities & capabilities) == capabilities)
            length += (size_t)snprintf(list + length, capacity - length, "%s%s", length ? ", " : "",
                                       formats[i]->name);
}

static bool has_extension(const msti_format *format, msti_span path) {
    return format->extensions && msti_has_input_extension(path, format->extensions);
}

static msti_match probe_format(const msti_format *format, const msti_probe *probe) {
    const mst_read_options *options = probe->options;
    if (!options->format)
        return format->probe(probe, !options->points && has_extension(format, probe->path));
    if (format->capabilities & MSTI_HAS_MATRIX && msti_has_zero_rule(options))
        return format->probe(probe, false);
    if (format != msti_find_format(options->format)) return MSTI_MATCH_NONE;
    msti_match match = format->probe(probe, true);
    return MSTI_MAX(match, MSTI_MATCH_FALLBACK);
}

bool msti_has_binary_signature(const mst_read_options *options, msti_span path, msti_span start) {
    msti_probe probe = {.options = options, .path = path, .text = start};
    for (size_t i = 0; i < MSTI_LENGTH(formats); i++)
        if (formats[i]->is_binary && probe_format(formats[i], &probe) == MSTI_MATCH_SIGNATURE)
            return true;
    return false;
}

/* Peeks past the leading comments, up to a limit. */
static bool fill_probe(msti_input *input, msti_probe *probe) {
    for (size_t size = PROBE_BYTES;; size *= 2) {
        if (!msti_peek_input(input, size, &probe->text)) return false;
        probe->is_complete = msti_get_span_length(probe->text) < size;
        if (!probe->is_complete) probe->text.end = probe->text.begin + size;
        msti_span rest = probe->text;
        probe->first_line = msti_next_line(&rest, "#%");
        if (probe->is_complete || !msti_is_empty(rest) || size >= MSTI_MAX_LINE_BYTES) return true;
    }
}

msti_detection msti_detect_format(const msti_member *member, const mst_read_options *options,
                                  msti_error *error) {
    msti_detection result = {};
    msti_probe probe = {.options = options, .path = member->path};
    if (!fill_probe(member->input, &probe)) return result;
    for (size_t i = 0; i < MSTI_LENGTH(formats); i++) {
        const msti_format *format = formats[i];
        if (has_extension(format, probe.path)) result.extension_format = format;
        if (format->is_main_member && format->is_main_member(&probe)) result.is_main_member = true;
        if (result.match >= MSTI_MATCH_SIGNATURE) continue;
        msti_match match = probe_format(format, &probe);
        if (match > result.match) {
            result.match = match;
            result.format = format;
        }
    }
    if (msti_is_empty(probe.text)) {
        msti_set_input_error(error, 0, "the file is empty");
    } else if (result.match >= MSTI_MATCH_SIGNATURE ||
               msti_check_supported(&probe, options, error)) {
        if (result.format) return result;
        char names[256];
        msti_list_formats(0, names, sizeof names);
        msti_set_error_with_hints(error, MST_BAD_INPUT, MST_HINT_FORMAT_EGR, 0,
                                  "unknown file format; the input formats are %s", names);
    }
    return (msti_detection){.is_main_member = result.is_main_member};
}
