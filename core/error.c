#include "core/error.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/utf8.h"

void msti_record_error(msti_error *error, msti_error_code code, const char *format, ...) {
    if (__atomic_exchange_n(&error->is_claimed, true, __ATOMIC_RELAXED)) {
        /* The caller is about to report a failure, so the error must be visible by then. */
        while (!msti_has_error(error))
            sched_yield();
        return;
    }
    error->hints = code.hints;
    error->system_errno = code.system_errno;
    error->line = code.line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    msti_make_printable(error->message);
    __atomic_store_n(&error->status, code.status, __ATOMIC_RELEASE);
}

void msti_make_printable(char *text) {
    while (*text) {
        uint32_t code_point = 0;
        size_t length = msti_decode_utf8(text, &code_point);
        if (length == 0 || msti_is_control(code_point)) {
            *text = '?';
            length = 1;
        }
        text += length;
    }
}

static void *check_allocation(msti_error *error, void *block, size_t count, size_t item_bytes) {
    if (!block)
        msti_set_error(error, MST_NO_MEMORY, "out of memory (%.1f MiB more were needed)",
                       (double)count * (double)item_bytes / (1 << 20));
    return block;
}

void *msti_calloc(msti_error *error, size_t count, size_t item_bytes) {
    return check_allocation(error, calloc(MSTI_MAX(count, 1), item_bytes), count, item_bytes);
}

void *msti_realloc(msti_error *error, void *block, size_t count, size_t item_bytes) {
    return check_allocation(error, reallocarray(block, MSTI_MAX(count, 1), item_bytes), count,
                            item_bytes);
}
