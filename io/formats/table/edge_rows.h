/* The slow path of edge lists: parses one row, once the layout of the table is known. */
#pragma once

#include "io/formats/table/ambiguity.h"
#include "io/formats/table/endpoints.h"

/* The `format_state` of an edge list's layout. */
typedef struct {
    size_t field_count;
    msti_edge_columns columns;
    msti_endpoint_syntax endpoints; /* also has the separator and the decimal mode */
    msti_first_row first_row;
    char header_row[MSTI_MAX_COLUMN_NAME_BYTES]; /* empty if there is none, or it is longer */
    bool has_only_header; /* the sample has no other row, so nothing shows that ids are numbers */
    bool includes_first_row; /* false in a later partition */
    bool starts_with_text;   /* the first column has a name and no role */

    /* For a list with NetworkX's attributes. */
    const char *weight_key; /* null if it is unweighted */
    bool ignores_attributes;
} msti_edge_table;

/* The `parse_line` of a delimited table, and that of a list with attributes. */
bool msti_parse_edge_record(msti_chunk *chunk, msti_span record);
bool msti_parse_attribute_line(msti_chunk *chunk, msti_span line);
/* The `inspect_names` of both. */
void msti_mark_first_row_names(msti_chunk *chunk);

/* Returns true if the comment `record` could as well be an edge whose first field starts with # or
 * %, as a color or a hashtag does. */
bool msti_may_be_edge(const msti_edge_table *table, bool has_names, msti_span record);
#define MSTI_COMMENT_OR_EDGE_MESSAGE                                                               \
    "this may be a comment or an edge; delete it, or quote its first field"
