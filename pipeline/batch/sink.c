#include "pipeline/batch/sink.h"

#include "core/clock.h"
#include "pipeline/batch/budget.h"
#include "pipeline/batch/solver.h"

/* Before this time, the rate of a read is dominated by starting its threads. */
enum { MIN_MEASURED_READ_MS = 30 };

static bool reserve_stream_buffer(void *state, uint64_t bytes, uint64_t declared_bytes) {
    msti_batch_solver *solver = state;
    msti_runtime *runtime = solver->runtime;
    msti_reset_batch_solver(solver); /* it may still be solving an earlier member of an archive */
    msti_budget budget = msti_compute_budget(runtime, &runtime->host, bytes, solver->stream_bytes);
    solver->stream_bytes = bytes;
    if (bytes <= budget.work_bytes) return true;
    return msti_set_memory_error(runtime, &runtime->host, budget,
                                 "buffering this stream, which unpacking it to a file would avoid,",
                                 declared_bytes);
}

static msti_graph_size estimate_input_size(const msti_batch_solver *solver) {
    uint64_t entry_count = MSTI_MAX(solver->input.estimated_entry_count, solver->input.entry_count);
    return (msti_graph_size){.entry_count = entry_count,
                             .max_id = solver->file->vertices.count,
                             .max_distinct_ids = 2 * entry_count,
                             .vertices = solver->file->vertices,
                             .is_weighted = solver->input.is_weighted,
                             .has_64_bit_keys = solver->file->is_real};
}

/* Updates the selection from the read so far, and returns the expected final size of the input. */
static msti_graph_size extrapolate_input(const msti_batch_solver *solver) {
    msti_graph_size size = msti_get_input_size(solver);
    double read_count = (double)solver->file->entry_count;
    double total_count = MSTI_MAX((double)solver->input.estimated_entry_count, read_count);
    double elapsed_ms = msti_get_time_ms() - solver->read_start_ms;
    if (size.entry_count == 0 || read_count == 0) return estimate_input_size(solver);
    size.entry_count = (uint64_t)((double)size.entry_count * total_count / read_count);
    size.max_distinct_ids = 2 * size.entry_count;
    solver->selection->has_sparse_ids = msti_has_sparse_ids(size);
    if (elapsed_ms >= MIN_MEASURED_READ_MS)
        solver->selection->remaining_read_ms = elapsed_ms * (total_count / read_count - 1);
    return size;
}

static bool may_upload(const msti_batch_solver *solver) {
    return solver->state == MSTI_IN_CORE && solver->selection->may_upload;
}

static void reselect_device(msti_batch_solver *solver) {
    if (!may_upload(solver)) return;
    msti_graph_size size = extrapolate_input(solver);
    msti_reselect_device(solver->selection, size.entry_count,
                         msti_estimate_min_budget(solver, size));
    if (solver->selection->buffers_on_gpu)
        msti_update_budget(solver, msti_get_input_device(solver),
                           msti_estimate_in_core_bytes(size));
}

static msti_gpu_parser *prepare_input(void *state, uint64_t estimated_entries, uint64_t text_bytes,
                                      bool kernel_can_parse) {
    msti_batch_solver *solver = state;
    msti_reset_batch_solver(solver); /* the reader may be starting over */
    msti_graph_size estimate = estimate_input_size(solver);
    msti_gpu_parser *parser = msti_select_parser(solver->selection, estimated_entries,
                                                 msti_estimate_min_budget(solver, estimate),
                                                 text_bytes, kernel_can_parse);
    msti_device *device = msti_get_input_device(solver);
    msti_update_budget(solver, device, msti_estimate_in_core_bytes(estimate));
    solver->sink->buffer_bytes = msti_get_budget(solver, device)->buffer_bytes;
    solver->read_start_ms = msti_get_time_ms();
    if (solver->runtime->cuda_state != MSTI_CUDA_NOT_STARTED) reselect_device(solver);
    msti_update_input_limit(solver);
    return parser;
}

static void filter_batch(void *state, msti_edge_batch *batch) {
    msti_filter_batch(&((msti_batch_solver *)state)->filter, batch);
}

/* Extrapolates the number of names, if the whole input is then likely to fit in memory. */
static void update_expected_names(const msti_batch_solver *solver) {
    msti_interner *interner = solver->file->interner;
    msti_graph_size size = estimate_input_size(solver);
    double factor = (double)size.entry_count / (double)MSTI_MAX(solver->file->entry_count, 1);
    double bytes = (double)msti_estimate_in_core_bytes(size) +
                   factor * (double)msti_estimate_name_bytes(interner);
    bool fits = solver->state == MSTI_IN_CORE && bytes <= (double)solver->host_budget.work_bytes;
    double name_count = factor * (double)msti_get_interner_size(interner).name_count;
    msti_expect_names(interner, fits ? (size_t)name_count : 0);
}

static bool is_input_full(void *state, size_t pending_count) {
    msti_batch_solver *solver = state;
    if (solver->file->interner) update_expected_names(solver);
    if (msti_is_batched(solver))
        return solver->input.entry_count + pending_count >= solver->input.max_entry_count ||
               msti_have_names_exceeded_margin(solver);
    if (may_upload(solver) &&
        msti_should_reselect_device(solver->selection, extrapolate_input(solver).entry_count))
        return true;
    return msti_exceeds_current_budgets(solver) || msti_exceeds_edge_limit(solver);
}

static bool has_all_entries(void *state) {
    return ((const msti_batch_solver *)state)->state == MSTI_IN_CORE;
}

static bool flush_input(void *state) {
    msti_batch_solver *solver = state;
    reselect_device(solver);
    msti_process_buffered_entries(solver);
    msti_update_input_limit(solver);
    return !msti_has_error(&solver->runtime->error);
}

void msti_connect_sink(msti_batch_solver *solver, msti_sink *sink) {
    solver->sink = sink;
    sink->state = solver;
    sink->builder = &solver->input;
    sink->reserve_stream_buffer = reserve_stream_buffer;
    sink->prepare = prepare_input;
    sink->filter_batch = filter_batch;
    sink->is_full = is_input_full;
    sink->flush = flush_input;
    sink->has_all_entries = has_all_entries;
}
