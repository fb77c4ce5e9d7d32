#include "api/kept_rows.h"

#include <stdlib.h>

#include "core/search.h"
#include "io/parse/fields.h"
#include "io/parse/record.h"
#include "io/stream/path.h"
#include "pipeline/vertex_reader.h"

enum { MIN_PAGE_BYTES = 1 << 20 };

typedef struct msti_text_page {
    struct msti_text_page *previous;
    size_t size;
    size_t capacity;
    char bytes[];
} text_page;

typedef struct {
    const mst_graph *graph;
    msti_error *error;
    const mst_edge *edges; /* of the forest, in edge order */
    char output_separator;
    msti_source_rows *rows;
    size_t found_count;
    /* The header is kept verbatim until a row shows the number of columns. */
    msti_span header;
    char header_separator;
} row_collector;

/* Returns `size` bytes that `rows` owns, or null. */
static char *allocate_text(const row_collector *collector, size_t size) {
    text_page *page = collector->rows->pages;
    if (!page || page->capacity - page->size < size) {
        size_t capacity = MSTI_MAX(size, MIN_PAGE_BYTES);
        page = msti_realloc(collector->error, nullptr, sizeof *page + capacity, 1);
        if (!page) return nullptr;
        *page = (text_page){collector->rows->pages, 0, capacity};
        collector->rows->pages = page;
    }
    page->size += size;
    return page->bytes + page->size - size;
}

static size_t count_fields(msti_span record, char separator) {
    size_t count = 0;
    msti_field_iterator fields = msti_iterate_fields(record, separator);
    for (msti_span field; msti_next_field(&fields, &field);)
        count++;
    return count;
}

/* Like msti_decode_name, for text of any length. Returns the end of the C string. */
static char *decode_cell(char *cursor, msti_span field, char separator) {
    bool is_quoted =
        !msti_is_empty(field) && *field.begin == '"' && msti_skip_quoted(field) == field.end;
    field.begin += is_quoted;
    field.end -= is_quoted;
    if ((separator == ',' || separator == ';') && msti_starts_with(field, "'") &&
        msti_is_formula(field))
        field.begin++;
    for (; field.begin < field.end; field.begin += 1 + (is_quoted && *field.begin == '"'))
        *cursor++ = *field.begin;
    *cursor++ = '\0';
    return cursor;
}

/* The first `skipped_count` columns, and any after the record's last field, are empty. */
static bool store_row(const row_collector *collector, msti_span record, char separator,
                      size_t skipped_count, bool is_verbatim, msti_source_row *row) {
    size_t column_count = collector->rows->column_count;
    if (msti_ends_with(record, "\r")) record.end--;
    if (msti_find_char(record, '\0'))
        return msti_set_input_error(collector->error, 0, "the row '%.*s' contains a NUL byte",
                                    MSTI_SPAN_EXCERPT(record));
    if (separator == ' ' && msti_ends_with(record, "}"))
        return msti_set_input_error(collector->error, 0,
                                    "a list with NetworkX's attributes has no columns to keep");
    size_t length = msti_get_span_length(record);
    char *cursor = allocate_text(collector, length + (is_verbatim ? 1 : column_count));
    if (!cursor) return false;
    *row = (msti_source_row){.text = cursor, .is_verbatim = is_verbatim};
    if (is_verbatim) *(char *)mempcpy(cursor, record.begin, length) = '\0';
    msti_field_iterator fields = msti_iterate_fields(record, separator);
    for (size_t column = 0; !is_verbatim && column < column_count; column++) {
        msti_span field;
        bool has_field = column >= skipped_count && msti_next_field(&fields, &field);
        cursor = decode_cell(cursor, has_field ? fields.raw_field : msti_make_span(""), separator);
    }
    return true;
}

/* `description` is a column's name, or its number counted from 1. */
static size_t find_column(const msti_source_rows *rows, const char *description) {
    const char *cursor = rows->header.text;
    for (size_t column = 0; *description && cursor && column < rows->column_count; column++)
        if (strcmp(msti_next_source_cell(&cursor).begin, description) == 0) return column;
    uint64_t number = 0;
    return msti_parse_uint64(msti_make_span(description), &number) ? number - 1 : SIZE_MAX;
}

/* R's header has no field for the row names. */
static bool store_header(row_collector *collector) {
    msti_source_rows *rows = collector->rows;
    msti_span header = collector->header;
    char separator = collector->header_separator;
    size_t field_count = header.begin ? count_fields(header, separator) : 0;
    if (rows->column_count == 0) rows->column_count = field_count;
    bool is_verbatim =
        separator == collector->output_separator && field_count == rows->column_count;
    if (header.begin &&
        !store_row(collector, header, separator, field_count + 1 == rows->column_count, is_verbatim,
                   &rows->header))
        return false;
    if (is_verbatim) return true; /* only typed properties need the roles */
    rows->u_column = find_column(rows, collector->graph->source.u_column);
    rows->v_column = find_column(rows, collector->graph->source.v_column);
    rows->weight_column = find_column(rows, collector->graph->info.weight_column);
    return true;
}

/* Compares in the edge order. */
static int compare_edges(mst_edge left, mst_edge right, msti_key_encoding encoding) {
    long double left_weight = msti_weight_to_long_double(left.weight.bits, encoding.is_real);
    long double right_weight = msti_weight_to_long_double(right.weight.bits, encoding.is_real);
    if (left_weight != right_weight)
        return (left_weight < right_weight) != encoding.maximum ? -1 : 1;
    if (left.u != right.u) return left.u < right.u ? -1 : 1;
    return (left.v > right.v) - (left.v < right.v);
}

static bool observe_row(void *state, msti_span record, char separator, const mst_edge *entry) {
    row_collector *collector = state;
    msti_source_rows *rows = collector->rows;
    if (!entry) {
        char *copy = allocate_text(collector, msti_get_span_length(record));
        if (!copy) return false;
        collector->header =
            (msti_span){copy, mempcpy(copy, record.begin, msti_get_span_length(record))};
        collector->header_separator = separator;
        return true;
    }
    if (rows->column_count == 0) rows->column_count = count_fields(record, separator);
    msti_key_encoding encoding = collector->graph->csr.encoding;
    uint64_t offset = collector->graph->csr.vertices.second_side_offset;
    uint64_t v = offset ? entry->v - MSTI_SECOND_SIDE_FLAG + offset : entry->v;
    mst_edge edge = {MSTI_MIN(entry->u, v), MSTI_MAX(entry->u, v), entry->weight};
    size_t index = MSTI_PARTITION_POINT(size_t, i, 0, rows->row_count,
                                        compare_edges(collector->edges[i], edge, encoding) < 0);
    if (index == rows->row_count || compare_edges(collector->edges[index], edge, encoding) != 0 ||
        rows->rows[index].text)
        return true;
    if (!store_row(collector, record, separator, 0, separator == collector->output_separator,
                   &rows->rows[index]))
        return false;
    rows->rows[index].is_reversed = entry->u > v;
    collector->found_count++;
    return true;
}

static bool check_input(const mst_graph *graph, const msti_forest *forest, msti_error *error) {
    if (!forest)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "the input's columns can be kept only for a forest");
    if (!graph->path || strcmp(graph->info.format, "edgelist") != 0)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "only an edge list has columns to keep, but the format is %s",
                              graph->info.format);
    if (!S_ISREG(graph->file.st_mode))
        return msti_set_error(
            error, MST_BAD_ARGUMENT,
            "keeping the columns takes a second read, which needs a regular file");
    struct stat file = msti_stat_input(graph->path);
    if (file.st_ino != graph->file.st_ino || file.st_size != graph->file.st_size ||
        memcmp(&file.st_mtim, &graph->file.st_mtim, sizeof file.st_mtim) != 0)
        return msti_set_input_error(error, 0, "the file has changed since the graph was read");
    return true;
}

bool msti_load_kept_rows(const mst_graph *graph, const msti_forest *forest, char output_separator,
                         msti_source_rows *rows) {
    msti_runtime *runtime = &graph->context->runtime;
    msti_error *error = &runtime->error;
    if (!check_input(graph, forest, error)) return false;
    mst_edge *edges = msti_alloc(&runtime->host, forest->edge_count, sizeof *edges);
    row_collector collector = {.graph = graph,
                               .error = error,
                               .edges = edges,
                               .output_separator = output_separator,
                               .rows = rows};
    rows->row_count = forest->edge_count;
    rows->rows = msti_calloc(error, rows->row_count + 1, sizeof *rows->rows);
    if (!edges || !rows->rows) goto done;
    if (!msti_download_edges(&graph->csr, forest->edge_indices, forest->edge_count, false, edges))
        goto done;
    if (!msti_visit_edge_rows(runtime, graph->path, &graph->read_options, graph->csr.names,
                              graph->info.real, observe_row, &collector))
        goto done;
    if (collector.found_count < rows->row_count)
        msti_set_input_error(error, 0, "a second read found no row for %zu of the forest's edges",
                             rows->row_count - collector.found_count);
    else
        store_header(&collector);
done:
    msti_free(&runtime->host, edges);
    return !msti_has_error(error);
}

void msti_free_kept_rows(msti_source_rows *rows) {
    while (rows->pages) {
        text_page *page = rows->pages;
        rows->pages = page->previous;
        free(page);
    }
    free(rows->rows);
}
