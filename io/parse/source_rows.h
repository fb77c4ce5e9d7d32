/* The rows of an input table that hold a forest's edges. */
#pragma once

#include "core/span.h"

typedef struct {
    /* If `is_verbatim`, the record as a C string. Otherwise its decoded cells, as consecutive C
     * strings, one for each column. */
    const char *text;
    bool is_verbatim;
    bool is_reversed; /* the row has the larger id first */
} msti_source_row;

typedef struct {
    size_t column_count;
    size_t u_column; /* these three count from 0, and are SIZE_MAX if unknown */
    size_t v_column;
    size_t weight_column;
    msti_source_row header; /* its `text` is null if the table has none */
    msti_source_row *rows;  /* one for each edge, in the edge order */
    size_t row_count;
    struct msti_text_page *pages; /* own the texts */
} msti_source_rows;

/* Returns `edge` with its endpoints in the order of `row`, which may be null. */
static inline mst_edge msti_orient_edge(mst_edge edge, const msti_source_row *row) {
    return row && row->is_reversed ? (mst_edge){edge.v, edge.u, edge.weight} : edge;
}

/* Returns the decoded cell at `*cursor`, and advances `*cursor` to the next. */
static inline msti_span msti_next_source_cell(const char **cursor) {
    msti_span cell = msti_make_span(*cursor);
    *cursor = cell.end + 1;
    return cell;
}
