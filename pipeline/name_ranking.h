/* Converts between the keys of interned names, which readers store, and their ranks, which give the
 * edge order. Each batch is solved with the ranks of the names so far. New names change the ranks
 * but not their order, so all batches agree on every tie. No reader may run during these calls. */
#pragma once

#include "graph/name_ranks.h"
#include "io/parse/sink.h"

typedef struct {
    msti_device host; /* with its own arena, since a batch may be using the runtime's */
    msti_name_ranks ranks;
} msti_name_ranking;

/* Frees the ranks. `ranking` may be used again. */
void msti_close_name_ranking(msti_name_ranking *ranking);

/* Ranks the names of `interner`, and replaces the keys in `entries` by ranks. Does nothing if
 * `interner` is null. */
bool msti_apply_name_ranks(msti_name_ranking *ranking, const msti_interner *interner,
                           msti_builder *entries);
/* The inverse, for `entries` that have the last ranks. Does nothing if there are none. */
bool msti_restore_name_keys(const msti_name_ranking *ranking, msti_builder *entries);

/* Call it after the last name of `file`. Frees the hash tables, and declares the vertices. */
void msti_end_interning(msti_file_info *file);
/* Replaces the interner of `file` by its table of names. */
bool msti_finish_names(msti_name_ranking *ranking, msti_file_info *file);

/* Returns an upper bound on the host memory for storing and ranking the names of `interner`, which
 * may be null. Thread-safe. */
uint64_t msti_estimate_name_bytes(const msti_interner *interner);
