/* The start of a delimited table: the comments above it, and a sample of its first rows. */
#pragma once

#include "io/formats/table/sample.h"
#include "io/parse/cursor.h"

enum { MSTI_MAX_COMMENT_BYTES = 4096 };

typedef struct {
    char separator;                                 /* from Excel's "sep=" line; otherwise 0 */
    char last_comment[MSTI_MAX_COMMENT_BYTES];      /* without its # or % */
    char last_comment_line[MSTI_MAX_COMMENT_BYTES]; /* with it */
    uint64_t last_comment_line_number;
} msti_preamble;

/* Consumes the lines above the first row. Fails if there is no row. */
bool msti_read_preamble(msti_cursor *cursor, msti_preamble *preamble);
/* Samples the rows at `cursor` without consuming them. A `separator` of 0 is inferred. Sets `text`
 * to the peeked bytes, which do not depend on how a pipe delivers them. */
bool msti_peek_sample(msti_cursor *cursor, char separator, msti_span *text,
                      msti_table_sample *sample);
/* Consumes the part of the peeked `text` before `position`, and removes it from `text`. */
void msti_skip_to(msti_cursor *cursor, msti_span *text, const char *position);
/* Removes the leading # and % characters. */
msti_span msti_strip_comment_chars(msti_span line);
