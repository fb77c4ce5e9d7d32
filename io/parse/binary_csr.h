/* The body of the binary formats: row ends, 32-bit targets and weights, one array after another. */
#pragma once

#include "io/parse/reader.h"

typedef struct {
    uint64_t vertex_count;
    uint64_t entry_count;
    unsigned offset_width;
    size_t padding_bytes;  /* between the targets and the weights; at most 8 */
    unsigned weight_width; /* 0 if there are no weights */
    mst_type weight_type;
    bool are_weights_optional;
    /* If not null, called concurrently with each block of `count` raw weights. */
    void (*inspect_weights)(void *state, const void *weights, size_t count);
    void *state;
} msti_binary_layout;

/* Sets `type` from a `name` such as "float32". Returns false if there is no such type. */
bool msti_parse_weight_type(const char *name, mst_type *type);

/* Reads the arrays. The input is positioned at the end offset of the first row. */
bool msti_read_binary_csr(msti_reader *reader, msti_binary_layout layout);
