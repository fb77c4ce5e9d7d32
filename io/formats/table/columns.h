/* Chooses the columns of an edge list that are the endpoints and the weight. */
#pragma once

#include "io/formats/table/header.h"
#include "io/parse/reader.h"

enum { MSTI_ROLE_U, MSTI_ROLE_V, MSTI_ROLE_WEIGHT, MSTI_ROLE_REVERSE_WEIGHT, MSTI_ROLE_COUNT };
#define MSTI_NO_COLUMN MST_NO_COLUMN

typedef struct {
    size_t indices[MSTI_ROLE_COUNT]; /* from 0 */
    bool is_weight_blank;    /* the weight column is empty in the sample, and must have no number */
    bool is_negative_closed; /* pgRouting: a negative weight means that there is no entry */
} msti_edge_columns;

/* Checks the syntax of mst_read_options.columns. */
bool msti_validate_columns(const char *selection, msti_error *error);

/* Sets `columns`, and their names in `reader->info`. `has_fixed_order` means that the format puts
 * U, V and W first, whatever follows. An error refers to the cursor's next line. */
bool msti_select_columns(msti_reader *reader, const msti_table_sample *sample,
                         const msti_table_header *header, bool has_fixed_order,
                         msti_edge_columns *columns);
