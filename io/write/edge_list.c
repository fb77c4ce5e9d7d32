/* Writes TSV and CSV: a header row, and then a row for each edge. */
#include "io/parse/fields.h"
#include "io/write/escape.h"
#include "io/write/writer.h"

/* A number may start with a sign, and is not a formula. It may have a decimal comma, and thousands
 * separators. "-E1" is a cell reference. */
static bool is_numeric(msti_span cell) {
    if (strspn(cell.begin, "0123456789+-.,eE") != msti_get_span_length(cell)) return false;
    if (msti_is_number(cell)) return true;
    const char *digits = cell.begin + (*cell.begin == '+' || *cell.begin == '-');
    return msti_is_digit(*digits) && !strpbrk(digits, "+-");
}

static void print_source_row(msti_block *block, const msti_writer_state *state,
                             const msti_source_row *row) {
    char separator = state->writer->separator;
    const char *cursor = row->text;
    if (row->is_verbatim) msti_append_string(block, row->text);
    for (size_t i = 0; !row->is_verbatim && i < state->attributes.rows->column_count; i++) {
        msti_span cell = msti_next_source_cell(&cursor);
        if (i > 0) msti_append_char(block, separator);
        if (is_numeric(cell))
            msti_append_field(block, cell, separator);
        else
            msti_append_name_field(block, cell, separator);
    }
    msti_append_char(block, '\n');
}

static void print_header(msti_block *block, const msti_writer_state *state) {
    const msti_source_rows *rows = state->attributes.rows;
    if (!rows)
        msti_append_string(block,
                           state->writer->separator == ',' ? "u,v,weight\n" : "u\tv\tweight\n");
    else if (rows->header.text)
        print_source_row(block, state, &rows->header);
}

static void print_named_edges(msti_block *block, const msti_writer_state *state,
                              const mst_edge *edges, size_t count) {
    const mst_names *names = state->attributes.names;
    char separator = state->writer->separator;
    for (size_t i = 0; i < count; i++) {
        msti_prefetch_names(names, edges, i, count);
        msti_append_name_field(block, msti_get_name(names, edges[i].u), separator);
        msti_append_char(block, separator);
        msti_append_name_field(block, msti_get_name(names, edges[i].v), separator);
        msti_append_char(block, separator);
        msti_append_weight(block, edges[i].weight, state->source->is_real);
        msti_append_char(block, '\n');
    }
}

static void print_edges(msti_block *block, const msti_writer_state *state, const mst_edge *edges,
                        size_t count) {
    if (state->attributes.rows) {
        for (size_t i = 0; i < count; i++)
            print_source_row(block, state, msti_get_source_row(state, block, i));
    } else if (state->attributes.names) {
        print_named_edges(block, state, edges, count);
    } else {
        char *cursor = block->cursor;
        char separator = state->writer->separator;
        for (size_t i = 0; i < count; i++)
            cursor = msti_print_edge_line(cursor, edges[i], state->source->is_real, separator);
        block->cursor = cursor;
    }
}

const msti_writer msti_tsv_writer = {.extension = "tsv",
                                     .has_attributes = true,
                                     .separator = '\t',
                                     .print_header = print_header,
                                     .print_edges = print_edges};
const msti_writer msti_csv_writer = {.extension = "csv",
                                     .has_attributes = true,
                                     .separator = ',',
                                     .print_header = print_header,
                                     .print_edges = print_edges};
