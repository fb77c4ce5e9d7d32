/* A tokenizer for the formats whose lines may have any length. */
#pragma once

#include "io/parse/fields.h"

/* The character that starts a comment line. */
#define MSTI_TOKENIZER_COMMENT '%'

typedef enum { MSTI_TOKEN, MSTI_LINE_END, MSTI_COMMENT, MSTI_CHUNK_END } msti_token_kind;

typedef struct {
    const char *next;
    const char *end;
    bool is_mid_line;
} msti_tokenizer;

static inline msti_tokenizer msti_make_tokenizer(const msti_chunk *chunk) {
    return (msti_tokenizer){chunk->text.begin, chunk->text.end, chunk->starts_mid_line};
}

/* Stops at the start of a token, which the caller must then consume, or after the end of a line. */
static inline msti_token_kind msti_find_token(msti_tokenizer *tokenizer) {
    while (tokenizer->next < tokenizer->end && msti_is_whitespace(*tokenizer->next))
        tokenizer->next++;
    if (tokenizer->next == tokenizer->end) return MSTI_CHUNK_END;
    bool is_comment = *tokenizer->next == MSTI_TOKENIZER_COMMENT && !tokenizer->is_mid_line;
    tokenizer->is_mid_line = !is_comment && *tokenizer->next != '\n';
    if (tokenizer->is_mid_line) return MSTI_TOKEN;
    if (is_comment)
        tokenizer->next = msti_find_char((msti_span){tokenizer->next, tokenizer->end}, '\n');
    tokenizer->next++;
    return is_comment ? MSTI_COMMENT : MSTI_LINE_END;
}

static inline bool msti_is_token_end(char character) {
    return character == '\n' || msti_is_whitespace(character);
}

static inline msti_span msti_consume_token(msti_tokenizer *tokenizer) {
    msti_span token = {tokenizer->next, tokenizer->next};
    while (!msti_is_token_end(*token.end))
        token.end++;
    tokenizer->next = token.end;
    return token;
}

static inline bool msti_consume_weight(msti_tokenizer *tokenizer, msti_chunk *chunk,
                                       msti_weight_bits *weight) {
    const char *end = msti_scan_weight(tokenizer->next, chunk, weight);
    if (MSTI_UNLIKELY(!end || !msti_is_token_end(*end)))
        return msti_parse_weight(chunk, msti_consume_token(tokenizer), weight);
    tokenizer->next = end;
    return true;
}
