#include "pipeline/array_export.h"

#include "pipeline/array_loader.h"
#include "pipeline/output_set.h"

/* Like msti_add_output, for a copy of `column`, which may be absent. */
static void *add_column_output(msti_output_set *outputs, void *array, mst_array column,
                               size_t count, const char *name) {
    if (!column.data) return nullptr;
    return msti_add_output(outputs, array, count, msti_get_type_width(column.type), name);
}

static void fill_indices(const msti_forest *forest, const msti_arrays *input, void *stream,
                         uint64_t *indices) {
    msti_device *device = forest->graph->device;
    msti_staged_arrays staged;
    if (!msti_wait_for_arrays(device, input, stream)) return;
    if (msti_stage_arrays(device, input, &staged))
        msti_find_input_indices(&staged, forest->graph, forest->edge_indices, forest->edge_count,
                                indices);
    msti_free_staged_arrays(&staged);
}

void msti_export_columns(msti_forest *forest, const mst_columns *columns, const msti_arrays *input,
                         void *input_stream) {
    msti_device *device = forest->graph->device;
    size_t count = forest->edge_count;
    msti_output_set outputs = msti_open_outputs(device, columns->on_gpu, columns->stream);
    msti_edge_columns edges;
    edges.u = msti_add_output(&outputs, columns->u, count, sizeof *columns->u, "u");
    edges.v = msti_add_output(&outputs, columns->v, count, sizeof *columns->v, "v");
    edges.weights =
        msti_add_output(&outputs, columns->weights, count, sizeof(mst_weight), "weights");
    uint64_t *indices =
        msti_add_output(&outputs, columns->indices, count, sizeof *indices, "indices");
    if (msti_has_error(device->error)) goto done;
    if (!columns->unsorted && !msti_sort_forest(forest)) goto done;
    if (!msti_fill_edge_columns(forest->graph, forest->edge_indices, count, forest->is_sorted,
                                edges))
        goto done;
    if (indices) fill_indices(forest, input, input_stream, indices);
done:
    msti_close_outputs(&outputs);
}

void msti_export_entries(const msti_forest *forest, const msti_arrays *input, void *stream,
                         msti_extracted_arrays output) {
    msti_device *device = forest->graph->device;
    size_t count = forest->edge_count;
    msti_staged_arrays staged;
    if (!msti_wait_for_arrays(device, input, stream)) return;
    if (msti_stage_arrays(device, input, &staged)) {
        msti_output_set outputs = msti_open_outputs(device, input->on_gpu, stream);
        const msti_arrays *arrays = &staged.arrays;
        bool is_csr = arrays->offsets.data != nullptr;
        output.rows =
            add_column_output(&outputs, output.rows, is_csr ? arrays->offsets : arrays->sources,
                              is_csr ? arrays->vertex_count + 1 : count, "rows");
        output.targets =
            add_column_output(&outputs, output.targets, arrays->targets, count, "targets");
        output.weights =
            add_column_output(&outputs, output.weights, arrays->weights, count, "weights");
        if (!msti_has_error(device->error))
            msti_extract_entries(&staged, forest->graph, forest->edge_indices, count, output);
        msti_close_outputs(&outputs);
    }
    msti_free_staged_arrays(&staged);
}
