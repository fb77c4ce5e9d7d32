#include "text_table.h"

#include <inttypes.h>

char *format_vertex(const mst_graph *graph, uint64_t id, cell_text *cell) {
    const mst_names *names = mst_graph_get_names(graph);
    size_t length = 0;
    const char *name = names ? mst_names_get_name(names, id, &length) : nullptr;
    if (name)
        snprintf(cell->text, sizeof cell->text, "%.*s", (int)length, name);
    else
        snprintf(cell->text, sizeof cell->text, "%" PRIu64, id);
    return cell->text;
}

char *format_weight(const mst_graph *graph, mst_weight weight, cell_text *cell) {
    mst_weight_text(weight, mst_graph_describe(graph)->real, cell->text);
    return cell->text;
}

/* A longer cell overflows its column, so that one long name does not pad every row. */
enum { MAX_COLUMN_WIDTH = 40 };

/* Fills `cell` for `line`, of which 0 is the heading. Returns its width in code points. */
static int load_cell(const text_table *table, size_t line, size_t column, cell_text *cell) {
    if (line == 0)
        snprintf(cell->text, sizeof cell->text, "%s", table->headings[column]);
    else
        table->format_cell(table->state, line - 1, column, cell);
    mst_make_printable(cell->text);
    int width = 0;
    for (const char *byte = cell->text; *byte && width < MAX_COLUMN_WIDTH; byte++)
        width += (*byte & 0xc0) != 0x80;
    return width;
}

void print_text_table(FILE *stream, const text_table *table) {
    int widths[MAX_TEXT_COLUMN_COUNT] = {};
    size_t column_count = 0;
    cell_text cell;
    for (; column_count < MAX_TEXT_COLUMN_COUNT && table->headings[column_count]; column_count++)
        for (size_t line = 0; line <= table->row_count; line++) {
            int width = load_cell(table, line, column_count, &cell);
            if (width > widths[column_count]) widths[column_count] = width;
        }
    for (size_t line = 0; line <= table->row_count; line++) {
        for (size_t column = 0; column < column_count; column++) {
            int padding = widths[column] - load_cell(table, line, column, &cell);
            int left_padding = column < table->left_aligned_count ? 0 : padding;
            fprintf(stream, "  %*s%s%*s", left_padding, "", cell.text, padding - left_padding, "");
        }
        fputc('\n', stream);
    }
}

typedef struct {
    const mst_graph *graph;
    const mst_edge *edges;
} edge_list;

static void format_edge_cell(const void *state, size_t row, size_t column, cell_text *cell) {
    const edge_list *list = state;
    mst_edge edge = list->edges[row];
    if (column < 2)
        format_vertex(list->graph, column == 0 ? edge.u : edge.v, cell);
    else
        format_weight(list->graph, edge.weight, cell);
}

void print_edge_table(FILE *stream, const char *title, const mst_graph *graph,
                      const mst_edge *edges, size_t edge_count) {
    text_table table = {{"u", "v", "weight"},
                        mst_graph_get_names(graph) ? 2 : 0,
                        edge_count,
                        format_edge_cell,
                        &(edge_list){graph, edges}};
    fprintf(stream, "\n  %s\n", title);
    print_text_table(stream, &table);
}
