#include "api/arrays.h"

#include <inttypes.h>

#include "pipeline/array_loader.h"

typedef enum { INTEGERS_ONLY, ANY_TYPE } allowed_types;

/* Copies `given` to `column` with an explicit stride. An absent array leaves `column` unchanged. */
static void validate_column(msti_error *error, mst_array given, const char *name,
                            allowed_types types, mst_array *column) {
    if (!given.data) return;
    if ((unsigned)given.type >= MSTI_TYPE_COUNT) {
        msti_set_error(error, MST_BAD_ARGUMENT, "%s has an unknown type", name);
        return;
    }
    size_t width = msti_get_type_width(given.type);
    if (types == INTEGERS_ONLY && msti_is_real_type(given.type))
        msti_set_error(error, MST_BAD_ARGUMENT, "%s must have an integer type", name);
    if (((uintptr_t)given.data | given.stride) % width != 0)
        msti_set_error(error, MST_BAD_ARGUMENT, "%s is not aligned for its type", name);
    *column = (mst_array){given.data, given.type, given.stride ? given.stride : width};
}

static bool validate_layout(msti_error *error, const mst_arrays *options) {
    bool is_csr = options->offsets.data != nullptr;
    if (is_csr && options->sources.data)
        return msti_set_error(error, MST_BAD_ARGUMENT, "sources and offsets cannot go together");
    if (options->entries && (!options->targets.data || (!is_csr && !options->sources.data)))
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "entries need targets, and sources or offsets");
    uint64_t max_vertex_count = is_csr ? MSTI_MAX_ROWS : INT64_MAX;
    if (options->vertices > max_vertex_count)
        return msti_set_input_error(error, 0, "%" PRIu64 " vertices exceed the limit of %" PRIu64,
                                    options->vertices, max_vertex_count);
    if (options->on_gpu && options->device == MST_CPU)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "arrays on the GPU cannot be solved on the CPU");
    return true;
}

bool msti_validate_arrays(mst_context *context, const mst_arrays *given, mst_arrays *options,
                          msti_arrays *arrays) {
    msti_error *error = &context->runtime.error;
    if (!given) return msti_set_error(error, MST_BAD_ARGUMENT, "the arrays are NULL");
    if (!msti_load_options(error, options, given) || !validate_layout(error, options)) return false;
    if (options->on_gpu) options->device = MST_GPU;
    bool declared = options->vertices || options->offsets.data;
    *arrays = (msti_arrays){.entry_count = options->entries,
                            .vertex_count = declared ? options->vertices : MSTI_SIGN64,
                            .has_declared_vertices = declared,
                            .on_gpu = options->on_gpu,
                            .magnitudes = options->magnitudes,
                            .unweighted = options->unweighted,
                            .drop_zeros = options->drop_zeros,
                            .symmetric = options->symmetric};
    /* Only the first error is recorded. */
    validate_column(error, options->sources, "sources", INTEGERS_ONLY, &arrays->sources);
    validate_column(error, options->offsets, "offsets", INTEGERS_ONLY, &arrays->offsets);
    validate_column(error, options->targets, "targets", INTEGERS_ONLY, &arrays->targets);
    validate_column(error, options->weights, "weights", ANY_TYPE, &arrays->weights);
    return !msti_has_error(error);
}

mst_status mst_graph_from_arrays(mst_context *context, const mst_arrays *arrays,
                                 mst_graph **graph) {
    mst_arrays options;
    msti_arrays input;
    *graph = nullptr;
    if (msti_validate_arrays(context, arrays, &options, &input)) {
        mst_graph loaded = {.context = context, .requested_device = options.device};
        if (msti_load_arrays(&context->runtime, &options, &input, &loaded.csr, &loaded.info))
            *graph = msti_create_graph(&loaded, nullptr);
    }
    return msti_finish_call(context, nullptr);
}
