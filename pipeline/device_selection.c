#include "pipeline/device_selection.h"

#include "core/clock.h"
#include "pipeline/cpu_fallback.h"
#include "pipeline/memory_budget.h"

/* Measured on an H100 and an H200, each with 16 cores; see docs/performance.md. */
static const double cuda_startup_ms = 200;
static const double cuda_shutdown_ms = 40;
static const double gpu_ms_per_file = 0.8;
static const double core_parse_ms_per_byte = 0.7e-6; /* beyond what the GPU's parser takes */
static const double core_solve_ms_per_entry = 50e-6; /* including the build */
static const double core_renumber_ms_per_entry =
    100e-6; /* for sparse ids, which also slow the solve */
static const double gpu_solve_ms_per_entry = 0.3e-6;
static const double upload_ms_per_entry = 0.6e-6;
/* Before the read, it is unknown whether half of the entries will be dropped as reverse arcs. */
static const double expected_stored_fraction = 0.7;

/* `gpu_text_bytes` is the text that the GPU would parse; with 0, the entries must be uploaded. */
static bool prefers_gpu(const msti_device_selection *selection, uint64_t entry_count,
                        uint64_t gpu_text_bytes) {
    if (selection->requested != MST_AUTO) return selection->requested == MST_GPU;
    const msti_runtime *runtime = selection->runtime;
    double core_ms_per_entry =
        core_solve_ms_per_entry + (selection->has_sparse_ids ? core_renumber_ms_per_entry : 0);
    double single_core_ms = core_parse_ms_per_byte * (double)gpu_text_bytes +
                            core_ms_per_entry * (double)entry_count + selection->extra_core_ms;
    double gpu_ms_per_entry = gpu_solve_ms_per_entry + (gpu_text_bytes ? 0 : upload_ms_per_entry);
    double saved_ms = single_core_ms / msti_pool_get_size(runtime->pool) -
                      gpu_ms_per_entry * (double)entry_count - gpu_ms_per_file;
    /* Later files are assumed to save as much per byte. */
    if (selection->file_bytes)
        saved_ms *= 1 + (double)selection->upcoming_bytes / (double)selection->file_bytes;
    if (runtime->cuda_state != MSTI_CUDA_NOT_STARTED) return saved_ms > 0;
    return saved_ms >
           MSTI_MAX(cuda_startup_ms - selection->remaining_read_ms, 0) + cuda_shutdown_ms;
}

/* Under MST_AUTO, an unusable GPU causes one warning for each context, and an absent one none. */
static bool wait_for_gpu(msti_device_selection *selection) {
    msti_runtime *runtime = selection->runtime;
    double start_ms = msti_get_time_ms();
    bool is_ready = msti_wait_for_cuda(runtime);
    selection->startup_ms += msti_get_time_ms() - start_ms;
    if (is_ready) return true;
    msti_error cause = runtime->startup_error;
    if (selection->requested == MST_GPU)
        return msti_set_error_code(&runtime->error, msti_get_error_code(&cause), "%s",
                                   cause.message);
    if (runtime->gpu_state == MSTI_GPU_UNUSABLE && !runtime->has_warned_of_startup)
        runtime->has_warned_of_startup = msti_fall_back_to_host(runtime, MST_AUTO, &cause);
    return false;
}

static bool try_gpu(msti_device_selection *selection, uint64_t entry_count, uint64_t required_bytes,
                    uint64_t gpu_text_bytes) {
    msti_runtime *runtime = selection->runtime;
    if (!prefers_gpu(selection, entry_count, gpu_text_bytes)) return false;
    if (!wait_for_gpu(selection)) return false;
    if (selection->requested == MST_GPU) return true;
    msti_budget budget = msti_compute_budget(runtime, &runtime->gpu_device, required_bytes, 0);
    return required_bytes <= budget.work_bytes;
}

msti_gpu_parser *msti_select_parser(msti_device_selection *selection, uint64_t estimated_entries,
                                    uint64_t required_bytes, uint64_t text_bytes,
                                    bool kernel_can_parse) {
    uint64_t entry_count = (uint64_t)(expected_stored_fraction * (double)estimated_entries);
    bool is_required = selection->requested == MST_GPU;
    selection->has_sparse_ids = false;
    selection->remaining_read_ms = 0;
    /* A stream, whose `text_bytes` is 0, arrives more slowly than the host parses it. */
    selection->buffers_on_gpu = kernel_can_parse && (text_bytes || is_required) &&
                                try_gpu(selection, entry_count, required_bytes, text_bytes);
    /* A pipe could not be read again if its entries turned out not to fit on the GPU. */
    selection->may_upload = !selection->buffers_on_gpu && (is_required || selection->file_bytes);
    if (selection->buffers_on_gpu) return &selection->runtime->gpu_parser;
    if (prefers_gpu(selection, entry_count, 0)) msti_start_cuda(selection->runtime);
    return nullptr;
}

bool msti_should_reselect_device(const msti_device_selection *selection,
                                 uint64_t estimated_entries) {
    const msti_runtime *runtime = selection->runtime;
    bool can_advance = runtime->cuda_state == MSTI_CUDA_NOT_STARTED ||
                       __atomic_load_n(&runtime->is_gpu_ready, __ATOMIC_ACQUIRE);
    return selection->may_upload && can_advance && prefers_gpu(selection, estimated_entries, 0);
}

void msti_reselect_device(msti_device_selection *selection, uint64_t estimated_entries,
                          uint64_t required_bytes) {
    if (!msti_should_reselect_device(selection, estimated_entries)) return;
    msti_runtime *runtime = selection->runtime;
    if (runtime->cuda_state == MSTI_CUDA_NOT_STARTED) {
        msti_start_cuda(runtime);
        selection->may_upload = runtime->cuda_state == MSTI_CUDA_STARTING;
        return;
    }
    selection->may_upload = false;
    selection->buffers_on_gpu = try_gpu(selection, estimated_entries, required_bytes, 0);
}

msti_device *msti_select_device(msti_device_selection *selection, uint64_t entry_count,
                                uint64_t required_bytes) {
    selection->may_upload = false;
    selection->remaining_read_ms = 0;
    if (selection->buffers_on_gpu || try_gpu(selection, entry_count, required_bytes, 0))
        return &selection->runtime->gpu_device;
    return selection->requested == MST_GPU ? nullptr : &selection->runtime->host;
}

msti_device *msti_require_gpu(msti_runtime *runtime) {
    msti_device_selection selection = {.runtime = runtime, .requested = MST_GPU};
    return msti_select_device(&selection, 0, 0);
}
