#include "io/stream/transcode.h"

#include <iconv.h>

enum { MIN_UTF16_LOOKAHEAD = 8 }; /* a byte order mark and a surrogate pair fit */

typedef struct {
    msti_decoder decoder;
    iconv_t converter;
    char utf8[4096];
    msti_span pending; /* the part of `utf8` that has not been returned yet */
} utf16_decoder;

static bool convert_lookahead(utf16_decoder *utf16) {
    msti_input *inner = utf16->decoder.inner;
    msti_span lookahead;
    if (!msti_peek_input(inner, MIN_UTF16_LOOKAHEAD, &lookahead)) return false;
    char *source = (char *)lookahead.begin;
    char *target = utf16->utf8;
    size_t source_size = msti_get_span_length(lookahead);
    size_t target_size = sizeof utf16->utf8;
    iconv(utf16->converter, &source, &source_size, &target, &target_size);
    msti_skip_input(inner, (size_t)(source - lookahead.begin));
    utf16->pending = (msti_span){utf16->utf8, target};
    if (msti_is_empty(utf16->pending) && source_size > 0)
        return msti_set_input_error(inner->error, 0, "the UTF-16 text is corrupt");
    return true;
}

static ssize_t read_utf16(msti_input *input, char *buffer, size_t size) {
    utf16_decoder *utf16 = (utf16_decoder *)input;
    if (msti_is_empty(utf16->pending) && !convert_lookahead(utf16)) return -1;
    size = MSTI_MIN(size, msti_get_span_length(utf16->pending));
    memcpy(buffer, utf16->pending.begin, size);
    utf16->pending.begin += size;
    return (ssize_t)size;
}

static void close_utf16(msti_input *input) {
    iconv_close(((utf16_decoder *)input)->converter);
}

msti_input *msti_open_utf16(msti_input *inner) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        msti_set_system_error(inner->error, "cannot convert from UTF-16: %m");
        return nullptr;
    }
    utf16_decoder *utf16 = msti_create_decoder(inner, sizeof *utf16, read_utf16, close_utf16);
    if (utf16)
        utf16->converter = converter;
    else
        iconv_close(converter);
    return (msti_input *)utf16;
}

bool msti_has_cr_lines(msti_span text) {
    while (!msti_is_empty(text) && text.end[-1] == '\n')
        text.end--;
    return !msti_find_char(text, '\n') && !msti_find_char(text, '\0') &&
           msti_find_char(msti_trim_span(text), '\r');
}

static ssize_t read_cr_lines(msti_input *input, char *buffer, size_t size) {
    ssize_t count = msti_read_bytes(((msti_decoder *)input)->inner, buffer, size);
    for (ssize_t i = 0; i < count; i++)
        if (buffer[i] == '\r') buffer[i] = '\n';
    return count;
}

msti_input *msti_open_cr_lines(msti_input *inner) {
    return msti_create_decoder(inner, sizeof(msti_decoder), read_cr_lines, nullptr);
}
