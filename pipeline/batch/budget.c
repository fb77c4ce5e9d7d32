#include "pipeline/batch/budget.h"

#include <inttypes.h>
#include <stdio.h>

/* An estimated vertex count is raised by this fraction, so that the size in an error suffices. */
enum { SKETCH_MARGIN_DIVISOR = 32 };
/* Batches leave memory for this fraction more names, after which the slab must shrink. */
enum { NAME_MARGIN_DIVISOR = 4 };

msti_budget *msti_get_budget(msti_batch_solver *solver, const msti_device *device) {
    return device == &solver->runtime->host ? &solver->host_budget : &solver->gpu_budget;
}

static uint64_t get_buffered_bytes(const msti_batch_solver *solver, const msti_device *device) {
    uint64_t count = 0;
    for (size_t i = 0; i < solver->input.run_count; i++)
        if (solver->input.runs[i].device == device) count += solver->input.runs[i].items.count;
    return count * msti_get_entry_bytes(msti_get_input_size(solver));
}

void msti_update_budget(msti_batch_solver *solver, msti_device *device, uint64_t bytes) {
    uint64_t stream_bytes = device->gpu ? 0 : solver->stream_bytes;
    msti_budget *budget = msti_get_budget(solver, device);
    *budget = msti_compute_budget(solver->runtime, device, bytes + stream_bytes,
                                  get_buffered_bytes(solver, device) + stream_bytes);
    budget->work_bytes -= MSTI_MIN(budget->work_bytes, stream_bytes);
}

/* Returns the memory that the names so far need on `device`. */
static uint64_t get_name_bytes(const msti_batch_solver *solver, const msti_device *device) {
    return device->gpu ? 0 : msti_estimate_name_bytes(solver->file->interner);
}

bool msti_fits_budget(msti_batch_solver *solver, msti_device *device, uint64_t bytes) {
    bytes += get_name_bytes(solver, device);
    if (bytes > msti_get_budget(solver, device)->work_bytes)
        msti_update_budget(solver, device, bytes);
    return bytes <= msti_get_budget(solver, device)->work_bytes;
}

bool msti_fits_host_budget(msti_batch_solver *solver, uint64_t extra_bytes) {
    msti_device *host = &solver->runtime->host;
    return msti_fits_budget(solver, host, get_buffered_bytes(solver, host) + extra_bytes);
}

bool msti_fits_in_core(msti_batch_solver *solver, msti_device *device) {
    return msti_fits_budget(solver, device,
                            msti_estimate_in_core_bytes(msti_get_input_size(solver)));
}

bool msti_exceeds_current_budgets(msti_batch_solver *solver) {
    const msti_device *host = &solver->runtime->host;
    const msti_device *device = msti_get_input_device(solver);
    uint64_t name_bytes = get_name_bytes(solver, host);
    return msti_estimate_in_core_bytes(msti_get_input_size(solver)) +
                   (device->gpu ? 0 : name_bytes) >
               msti_get_budget(solver, device)->work_bytes ||
           get_buffered_bytes(solver, host) + name_bytes > solver->host_budget.work_bytes;
}

size_t msti_get_in_core_budget(msti_batch_solver *solver) {
    size_t bytes = msti_get_budget(solver, solver->device)->work_bytes;
    return bytes - MSTI_MIN(bytes, get_name_bytes(solver, solver->device));
}

uint64_t msti_estimate_min_budget(const msti_batch_solver *solver, msti_graph_size size) {
    uint64_t in_core_bytes = msti_estimate_in_core_bytes(size);
    if (!solver->forest_only) return in_core_bytes;
    uint64_t vertex_count = size.vertices.is_declared ? msti_get_max_row_count(size) : 0;
    return MSTI_MIN(in_core_bytes, msti_estimate_batched_bytes(size, vertex_count));
}

size_t msti_get_filter_bytes(const msti_batch_solver *solver) {
    return solver->filter.id_count * sizeof *solver->filter.bounds;
}

void msti_update_input_limit(msti_batch_solver *solver) {
    msti_builder *input = &solver->input;
    size_t entry_bytes = msti_get_entry_bytes(msti_get_input_size(solver));
    input->uploads_batches = solver->selection->buffers_on_gpu;
    if (msti_is_batched(solver))
        input->max_entry_count = input->estimated_entry_count =
            (solver->input_bytes - msti_get_filter_bytes(solver)) / entry_bytes + 1;
    else /* sorting needs a second copy of the entries */
        input->max_entry_count =
            msti_get_budget(solver, msti_get_input_device(solver))->work_bytes / (2 * entry_bytes) +
            1;
}

/* ---- Errors ---- */

bool msti_set_batch_memory_error(msti_batch_solver *solver, const msti_device *device,
                                 const char *task, uint64_t bytes) {
    return msti_set_memory_error(solver->runtime, device, *msti_get_budget(solver, device), task,
                                 bytes + (device->gpu ? 0 : solver->stream_bytes) +
                                     get_name_bytes(solver, device));
}

void msti_set_vertex_memory_error(msti_batch_solver *solver, msti_graph_size size, uint64_t count) {
    char task[64];
    snprintf(task, sizeof task, "the forest of %s%" PRIu64 " vertices",
             solver->sketch ? "an estimated " : "", count);
    if (solver->sketch) count += count / SKETCH_MARGIN_DIVISOR;
    msti_set_batch_memory_error(solver, solver->device, task,
                                msti_estimate_batched_bytes(size, count));
}

void msti_set_name_memory_error(msti_batch_solver *solver, msti_device *device) {
    char task[80];
    uint64_t count = msti_get_interner_size(solver->file->interner).name_count;
    snprintf(task, sizeof task, "the forest of the first %" PRIu64 " named vertices", count);
    uint64_t bytes = msti_estimate_batched_bytes(msti_get_batch_size(solver, 0), count);
    msti_set_batch_memory_error(solver, device, task,
                                bytes + get_name_bytes(solver, device) / NAME_MARGIN_DIVISOR);
}

/* ---- Batches ---- */

/* Returns the budget of `device` for the slab and the input buffer. */
static size_t get_batch_budget(msti_batch_solver *solver, const msti_device *device) {
    size_t bytes = msti_get_budget(solver, device)->work_bytes;
    return device->gpu ? bytes : bytes - MSTI_MIN(bytes, solver->name_bytes);
}

bool msti_divide_budget(msti_batch_solver *solver) {
    msti_device *host = &solver->runtime->host;
    uint64_t name_bytes = get_name_bytes(solver, host);
    solver->name_bytes = name_bytes + name_bytes / NAME_MARGIN_DIVISOR;
    size_t host_bytes = get_batch_budget(solver, host);
    solver->input_bytes =
        MSTI_MIN(get_batch_budget(solver, solver->device), host_bytes) / MSTI_INPUT_BUFFER_DIVISOR +
        1;
    if (name_bytes == 0 || host_bytes > 0) return true;
    msti_set_name_memory_error(solver, host);
    return false;
}

bool msti_have_names_exceeded_margin(const msti_batch_solver *solver) {
    return get_name_bytes(solver, &solver->runtime->host) > solver->name_bytes;
}

size_t msti_get_max_slab_bytes(msti_batch_solver *solver) {
    size_t bytes = get_batch_budget(solver, solver->device);
    return bytes - bytes / MSTI_INPUT_BUFFER_DIVISOR;
}

size_t msti_compute_slab_bytes(msti_batch_solver *solver) {
    size_t capacity = 0;
    for (size_t i = 0; i < solver->input.run_count; i++)
        if (solver->input.runs[i].device == solver->device)
            capacity += solver->input.runs[i].capacity;
    size_t used_bytes = capacity * msti_get_entry_bytes(msti_get_batch_size(solver, 0)) +
                        msti_get_filter_bytes(solver);
    size_t budget_bytes = get_batch_budget(solver, solver->device);
    size_t free_bytes = budget_bytes - MSTI_MIN(budget_bytes, used_bytes);
    return MSTI_MAX(MSTI_MIN(msti_get_max_slab_bytes(solver), free_bytes), 1);
}
