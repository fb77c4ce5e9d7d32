/* The logic that both devices share to copy the upper triangle of a sorted CSR.
 *
 * Work is divided by merge path (Merrill and Garland, 2016), so neither hubs nor empty rows
 * unbalance it. The row starts and the entries form one sequence of slots, in which row r starts at
 * slot offsets[r] + r. A tile is a range of MSTI_TRIANGLE_TILE_SIZE slots. */
#pragma once

#include "graph/arrays/import_kernels.h"

/* ---- Row offsets from sorted sources. Item i is the boundary before entry i ---- */

typedef struct {
    mst_array sources;
    size_t entry_count;
    uint64_t vertex_count;
    uint32_t *offsets;
} msti_source_boundaries;

/* The rows that start at boundary `i` are [msti_get_next_row(i), msti_get_next_row(i + 1)). */
MSTI_HD uint64_t msti_get_next_row(const msti_source_boundaries *args, size_t i) {
    size_t index = MSTI_MIN(MSTI_MAX(i, 1), args->entry_count) - 1;
    uint64_t source = msti_load_integer(args->sources, index);
    if (i > args->entry_count) source = args->vertex_count;
    return i ? source + 1 : 0;
}

typedef msti_source_boundaries msti_check_sources_args;

/* One thread fills each gap between sources, so a long gap is also rejected. */
MSTI_HD void msti_check_sources_item(const msti_source_boundaries *args, size_t i,
                                     uint64_t *rejected_count) {
    enum { MAX_GAP = 1 << 16 };
    uint64_t begin = msti_get_next_row(args, i);
    uint64_t end = msti_get_next_row(args, i + 1);
    *rejected_count += (end < begin) | (end - begin > MAX_GAP) | ((end == 0) & (i == 0)) |
                       ((i == args->entry_count) & (end == begin));
}
MSTI_DEFINE_REDUCE_SPECIALIZED(msti_check_sources, 1, msti_is_contiguous(args.sources, MST_INT32))

typedef msti_source_boundaries msti_compress_sources_args;

enum { MSTI_BOUNDARIES_PER_GROUP = 4 };

/* An item is a group of boundaries, so that several loads are in flight. */
MSTI_HD void msti_compress_sources_item(const msti_source_boundaries *args, size_t group) {
    size_t first = group * MSTI_BOUNDARIES_PER_GROUP;
    uint32_t rows[MSTI_BOUNDARIES_PER_GROUP + 1];
    MSTI_UNROLL
    for (size_t k = 0; k <= MSTI_BOUNDARIES_PER_GROUP; k++)
        rows[k] = (uint32_t)msti_get_next_row(args, first + k);
    MSTI_UNROLL
    for (size_t k = 0; k < MSTI_BOUNDARIES_PER_GROUP; k++)
        for (uint32_t row = rows[k]; row < rows[k + 1]; row++)
            args->offsets[row] = (uint32_t)(first + k);
}
MSTI_DEFINE_FOR_EACH_SPECIALIZED(msti_compress_sources, msti_is_contiguous(args.sources, MST_INT32))

/* ---- The stream compaction ---- */

enum { MSTI_TRIANGLE_TILE_SIZE = 4096 };

/* The counts that the compaction returns. */
enum {
    MSTI_TRIANGLE_REJECTED, /* nonzero if an entry is invalid or out of order */
    MSTI_TRIANGLE_SELF_LOOPS,
    MSTI_TRIANGLE_ZERO_EDGES,
    MSTI_TRIANGLE_64_BIT_WEIGHTS,
    MSTI_TRIANGLE_EDGES,
    MSTI_TRIANGLE_FINGERPRINT, /* the sum of msti_get_entry_fingerprint, unless `symmetric` */
    MSTI_TRIANGLE_SUM_COUNT,
};

typedef struct {
    uint32_t first_row; /* the first that starts in or after the tile */
    uint32_t first_entry;
    /* The number of edges in earlier tiles on the host, and the look-back status on the GPU. */
    uint64_t prefix;
} msti_triangle_tile;

typedef struct {
    msti_arrays arrays; /* a CSR with valid offsets */
    msti_csr graph;     /* its `edge_count` is the capacity; further edges are only counted */
    size_t tile_count;
    msti_triangle_tile *tiles; /* has one more element, for the end */
    uint64_t *sums;
    uint64_t hash_keys[4]; /* random, for each call */
} msti_triangle;

typedef msti_triangle msti_find_tiles_args;

MSTI_HD void msti_find_tiles_item(const msti_triangle *args, size_t i) {
    uint32_t offset_count = args->graph.row_count + 1;
    size_t slot = MSTI_MIN(i * MSTI_TRIANGLE_TILE_SIZE, args->arrays.entry_count + offset_count);
    uint32_t row = MSTI_PARTITION_POINT(uint32_t, r, 0, offset_count,
                                        msti_load_integer(args->arrays.offsets, r) + r < slot);
    msti_triangle_tile tile = {row, (uint32_t)(slot - row), 0};
    args->tiles[i] = tile;
    if (i == 0) memset(args->sums, 0, MSTI_TRIANGLE_SUM_COUNT * sizeof *args->sums);
}
MSTI_DEFINE_FOR_EACH(msti_find_tiles)

/* Returns true if the entry before `tile` is in the last row that starts before it. */
MSTI_HD bool msti_continues_row(const msti_arrays *arrays, msti_triangle_tile tile) {
    return tile.first_row > 0 &&
           msti_load_integer(arrays->offsets, tile.first_row - 1) < tile.first_entry;
}

/* Returns true if the type of the weights guarantees that keys have 32 bits. */
MSTI_HD bool msti_has_32_bit_weights(const msti_arrays *arrays) {
    mst_array weights = arrays->weights;
    return !weights.data || weights.type == MST_INT32 || weights.type == MST_FLOAT32;
}

/* Adds the self-loop at entry `index` to `sums`. */
MSTI_HD void msti_add_self_loop(const msti_arrays *arrays, size_t index, uint32_t *sums) {
    sums[MSTI_TRIANGLE_SELF_LOOPS]++;
    sums[MSTI_TRIANGLE_REJECTED] |=
        msti_is_invalid_weight(arrays, msti_load_weight(arrays->weights, index));
}

MSTI_HD uint64_t msti_multiply_and_fold(uint64_t left, uint64_t right) {
    __uint128_t product = (__uint128_t)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Returns a keyed hash of entry `index`, which is in `row`, negated below the diagonal. The sum
 * over a symmetric matrix is 0. For any other matrix it is pseudorandom, so it is 0 with a
 * probability of about 2^-64. Looking up each edge's reverse would take three times as long as the
 * solve if neighbors have distant ids. */
MSTI_HD uint64_t msti_get_entry_fingerprint(const msti_triangle *args, uint32_t row, size_t index) {
    const uint64_t *keys = args->hash_keys;
    mst_array weights = args->arrays.weights;
    uint32_t target = msti_load_low_word(args->arrays.targets, index);
    uint64_t pair = (uint64_t)MSTI_MIN(row, target) << 32 | MSTI_MAX(row, target);
    uint64_t weight = weights.data ? msti_load_bits(weights, index) : 0;
    uint64_t hash = msti_multiply_and_fold(pair ^ keys[0], weight ^ keys[1]);
    hash = msti_multiply_and_fold(hash ^ keys[2], keys[3]);
    uint64_t sign_mask = 0 - (uint64_t)(target < row);
    return target == row ? 0 : (hash ^ sign_mask) - sign_mask;
}

/* Stores the key of `edge`, and adds its `weight` to `sums`. */
MSTI_HD void msti_store_edge_weight(const msti_triangle *args, size_t edge, msti_weight_bits weight,
                                    uint32_t *sums) {
    msti_key_encoding encoding = args->graph.encoding;
    sums[MSTI_TRIANGLE_REJECTED] |= msti_is_invalid_weight(&args->arrays, weight);
    sums[MSTI_TRIANGLE_ZERO_EDGES] += msti_is_zero_weight(weight, encoding.is_real);
    if (!msti_has_32_bit_weights(&args->arrays))
        sums[MSTI_TRIANGLE_64_BIT_WEIGHTS] += !msti_fits_32_bits(weight, encoding.is_real);
    msti_set_word(args->graph.keys, msti_get_key_width(encoding), edge,
                  msti_encode_key(weight, encoding));
}

/* Overwrites the fields of `args` that `weight_type` determines, so that a constant `weight_type`
 * specializes the code that follows. MSTI_ANY_TYPE changes nothing. */
enum { MSTI_ANY_TYPE = MSTI_TYPE_COUNT };
MSTI_HD void msti_assume_weight_type(msti_triangle *args, unsigned weight_type) {
    args->arrays.magnitudes = args->arrays.unweighted = false;
    args->arrays.offsets.stride = (uint32_t)args->arrays.offsets.stride;
    args->arrays.targets.stride = (uint32_t)args->arrays.targets.stride;
    if (weight_type == MSTI_ANY_TYPE) return;
    if (!args->arrays.weights.data) __builtin_unreachable();
    args->arrays.weights.type = (mst_type)weight_type;
    args->arrays.weights.stride = msti_get_type_width((mst_type)weight_type);
    args->graph.encoding.is_real = msti_is_real_type((mst_type)weight_type);
    if (msti_has_32_bit_weights(&args->arrays)) args->graph.encoding.is_32_bit = true;
}

/* Calls `function(weight_type, ...)` with a constant for msti_assume_weight_type. */
#define MSTI_DISPATCH_WEIGHT_TYPE(weights, function, ...)                                          \
    (msti_is_contiguous(weights, MST_INT32)     ? function(MST_INT32, __VA_ARGS__)                 \
     : msti_is_contiguous(weights, MST_FLOAT32) ? function(MST_FLOAT32, __VA_ARGS__)               \
     : msti_is_contiguous(weights, MST_FLOAT64) ? function(MST_FLOAT64, __VA_ARGS__)               \
                                                : function(MSTI_ANY_TYPE, __VA_ARGS__))

/* Fills the arrays of `args->graph`, and `args->sums`. It is asynchronous. */
MSTI_EXTERN void msti_copy_triangle_on_gpu(const msti_gpu *gpu, const msti_triangle *args);

/* ---- Sampling, to predict the key width ---- */

enum { MSTI_WEIGHT_SAMPLE_COUNT = 1024 };

typedef msti_arrays msti_sample_weights_args;

MSTI_HD void msti_sample_weights_item(const msti_arrays *arrays, size_t i, uint64_t *wide_count) {
    size_t index = i * arrays->entry_count / MSTI_WEIGHT_SAMPLE_COUNT;
    *wide_count +=
        !msti_fits_32_bits(msti_load_weight(arrays->weights, index), msti_has_real_weights(arrays));
}
MSTI_DEFINE_REDUCE(msti_sample_weights, 1)

/* ---- Renumbering: if the vertices are not declared, the nonempty rows are the vertices ---- */

typedef struct {
    mst_array input_offsets;
    const uint32_t *old_offsets;
    uint32_t *new_rows; /* for each old row */
    msti_csr graph;
} msti_keep_rows_args;

MSTI_HD bool msti_keep_rows_predicate(const msti_keep_rows_args *args, size_t row, uint64_t *sums) {
    return msti_load_low_word(args->input_offsets, row) !=
           msti_load_low_word(args->input_offsets, row + 1);
}

MSTI_HD void msti_keep_rows_item(const msti_keep_rows_args *args, size_t row, bool is_selected,
                                 size_t new_row) {
    args->new_rows[row] = (uint32_t)new_row;
    if (row == 0) args->graph.offsets[0] = 0;
    if (!is_selected) return;
    args->graph.ids[new_row] = row;
    args->graph.offsets[new_row + 1] = args->old_offsets[row + 1];
}
MSTI_DEFINE_SELECT(msti_keep_rows, 1)

typedef msti_keep_rows_args msti_renumber_endpoints_args;

MSTI_HD void msti_renumber_endpoints_item(const msti_keep_rows_args *args, size_t edge) {
    uint32_t source = args->new_rows[args->graph.sources[edge]];
    uint32_t target = args->new_rows[args->graph.targets[edge]];
    args->graph.sources[edge] = source;
    args->graph.targets[edge] = target;
}
MSTI_DEFINE_FOR_EACH(msti_renumber_endpoints)
