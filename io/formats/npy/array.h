/* The header and the values of a .npy file. */
#pragma once

#include "io/parse/reader.h"

#define MSTI_NPY_MAGIC "\x93NUMPY"
#define MSTI_TRUNCATED_ARRAY_MESSAGE "the array has fewer values than its shape; it is truncated"

typedef struct {
    uint64_t row_count;
    uint64_t column_count; /* 1 for a vector */
    bool is_vector;
    bool is_fortran_order;
    char kind;       /* 'f', 'i', 'u' or 'b' */
    unsigned width;  /* of a value, in bytes: 1, 2, 4 or 8 */
    bool is_swapped; /* big-endian */
    uint64_t offset; /* of the first value, in a seekable input */
} msti_npy_array;

/* Consumes the header. Fails unless the array has one or two dimensions, and a numeric type. */
bool msti_read_npy_header(msti_reader *reader, msti_npy_array *array);
/* Returns all values as they are stored, in memory from malloc, or null on failure. */
char *msti_read_npy_values(msti_reader *reader, msti_npy_array array);

/* Returns the value at `bytes` as a double if its kind is 'f', and otherwise as an integer. */
static inline msti_weight_bits msti_load_npy_value(msti_npy_array array, const char *bytes) {
    union {
        uint64_t bits;
        float single;
        _Float16 half;
    } value = {};
    switch (array.width) { /* constant sizes avoid a call */
    case 1:
        memcpy(&value, bytes, 1);
        break;
    case 2:
        memcpy(&value, bytes, 2);
        break;
    case 4:
        memcpy(&value, bytes, 4);
        break;
    default:
        memcpy(&value, bytes, 8);
        break;
    }
    unsigned shift = (64 - 8 * array.width) % 64;
    if (array.is_swapped) value.bits = __builtin_bswap64(value.bits) >> shift;
    if (array.kind == 'i') return (uint64_t)((int64_t)(value.bits << shift) >> shift);
    if (array.kind != 'f' || array.width == 8) return value.bits;
    return msti_double_to_bits(array.width == 4 ? (double)value.single : (double)value.half);
}

static inline double msti_load_npy_real(msti_npy_array array, const char *bytes) {
    msti_weight_bits value = msti_load_npy_value(array, bytes);
    if (array.kind == 'f') return msti_bits_to_double(value);
    return array.kind == 'i' ? (double)(int64_t)value : (double)value;
}
