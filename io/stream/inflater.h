/* Serial gzip decoding that can stop and resume at a deflate block. ISA-L inflates road files three
 * times as fast as zlib, so the build prefers it. */
#pragma once

#include <zlib.h>
#if MSTI_HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

#include "io/stream/input.h"

enum { MSTI_WINDOW_BYTES = 1 << 15 };

/* Of a range of inflated bytes. */
typedef struct {
    uint32_t crc;
    uint64_t size;
} msti_checksum;

/* The caller zeroes it, sets `input`, and calls msti_close_inflater at the end. */
typedef struct {
    msti_input *input;
    /* If not 0, inflation stops at this bit offset of a seekable input, or soon after it if no
     * block starts there. */
    uint64_t end_bit;
    bool is_in_member;
    msti_checksum member;  /* of the current member so far */
    msti_checksum trailer; /* of the last member that ended; `size` is modulo 2^32 */
#if MSTI_HAVE_ISAL
    struct inflate_state state;
#else
    z_stream state;
#endif
} msti_inflater;

void msti_close_inflater(msti_inflater *inflater);

/* Inflates 1 to `size` bytes into `buffer`, verifies each member that ends, and returns the number
 * of bytes. Returns 0 at the end of the input or at `end_bit`, and -1 on failure. */
ssize_t msti_inflate(msti_inflater *inflater, char *buffer, size_t size);
/* Reads `trailer` at `offset` of a seekable input, and continues at the next member. */
bool msti_resume_at_trailer(msti_inflater *inflater, uint64_t offset);
/* Returns true if the next block starts at `end_bit`, and all output before it has been read. */
bool msti_is_at_end_bit(const msti_inflater *inflater);
/* Continues at the block that starts at `bit` of a seekable input. `window` has the preceding
 * output of the member, at most MSTI_WINDOW_BYTES. */
bool msti_resume_at_block(msti_inflater *inflater, uint64_t bit, msti_span window);

void msti_update_checksum(msti_checksum *checksum, const char *bytes, size_t size);
/* Sets an error unless `member` matches `trailer`. */
bool msti_verify_trailer(const msti_inflater *inflater);
