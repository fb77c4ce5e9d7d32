#include "io/write/table.h"

#include <math.h>

#include "io/write/escape.h"

/* The limit on a row, apart from its names. */
enum { MAX_ROW_BYTES = 80 * MSTI_MAX_COLUMNS, ROWS_PER_BLOCK = 1 << 13 };

typedef struct {
    const char *extension;
    char separator;
    bool is_json;
} table_format;

static const table_format formats[MSTI_TABLE_FORMAT_COUNT] = {
    {"tsv", '\t', false},
    {"csv", ',', false},
    {"json", ',', true},
    {"txt", '\t', false},
};

static const char *get_extension(size_t index) {
    return index < MSTI_LENGTH(formats) ? formats[index].extension : nullptr;
}

const msti_format_list msti_table_formats = {.get_extension = get_extension, .supports_gzip = true};

typedef struct {
    const msti_table *table;
    const mst_names *names;
    size_t column_count;
    table_format format;
} table_printer;

static char *print_cell(char *cursor, msti_cell cell, bool is_json) {
    if (cell.kind == MSTI_CELL_MISSING) return stpcpy(cursor, is_json ? "null" : "NA");
    if (cell.kind == MSTI_CELL_NEGATED_UINT64) *cursor++ = '-';
    if (cell.kind != MSTI_CELL_INT64 && cell.kind != MSTI_CELL_REAL)
        return msti_print_uint64(cursor, cell.bits);
    bool is_quoted =
        is_json && cell.kind == MSTI_CELL_REAL && isinf(msti_bits_to_double(cell.bits));
    if (is_quoted) *cursor++ = '"';
    cursor = msti_print_weight(cursor, cell.bits, cell.kind == MSTI_CELL_REAL);
    if (is_quoted) *cursor++ = '"';
    return cursor;
}

/* Returns the cursor after the name, with MAX_ROW_BYTES free. */
static char *print_name(msti_block *block, char *cursor, table_printer printer, uint64_t id) {
    block->cursor = cursor;
    if (printer.format.is_json)
        msti_append_json_string(block, msti_get_name(printer.names, id));
    else
        msti_append_name_field(block, msti_get_name(printer.names, id), printer.format.separator);
    return msti_reserve_bytes(block, MAX_ROW_BYTES);
}

/* `printer` is a copy, which the compiler need not reload after each byte that is stored. */
static void print_row(msti_block *block, table_printer printer, size_t row_index) {
    const msti_table *table = printer.table;
    bool is_json = printer.format.is_json;
    msti_cell cells[MSTI_MAX_COLUMNS];
    table->get_row(table->state, row_index, cells);
    char *cursor = msti_reserve_bytes(block, MAX_ROW_BYTES);
    if (is_json) cursor = stpcpy(cursor, row_index ? ", {" : "{");
    for (size_t i = 0; i < printer.column_count; i++) {
        if (i) *cursor++ = printer.format.separator;
        if (is_json) {
            cursor = stpcpy(cursor, i ? " \"" : "\"");
            cursor = stpcpy(cursor, table->column_names[i]);
            cursor = stpcpy(cursor, "\": ");
        }
        cursor = printer.names && cells[i].kind == MSTI_CELL_VERTEX
                     ? print_name(block, cursor, printer, cells[i].bits)
                     : print_cell(cursor, cells[i], is_json);
    }
    *cursor++ = is_json ? '}' : '\n';
    block->cursor = cursor;
}

static void print_header(msti_block *block, const table_printer *printer) {
    if (printer->format.is_json) {
        msti_append_char(block, '[');
        return;
    }
    for (size_t i = 0; printer->table->has_header && i < printer->column_count; i++) {
        msti_append_string(block, printer->table->column_names[i]);
        msti_append_char(block,
                         (char)(i + 1 < printer->column_count ? printer->format.separator : '\n'));
    }
}

static void print_block(msti_block *block, const void *state) {
    const table_printer *printer = state;
    size_t row_count = printer->table->row_count;
    size_t end = (block->index + 1) * ROWS_PER_BLOCK;
    if (block->index == 0) print_header(block, printer);
    for (size_t i = block->index * ROWS_PER_BLOCK; i < MSTI_MIN(end, row_count); i++)
        print_row(block, *printer, i);
    if (printer->format.is_json && end > row_count) msti_append_char(block, ']');
}

bool msti_write_table(msti_device *host, const msti_table *table, const mst_names *names,
                      msti_destination destination) {
    table_printer printer = {
        .table = table, .names = names, .format = formats[destination.format_index]};
    while (printer.column_count < MSTI_MAX_COLUMNS && table->column_names[printer.column_count])
        printer.column_count++;
    msti_block_writer writer;
    if (!msti_open_block_writer(host, destination, &writer)) return false;
    /* The last block is never full, so even an empty table has one. */
    msti_write_blocks(&writer, table->row_count / ROWS_PER_BLOCK + 1, print_block, &printer);
    return msti_close_output(&writer.output);
}
