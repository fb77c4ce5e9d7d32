/* Random graphs, serialized in any format with random but valid syntax variations. */
#pragma once

#include "io/formats/read.h"

typedef enum {
    /* One line for each entry, which the GPU can parse and ranks can partition. */
    DIMACS_ARCS,
    DIMACS_EDGES,
    MATRIX_COORDINATES,
    WHITESPACE_LIST,
    COMMA_LIST,
    SEMICOLON_LIST,
    /* Text whose chunks are not just whole lines. */
    METIS,
    MATRIX_ARRAY,
    MULTILINE_LIST, /* CSV with a last column, whose variation is quoted lines that resemble rows */
    /* Binary. */
    ECL,
    GALOIS,
    SAMPLE_FORMAT_COUNT,
} sample_format;

enum { LINE_FORMAT_COUNT = METIS, TEXT_FORMAT_COUNT = ECL };

typedef enum { NO_WEIGHTS, INTEGER_WEIGHTS, REAL_WEIGHTS, WEIGHT_KIND_COUNT } weight_kind;

typedef struct {
    sample_format format;
    weight_kind weights; /* or the closest kind that the format supports */
    size_t vertex_count;
    size_t entry_count;        /* at least 1 */
    unsigned variation_period; /* each syntax variation has the probability 1 / this; 0 for none */
    bool is_corrupt;           /* corrupt a random entry, and some of those after it */
} sample_spec;

typedef struct {
    sample_spec spec;
    mst_edge *entries;  /* with the file's ids */
    uint64_t id_stride; /* all ids are multiples of it */
    char *bytes;
    size_t size;
    uint64_t first_error_line;
    const char *format_option; /* null if the content identifies the format */
} sample;

sample make_sample(sample_spec spec);
void free_sample(sample *graph);

static inline bool is_edge_list(sample_format format) {
    return (format >= WHITESPACE_LIST && format <= SEMICOLON_LIST) || format == MULTILINE_LIST;
}
