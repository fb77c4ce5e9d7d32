/* Records of delimited text, as in RFC 4180: a field that starts with a double quote may contain
 * separators, line breaks and doubled quotes. Elsewhere a quote is an ordinary character.
 *
 * Beyond the RFC, whitespace around a field is ignored, the separator ' ' stands for any run of
 * whitespace, and a line that starts with # or % is a comment. */
#pragma once

#include "core/span.h"

/* Returns the newline that ends the record at the start of `text`, or null if it is incomplete.
 * Sets `is_multiline` if the record contains a line break. */
const char *msti_find_record_end(msti_span text, char separator, bool *is_multiline);
/* Returns the start of the last record of `text` if it is incomplete, and otherwise `text.end`.
 * `text` starts with a record, ends in a newline, and is padded like a chunk. */
const char *msti_find_incomplete_record(msti_span text, char separator);

/* A spreadsheet error such as #N/A does not start a comment, or its row would be lost. */
bool msti_is_comment_record(msti_span record);
bool msti_is_spreadsheet_error(msti_span field);
/* Returns true for whitespace and separators only, which is how spreadsheets save an empty row. */
bool msti_is_empty_record(msti_span record);

typedef struct {
    msti_span rest;
    char separator;
    bool is_done;
    msti_span raw_field;  /* the last field, without outer whitespace but with its quotes */
    bool has_stray_quote; /* text follows a quoted line break, so a closing quote is missing */
} msti_field_iterator;

static inline msti_field_iterator msti_iterate_fields(msti_span record, char separator) {
    return (msti_field_iterator){.rest = record, .separator = separator};
}

/* Returns the end of the quoted text that starts `text`, or null if it is not closed. */
static inline const char *msti_skip_quoted(msti_span text) {
    do {
        const char *quote = msti_find_char((msti_span){text.begin + 1, text.end}, '"');
        if (!quote) return nullptr;
        text.begin = quote + 1;
    } while (text.begin < text.end && *text.begin == '"');
    return text.begin;
}

/* Removes double or single quotes around `field`, and the whitespace just inside them. */
static inline msti_span msti_unquote_field(msti_span field) {
    if (msti_get_span_length(field) < 2 || (*field.begin != '"' && *field.begin != '\'') ||
        field.end[-1] != *field.begin)
        return field;
    return msti_trim_span((msti_span){field.begin + 1, field.end - 1});
}

/* Sets `field` to the next one, without outer whitespace and quotes; inner quotes stay doubled.
 * Returns false after the last. */
static inline bool msti_next_field(msti_field_iterator *fields, msti_span *field) {
    const char *next = fields->rest.begin;
    const char *end = fields->rest.end;
    bool splits_at_whitespace = fields->separator == ' ';
    while (next < end && msti_is_whitespace(*next) &&
           (splits_at_whitespace || *next != fields->separator))
        next++;
    if (fields->is_done || (splits_at_whitespace && next == end)) return false;
    field->begin = next;
    const char *quoted_end =
        next < end && *next == '"' ? msti_skip_quoted((msti_span){next, end}) : nullptr;
    if (quoted_end) next = quoted_end;
    while (next < end &&
           !(splits_at_whitespace ? msti_is_whitespace(*next) : *next == fields->separator))
        next++;
    field->end = next;
    fields->is_done = next == end;
    fields->rest.begin = next + !fields->is_done;
    fields->raw_field = *field = msti_trim_span(*field);
    if (quoted_end && quoted_end != field->end && msti_find_char(*field, '\n'))
        fields->has_stray_quote = true;
    *field = msti_unquote_field(*field);
    return true;
}

/* Returns field number `column` of `record`, from 0, or an empty span if there is none. */
msti_span msti_get_field(msti_span record, char separator, size_t column);
/* Like msti_get_field, but returns the iterator's `raw_field`. */
msti_span msti_get_raw_field(msti_span record, char separator, size_t column);

enum { MSTI_NAME_BUFFER_BYTES = MST_MAX_NAME_BYTES + 1 };

/* Returns the vertex name in `raw_field`: without its quotes and, between commas or semicolons,
 * without the apostrophe that guards a formula. The result is a part of `raw_field` unless that has
 * doubled quotes. It is then in `buffer`, and is cut to its size. It is not validated. */
msti_span msti_decode_name(msti_span raw_field, char separator,
                           char buffer[MSTI_NAME_BUFFER_BYTES]);
