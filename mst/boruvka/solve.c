#include "mst/boruvka/solve.h"

#include "mst/boruvka/plan.h"
#include "mst/boruvka/setup_kernels.h"
#include "mst/boruvka/tiles.h"

enum { MAX_SCRATCH_ARRAYS = 10 };

/* The temporary arrays of one solve, which are freed together. */
typedef struct {
    msti_device *device;
    void *arrays[MAX_SCRATCH_ARRAYS];
    size_t array_count;
    bool has_failed; /* after one allocation fails, the rest are skipped */
} scratch_list;

static void *alloc_scratch(scratch_list *scratch, size_t count, size_t size) {
    void *array = scratch->has_failed ? nullptr : msti_alloc(scratch->device, count, size);
    scratch->has_failed = array == nullptr;
    scratch->arrays[scratch->array_count++] = array;
    return array;
}

static bool alloc_solver_arrays(scratch_list *scratch, msti_solver *solver) {
    size_t vertex_count = solver->vertex_count;
    /* The counters directly precede the active edges, so that one fill clears both them and slot 0,
     * which must be readable. */
    size_t counter_slots = msti_round_up(sizeof *solver->counters, 256) / sizeof(msti_active_edge);
    solver->counters =
        alloc_scratch(scratch, counter_slots + solver->edge_count + 1, sizeof(msti_active_edge));
    solver->min_edges[0] = alloc_scratch(scratch, vertex_count, sizeof(uint64_t));
    solver->parents = alloc_scratch(scratch, 2 * vertex_count, sizeof(uint32_t));
    solver->min_edges[1] = alloc_scratch(scratch, vertex_count / 2, sizeof(uint64_t));
    solver->active_counts = alloc_scratch(scratch, solver->segment_count, sizeof(uint32_t));
    if (solver->initial_phase != MSTI_PHASE_CSR_ROUND || msti_is_gpu(scratch->device))
        solver->labels = alloc_scratch(scratch, vertex_count, sizeof(uint32_t));
    if (solver->initial_phase == MSTI_PHASE_LIGHT_EDGES)
        solver->largest_component_bitmap =
            alloc_scratch(scratch, msti_divide_up(vertex_count, 32), sizeof(uint32_t));
    if (scratch->has_failed) return false;
    solver->active_edges = (msti_active_edge *)solver->counters + counter_slots;
    msti_fill(scratch->device, solver->counters, 0, (counter_slots + 1) * sizeof(msti_active_edge));
    return true;
}

/* Per vertex: 1.5 minimum edges, two parents, a label, a forest edge and a bit of the bitmap. */
uint64_t msti_estimate_solver_bytes(uint64_t vertex_count, uint64_t edge_count,
                                    bool has_wide_keys) {
    return vertex_count * (12 + 8 + 4 + 4) + vertex_count / 8 +
           edge_count * (sizeof(msti_active_edge) + (has_wide_keys ? sizeof(uint32_t) : 0));
}

/* Points `quantizer` at a copy of its splitters, if it has any, on the solver's device. */
static bool upload_splitters(scratch_list *scratch, msti_quantizer *quantizer) {
    if (!quantizer->splitters) return true;
    uint64_t *splitters = alloc_scratch(scratch, MSTI_MAX_SPLITTERS, sizeof *splitters);
    if (!splitters) return false;
    msti_copy(scratch->device, splitters, quantizer->splitters,
              MSTI_MAX_SPLITTERS * sizeof *splitters);
    quantizer->splitters = splitters;
    return true;
}

static bool quantize_keys(scratch_list *scratch, msti_solver *solver, const uint64_t *wide_keys,
                          msti_quantizer quantizer) {
    uint32_t *keys = alloc_scratch(scratch, solver->edge_count, sizeof *keys);
    if (!keys || !upload_splitters(scratch, &quantizer)) return false;
    msti_quantize_keys(scratch->device, (msti_quantize_keys_args){wide_keys, quantizer, keys},
                       solver->edge_count);
    solver->keys = keys;
    solver->wide_keys = wide_keys;
    return true;
}

static bool contract_tiles(msti_device *device, const msti_solver *solver) {
    msti_fill(device, solver->labels, 0xff, solver->vertex_count * sizeof *solver->labels);
    msti_find_boundary_keys_args args = {solver->sources,    solver->targets,   solver->keys,
                                         solver->edge_count, solver->tile_bits, solver->labels};
    msti_find_boundary_keys(device, args,
                            msti_divide_up(solver->edge_count, MSTI_BOUNDARY_EDGES_PER_ITEM));
    if (!msti_is_gpu(device)) return msti_contract_tiles_on_host(device, solver);
    msti_contract_tiles_on_gpu(device->gpu, solver);
    return true;
}

bool msti_compute_forest(const msti_csr *graph, const msti_strategy *strategy,
                         msti_forest *forest) {
    msti_device *device = graph->device;
    *forest = (msti_forest){.graph = graph};
    forest->edge_indices =
        msti_alloc(device, MSTI_MIN(graph->row_count, graph->edge_count), sizeof(uint32_t));
    if (!forest->edge_indices) return false;
    if (graph->edge_count == 0) return true;
    if (graph->is_forest) {
        forest->edge_count = graph->edge_count;
        msti_select_all_edges(device, (msti_select_all_edges_args){forest->edge_indices},
                              graph->edge_count);
        return msti_synchronize(device);
    }

    msti_solver solver = {.vertex_count = graph->row_count,
                          .edge_count = graph->edge_count,
                          .offsets = graph->offsets,
                          .sources = graph->sources,
                          .targets = graph->targets,
                          .keys = graph->keys,
                          .forest_edges = forest->edge_indices};
    msti_key_plan key_plan = {};
    if (!msti_plan_solve(graph, strategy, &solver, &key_plan)) return false;

    bool ok = false;
    scratch_list scratch = {.device = device};
    if (!alloc_solver_arrays(&scratch, &solver)) goto done;
    if (!upload_splitters(&scratch, &solver.tile_quantizer)) goto done;
    if (!graph->encoding.is_32_bit &&
        !quantize_keys(&scratch, &solver, graph->keys, key_plan.quantizer))
        goto done;
    if (solver.initial_phase == MSTI_PHASE_TILES && !contract_tiles(device, &solver)) goto done;
    if (msti_is_gpu(device))
        msti_run_boruvka_on_gpu(device->gpu, &solver);
    else
        msti_run_boruvka_on_host(device, &solver);
    ok = msti_download(device, &forest->edge_count, &solver.counters->forest_edge_count,
                       sizeof forest->edge_count);
done:
    for (size_t i = 0; i < scratch.array_count; i++)
        msti_free(device, scratch.arrays[i]);
    return ok;
}
