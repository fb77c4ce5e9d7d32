/* The change from numbers to names in the middle of a list.
 *
 * A list is parsed as numbers until a name occurs, so numeric files pay nothing for names. A file
 * is then read again. A stream cannot be, so its buffered entries are converted to names instead,
 * and the chunks that were in flight are parsed again. */
#pragma once

#include "io/parse/reader.h"

/* Makes all later chunks parse their ids as names. */
bool msti_begin_names(msti_reader *reader);

static inline bool msti_has_names(const msti_reader *reader) {
    return __atomic_load_n(&reader->has_names, __ATOMIC_ACQUIRE);
}

/* Returns true for the missing value of R or SQL. The fast path declines such a name. */
static inline bool msti_may_be_missing_name(msti_span name) {
    return msti_get_span_length(name) == 2 &&
           (memcmp(name.begin, "NA", 2) == 0 || memcmp(name.begin, "\\N", 2) == 0);
}

/* Call it in ticket order for a `chunk` that was parsed as numbers, before its commit. Returns true
 * if the chunk must be parsed again, as names. */
bool msti_should_reparse_chunk(msti_reader *reader, msti_chunk *chunk);

/* Call it while no thread parses. Converts the entries from before the first name, if any. */
bool msti_convert_numeric_entries(msti_reader *reader);
