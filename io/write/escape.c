#include "io/write/escape.h"

#include <stdio.h>

#include "core/utf8.h"

/* Appends and removes the prefix of `text` that is printable ASCII other than `special_chars`. */
static inline void append_plain_prefix(msti_block *block, msti_span *text,
                                       const char special_chars[static 4]) {
    const char *next = text->begin;
    while (next < text->end && (signed char)*next >= ' ' && *next != special_chars[0] &&
           *next != special_chars[1] && *next != special_chars[2] && *next != special_chars[3])
        next++;
    msti_append_span(block, (msti_span){text->begin, next});
    text->begin = next;
}

/* Removes the first character of `text`, and returns it. Sets `bytes` to its UTF-8 form, or to an
 * empty span if it is ASCII or Latin-1. */
static uint32_t consume_character(msti_span *text, msti_span *bytes) {
    char padded[4] = {};
    memcpy(padded, text->begin, MSTI_MIN(msti_get_span_length(*text), sizeof padded));
    uint32_t code_point = 0;
    size_t length = msti_decode_utf8(padded, &code_point);
    *bytes = (msti_span){text->begin, text->begin + (length > 1 ? length : 0)};
    text->begin += MSTI_MAX(length, 1);
    return length ? code_point : (unsigned char)padded[0];
}

void msti_append_json_string(msti_block *block, msti_span text) {
    msti_append_char(block, '"');
    while (append_plain_prefix(block, &text, "\"\\\"\\"), !msti_is_empty(text)) {
        msti_span bytes;
        uint32_t code_point = consume_character(&text, &bytes);
        if (code_point == '"' || code_point == '\\') {
            msti_append_char(block, '\\');
            msti_append_char(block, (char)code_point);
        } else if (msti_is_empty(bytes) || msti_is_control(code_point)) {
            char escape[16];
            snprintf(escape, sizeof escape, "\\u%04x", code_point);
            msti_append_string(block, escape);
        } else {
            msti_append_span(block, bytes);
        }
    }
    msti_append_char(block, '"');
}

static bool is_xml_character(uint32_t code_point) {
    if (code_point < ' ') return code_point == '\t' || code_point == '\n' || code_point == '\r';
    return code_point != 0xfffe && code_point != 0xffff;
}

bool msti_append_xml_text(msti_block *block, msti_span text) {
    while (append_plain_prefix(block, &text, "<>&\""), !msti_is_empty(text)) {
        msti_span bytes;
        uint32_t code_point = consume_character(&text, &bytes);
        if (!is_xml_character(code_point)) return false;
        if (msti_is_empty(bytes)) {
            char reference[16];
            snprintf(reference, sizeof reference, "&#%u;", code_point);
            msti_append_string(block, reference);
        } else {
            msti_append_span(block, bytes);
        }
    }
    return true;
}

/* Readers trim whitespace, and skip comments and rows of separators. A quote inside an unquoted
 * field is an ordinary character, but RFC 4180 forbids it in CSV. */
static bool needs_quotes(msti_span text, char separator) {
    if (msti_is_empty(text)) return false;
    if (*text.begin == ' ' || text.end[-1] == ' ' || *text.begin == '"' || *text.begin == '#' ||
        *text.begin == '%')
        return true;
    for (const char *next = text.begin; next < text.end; next++)
        if (*next == separator || *next == '\t' || *next == '\n' || *next == '\r' ||
            (*next == '"' && separator == ','))
            return true;
    return false;
}

static void append_field(msti_block *block, msti_span text, char separator, bool has_apostrophe) {
    bool is_quoted = needs_quotes(text, separator);
    if (is_quoted) msti_append_char(block, '"');
    if (has_apostrophe) msti_append_char(block, '\'');
    for (const char *quote; is_quoted && (quote = msti_find_char(text, '"'));
         text.begin = quote + 1) {
        msti_append_span(block, (msti_span){text.begin, quote + 1});
        msti_append_char(block, '"');
    }
    msti_append_span(block, text);
    if (is_quoted) msti_append_char(block, '"');
}

void msti_append_field(msti_block *block, msti_span text, char separator) {
    append_field(block, text, separator, false);
}

void msti_append_name_field(msti_block *block, msti_span text, char separator) {
    append_field(block, text, separator, separator == ',' && msti_is_formula(text));
}
