/* Writes rows of numbers and vertices as TSV, as CSV or as a JSON array of objects. */
#pragma once

#include "graph/names.h"
#include "io/write/block_writer.h"

enum { MSTI_MAX_COLUMNS = 8 };

typedef struct {
    enum {
        MSTI_CELL_MISSING,
        MSTI_CELL_UINT64,
        MSTI_CELL_NEGATED_UINT64,
        MSTI_CELL_INT64,
        MSTI_CELL_REAL,
        MSTI_CELL_VERTEX, /* an id, which is written as its name if the graph has names */
    } kind;
    uint64_t bits;
} msti_cell;

typedef struct {
    const char *column_names[MSTI_MAX_COLUMNS]; /* at most 24 bytes each; unused ones are null */
    bool has_header;
    size_t row_count;
    /* Fills `cells` with one cell for each column. Many threads call it concurrently. */
    void (*get_row)(const void *state, size_t row_index, msti_cell *cells);
    const void *state;
} msti_table;

enum { MSTI_TABLE_FORMAT_COUNT = 4 };
extern const msti_format_list msti_table_formats;

/* The format of `destination` is one of msti_table_formats. `names` may be null. */
bool msti_write_table(msti_device *host, const msti_table *table, const mst_names *names,
                      msti_destination destination);
