/* Element access for an mst_array. Its stride must be nonzero. */
#pragma once

#include "core/bits.h"
#include "graph/weight.h"

enum { MSTI_TYPE_COUNT = MST_FLOAT64 + 1 };

/* Contiguous arrays with the input's element types. Any of them may be null. */
typedef struct {
    void *rows; /* the sources, or the offsets if the input is a CSR */
    void *targets;
    void *weights;
} msti_extracted_arrays;

/* Edges as a structure of arrays. Any of them may be null. */
typedef struct {
    uint64_t *u;
    uint64_t *v;
    msti_weight_bits *weights;
} msti_edge_columns;

/* Returns the size of an element in bytes. */
MSTI_HD unsigned msti_get_type_width(mst_type type) {
    return type < MST_INT64 ? 4 : 8;
}

MSTI_HD bool msti_is_real_type(mst_type type) {
    return type == MST_FLOAT32 || type == MST_FLOAT64;
}

/* Returns true if `array` is present, has `type`, and has no gaps between elements. */
MSTI_HD bool msti_is_contiguous(mst_array array, mst_type type) {
    return array.data && array.type == type && array.stride == msti_get_type_width(type);
}

MSTI_HD const void *msti_get_element_address(mst_array array, size_t index) {
    return (const char *)array.data + index * array.stride;
}

/* Returns the element's bits, zero-extended. */
MSTI_HD uint64_t msti_load_bits(mst_array array, size_t index) {
    return msti_get_word(msti_get_element_address(array, index), msti_get_type_width(array.type),
                         0);
}

/* Sign-extends signed types, so a negative element gives 2^63 or more. */
MSTI_HD uint64_t msti_load_integer(mst_array array, size_t index) {
    if (array.type != MST_INT32) return msti_load_bits(array, index);
    return (uint64_t)(int64_t)*(const int32_t *)msti_get_element_address(array, index);
}

/* Returns the low 32 bits of an integer element, which come first in memory. */
MSTI_HD uint32_t msti_load_low_word(mst_array array, size_t index) {
    return *(const uint32_t *)msti_get_element_address(array, index);
}

/* Converts the `bits` of an element of `array`. Returns the integer 1 if `array` is absent. */
MSTI_HD msti_weight_bits msti_convert_weight(mst_array array, uint64_t bits) {
    uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    if (!array.data) return 1;
    if (array.type == MST_FLOAT32) return msti_double_to_bits(value);
    return array.type == MST_INT32 ? (uint64_t)(int64_t)(int32_t)word : bits;
}

MSTI_HD msti_weight_bits msti_load_weight(mst_array array, size_t index) {
    return msti_convert_weight(array, array.data ? msti_load_bits(array, index) : 0);
}

/* A validated mst_arrays. */
typedef struct {
    size_t entry_count;
    uint64_t vertex_count; /* if not declared, an exclusive bound on the ids */
    bool has_declared_vertices;
    mst_array sources; /* absent in a CSR */
    mst_array offsets; /* present only in a CSR */
    mst_array targets;
    mst_array weights;
    bool on_gpu;
    bool magnitudes;
    bool unweighted;
    bool drop_zeros;
    bool symmetric;        /* entries below the diagonal are ignored */
    size_t max_batch_size; /* 0 for the default */
} msti_arrays;

MSTI_HD bool msti_has_real_weights(const msti_arrays *arrays) {
    return arrays->weights.data && !arrays->unweighted && msti_is_real_type(arrays->weights.type);
}
