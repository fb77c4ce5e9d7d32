/* The host's loops over the fast path. host_loops.h is compiled once for each instruction set. */
#pragma once

#include "io/parse/reader.h"

typedef struct {
    /* Adds the lines from `text` to `end` to `chunk`. Returns the start of the first line that is
     * declined, or `end`. */
    const char *(*parse_lines)(msti_chunk *chunk, const char *text, const char *end);
    /* The same for a chunk whose ids are names. */
    const char *(*parse_named_lines)(msti_chunk *chunk, const char *text, const char *end);
    /* Returns the first irregular byte of `text` (see msti_delimiter_masks), or `text.end`. `text`
     * starts with a record, and is the end of a chunk. */
    const char *(*find_irregular_quote)(msti_span text, char separator);
} msti_host_parser;

extern const msti_host_parser msti_generic_parser;
extern const msti_host_parser msti_avx2_parser;

static inline const msti_host_parser *msti_get_host_parser() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return &msti_avx2_parser;
#endif
    return &msti_generic_parser;
}
