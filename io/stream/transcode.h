/* Decoders that convert text to what the parsers read: UTF-8 with LF line endings. */
#pragma once

#include "io/stream/input.h"

/* Decodes `inner` as UTF-16 with a byte order mark. Returns null on failure. */
msti_input *msti_open_utf16(msti_input *inner);

/* Returns true if the lines of `text` end in CR alone. An editor may have appended a final LF. */
bool msti_has_cr_lines(msti_span text);
/* Replaces each CR of `inner` by LF. Returns null on failure. */
msti_input *msti_open_cr_lines(msti_input *inner);
