/* A scatter with software write combining, for outputs larger than the cache. Each digit's items
 * collect in a write buffer, which is flushed as whole cache lines. Non-temporal stores then avoid
 * reading the lines before they are written. */
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "sort/radix/host_items.h"

/* In items. An item's slot in its buffer is its output index modulo this size. */
enum { WRITE_BUFFER_SIZE = CACHE_LINE_BYTES / sizeof(uint32_t) * 2 };

typedef struct {
    item_view output;
    item_view write_buffers;
    const uint64_t *begins; /* each digit's first output index; another thread owns those before */
    uint64_t *cursors;      /* each digit's next output index */
} scatter_state;

MSTI_HD size_t get_write_buffer_bytes(msti_items items, size_t digit_count) {
    return digit_count * WRITE_BUFFER_SIZE * (items.key_width + items.value_width);
}

MSTI_HD void write_cache_lines(char *output, const char *input, size_t bytes) {
#ifdef __SSE2__
    if ((uintptr_t)output % CACHE_LINE_BYTES == 0) {
        for (size_t offset = 0; offset < bytes; offset += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(output + offset),
                             _mm_loadu_si128((const __m128i *)(input + offset)));
        return;
    }
#endif
    memcpy(output, input, bytes);
    /* Prefetch for the next flush. Integer arithmetic, since the lines may be out of bounds. */
    for (size_t offset = CACHE_LINE_BYTES; offset <= bytes; offset += CACHE_LINE_BYTES) {
        uintptr_t address = (uintptr_t)output + bytes + offset - 1;
        __builtin_prefetch((const void *)address, 1, 2); /* NOLINT(*int-to-ptr) */
    }
}

/* `end` is one past the output index of the last item in the buffer of `digit`. */
MSTI_HD void flush_write_buffer(scatter_state state, size_t digit, size_t end) {
    size_t begin = MSTI_MAX((end - 1) / WRITE_BUFFER_SIZE * WRITE_BUFFER_SIZE, state.begins[digit]);
    item_view buffer =
        advance_view(state.write_buffers, digit * WRITE_BUFFER_SIZE + begin % WRITE_BUFFER_SIZE);
    item_view output = advance_view(state.output, begin);
    if (end - begin < WRITE_BUFFER_SIZE) {
        copy_view(end - begin, buffer, output);
        return;
    }
    char keys[WRITE_BUFFER_SIZE * sizeof(uint64_t)];
    char values[WRITE_BUFFER_SIZE * sizeof(uint64_t)];
    copy_view(WRITE_BUFFER_SIZE, buffer,
              (item_view){keys, values, output.key_width, output.value_width, false});
    write_cache_lines(output.keys, keys, (size_t)WRITE_BUFFER_SIZE * output.key_width);
    if (output.value_width)
        write_cache_lines(output.values, values, (size_t)WRITE_BUFFER_SIZE * output.value_width);
}

MSTI_HD void buffer_group(size_t begin, size_t size, item_view input, digit_extractor extractor,
                          scatter_state state) {
    size_t digits[GROUP_SIZE];
    size_t indices[GROUP_SIZE];
    for (size_t j = 0; j < size; j++)
        digits[j] = extract_digit(extractor, load_key(input, begin + j));
    for (size_t j = 0; j < size; j++)
        indices[j] = state.cursors[digits[j]]++;
#pragma GCC unroll 4
    for (size_t j = 0; j < size; j++) {
        size_t slot = indices[j] % WRITE_BUFFER_SIZE;
        store_item(state.write_buffers, digits[j] * WRITE_BUFFER_SIZE + slot,
                   load_item(input, begin + j));
        if (slot == WRITE_BUFFER_SIZE - 1) flush_write_buffer(state, digits[j], indices[j] + 1);
    }
}

MSTI_HD void scatter_buffered(digit_extractor extractor, size_t count, item_view input,
                              size_t digit_count, scatter_state state) {
    FOR_EACH_GROUP(count, buffer_group, input, extractor, state);
    for (size_t digit = 0; digit < digit_count; digit++)
        if (state.cursors[digit] % WRITE_BUFFER_SIZE && state.cursors[digit] > state.begins[digit])
            flush_write_buffer(state, digit, state.cursors[digit]);
#ifdef __SSE2__
    _mm_sfence();
#endif
}
