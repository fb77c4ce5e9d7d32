/* String views, and their whitespace-separated tokens. */
#pragma once

#include <strings.h>

#include "core/digits.h"

typedef struct {
    const char *begin;
    const char *end;
} msti_span;

/* For "%.*s": the arguments that print the start of `span` in a message. */
#define MSTI_SPAN_EXCERPT(span) (int)MSTI_MIN(msti_get_span_length(span), 40), (span).begin

static inline msti_span msti_make_span(const char *text) {
    msti_span span = {text, text + strlen(text)};
    return span;
}

static inline size_t msti_get_span_length(msti_span span) {
    return (size_t)(span.end - span.begin);
}

static inline bool msti_is_empty(msti_span span) {
    return span.begin == span.end;
}

static inline bool msti_is_whitespace(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static inline const char *msti_find_char(msti_span span, char c) {
    return (const char *)memchr(span.begin, c, msti_get_span_length(span));
}

static inline msti_span msti_trim_span(msti_span span) {
    while (span.begin < span.end && msti_is_whitespace(*span.begin))
        span.begin++;
    while (span.begin < span.end && msti_is_whitespace(span.end[-1]))
        span.end--;
    return span;
}

/* Removes the next token from `rest` and returns it. It is empty if there is none. */
static inline msti_span msti_next_token(msti_span *rest) {
    while (rest->begin < rest->end && msti_is_whitespace(*rest->begin))
        rest->begin++;
    msti_span token = {rest->begin, rest->begin};
    while (token.end < rest->end && !msti_is_whitespace(*token.end))
        token.end++;
    rest->begin = token.end;
    return token;
}

static inline size_t msti_count_tokens(msti_span span) {
    size_t count = 0;
    while (!msti_is_empty(msti_next_token(&span)))
        count++;
    return count;
}

/* These four ignore letter case. */

static inline bool msti_equals_ignoring_case(msti_span a, msti_span b) {
    return msti_get_span_length(a) == msti_get_span_length(b) &&
           strncasecmp(a.begin, b.begin, msti_get_span_length(a)) == 0;
}

static inline bool msti_starts_with(msti_span span, const char *prefix) {
    return msti_get_span_length(span) >= strlen(prefix) &&
           strncasecmp(span.begin, prefix, strlen(prefix)) == 0;
}

static inline bool msti_ends_with(msti_span span, const char *suffix) {
    size_t length = strlen(suffix);
    return msti_get_span_length(span) >= length &&
           strncasecmp(span.end - length, suffix, length) == 0;
}

/* Returns whether `token` is one of `choices`, which are separated by spaces. */
static inline bool msti_is_one_of(msti_span token, const char *choices) {
    for (msti_span rest = msti_make_span(choices); !msti_is_empty(rest);)
        if (msti_equals_ignoring_case(token, msti_next_token(&rest))) return true;
    return false;
}
