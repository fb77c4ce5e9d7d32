/* Error reporting. A function that can fail returns false or null, and records the cause in an
 * msti_error. */
#pragma once

#include <errno.h>

#include "core/portable.h"

enum { MSTI_MESSAGE_BYTES = 1024 };

typedef struct {
    mst_status status; /* published last, so a thread that sees it also sees the other fields */
    bool is_claimed;   /* a thread has started to record the error */
    unsigned hints;    /* mst_hint flags */
    int system_errno;  /* 0 unless a system call failed */
    uint64_t line;     /* in the input, counted from 1; 0 if none applies */
    char message[MSTI_MESSAGE_BYTES];
} msti_error;

/* The fields of an error other than its message. */
typedef struct {
    mst_status status;
    unsigned hints;
    int system_errno;
    uint64_t line;
} msti_error_code;

/* Stores `code` and the formatted message, unless `error` is already set. Threads may call it
 * concurrently: the first one wins. */
MSTI_EXTERN void msti_record_error
    [[gnu::format(printf, 3, 4)]] (msti_error *error, msti_error_code code, const char *format,
                                   ...);

static inline msti_error_code msti_make_error_code(mst_status status, unsigned hints,
                                                   int system_errno, uint64_t line) {
    msti_error_code code = {status, hints, system_errno, line};
    return code;
}

static inline bool msti_return_false() {
    return false;
}

/* These record an error and evaluate to false, so `return msti_set_error(...)` does both. They are
 * macros so that the static analyzer sees the result. The trailing arguments are as for printf. */
#define msti_set_error_code(error, code, ...)                                                      \
    (msti_record_error(error, code, __VA_ARGS__), msti_return_false())
#define msti_set_error(error, status, ...)                                                         \
    msti_set_error_with_hints(error, status, 0, 0, __VA_ARGS__)
#define msti_set_input_error(error, line, ...)                                                     \
    msti_set_error_with_hints(error, MST_BAD_INPUT, 0, line, __VA_ARGS__)
#define msti_set_error_with_hints(error, status, hints, line, ...)                                 \
    msti_set_error_code(error, msti_make_error_code(status, hints, 0, line), __VA_ARGS__)
/* Records the current errno. */
#define msti_set_system_error(error, ...)                                                          \
    msti_set_error_code(error, msti_make_error_code(MST_SYSTEM_ERROR, 0, errno, 0), __VA_ARGS__)

/* Returns the code of an error that is set, for passing it on with msti_set_error_code. */
static inline msti_error_code msti_get_error_code(const msti_error *error) {
    return msti_make_error_code(error->status, error->hints, error->system_errno, error->line);
}

static inline bool msti_has_error(const msti_error *error) {
    return __atomic_load_n(&error->status, __ATOMIC_ACQUIRE) != MST_OK;
}

static inline void msti_clear_error(msti_error *error) {
    error->status = MST_OK;
    error->is_claimed = false;
    error->hints = 0;
    error->system_errno = 0;
    error->line = 0;
    error->message[0] = '\0';
}

/* Replaces control characters and bytes that are not UTF-8 by '?', so that `text` is safe to print.
 */
MSTI_EXTERN void msti_make_printable(char *text);

/* calloc and realloc that set `error` on failure. A failed realloc leaves `block` valid. */
MSTI_EXTERN void *msti_calloc(msti_error *error, size_t count, size_t item_bytes);
MSTI_EXTERN void *msti_realloc(msti_error *error, void *block, size_t count, size_t item_bytes);
