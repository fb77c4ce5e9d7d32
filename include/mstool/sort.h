/* Sorting, merging and top-k. */
#ifndef MSTOOL_SORT_H
#define MSTOOL_SORT_H

#include "types.h"

MST_BEGIN_DECLARATIONS

/* Keys, and a value for each unless `value_bytes` is 0. Arrays are aligned as their items are. */
typedef struct {
    void *keys;
    void *values;
    size_t count;
} mst_items;

typedef enum {
    MST_RADIX,    /* stable, and the fastest */
    MST_MERGE,    /* stable */
    MST_BITONIC,  /* a sorting network: not stable, and needs no scratch */
    MST_ODD_EVEN, /* Batcher's odd-even merge sort: likewise */
} mst_sort_method;

/* Floating-point keys are in IEEE 754's total order: -NaN, -inf, ..., -0, 0, ..., inf, NaN.
 *
 * On the GPU, a call that is given enough scratch is asynchronous on `stream`. Any other call
 * returns when its work is complete. */
typedef struct {
    size_t size;
    mst_device memory; /* MST_GPU if the arrays and the scratch are there, and not on the host */
    mst_type key_type;
    unsigned value_bytes; /* 4 or 8, where there are values or indices */
    bool descending;      /* equal keys still keep their order */
    mst_sort_method method;
    void *stream;  /* a cudaStream_t; NULL is CUDA's default stream */
    void *scratch; /* if it is too small, the context allocates the rest */
    size_t scratch_bytes;
} mst_sort_options;

/* Each array of `output` is either that of `input`, or does not overlap it; `input` is then
 * unchanged. */
mst_status mst_sort(mst_context *context, mst_items input, mst_items output,
                    const mst_sort_options *options);

/* Both inputs are sorted, and `output` does not overlap them. Among equal keys, those of `first`
 * come first. */
mst_status mst_merge_sorted(mst_context *context, mst_items first, mst_items second,
                            mst_items output, const mst_sort_options *options);

/* Fills `top` with the last top.count items of a stable sort of `keys`, in reverse order. These are
 * the largest keys, or with `descending` the smallest, and the larger index wins a tie. The values
 * of `top` are the indices. Either of its arrays may be NULL. */
mst_status mst_top_k(mst_context *context, const void *keys, size_t count, mst_items top,
                     const mst_sort_options *options);

/* These return the scratch bytes for a call on `count` items in all, or 0 if `options` is
 * invalid. */
size_t mst_sort_scratch(size_t count, const mst_sort_options *options);
size_t mst_merge_scratch(size_t count, const mst_sort_options *options);
size_t mst_top_k_scratch(size_t count, size_t k, const mst_sort_options *options);

MST_END_DECLARATIONS
#endif
