/* Resolves mst_read_options.columns for points: names, numbers from 1, and ranges such as 2-9. */
#pragma once

#include "io/parse/reader.h"

typedef struct {
    size_t count;
    const msti_span *names; /* of each column; null without a header */
} msti_column_names;

/* Sets `*columns` to the index of each selected column, in memory that the caller frees even on
 * failure, and `dimension` to their number. */
bool msti_resolve_coordinates(msti_reader *reader, const msti_column_names *table, size_t **columns,
                              size_t *dimension);
