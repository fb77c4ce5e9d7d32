#include "pipeline/array_loader.h"

#include "core/clock.h"
#include "core/device/user_memory.h"
#include "graph/arrays/triangle.h"
#include "pipeline/cpu_fallback.h"
#include "pipeline/device_selection.h"
#include "pipeline/memory_budget.h"
#include "pipeline/required_memory.h"

bool msti_wait_for_arrays(const msti_device *device, const msti_arrays *arrays, void *stream) {
    if (!arrays->on_gpu || !msti_is_gpu(device)) return true;
    const struct {
        const void *data;
        const char *name;
    } columns[] = {{arrays->offsets.data, "offsets"},
                   {arrays->sources.data, "sources"},
                   {arrays->targets.data, "targets"},
                   {arrays->weights.data, "weights"}};
    /* Without entries, only the offsets are read. */
    for (size_t i = 0; i < (arrays->entry_count ? MSTI_LENGTH(columns) : 1); i++)
        if (columns[i].data &&
            !msti_gpu_check_pointer(device->gpu, columns[i].data, columns[i].name))
            return false;
    return msti_gpu_synchronize_stream(device->gpu, stream);
}

/* The arrays have not been read, so this assumes distinct edges and, if the vertices are not
 * declared, distinct endpoints. */
static uint64_t estimate_required_bytes(const msti_arrays *arrays) {
    uint64_t endpoint_count = 2 * arrays->entry_count;
    uint64_t id_count = arrays->has_declared_vertices ? arrays->vertex_count : endpoint_count;
    return msti_estimate_in_core_bytes((msti_graph_size){
        .entry_count = arrays->entry_count,
        .max_id = id_count,
        .max_distinct_ids = endpoint_count,
        .vertices = {.is_declared = arrays->has_declared_vertices, .count = id_count},
        .is_weighted = arrays->weights.data != nullptr,
        .has_64_bit_keys = msti_has_real_weights(arrays)});
}

/* The caller frees `graph`, even on failure. */
static bool build_csr(msti_device *device, const msti_arrays *arrays, bool maximum,
                      msti_csr *graph) {
    *graph = (msti_csr){.device = device};
    msti_staged_arrays staged;
    bool ok = msti_stage_arrays(device, arrays, &staged);
    if (ok) ok = msti_build_from_triangle(&staged, maximum, graph);
    if (ok && !graph->is_input_triangle) ok = msti_build_by_sorting(&staged, maximum, graph);
    msti_free_staged_arrays(&staged);
    return ok;
}

static bool build_graph(msti_device_selection *selection, const mst_arrays *options,
                        const msti_arrays *arrays, msti_csr *csr, mst_graph_info *info) {
    uint64_t bytes = estimate_required_bytes(arrays);
    msti_device *device = msti_select_device(selection, arrays->entry_count, bytes);
    if (!device) return false;
    if (!msti_check_budget(selection->runtime, device, "solving these arrays", bytes, 0))
        return false;
    if (!msti_wait_for_arrays(device, arrays, options->stream)) return false;
    double start_ms = msti_get_time_ms();
    if (!build_csr(device, arrays, options->maximum, csr)) {
        msti_synchronize(device); /* a kernel may still be reading the arrays */
        msti_free_csr(csr);
        return false;
    }
    *info = (mst_graph_info){.format = arrays->offsets.data ? "csr" : "arrays",
                             .device = device->gpu ? MST_GPU : MST_CPU,
                             .vertices = csr->vertices.count,
                             .ids_declared = arrays->has_declared_vertices,
                             .entries = arrays->entry_count,
                             .weighted = arrays->weights.data && !arrays->unweighted,
                             .real = csr->encoding.is_real,
                             .edges = csr->edge_count,
                             .loops = csr->self_loop_count,
                             .zero_edges = csr->zero_edge_count,
                             .conflicts = csr->conflict_count,
                             .startup_ms = selection->startup_ms,
                             .build_ms = msti_get_time_ms() - start_ms};
    return true;
}

bool msti_load_arrays(msti_runtime *runtime, const mst_arrays *options, const msti_arrays *arrays,
                      msti_csr *csr, mst_graph_info *info) {
    msti_device_selection selection = {.runtime = runtime, .requested = options->device};
    while (!build_graph(&selection, options, arrays, csr, info)) {
        if (!msti_fall_back_to_host(runtime, selection.requested, &runtime->error)) return false;
        selection.requested = MST_CPU;
    }
    return true;
}
