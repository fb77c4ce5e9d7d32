/* Sequential, line-by-line access to a header, before the parser threads start. */
#pragma once

#include "io/stream/input.h"

enum { MSTI_MAX_LINE_BYTES = 4 << 20 };
#define MSTI_LONG_LINE_MESSAGE "the line is longer than the limit of 4 MiB"

typedef struct {
    msti_input *input;
    msti_error *error;   /* for invalid content; an error of `input` takes precedence */
    uint64_t line_count; /* consumed so far */
} msti_cursor;

/* Records an input error on the next line of `cursor`, and evaluates to false. */
#define msti_set_line_error(cursor, hints, ...)                                                    \
    msti_set_error_with_hints((cursor)->error, MST_BAD_INPUT, hints, (cursor)->line_count + 1,     \
                              __VA_ARGS__)

/* Consumes blank lines and those that start with one of `comment_chars`, and sets `line` to the
 * next line, trimmed, without consuming it. `line` is empty at the end of the input. */
bool msti_peek_line(msti_cursor *cursor, const char *comment_chars, msti_span *line);
/* Consumes the line that msti_peek_line returned. */
void msti_skip_line(msti_cursor *cursor);

/* Like msti_peek_line for `text` in memory, but also removes the returned line from `text`. */
msti_span msti_next_line(msti_span *text, const char *comment_chars);
size_t msti_count_newlines(msti_span text);

static inline bool msti_starts_with_any(msti_span text, const char *chars) {
    return !msti_is_empty(text) && msti_find_char(msti_make_span(chars), *text.begin);
}
