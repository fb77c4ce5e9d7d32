/* Converts names to ids, which are their ranks in byte order. All of it runs on the threads of
 * `host`, and records failures in its error. */
#pragma once

#include "graph/interner.h"
#include "graph/names.h"

/* Returns the table of the distinct strings of all `chunks`, and sets ids[i] to the id of string i
 * of their concatenation. Returns null on failure; a string that fails msti_validate_name is
 * MST_BAD_INPUT. The caller frees the table with msti_free_names. */
mst_names *msti_rank_strings(msti_device *host, const mst_strings *chunks, size_t chunk_count,
                             uint32_t *ids);

/* The order of the names that an interner had at one time. */
typedef struct {
    size_t name_count;
    size_t key_limit;
    uint32_t *keys; /* by id */
    uint32_t *ids;  /* by key; undefined for a number that is no key */
} msti_name_ranks;

/* The caller frees `ranks`, even on failure. */
bool msti_rank_interned_names(msti_device *host, const msti_interner *interner,
                              msti_name_ranks *ranks);
void msti_free_name_ranks(msti_device *host, msti_name_ranks *ranks);
/* Returns the table of the names in `ranks`, which must be current, or null. */
mst_names *msti_collect_names(msti_device *host, const msti_interner *interner,
                              const msti_name_ranks *ranks);
