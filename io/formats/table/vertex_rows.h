/* Reads a delimited table that has a row for each of some vertices of a graph, such as terminals or
 * coordinates. It runs on the calling thread. */
#pragma once

#include "io/parse/cursor.h"
#include "io/parse/record.h"

/* The headers of a list of vertices. R names the column of a vector x. */
#define MSTI_VERTEX_COLUMN_NAMES "vertex vertices node nodes terminal terminals id name x"

typedef struct {
    const mst_names *names;   /* of the graph; null if its vertices are numbers */
    bool skips_unknown_names; /* and does not reject them */
    /* If not null, called once before the rows. `header` is empty if the table has none. It may
     * change *vertex_column from 0. */
    bool (*visit_header)(void *state, msti_cursor *cursor, msti_span header, char separator,
                         size_t *vertex_column);
    /* Receives each `record` without its newline. msti_set_line_error(cursor, ...) refers to it. */
    bool (*visit_row)(void *state, msti_cursor *cursor, uint64_t id, msti_span record,
                      char separator);
    void *state;
} msti_vertex_row_visitor;

/* Reads the table at `cursor`. A visitor that returns false must have set the error. The first row
 * is a header if it has no number and no vertex. With one column, it must also be a word such as
 * "vertex" or "terminal", so that a misspelled name is an error. */
bool msti_visit_vertex_rows(msti_cursor *cursor, const msti_vertex_row_visitor *visitor);

/* Converts `text` to a vertex id: one of `names` or, if that is null, an integer, which may be in
 * float spelling. Returns false if it is neither. */
bool msti_parse_vertex(const mst_names *names, msti_span text, uint64_t *id);
/* Returns the predicate of an error message about a `text` that msti_parse_vertex rejects. */
static inline const char *msti_describe_unknown_vertex(const mst_names *names) {
    return names ? "is not in the graph" : "is not a number, as the graph's vertices are";
}
