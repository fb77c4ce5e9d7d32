/* The sorted table of a graph's vertex names, on the host. The id of a vertex is its index here.
 * graph/name_ranks.h builds a table from strings. */
#pragma once

#include "core/device/device.h"
#include "core/span.h"

struct mst_names {
    mst_strings strings; /* distinct, and ascending by bytes */
    size_t reference_count;
    msti_device host; /* owns the arrays, so that the table is independent of any context */
};

/* Returns a table with one reference and uninitialized arrays for `count` names of `byte_count`
 * bytes in all, or null with the error of `host` set. */
MSTI_EXTERN mst_names *msti_create_names(const msti_device *host, size_t count, size_t byte_count);
/* Both accept null. */
MSTI_EXTERN mst_names *msti_retain_names(const mst_names *names);
MSTI_EXTERN void msti_free_names(mst_names *names);

static inline msti_span msti_get_string(const mst_strings *strings, size_t index) {
    msti_span string = {strings->bytes + strings->offsets[index],
                        strings->bytes + strings->offsets[index + 1]};
    return string;
}

/* `id` must be below the number of names. The name is valid UTF-8 without a NUL, and may contain
 * control characters. */
static inline msti_span msti_get_name(const mst_names *names, uint64_t id) {
    return msti_get_string(&names->strings, id);
}

/* Compares by unsigned bytes, and returns a result like that of memcmp. */
static inline int msti_compare_names(msti_span left, msti_span right) {
    size_t left_length = msti_get_span_length(left);
    size_t right_length = msti_get_span_length(right);
    int order = memcmp(left.begin, right.begin, MSTI_MIN(left_length, right_length));
    return order ? order : (left_length > right_length) - (left_length < right_length);
}

/* A binary search. Returns false if `name` is not in the table. */
MSTI_EXTERN bool msti_find_name(const mst_names *names, msti_span name, uint64_t *id);

/* Returns null if `text` is a valid name. Otherwise, returns the predicate of an error message
 * whose subject is the name, such as "is empty". */
MSTI_EXTERN const char *msti_validate_name(msti_span text);
/* Returns true if every byte of `text` is from 1 to 127. */
MSTI_EXTERN bool msti_is_ascii(msti_span text);

/* Returns true if a spreadsheet would run `name` as a formula, ignoring leading apostrophes. CSV
 * writers put an apostrophe before such a name, and msti_decode_name removes one. */
static inline bool msti_is_formula(msti_span name) {
    while (!msti_is_empty(name) && *name.begin == '\'')
        name.begin++;
    return !msti_is_empty(name) && msti_find_char(msti_make_span("=+-@\t\r"), *name.begin);
}

enum { MSTI_VERTEX_TEXT_BYTES = 72 };

/* For messages: writes the start of the name of `id` in quotes or, if `names` is null, the number.
 * Returns `text`. */
MSTI_EXTERN const char *msti_format_vertex(const mst_names *names, uint64_t id,
                                           char text[MSTI_VERTEX_TEXT_BYTES]);
