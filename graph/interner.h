/* Assigns a 32-bit key to each distinct name, on many threads. A name keeps its key, but the keys
 * depend on the threads' timing; graph/name_ranks.h converts them to ids.
 *
 * The hash selects one of 64 tables, each with its own lock. A thread queues its names by table,
 * and looks up a whole queue at a time, which amortizes the lock and overlaps the cache misses. The
 * hash is XXH3 with a random secret, so no input can provoke collisions. */
#pragma once

#include "core/device/device.h"
#include "graph/name_store.h"

typedef struct msti_interner msti_interner;

/* Returns null on failure. This and all later errors are recorded in the error of `host`. The
 * interner allocates from an arena of its own. */
msti_interner *msti_create_interner(const msti_device *host);
/* Accepts null. */
void msti_free_interner(msti_interner *interner);

/* Sets `key` to that of `name`, which must pass msti_validate_name, and is copied. Thread-safe. */
bool msti_intern_name(msti_interner *interner, msti_span name, uint64_t *key);

/* Lets the tables grow in larger steps, up to a size for `name_count` names. Thread-safe. */
void msti_expect_names(msti_interner *interner, size_t name_count);

/* One thread's pending lookups. */
typedef struct msti_name_queue msti_name_queue;

/* Returns null on failure. The caller passes the result to free(). */
msti_name_queue *msti_create_name_queue(msti_interner *interner);
/* Like msti_intern_name, but several times faster. `key` is set by the end of the next
 * msti_flush_name_queue, and until then it and `name` must remain valid. */
void msti_enqueue_name(msti_name_queue *queue, msti_span name, uint64_t *key);
/* Returns false if any lookup of `queue` has failed. */
bool msti_flush_name_queue(msti_name_queue *queue);

/* Returns an upper bound on the keys that `queue` has set. */
uint64_t msti_get_key_limit(const msti_name_queue *queue);

typedef struct {
    size_t name_count;
    size_t long_name_bytes; /* allocated for the names that do not fit in a record */
} msti_interner_size;

/* Thread-safe, and cheap enough to call for each chunk. */
msti_interner_size msti_get_interner_size(const msti_interner *interner);

/* No thread may be interning during these two. The result is valid until the next lookup. */
msti_name_store msti_get_name_store(const msti_interner *interner);
/* Frees the hash tables. Only the names remain, and no lookup may follow. */
void msti_freeze_interner(msti_interner *interner);
