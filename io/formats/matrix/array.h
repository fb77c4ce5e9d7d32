/* Matrices whose values follow each other, whatever the line breaks. */
#pragma once

#include "io/parse/tokens.h"

/* A `measure_chunk` function, for which each token is a record. */
static inline msti_position msti_measure_tokens(const msti_chunk *chunk) {
    msti_position step = {};
    msti_tokenizer tokenizer = msti_make_tokenizer(chunk);
    for (msti_token_kind kind; (kind = msti_find_token(&tokenizer)) != MSTI_CHUNK_END;) {
        if (kind != MSTI_TOKEN) continue;
        msti_consume_token(&tokenizer);
        step.record++;
    }
    return step;
}
