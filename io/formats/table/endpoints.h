/* The vertices of an edge list's rows, as numbers or as names.
 *
 * Ids are numbers if every id of a column is a plain integer, or every one is an integer in float
 * spelling. R's 1e+05 may occur among either. Any other id makes all of them names. */
#pragma once

#include "io/formats/table/columns.h"
#include "io/formats/table/decimal.h"

typedef struct {
    char separator;
    msti_decimal_mode decimal_mode;
    msti_id_spelling spellings[2]; /* of the numbers in the columns U and V */
    const mst_names *known_names;  /* as in msti_read_options */
    /* If not null, a name is an error, and this is the end of its message. */
    const char *name_rejection;
    bool has_quoted_names; /* as R writes them, so that an unquoted NA is a missing value */
    bool accepts_any_name; /* even NA, or a row like the header; the options say so */
} msti_endpoint_syntax;

/* Sets the rest of `syntax`, whose first two members are set, from the rows of `sample` from
 * `data_row`. It calls msti_begin_names if they or the options show that the ids are names. */
bool msti_examine_endpoints(msti_reader *reader, const msti_table_sample *sample, size_t data_row,
                            const msti_edge_columns *columns, msti_endpoint_syntax *syntax);

/* A parsed vertex: `name` is pending in the chunk's text or, if that is empty, `id` is final. */
typedef struct {
    uint64_t id;
    msti_span name;
} msti_endpoint;

/* Parses the `raw_field` of the column `role`. */
bool msti_parse_endpoint(msti_chunk *chunk, const msti_endpoint_syntax *syntax, size_t role,
                         msti_span raw_field, msti_endpoint *endpoint);

/* Like msti_add_entry. */
static inline void msti_add_endpoints(msti_chunk *chunk, const msti_endpoint endpoints[2],
                                      msti_weight_bits weight) {
    mst_edge *entry = &chunk->batch.entries[chunk->batch.count];
    msti_add_entry(chunk, (mst_edge){endpoints[0].id, endpoints[1].id, {.bits = weight}});
    if (!chunk->names) return;
    if (!msti_is_empty(endpoints[0].name))
        msti_enqueue_name(chunk->names, endpoints[0].name, &entry->u);
    if (!msti_is_empty(endpoints[1].name))
        msti_enqueue_name(chunk->names, endpoints[1].name, &entry->v);
}
