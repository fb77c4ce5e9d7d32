#include <inttypes.h>
#include <stdlib.h>

#include "api/graph.h"
#include "graph/arrays/strided_array.h"
#include "pipeline/matrix_loader.h"

static bool check_permutation(msti_error *error, const uint32_t *ids, uint64_t count) {
    bool *is_used = msti_calloc(error, count + 1, sizeof *is_used);
    if (!is_used) return false;
    uint64_t index = 0;
    for (; index < count && ids[index] < count && !is_used[ids[index]]; index++)
        is_used[ids[index]] = true;
    free(is_used);
    if (index == count) return true;
    return msti_set_error(error, MST_BAD_ARGUMENT,
                          "ids[%" PRIu64 "] is %" PRIu32
                          ", which is repeated or not below %" PRIu64,
                          index, ids[index], count);
}

static bool validate_distances(msti_error *error, const mst_distances *options) {
    mst_array values = options->values;
    if (options->vertices > MSTI_MAX_ROWS)
        return msti_set_input_error(error, 0, "%" PRIu64 " vertices exceed the limit of %" PRIu32,
                                    options->vertices, MSTI_MAX_ROWS);
    if (!values.data && options->vertices > 1)
        return msti_set_error(error, MST_BAD_ARGUMENT, "values.data is NULL");
    if ((unsigned)values.type >= MSTI_TYPE_COUNT)
        return msti_set_error(error, MST_BAD_ARGUMENT, "values has an unknown type");
    uintptr_t address_bits = (uintptr_t)values.data | values.stride | options->row_stride;
    if (address_bits % msti_get_type_width(values.type) != 0)
        return msti_set_error(error, MST_BAD_ARGUMENT, "values is not aligned for its type");
    return !options->ids || check_permutation(error, options->ids, options->vertices);
}

static msti_dense_matrix describe_matrix(const mst_distances *options) {
    msti_dense_matrix matrix = {.shape = {.size = options->vertices},
                                .values = options->values,
                                .is_condensed = options->condensed,
                                .magnitudes = options->magnitudes,
                                .ids = options->ids};
    size_t stride = options->values.stride;
    if (!stride) stride = msti_get_type_width(options->values.type);
    size_t row_stride = options->row_stride ? options->row_stride : options->vertices * stride;
    /* The transpose is the same graph, so a column-major matrix is also read sequentially. */
    bool is_transposed = !options->condensed && row_stride < stride;
    matrix.values.stride = is_transposed ? row_stride : stride;
    matrix.row_stride = is_transposed ? stride : row_stride;
    if (options->condensed || options->symmetric || options->vertices < 2) {
        matrix.shape.part = is_transposed ? MSTI_LOWER_TRIANGLE : MSTI_UPPER_TRIANGLE;
        matrix.shape.omits_diagonal = true;
    }
    return matrix;
}

mst_status mst_graph_from_distances(mst_context *context, const mst_distances *distances,
                                    mst_graph **graph) {
    msti_error *error = &context->runtime.error;
    mst_distances options;
    *graph = nullptr;
    if (!distances) {
        msti_set_error(error, MST_BAD_ARGUMENT, "distances is NULL");
    } else if (msti_load_options(error, &options, distances) &&
               validate_distances(error, &options)) {
        msti_dense_matrix matrix = describe_matrix(&options);
        mst_graph loaded = {.context = context, .requested_device = options.device};
        if (msti_load_matrix(&context->runtime, &options, &matrix, &loaded.csr, &loaded.info))
            *graph = msti_create_graph(&loaded, nullptr);
    }
    return msti_finish_call(context, nullptr);
}
