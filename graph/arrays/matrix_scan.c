#include "graph/arrays/matrix_scan.h"

#include <inttypes.h>

#include "graph/arrays/strided_array.h"

enum {
    BLOCK_SIZE = 512,
    MIN_CELLS_PER_THREAD = 1 << 17,
    CELLS_PER_STEP = 1 << 25, /* on each thread, between two progress reports */
    PENDING_ENTRIES_PER_VERTEX = 2,
};

typedef struct {
    const msti_dense_matrix *matrix;
    msti_sparsifier *sparsifier;
    size_t next_index; /* in the permuted order of the rows */
    size_t max_pending_count;
} scan_job;

typedef struct {
    uint64_t row;
    uint64_t first_column;
    uint32_t count; /* at most BLOCK_SIZE */
    const char *values;
} cell_block;

MSTI_HD uint64_t get_id(const msti_dense_matrix *matrix, uint64_t index) {
    return matrix->ids ? matrix->ids[index] : index;
}

MSTI_HD msti_weight_bits load_weight(const msti_dense_matrix *matrix, mst_type type,
                                     const cell_block *block, size_t index) {
    mst_array values = {block->values, type, matrix->values.stride};
    msti_weight_bits weight = msti_convert_weight((mst_array){matrix, type, 0}, /* not absent */
                                                  msti_load_bits(values, index));
    if (!matrix->magnitudes || type == MST_UINT64) return weight;
    if (msti_is_real_type(type)) return weight & ~MSTI_SIGN64;
    return weight >> 63 ? 0 - weight : weight;
}

/* The loop that sees every cell. Writes the indices of those that pass the root bounds, or are out
 * of range, to `selected`, and returns their number. */
MSTI_HD uint32_t select_cells(msti_dense_matrix matrix, mst_type type,
                              const msti_sparsifier *sparsifier, cell_block block,
                              uint32_t *selected) {
    const uint64_t *bounds = sparsifier->index.root_bounds;
    msti_key_encoding encoding = {msti_is_real_type(type), sparsifier->options.maximum, false};
    uint64_t row_bound = bounds[get_id(&matrix, block.row)];
    bool is_unsigned = type == MST_UINT64 || (type == MST_INT64 && matrix.magnitudes);
    uint32_t count = 0;
    for (uint32_t i = 0; i < block.count; i++) {
        msti_weight_bits weight = load_weight(&matrix, type, &block, i);
        uint64_t column_bound = bounds[get_id(&matrix, block.first_column + i)];
        selected[count] = i;
        count += (msti_encode_key(weight, encoding) <= MSTI_MAX(row_bound, column_bound)) |
                 (is_unsigned && weight >> 63);
    }
    return count;
}

MSTI_HD bool scan_typed_block(const scan_job *job, mst_type type, cell_block block) {
    const msti_dense_matrix matrix = *job->matrix;
    uint32_t selected[BLOCK_SIZE];
    mst_edge entries[BLOCK_SIZE];
    bool has_bounds = job->sparsifier->index.vertex_count > 0;
    uint32_t count =
        has_bounds ? select_cells(matrix, type, job->sparsifier, block, selected) : block.count;
    msti_edge_batch batch = {.entries = entries, .is_real = msti_is_real_type(type)};
    for (uint32_t i = 0; i < count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): `count` are selected */
        uint32_t index = has_bounds ? selected[i] : i;
        uint64_t column = block.first_column + index;
        msti_weight_bits weight = load_weight(&matrix, type, &block, index);
        if (column == block.row || (batch.is_real && msti_is_nan(weight))) continue;
        if (weight >> 63 && (type == MST_UINT64 || matrix.magnitudes))
            return msti_set_input_error(job->sparsifier->host->error, 0,
                                        "the weight between the indices %" PRIu64 " and %" PRIu64
                                        " does not fit in a signed 64-bit integer",
                                        block.row, column);
        entries[batch.count++] =
            (mst_edge){get_id(&matrix, block.row), get_id(&matrix, column), {.bits = weight}};
    }
    return msti_add_to_sparsifier(job->sparsifier, &batch);
}

static bool scan_block(const scan_job *job, cell_block block) {
    switch (job->matrix->values.type) {
    case MST_INT32:
        return scan_typed_block(job, MST_INT32, block);
    case MST_UINT32:
        return scan_typed_block(job, MST_UINT32, block);
    case MST_FLOAT32:
        return scan_typed_block(job, MST_FLOAT32, block);
    case MST_INT64:
        return scan_typed_block(job, MST_INT64, block);
    case MST_UINT64:
        return scan_typed_block(job, MST_UINT64, block);
    default:
        return scan_typed_block(job, MST_FLOAT64, block);
    }
}

static bool scan_row(const scan_job *job, uint64_t row) {
    const msti_dense_matrix *matrix = job->matrix;
    size_t stride = matrix->values.stride;
    uint64_t first_column = msti_get_first_column(matrix->shape, row);
    uint64_t length = msti_get_row_length(matrix->shape, row);
    size_t offset = matrix->is_condensed ? msti_get_row_offset(matrix->shape, row) * stride
                                         : row * matrix->row_stride + first_column * stride;
    for (uint64_t i = 0; i < length; i += BLOCK_SIZE) {
        cell_block block = {row, first_column + i, (uint32_t)MSTI_MIN(length - i, BLOCK_SIZE),
                            (const char *)matrix->values.data + offset + i * stride};
        if (!scan_block(job, block)) return false;
    }
    return true;
}

static bool needs_reduction(const scan_job *job) {
    return msti_count_pending_entries(job->sparsifier) >= job->max_pending_count;
}

/* The rows are permuted, since in sorted data each row could replace the whole forest. */
static void scan_rows(void *state, size_t task_index, unsigned worker) {
    scan_job *job = state;
    uint64_t size = job->matrix->shape.size;
    for (uint64_t cell_count = 0; cell_count < CELLS_PER_STEP && !needs_reduction(job);
         cell_count += size) {
        size_t index = __atomic_fetch_add(&job->next_index, 1, __ATOMIC_RELAXED);
        if (index >= size || !scan_row(job, msti_permute_row(index, size))) return;
    }
}

bool msti_scan_matrix(const msti_dense_matrix *matrix, msti_sparsifier *sparsifier) {
    msti_device *host = sparsifier->host;
    uint64_t size = matrix->shape.size;
    size_t thread_count = MSTI_MIN(msti_count_cells(matrix->shape) / MIN_CELLS_PER_THREAD + 1,
                                   msti_pool_get_size(host->pool));
    scan_job job = {matrix, sparsifier, 0, PENDING_ENTRIES_PER_VERTEX * size};
    while (job.next_index < size) {
        if (!msti_report_step(host, "scanning the matrix", (double)job.next_index / (double)size))
            return false;
        msti_pool_run(host->pool, thread_count, scan_rows, &job);
        if (msti_has_error(host->error)) return false;
        if ((needs_reduction(&job) || job.next_index >= size) &&
            !msti_reduce_entries(sparsifier, size))
            return false;
    }
    return true;
}
