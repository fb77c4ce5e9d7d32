/* UTF-8 decoding that does not depend on the locale. */
#pragma once

#include "core/bits.h"
#include "core/portable.h"

/* Decodes the first character of `text` into `code_point`. Returns its length in bytes, or 0 if it
 * is not valid UTF-8. */
static inline size_t msti_decode_utf8(const char *text, uint32_t *code_point) {
    static const uint32_t min_code_points[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (*code_point < 0x80) return 1;
    size_t length = 8 - msti_get_bit_length(~*code_point & 0xff);
    if (length < 2 || length > 4) return 0;
    *code_point &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2) return 0;
        *code_point = *code_point << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = *code_point >= 0xd800 && *code_point < 0xe000;
    return *code_point < min_code_points[length] || *code_point > 0x10ffff || is_surrogate ? 0
                                                                                           : length;
}

static inline bool msti_is_control(uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
}
