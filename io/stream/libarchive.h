/* The decoders that use libarchive. */
#pragma once

#include "io/stream/input.h"

typedef enum { MSTI_BZIP2, MSTI_XZ, MSTI_ZSTD, MSTI_TAR, MSTI_ZIP } msti_archive_format;

/* Returns an input that decodes `inner`, or null. A compressed stream can be read immediately. An
 * archive yields the bytes of the member that msti_open_next_member last selected. */
msti_input *msti_open_libarchive(msti_input *inner, msti_archive_format format);

/* Advances to the next regular file of `archive`, and returns its name, which is valid until the
 * next call. Returns null at the end of the archive, or after setting `archive->error`. */
const char *msti_open_next_member(msti_input *archive);
