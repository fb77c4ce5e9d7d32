#include "io/formats/table/preamble.h"

#include <stdio.h>

enum { SAMPLE_BYTES = 1 << 16, MIN_SAMPLE_ROWS = 4 };

msti_span msti_strip_comment_chars(msti_span line) {
    while (msti_starts_with_any(line, "#%"))
        line.begin++;
    return line;
}

static void copy_comment(msti_span text, char copy[MSTI_MAX_COMMENT_BYTES]) {
    snprintf(copy, MSTI_MAX_COMMENT_BYTES, "%.*s", (int)msti_get_span_length(text), text.begin);
}

bool msti_read_preamble(msti_cursor *cursor, msti_preamble *preamble) {
    preamble->separator = preamble->last_comment[0] = preamble->last_comment_line[0] = '\0';
    for (msti_span line;; msti_skip_line(cursor)) {
        if (!msti_peek_line(cursor, "", &line)) return false;
        if (msti_is_empty(line))
            return msti_set_input_error(cursor->error, 0,
                                        "the file has only comments and blank lines");
        msti_span text = msti_strip_comment_chars(line);
        if (msti_starts_with(line, "sep=") && msti_get_span_length(line) <= 5) {
            preamble->separator = (char)(msti_get_span_length(line) == 5 ? line.begin[4] : 0);
        } else if (msti_is_comment_record(line) && !msti_is_empty(text)) {
            copy_comment(text, preamble->last_comment);
            copy_comment(line, preamble->last_comment_line);
            preamble->last_comment_line_number = cursor->line_count + 1;
        } else if (!msti_is_comment_record(line) && !msti_is_empty_record(line)) {
            return true;
        }
    }
}

bool msti_peek_sample(msti_cursor *cursor, char separator, msti_span *text,
                      msti_table_sample *sample) {
    for (size_t size = SAMPLE_BYTES; size <= 2 * (size_t)MSTI_MAX_LINE_BYTES; size *= 2) {
        if (!msti_peek_input(cursor->input, size, text)) return false;
        bool is_complete = msti_get_span_length(*text) < size;
        if (!is_complete) text->end = text->begin + size;
        msti_sample_table(*text, is_complete, separator, sample);
        if (is_complete || sample->row_count >= MIN_SAMPLE_ROWS) break;
    }
    if (sample->row_count > 0) return true;
    return msti_set_line_error(cursor, 0, "a quoted field is not closed");
}

void msti_skip_to(msti_cursor *cursor, msti_span *text, const char *position) {
    msti_span skipped = {text->begin, position};
    cursor->line_count += msti_count_newlines(skipped);
    msti_skip_input(cursor->input, msti_get_span_length(skipped));
    text->begin = position;
}
