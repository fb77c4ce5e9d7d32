#include "graph/names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/search.h"
#include "core/utf8.h"

mst_names *msti_create_names(const msti_device *host, size_t count, size_t byte_count) {
    mst_names *names = msti_calloc(host->error, 1, sizeof *names);
    if (!names) return nullptr;
    names->reference_count = 1;
    names->host = msti_clone_device(host);
    names->strings = (mst_strings){count, msti_alloc(&names->host, count + 1, sizeof(uint64_t)),
                                   msti_alloc(&names->host, byte_count, 1)};
    if (names->strings.offsets && names->strings.bytes) return names;
    msti_free_names(names);
    return nullptr;
}

mst_names *msti_retain_names(const mst_names *names) {
    mst_names *reference = (mst_names *)names;
    if (reference) __atomic_add_fetch(&reference->reference_count, 1, __ATOMIC_RELAXED);
    return reference;
}

void msti_free_names(mst_names *names) {
    if (!names || __atomic_sub_fetch(&names->reference_count, 1, __ATOMIC_ACQ_REL) > 0) return;
    msti_free(&names->host, (void *)names->strings.offsets);
    msti_free(&names->host, (void *)names->strings.bytes);
    msti_close_device(&names->host);
    free(names);
}

bool msti_find_name(const mst_names *names, msti_span name, uint64_t *id) {
    size_t count = names->strings.count;
    *id = MSTI_PARTITION_POINT(size_t, i, 0, count,
                               msti_compare_names(msti_get_name(names, i), name) < 0);
    return *id < count && msti_compare_names(msti_get_name(names, *id), name) == 0;
}

bool msti_is_ascii(msti_span text) {
    unsigned char high_bits = 0;
    for (const char *next = text.begin; next < text.end; next++)
        high_bits |= (unsigned char)(*next | (*next - 1));
    return high_bits < 0x80;
}

const char *msti_validate_name(msti_span text) {
    if (msti_is_empty(text)) return "is empty";
    if (msti_get_span_length(text) > MST_MAX_NAME_BYTES)
        return "is longer than the limit of 64 KiB";
    if (*text.begin == '\xef' && msti_starts_with(text, "\xef\xbb\xbf"))
        return "starts with a byte order mark, as in concatenated files; delete the mark";
    while (!msti_is_empty(text)) {
        if (*text.begin == '\0') return "contains a NUL byte";
        size_t length = 1;
        if ((unsigned char)*text.begin >= 0x80) {
            char character[5] = {};
            uint32_t code_point = 0;
            memcpy(character, text.begin, MSTI_MIN(msti_get_span_length(text), 4));
            length = msti_decode_utf8(character, &code_point);
        }
        if (length == 0) return "is not valid UTF-8; convert the text to that encoding";
        text.begin += length;
    }
    return nullptr;
}

const char *msti_format_vertex(const mst_names *names, uint64_t id,
                               char text[MSTI_VERTEX_TEXT_BYTES]) {
    enum { MAX_SHOWN_BYTES = MSTI_VERTEX_TEXT_BYTES - sizeof "'...'" };
    if (!names || id >= names->strings.count) {
        snprintf(text, MSTI_VERTEX_TEXT_BYTES, "%" PRIu64, id);
        return text;
    }
    msti_span name = msti_get_name(names, id);
    size_t length = msti_get_span_length(name);
    snprintf(text, MSTI_VERTEX_TEXT_BYTES, "'%.*s%s'", (int)MSTI_MIN(length, MAX_SHOWN_BYTES),
             name.begin, length > MAX_SHOWN_BYTES ? "..." : "");
    return text;
}
