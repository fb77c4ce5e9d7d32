/* Appends numbers and users' text to a block, in the syntax of each output format. A byte that is
 * not UTF-8, which a name never has, is read as Latin-1. */
#pragma once

#include "graph/names.h"
#include "io/write/block_writer.h"
#include "io/write/number_text.h"

enum { MSTI_MAX_NUMBER_BYTES = 64 }; /* including the bytes that number_text.h may overwrite */

static inline void msti_append_uint64(msti_block *block, uint64_t value) {
    block->cursor = msti_print_uint64(msti_reserve_bytes(block, MSTI_MAX_NUMBER_BYTES), value);
}

static inline void msti_append_weight(msti_block *block, mst_weight weight, bool is_real) {
    block->cursor =
        msti_print_weight(msti_reserve_bytes(block, MSTI_MAX_NUMBER_BYTES), weight.bits, is_real);
}

static inline void msti_append_double(msti_block *block, double value) {
    msti_append_weight(block, (mst_weight){.real = value}, true);
}

/* Includes the quotes. */
void msti_append_json_string(msti_block *block, msti_span text);

/* For an element's content, or an attribute between double quotes. Returns false if `text` has a
 * character that XML 1.0 forbids. */
bool msti_append_xml_text(msti_block *block, msti_span text);

/* Appends a field of a table whose `separator` is a comma or a tab. It is quoted as in RFC 4180 if
 * it could not be read back otherwise. */
void msti_append_field(msti_block *block, msti_span text, char separator);
/* The same but, in CSV, with an apostrophe before text that a spreadsheet would evaluate. Text that
 * already has apostrophes before such a start gets one more, so that a reader can remove one. */
void msti_append_name_field(msti_block *block, msti_span text, char separator);
