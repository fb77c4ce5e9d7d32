/* The kernels that validate the caller's arrays and convert them to batches of entries. */
#pragma once

#include "core/atomics.h"
#include "core/bits.h"
#include "core/device/primitives.h"
#include "core/search.h"
#include "graph/arrays/strided_array.h"
#include "graph/build/builder.h"

#define MSTI_NO_INDEX UINT64_MAX

/* The condition of the specialized host loops: a CSR with SciPy's default types. Each term, even a
 * redundant one, removes a branch from those loops. */
MSTI_HD bool msti_is_scipy_csr(const msti_arrays *arrays) {
    return msti_is_contiguous(arrays->offsets, MST_INT32) &&
           msti_is_contiguous(arrays->targets, MST_INT32) &&
           msti_is_contiguous(arrays->weights, MST_FLOAT64) && !arrays->sources.data &&
           arrays->has_declared_vertices && !arrays->unweighted;
}

/* Both fields start with all bits set, and are updated by an atomic minimum. */
typedef struct {
    uint64_t first_invalid_index;
    uint64_t complemented_max; /* of the ids */
} msti_validation;

MSTI_HD void msti_update_max(msti_validation *validation, uint64_t value) {
    if (MSTI_UNLIKELY(~value < msti_atomic_load_u64(&validation->complemented_max)))
        msti_atomic_min_u64(&validation->complemented_max, ~value);
}

MSTI_HD bool msti_is_invalid_offset(const msti_arrays *arrays, size_t row) {
    uint64_t offset = msti_load_integer(arrays->offsets, row);
    uint64_t previous = msti_load_integer(arrays->offsets, MSTI_MAX(row, 1) - 1);
    return (offset < previous) | (offset > (row ? arrays->entry_count : 0)) |
           ((row == arrays->vertex_count) & (offset != arrays->entry_count));
}

typedef msti_arrays msti_count_invalid_offsets_args;

MSTI_HD void msti_count_invalid_offsets_item(const msti_arrays *arrays, size_t row,
                                             uint64_t *invalid_count) {
    *invalid_count += msti_is_invalid_offset(arrays, row);
}
MSTI_DEFINE_REDUCE_SPECIALIZED(msti_count_invalid_offsets, 1,
                               msti_is_contiguous(args.offsets, MST_INT32))

typedef struct {
    msti_arrays arrays;
    msti_validation *validation;
} msti_find_invalid_offset_args;

MSTI_HD void msti_find_invalid_offset_item(const msti_find_invalid_offset_args *args, size_t row) {
    if (msti_is_invalid_offset(&args->arrays, row))
        msti_atomic_min_u64(&args->validation->first_invalid_index, row);
}
MSTI_DEFINE_FOR_EACH(msti_find_invalid_offset)

/* The import of one batch: the `count` entries from `first_index`. */
typedef struct {
    msti_arrays arrays;
    size_t first_index;
    size_t count;
    size_t group_size;   /* this many entries of a CSR share one row search; a power of two */
    bool skips_far_rows; /* do not search far rows for reverse entries, to avoid cache misses */
    msti_validation *validation;
    uint32_t *rows;             /* the row of each entry; null unless the input is a CSR */
    uint8_t *flags;             /* 1 for each entry to keep; null if all are kept */
    uint32_t *relative_indices; /* of the flagged entries; null likewise */
    mst_edge *entries;
} msti_batch_import;

typedef msti_batch_import msti_expand_offsets_args;

/* Sets `rows`. The first item of each group scatters the rows that start within the group, and
 * then computes their running maximum. */
MSTI_HD void msti_expand_offsets_item(const msti_batch_import *batch, size_t begin) {
    if (begin & (batch->group_size - 1)) return;
    mst_array offsets = batch->arrays.offsets;
    size_t end = MSTI_MIN(begin + batch->group_size, batch->count);
    uint32_t next_row =
        MSTI_PARTITION_POINT(uint32_t, i, 1, (uint32_t)batch->arrays.vertex_count,
                             msti_load_integer(offsets, i) <= batch->first_index + begin);
    uint32_t row = next_row - 1;
    for (size_t i = begin; i < end; i++)
        batch->rows[i] = 0;
    for (;; next_row++) {
        size_t row_begin = msti_load_integer(offsets, next_row) - batch->first_index;
        if (row_begin >= end) break;
        batch->rows[row_begin] = next_row;
    }
    for (size_t i = begin; i < end; i++)
        batch->rows[i] = row = MSTI_MAX(row, batch->rows[i]);
}
MSTI_DEFINE_FOR_EACH_SPECIALIZED(msti_expand_offsets, msti_is_scipy_csr(&args.arrays))

MSTI_HD mst_edge msti_load_entry(const msti_batch_import *batch, size_t relative_index) {
    const msti_arrays *arrays = &batch->arrays;
    size_t index = batch->first_index + relative_index;
    mst_edge entry = {batch->rows ? batch->rows[relative_index]
                                  : msti_load_integer(arrays->sources, index),
                      msti_load_integer(arrays->targets, index),
                      {.bits = msti_load_weight(arrays->weights, index)}};
    return entry;
}

/* Returns true if `weight` is used, and it is NaN, or it or its magnitude overflows int64_t. */
MSTI_HD bool msti_is_invalid_weight(const msti_arrays *arrays, msti_weight_bits weight) {
    if (arrays->unweighted && !arrays->drop_zeros) return false;
    if (msti_is_real_type(arrays->weights.type)) return msti_is_nan(weight);
    if (arrays->weights.type == MST_UINT64) return weight >= MSTI_SIGN64;
    return weight == MSTI_SIGN64 && arrays->magnitudes && !arrays->unweighted;
}

/* Returns the index of the first entry equal to `entry` among the first `max_length` of the CSR's
 * row entry.u, or MSTI_NO_INDEX. It compares a window of targets at a time, because a loop that
 * exits at the first match would mispredict its branch. */
MSTI_HD uint64_t msti_find_in_row(const msti_arrays *arrays, mst_edge entry, size_t max_length) {
    enum { WINDOW_SIZE = 4 };
    size_t begin = msti_load_integer(arrays->offsets, entry.u);
    size_t end = msti_load_integer(arrays->offsets, entry.u + 1);
    for (end = MSTI_MIN(end, begin + max_length); begin < end; begin += WINDOW_SIZE) {
        unsigned match_mask = 0;
        MSTI_UNROLL
        for (unsigned k = 0; k < WINDOW_SIZE; k++)
            match_mask |=
                (msti_load_integer(arrays->targets, MSTI_MIN(begin + k, end - 1)) == entry.v) << k;
        for (; match_mask; match_mask &= match_mask - 1) {
            size_t index = begin + msti_count_trailing_zeros(match_mask);
            if (index >= end) continue;
            msti_weight_bits weight = msti_load_weight(arrays->weights, index);
            if (weight == entry.weight.bits ||
                msti_is_zero_weight(weight | entry.weight.bits,
                                    msti_is_real_type(arrays->weights.type)))
                return index;
        }
    }
    return MSTI_NO_INDEX;
}

/* Returns true if a short search finds the reverse of `entry` in an earlier row of the CSR.
 * Omitting such entries halves a sparse symmetric matrix, and may leave it already sorted. Adds 1
 * to `far_count` if that row is too distant to be in cache. */
MSTI_HD bool msti_has_earlier_reverse(const msti_batch_import *batch, mst_edge entry,
                                      uint64_t *far_count) {
    enum { MAX_SEARCH_LENGTH = 12, MAX_NEAR_DISTANCE = 1 << 16 };
    if (entry.u <= entry.v) return false;
    bool is_far = entry.u - entry.v > MAX_NEAR_DISTANCE;
    *far_count += is_far;
    if (is_far && batch->skips_far_rows) return false;
    mst_edge reverse = {entry.v, entry.u, entry.weight};
    return msti_find_in_row(&batch->arrays, reverse, MAX_SEARCH_LENGTH) != MSTI_NO_INDEX;
}

/* Sets all bits of `id` below its top four, so that ascending ids rarely update the maximum. */
MSTI_HD uint64_t msti_round_up_id(uint64_t id) {
    return id | UINT64_MAX >> 4 >> (64 - msti_get_bit_length(id | 1));
}

typedef msti_batch_import msti_validate_entries_args;

/* Updates `validation`, and sets `flags` or, if all entries are kept, `entries`. */
MSTI_HD void msti_validate_entries_item(const msti_batch_import *batch, size_t i,
                                        uint64_t *far_count) {
    mst_edge entry = msti_load_entry(batch, i);
    uint64_t larger_id = MSTI_MAX(entry.u, entry.v);
    bool is_ignored = batch->arrays.symmetric && entry.v < entry.u;
    bool is_invalid = larger_id >= batch->arrays.vertex_count ||
                      (msti_is_invalid_weight(&batch->arrays, entry.weight.bits) && !is_ignored);
    if (MSTI_UNLIKELY(is_invalid))
        msti_atomic_min_u64(&batch->validation->first_invalid_index, batch->first_index + i);
    if (!batch->arrays.has_declared_vertices)
        msti_update_max(batch->validation, msti_round_up_id(larger_id));
    if (!batch->flags)
        batch->entries[i] = entry;
    else if (batch->arrays.symmetric || is_invalid || !batch->rows)
        batch->flags[i] = !is_ignored;
    else
        batch->flags[i] = !msti_has_earlier_reverse(batch, entry, far_count);
}
MSTI_DEFINE_REDUCE_SPECIALIZED(msti_validate_entries, 1,
                               msti_is_scipy_csr(&args.arrays) && args.rows && args.flags)

/* Lists the indices of the nonzero flags, in ascending order. */
typedef struct {
    const uint8_t *flags;
    uint32_t *indices; /* has `count` elements */
    size_t count;
} msti_select_flagged_args;

MSTI_HD bool msti_select_flagged_predicate(const msti_select_flagged_args *args, size_t i,
                                           uint64_t *sums) {
    return args->flags[i];
}

/* The unselected indices fill the array from its end, which avoids a branch. */
MSTI_HD void msti_select_flagged_item(const msti_select_flagged_args *args, size_t i,
                                      bool is_selected, size_t output_index) {
    size_t distance_to_end = args->count - 1 - i;
    args->indices[output_index + (distance_to_end & ((size_t)is_selected - 1))] = (uint32_t)i;
}
MSTI_DEFINE_SELECT(msti_select_flagged, 1)

typedef msti_batch_import msti_gather_entries_args;

MSTI_HD void msti_gather_entries_item(const msti_batch_import *batch, size_t i) {
    batch->entries[i] = msti_load_entry(batch, batch->relative_indices[i]);
}
MSTI_DEFINE_FOR_EACH_SPECIALIZED(msti_gather_entries, msti_is_scipy_csr(&args.arrays) && args.rows)
