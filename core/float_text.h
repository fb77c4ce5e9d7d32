/* Conversion between doubles and text, correctly rounded and independent of the locale. */
#pragma once

#include "core/portable.h"

enum { MSTI_DOUBLE_TEXT_BYTES = 32 };

/* Parses the decimal number, "inf" or "nan" at `begin` into `value`. Returns its end, or null if
 * there is none. A literal that is out of range may give null, 0 or an infinity. */
MSTI_EXTERN const char *msti_scan_double(const char *begin, const char *end, double *value);

/* Writes the shortest text that parses back to `value` as a floating-point number ("2.0", not "2"),
 * without a terminator. `buffer` has MSTI_DOUBLE_TEXT_BYTES. Returns the end of the text. */
MSTI_EXTERN char *msti_format_double(char *buffer, double value);
