/* Replaces the ids of the entries that a builder has buffered. */
#pragma once

#include "graph/build/runs.h"
#include "graph/interner.h"

/* Replaces each id i by new_ids[i]. `new_ids` is on the host and has `id_count` elements, which are
 * all below `id_limit` where they are used. */
bool msti_relabel_entries(msti_builder *builder, const uint32_t *new_ids, size_t id_count,
                          size_t id_limit);

/* Replaces each id in the closed runs of `builder` by the key of a name: its decimal digits, and
 * then `suffix` of at most 8 bytes. It moves those runs to the host, and opens them again. */
bool msti_intern_closed_runs(msti_builder *builder, msti_interner *interner, const char *suffix);
