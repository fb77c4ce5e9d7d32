#include "pipeline/batch/solver.h"

#include <stdlib.h>

#include "pipeline/batch/budget.h"
#include "pipeline/cpu_fallback.h"

static bool has_failed(const msti_batch_solver *solver) {
    return msti_has_error(&solver->runtime->error);
}

static bool select_device(msti_batch_solver *solver) {
    if (solver->device) return true;
    msti_graph_size size = msti_get_input_size(solver);
    solver->selection->has_sparse_ids = msti_has_sparse_ids(size);
    solver->device = msti_select_device(solver->selection, size.entry_count,
                                        msti_estimate_min_budget(solver, size));
    solver->vertices = solver->file->vertices;
    return solver->device != nullptr;
}

/* Selects the device. If batches will be needed, it raises both budgets to their maximum. */
static bool plan_batches(msti_batch_solver *solver, bool has_more_input) {
    if (msti_is_batched(solver)) return true;
    if (!select_device(solver)) return false;
    uint64_t bytes =
        msti_estimate_in_core_bytes(msti_get_batch_size(solver, solver->input.entry_count));
    if (!msti_fits_budget(solver, solver->device, bytes) || has_more_input ||
        msti_exceeds_edge_limit(solver)) {
        msti_update_budget(solver, solver->device, UINT64_MAX / 2);
        msti_update_budget(solver, &solver->runtime->host, UINT64_MAX / 2);
    }
    return true;
}

/* Frees all entries and everything that batches use, and enters `state`. */
static void discard_entries(msti_batch_solver *solver, msti_batch_state state) {
    msti_builder *input = &solver->input;
    msti_close_solver_thread(&solver->thread);
    msti_close_cycle_filter(&solver->filter);
    msti_clear_builder(&solver->batch);
    msti_clear_builder(&solver->forest.entries);
    solver->forest = (msti_partial_forest){};
    msti_builder empty_input = {.host = &solver->runtime->host,
                                .gpu = &solver->runtime->gpu_device,
                                .is_weighted = input->is_weighted,
                                .estimated_entry_count = input->estimated_entry_count};
    msti_clear_builder(input);
    *input = empty_input;
    msti_close_name_ranking(&solver->ranking);
    solver->name_bytes = 0;
    msti_close_device(&solver->input_host);
    msti_close_device(&solver->input_gpu);
    if (msti_is_batched(solver)) msti_arena_end_first_fit(&solver->device->arena);
    solver->state = state;
}

void msti_reset_batch_solver(msti_batch_solver *solver) {
    discard_entries(solver, MSTI_IN_CORE);
    /* Queued uploads must not overwrite what the parser's streams store next. */
    if (solver->selection->buffers_on_gpu) msti_synchronize(&solver->runtime->gpu_device);
    free(solver->sketch);
    solver->sketch = nullptr;
    solver->dropped_size = (msti_graph_size){};
    solver->device = nullptr;
}

/* ---- Insufficient memory ---- */

/* Adds the buffered entries to `dropped_size` and the sketch, drops them, and enters `state`. */
static bool count_and_drop_input(msti_batch_solver *solver, msti_batch_state state) {
    if (solver->sketch && !msti_add_to_sketch(solver->sketch, &solver->input, solver->input.host))
        return false;
    msti_graph_size size = msti_get_input_size(solver);
    size.entry_count += solver->dropped_size.entry_count;
    size.max_distinct_ids = 2 * size.entry_count;
    size.max_id = MSTI_MAX(size.max_id, solver->dropped_size.max_id);
    size.has_64_bit_keys |= solver->dropped_size.has_64_bit_keys;
    solver->dropped_size = size;
    solver->input.estimated_entry_count = size.entry_count;
    discard_entries(solver, state);
    return true;
}

/* Sets the error if the header's vertex count is representative. Otherwise, starts counting. */
static void abandon_batches(msti_batch_solver *solver) {
    msti_graph_size size = msti_get_batch_size(solver, solver->input.entry_count);
    if (solver->file->interner) {
        msti_set_name_memory_error(solver, solver->device);
        return;
    }
    if (solver->vertices.is_declared &&
        solver->vertices.count / 2 <= solver->file->declared_entry_count) {
        msti_set_vertex_memory_error(solver, size, solver->vertices.count);
        return;
    }
    solver->dropped_size = size;
    solver->sketch = msti_create_sketch(&solver->runtime->error);
    if (solver->sketch &&
        msti_add_to_sketch(solver->sketch, &solver->forest.entries, &solver->runtime->host))
        count_and_drop_input(solver, MSTI_COUNTING_VERTICES);
}

/* ---- Batches. A function here may return false without an error, in MSTI_COUNTING_VERTICES. */

static void reserve_slab(msti_batch_solver *solver) {
    solver->slab_bytes = msti_compute_slab_bytes(solver);
    msti_arena_begin_first_fit(&solver->device->arena, solver->slab_bytes);
    if (solver->state == MSTI_IN_CORE) solver->state = MSTI_BATCHED;
}

static bool move_forest(msti_batch_solver *solver, msti_device *device) {
    msti_builder *forest = &solver->forest.entries;
    msti_builder moved = {};
    bool ok = msti_move_entries(forest, forest->entry_count, device, &moved);
    msti_clear_builder(forest);
    *forest = moved;
    return ok;
}

/* For when not even the smallest batch fits: continues on the host, or abandons the batches. */
static bool handle_slab_overflow(msti_batch_solver *solver) {
    msti_runtime *runtime = solver->runtime;
    msti_error cause = {.status = MST_GPU_ERROR,
                        .hints = solver->gpu_budget.is_capped ? MST_HINT_MEMORY : 0,
                        .message = "the vertices no longer fit in GPU memory"};
    if (solver->device == &runtime->host ||
        !msti_fall_back_to_host(runtime, solver->selection->requested, &cause)) {
        abandon_batches(solver);
        return false;
    }
    msti_arena *gpu_arena = &solver->device->arena;
    solver->device = &runtime->host;
    reserve_slab(solver);
    bool ok = move_forest(solver, solver->device);
    msti_arena_end_first_fit(gpu_arena);
    return ok;
}

static bool batch_fits(const msti_batch_solver *solver, size_t input_count, size_t bytes) {
    msti_graph_size size = msti_get_batch_size(solver, input_count);
    return size.entry_count <= MSTI_MAX_EDGES && msti_estimate_in_core_bytes(size) <= bytes;
}

/* Moves the partial forest, and as many buffered entries as fit, to `solver->batch`. */
static bool load_batch(msti_batch_solver *solver) {
    msti_builder *input = &solver->input;
    msti_builder *forest = &solver->forest.entries;
    if (solver->state == MSTI_IN_CORE) {
        if (!msti_divide_budget(solver)) return false;
        reserve_slab(solver);
    }
    size_t count = MSTI_MIN(msti_get_min_batch_entries(forest->entry_count), input->entry_count);
    while (!batch_fits(solver, count, msti_get_max_slab_bytes(solver)))
        if (!handle_slab_overflow(solver)) return false;
    if (batch_fits(solver, input->entry_count, solver->slab_bytes)) count = input->entry_count;
    for (size_t step = input->entry_count - count; step > 0; step /= 2)
        while (count + step <= input->entry_count &&
               batch_fits(solver, count + step, solver->slab_bytes))
            count += step;

    /* The batch is always two runs, at the front of the slab. Their merge is stored after them and
     * the CSR then replaces them, which leaves the solver one contiguous free range. */
    msti_builder *first = forest->entry_count ? forest : input;
    msti_builder *second = count ? input : forest;
    size_t total_count = forest->entry_count + count;
    size_t first_count = first == second ? total_count / 2 : forest->entry_count;
    if (!msti_restore_name_keys(&solver->ranking, forest) ||
        !msti_move_entries(first, first_count, solver->device, &solver->batch) ||
        !msti_move_entries(second, total_count - first_count, solver->device, &solver->batch))
        return false;
    return msti_apply_name_ranks(&solver->ranking, solver->file->interner, &solver->batch);
}

static bool sparsify_entries(msti_batch_solver *solver, msti_builder *entries) {
    return msti_sparsify_batch(entries, solver->device, msti_include_id_zero(solver->vertices),
                               solver->build_options, &solver->forest);
}

static void *run_batch_job(void *solver) {
    sparsify_entries(solver, &((msti_batch_solver *)solver)->batch);
    return nullptr;
}

/* Entries may stay buffered only in one run, since each run keeps its whole capacity allocated. */
static bool is_input_drained(const msti_batch_solver *solver, size_t max_remaining) {
    return solver->input.entry_count <= max_remaining && solver->input.run_count <= 1;
}

/* Solves batches until the input is drained. The last batch is loaded, but not solved. */
static bool drain_input(msti_batch_solver *solver, size_t max_remaining) {
    msti_join_solver_thread(&solver->thread);
    while (!has_failed(solver) && load_batch(solver)) {
        if (is_input_drained(solver, max_remaining)) return true;
        sparsify_entries(solver, &solver->batch);
    }
    return false;
}

/* Opens and applies the cycle filter, if the batches are solved on the host and the ids suit it. */
static bool open_filter(msti_batch_solver *solver) {
    msti_builder *input = &solver->input;
    /* The rest of an edge list may have larger ids. */
    uint64_t max_id = solver->vertices.is_declared ? msti_include_id_zero(solver->vertices).count
                                                   : MSTI_MIN(input->max_id, UINT32_MAX) * 5 / 4;
    size_t id_limit = solver->input_bytes / MSTI_FILTER_DIVISOR / sizeof *solver->filter.bounds;
    uint64_t root = 0;
    if (solver->device->gpu || max_id >= MSTI_MIN(id_limit, UINT32_MAX)) return true;
    if (!msti_choose_filter_root(input, &root) || root > max_id) return true;
    if (!msti_open_cycle_filter(&solver->filter, &solver->input_host, max_id + 1, root,
                                input->is_weighted, solver->build_options))
        return false;
    /* The first pass mostly computes the bounds, and the second drops entries by them. */
    msti_filter_builder(&solver->filter, input);
    msti_filter_builder(&solver->filter, input);
    return true;
}

/* Allocates the slab again, while the partial forest is kept on the host. The input buffer and the
 * batch must be empty. */
static void reallocate_slab(msti_batch_solver *solver) {
    msti_runtime *runtime = solver->runtime;
    solver->input_host.arena.max_reserved_bytes = solver->input_gpu.arena.max_reserved_bytes =
        solver->input_bytes;
    msti_arena_trim(&runtime->gpu_device.arena);
    msti_arena_trim(&runtime->host.arena);
    if (!move_forest(solver, &solver->input_host)) return;
    reserve_slab(solver);
    move_forest(solver, solver->device);
    msti_arena_trim(&solver->input_host.arena);
}

/* Goes from MSTI_IN_CORE to MSTI_PIPELINED. */
static void start_pipelining(msti_batch_solver *solver) {
    msti_runtime *runtime = solver->runtime;
    if (!plan_batches(solver, true) || !msti_divide_budget(solver)) return;
    solver->input_host = msti_clone_device(&runtime->host);
    solver->input_gpu = msti_clone_device(&runtime->gpu_device);
    if (!open_filter(solver) || !drain_input(solver, 0)) return;
    if (!sparsify_entries(solver, &solver->batch)) return;

    /* The in-core entries exceeded the input buffer's budget, so the first slab was too small. */
    solver->state = MSTI_PIPELINED;
    solver->input.host = &solver->input_host;
    solver->input.gpu = &solver->input_gpu;
    reallocate_slab(solver);
}

/* Solves the buffered entries, and gives a part of the slab's memory to the names. */
static void shrink_slab(msti_batch_solver *solver) {
    if (!drain_input(solver, 0) || !sparsify_entries(solver, &solver->batch)) return;
    if (!msti_divide_budget(solver)) return;
    if (msti_get_filter_bytes(solver) > solver->input_bytes / MSTI_FILTER_DIVISOR)
        msti_close_cycle_filter(&solver->filter);
    reallocate_slab(solver);
}

static void start_next_batch(msti_batch_solver *solver) {
    size_t max_remaining = solver->input.max_entry_count / 2;
    msti_filter_builder(&solver->filter, &solver->input);
    if (is_input_drained(solver, max_remaining)) return;
    if (drain_input(solver, max_remaining))
        msti_start_solver_thread(&solver->thread, solver->device, run_batch_job, solver);
}

void msti_process_buffered_entries(msti_batch_solver *solver) {
    if (msti_is_batched(solver) && msti_have_names_exceeded_margin(solver)) {
        shrink_slab(solver);
    } else if (msti_is_batched(solver)) {
        start_next_batch(solver);
    } else if (solver->state != MSTI_IN_CORE) {
        count_and_drop_input(solver, solver->state);
        if (solver->file->interner && !msti_fits_host_budget(solver, 0))
            msti_set_name_memory_error(solver, &solver->runtime->host);
    } else if (msti_exceeds_edge_limit(solver) ||
               !msti_fits_in_core(solver, msti_get_input_device(solver)) ||
               !msti_fits_host_budget(solver, 0)) {
        if (solver->forest_only)
            start_pipelining(solver);
        else
            count_and_drop_input(solver, MSTI_COUNTING_ENTRIES);
    }
}

void msti_open_batch_solver(msti_batch_solver *solver, msti_device_selection *selection,
                            const mst_read_options *options, const msti_file_info *file) {
    msti_runtime *runtime = selection->runtime;
    *solver = (msti_batch_solver){
        .runtime = runtime,
        .selection = selection,
        .file = file,
        .build_options = {.maximum = options->maximum, .drop_zeros = options->drop_zeros},
        .forest_only = options->forest_only,
        .ranking = {.host = msti_clone_device(&runtime->host)},
        .input = {.host = &runtime->host, .gpu = &runtime->gpu_device}};
}

void msti_close_batch_solver(msti_batch_solver *solver) {
    msti_reset_batch_solver(solver);
}

/* ---- After the last entry ---- */

static msti_builder *finish_whole_graph(msti_batch_solver *solver) {
    msti_device *device = msti_get_input_device(solver);
    if (solver->state == MSTI_IN_CORE) {
        if (!select_device(solver)) return nullptr;
        device = solver->device;
        if (msti_fits_in_core(solver, device)) return &solver->input;
    }
    count_and_drop_input(solver, MSTI_COUNTING_ENTRIES);
    msti_set_batch_memory_error(solver, device, "storing every edge",
                                msti_estimate_in_core_bytes(solver->dropped_size));
    return nullptr;
}

static msti_builder *finish_entries(msti_batch_solver *solver) {
    msti_builder *input = &solver->input;
    msti_builder *forest = &solver->forest.entries;
    if (!solver->forest_only) return finish_whole_graph(solver);
    if (solver->state != MSTI_COUNTING_VERTICES) {
        if (!plan_batches(solver, false)) return nullptr;
        msti_join_solver_thread(&solver->thread);
        msti_filter_builder(&solver->filter, input);
        if (solver->state == MSTI_IN_CORE &&
            batch_fits(solver, input->entry_count, msti_get_in_core_budget(solver)))
            return msti_move_entries(forest, forest->entry_count, solver->device, input) ? input
                                                                                         : nullptr;
        if (drain_input(solver, 0)) return &solver->batch;
    }
    if (solver->state == MSTI_COUNTING_VERTICES &&
        count_and_drop_input(solver, MSTI_COUNTING_VERTICES))
        msti_set_vertex_memory_error(solver, solver->dropped_size,
                                     msti_estimate_cardinality(solver->sketch));
    return nullptr;
}

msti_builder *msti_finish_input(msti_batch_solver *solver) {
    msti_builder *entries = finish_entries(solver);
    if (entries != &solver->input) return entries;
    return msti_apply_name_ranks(&solver->ranking, solver->file->interner, entries) ? entries
                                                                                    : nullptr;
}

bool msti_sparsify_input(msti_batch_solver *solver) {
    if (solver->input.entry_count == 0 && solver->state != MSTI_COUNTING_VERTICES) {
        plan_batches(solver, false);
        msti_join_solver_thread(&solver->thread);
        return !has_failed(solver);
    }
    msti_builder *entries = msti_finish_input(solver);
    return entries ? sparsify_entries(solver, entries) : false;
}
