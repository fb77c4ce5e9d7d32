/* The slow path's field parsers. Those that take a `chunk` record their errors in it. */
#pragma once

#include <math.h>

#include "core/float_text.h"
#include "io/parse/fast_path.h"
#include "io/parse/reader.h"

/* Accepts decimal digits after an optional plus sign. */
bool msti_parse_uint64(msti_span token, uint64_t *value);
/* Accepts the syntax of strtod, and Fortran's D exponent. An overflow gives an infinity. */
bool msti_parse_double(msti_span token, double *value);
bool msti_is_number(msti_span token);
/* Returns true for a number that is not written as an integer. */
bool msti_is_real_literal(msti_span token);

/* Accepts an integer from `min_id` to `max_id`, also in floating-point notation. */
bool msti_parse_id(msti_chunk *chunk, msti_span token, uint64_t min_id, uint64_t max_id,
                   uint64_t *id);
/* Sets `weight` in the type of the chunk's batch, which a real converts to reals. */
bool msti_parse_weight(msti_chunk *chunk, msti_span token, msti_weight_bits *weight);
/* Adds the entry "U V [W]" in `fields`, whose ids must be within the layout's counts. */
bool msti_parse_entry(msti_chunk *chunk, msti_span fields);

/* The fast path for a weight in the type of the chunk's batch. */
static inline const char *msti_scan_weight(const char *text, const msti_chunk *chunk,
                                           msti_weight_bits *weight) {
    msti_weight_form form;
    return chunk->batch.is_real ? msti_scan_real(text, &chunk->layout->syntax, weight, &form)
                                : msti_scan_integer(text, weight);
}
