/* Inflates deflate blocks (RFC 1951) whose window is unknown, which no library can do in one pass.
 * The output is 16-bit symbols: a literal byte, or MSTI_LITERAL_COUNT plus a window index. */
#pragma once

#include "io/stream/input.h"

enum {
    MSTI_LITERAL_COUNT = 256,
    MSTI_SYMBOL_PADDING = 288,
    MSTI_BLOCK_HEADER_BYTES = 336, /* the longest header, and what is read beyond it */
};

typedef struct {
    msti_input
        *input;   /* seekable; at the byte that contains `bit`, or earlier within its lookahead */
    uint64_t bit; /* the offset of the next block */
    bool is_member_end;
    /* The symbols of the window precede `output`, and MSTI_SYMBOL_PADDING more may be written
     * beyond `output_end`. */
    uint16_t *output;
    const uint16_t *output_end;
} msti_symbol_inflater;

/* Inflates one block, and advances `bit` and `output`. Returns false if the block is invalid, has
 * an incomplete code, is near the end of the input, or does not fit; `output` has then
 * advanced by an unspecified part of the block. */
bool msti_inflate_symbols(msti_symbol_inflater *inflater);

/* Returns true if a dynamic block that starts at `bit`, below 48, of `bytes` has complete codes.
 * Reads up to MSTI_BLOCK_HEADER_BYTES. */
bool msti_has_valid_codes(const char *bytes, unsigned bit);
