#include "graph/arrays/import.h"

#include <inttypes.h>
#include <stdio.h>

#include "graph/arrays/import_kernels.h"
#include "graph/weight_rule.h"

/* A host batch fits in cache. A GPU batch is large enough to amortize its synchronizations. */
enum { HOST_BATCH_SIZE_PER_THREAD = 1 << 16, GPU_BATCH_SIZE = 1 << 22, HOST_GROUP_SIZE = 1024 };
/* If more than one entry in this many is far, finding their reverses costs more than sorting. */
enum { FAR_ENTRY_RATIO = 16 };

/* ---- Error messages ---- */

typedef struct {
    uint64_t value; /* as from msti_load_integer */
    char text[24];
} printable_integer;

/* Gives 0 for an absent array. If the download fails, its error takes precedence over the input
 * error that the caller then sets. */
static printable_integer download_integer(msti_device *device, mst_array array, size_t index) {
    printable_integer integer = {};
    if (array.data)
        msti_download(device, &integer.value, msti_get_element_address(array, index),
                      msti_get_type_width(array.type));
    if (array.type == MST_INT32) integer.value = (uint64_t)(int64_t)(int32_t)integer.value;
    if (array.type == MST_UINT64)
        snprintf(integer.text, sizeof integer.text, "%" PRIu64, integer.value);
    else
        snprintf(integer.text, sizeof integer.text, "%" PRId64, (int64_t)integer.value);
    return integer;
}

static bool reject_entry(msti_device *device, const msti_arrays *arrays, size_t index) {
    const mst_array endpoints[] = {arrays->sources, arrays->targets};
    for (size_t i = 0; i < MSTI_LENGTH(endpoints); i++) {
        printable_integer id = download_integer(device, endpoints[i], index);
        if (id.value >= arrays->vertex_count)
            return msti_set_input_error(device->error, 0,
                                        "entry %zu: vertex %s is outside 0..%" PRIu64, index,
                                        id.text, arrays->vertex_count - 1);
    }
    if (msti_is_real_type(arrays->weights.type))
        return msti_set_input_error(device->error, 0, "entry %zu: the weight is NaN", index);
    printable_integer weight = download_integer(device, arrays->weights, index);
    return msti_set_input_error(
        device->error, 0, "entry %zu: the %s %s does not fit in a signed 64-bit integer", index,
        arrays->weights.type == MST_UINT64 ? "weight" : "magnitude of", weight.text);
}

/* ---- Staging ---- */

static msti_validation *create_validation(msti_device *device) {
    msti_validation *validation = msti_alloc(device, 1, sizeof *validation);
    if (validation) msti_fill(device, validation, 0xff, sizeof *validation);
    return validation;
}

static bool validate_offsets(const msti_staged_arrays *staged) {
    msti_device *device = staged->device;
    const msti_arrays *arrays = &staged->arrays;
    uint64_t invalid_count = 0;
    if (!msti_count_invalid_offsets(device, *arrays, arrays->vertex_count + 1, &invalid_count))
        return false;
    if (invalid_count == 0) return true;
    msti_find_invalid_offset_args args = {*arrays, create_validation(device)};
    if (!args.validation) return false;
    msti_find_invalid_offset(device, args, arrays->vertex_count + 1);
    msti_validation result;
    bool ok = msti_download(device, &result, args.validation, sizeof result);
    msti_free(device, args.validation);
    if (!ok) return false;
    size_t row = result.first_invalid_index;
    if (row == MSTI_NO_INDEX) row = 0; /* another thread has changed the offsets */
    printable_integer offset = download_integer(device, arrays->offsets, row);
    return msti_set_input_error(
        device->error, 0,
        "offsets[%zu] is %s, but the offsets must be nondecreasing from 0 to the entry count, %zu",
        row, offset.text, arrays->entry_count);
}

/* Copies the `count` elements of `array` to `*copy` on `device`, and points `array` there. */
static bool upload_array(msti_device *device, mst_array *array, size_t count, void **copy) {
    if (!array->data || count == 0) return true;
    size_t bytes = (count - 1) * array->stride + msti_get_type_width(array->type);
    *copy = msti_alloc(device, bytes, 1);
    if (!*copy) return false;
    msti_copy(device, *copy, array->data, bytes);
    array->data = *copy;
    return msti_synchronize(device);
}

bool msti_stage_arrays(msti_device *device, const msti_arrays *arrays, msti_staged_arrays *staged) {
    *staged = (msti_staged_arrays){.device = device, .arrays = *arrays};
    mst_array *inputs[] = {&staged->arrays.sources, &staged->arrays.offsets,
                           &staged->arrays.targets, &staged->arrays.weights};
    bool needs_upload = device->gpu && !arrays->on_gpu;
    for (size_t i = 0; needs_upload && i < MSTI_LENGTH(inputs); i++) {
        size_t count =
            inputs[i] == &staged->arrays.offsets ? arrays->vertex_count + 1 : arrays->entry_count;
        if (!upload_array(device, inputs[i], count, &staged->device_copies[i])) return false;
    }
    return arrays->offsets.data ? validate_offsets(staged) : true;
}

void msti_free_staged_arrays(msti_staged_arrays *staged) {
    for (size_t i = 0; i < MSTI_LENGTH(staged->device_copies); i++)
        msti_free(staged->device, staged->device_copies[i]);
    *staged = (msti_staged_arrays){};
}

/* ---- Batches ---- */

static msti_weight_rule get_weight_rule(const msti_arrays *arrays) {
    mst_read_options options = {.magnitudes = arrays->magnitudes,
                                .drop_zeros = arrays->drop_zeros,
                                .unweighted = arrays->unweighted};
    return msti_select_weight_rule(&options, false);
}

static bool import_batch(msti_device *device, msti_batch_import *batch,
                         msti_indexed_batch *output) {
    const msti_arrays *arrays = &batch->arrays;
    if (batch->rows) msti_expand_offsets(device, *batch, batch->count);
    uint64_t far_count = 0;
    msti_validation result;
    if (!msti_validate_entries(device, *batch, batch->count, &far_count)) return false;
    if (!msti_download(device, &result, batch->validation, sizeof result)) return false;
    if (result.first_invalid_index != MSTI_NO_INDEX)
        return reject_entry(device, arrays, result.first_invalid_index);
    batch->skips_far_rows = far_count > batch->count / FAR_ENTRY_RATIO; /* for the next batch */

    msti_select_flagged_args select_args = {batch->flags, batch->relative_indices, batch->count};
    msti_selection selection;
    selection.count = batch->count;
    if (batch->relative_indices) {
        if (!msti_select_flagged_count(device, select_args, batch->count, &selection)) return false;
        if (!msti_select_flagged_emit(device, select_args, &selection)) return false;
        msti_gather_entries(device, *batch, selection.count);
    }
    msti_apply_weight_rule_args rule_args = {
        batch->entries, msti_is_real_type(arrays->weights.type), get_weight_rule(arrays)};
    if (rule_args.rule != MSTI_KEEP_WEIGHTS)
        msti_apply_weight_rule(device, rule_args, selection.count);
    uint64_t max_id =
        arrays->has_declared_vertices ? arrays->vertex_count - 1 : ~result.complemented_max;
    *output = (msti_indexed_batch){{batch->entries, selection.count, max_id,
                                    msti_has_real_weights(arrays), device->gpu != nullptr},
                                   batch->first_index,
                                   batch->relative_indices};
    return true;
}

bool msti_for_each_array_batch(const msti_staged_arrays *staged, msti_batch_callback *callback,
                               void *state) {
    msti_device *device = staged->device;
    const msti_arrays *arrays = &staged->arrays;
    size_t capacity = device->gpu ? GPU_BATCH_SIZE
                                  : HOST_BATCH_SIZE_PER_THREAD * msti_pool_get_size(device->pool);
    if (arrays->max_batch_size) capacity = arrays->max_batch_size;
    capacity = MSTI_MIN(capacity, arrays->entry_count);
    msti_batch_import batch = {.arrays = *arrays,
                               .group_size = device->gpu ? 1 : HOST_GROUP_SIZE,
                               .validation = create_validation(device)};
    if (!batch.validation) return false;
    batch.entries = msti_alloc(device, capacity,
                               sizeof *batch.entries + sizeof *batch.relative_indices +
                                   sizeof *batch.rows + sizeof *batch.flags);
    bool ok = batch.entries != nullptr;
    if (ok && (arrays->offsets.data || arrays->symmetric)) {
        batch.relative_indices = (uint32_t *)(batch.entries + capacity);
        batch.rows = arrays->offsets.data ? batch.relative_indices + capacity : nullptr;
        batch.flags = (uint8_t *)(batch.relative_indices + 2 * capacity);
    }
    for (; ok && batch.first_index < arrays->entry_count; batch.first_index += capacity) {
        msti_indexed_batch output;
        batch.count = MSTI_MIN(capacity, arrays->entry_count - batch.first_index);
        ok = import_batch(device, &batch, &output);
        if (ok) ok = callback(state, device, &output);
    }
    msti_free(device, batch.entries);
    msti_free(device, batch.validation);
    return ok;
}

static bool add_to_builder(void *builder, msti_device *device, const msti_indexed_batch *input) {
    msti_run slice;
    if (!msti_reserve_batch(builder, &input->batch, &slice)) return false;
    msti_store_batch(device, &input->batch, slice);
    return true;
}

bool msti_build_by_sorting(msti_staged_arrays *input, bool maximum, msti_csr *graph) {
    msti_device *device = input->device;
    const msti_arrays *arrays = &input->arrays;
    bool is_weighted = arrays->weights.data && get_weight_rule(arrays) != MSTI_UNIT_WEIGHTS;
    msti_builder builder = {.host = device,
                            .gpu = device,
                            .is_weighted = is_weighted,
                            .estimated_entry_count = arrays->entry_count};
    msti_vertex_set vertices = {.is_declared = arrays->has_declared_vertices,
                                .count = arrays->has_declared_vertices ? arrays->vertex_count : 0};
    msti_build_options options = {.maximum = maximum,
                                  .drop_zeros = arrays->drop_zeros,
                                  .is_real = msti_has_real_weights(arrays)};
    bool ok = msti_for_each_array_batch(input, add_to_builder, &builder);
    msti_free_staged_arrays(input);
    if (ok) ok = msti_build_csr(&builder, device, vertices, options, graph);
    msti_clear_builder(&builder);
    return ok;
}
