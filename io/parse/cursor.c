#include "io/parse/cursor.h"

/* Sets `line` to the next line, including its newline if it has one. */
static bool peek_raw_line(msti_cursor *cursor, msti_span *line) {
    for (size_t min_size = 1;; min_size = 2 * msti_get_span_length(*line)) {
        if (!msti_peek_input(cursor->input, min_size, line)) return false;
        const char *newline = msti_find_char(*line, '\n');
        if (newline) line->end = newline + 1;
        if (msti_get_span_length(*line) > MSTI_MAX_LINE_BYTES)
            return msti_set_line_error(cursor, 0, MSTI_LONG_LINE_MESSAGE);
        if (newline || msti_get_span_length(*line) < min_size) return true;
    }
}

bool msti_peek_line(msti_cursor *cursor, const char *comment_chars, msti_span *line) {
    for (;; cursor->line_count++) {
        if (!msti_skip_run(cursor->input, '\n', &cursor->line_count)) return false;
        if (!peek_raw_line(cursor, line)) return false;
        size_t length = msti_get_span_length(*line);
        if (length == 0) return true;
        msti_span raw_line = *line;
        *line = msti_next_line(&raw_line, comment_chars);
        if (!msti_is_empty(*line)) return true;
        msti_skip_input(cursor->input, length);
    }
}

void msti_skip_line(msti_cursor *cursor) {
    msti_span line;
    if (peek_raw_line(cursor, &line)) msti_skip_input(cursor->input, msti_get_span_length(line));
    cursor->line_count++;
}

msti_span msti_next_line(msti_span *text, const char *comment_chars) {
    while (!msti_is_empty(*text)) {
        const char *newline = msti_find_char(*text, '\n');
        msti_span line = msti_trim_span((msti_span){text->begin, newline ? newline : text->end});
        text->begin = newline ? newline + 1 : text->end;
        if (!msti_is_empty(line) && !msti_starts_with_any(line, comment_chars)) return line;
    }
    return *text;
}

size_t msti_count_newlines(msti_span text) {
    size_t count = 0;
    for (const char *next = text.begin; next < text.end; next++)
        count += *next == '\n';
    return count;
}
