/* Vertices, weights and aligned tables, for the text summary. */
#pragma once

#include <stdio.h>

#include "mstool.h"

/* Holds any vertex name or number. */
typedef struct {
    char text[MST_MAX_NAME_BYTES + 1];
} cell_text;

/* These write to `cell`, and return its text. A name is not masked. */
char *format_vertex(const mst_graph *graph, uint64_t id, cell_text *cell);
char *format_weight(const mst_graph *graph, mst_weight weight, cell_text *cell);

enum { MAX_TEXT_COLUMN_COUNT = 10 };

typedef struct {
    const char *headings[MAX_TEXT_COLUMN_COUNT]; /* unused ones are null */
    size_t left_aligned_count; /* of leading columns; the others are aligned right */
    size_t row_count;
    void (*format_cell)(const void *state, size_t row, size_t column, cell_text *cell);
    const void *state;
} text_table;

/* Prints `table` with an indent, and with control characters masked. */
void print_text_table(FILE *stream, const text_table *table);

/* Prints an empty line, `title`, and a table of the `edge_count` `edges` of `graph`. */
void print_edge_table(FILE *stream, const char *title, const mst_graph *graph,
                      const mst_edge *edges, size_t edge_count);
