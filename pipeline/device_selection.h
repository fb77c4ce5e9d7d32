/* Selects the device that parses, builds and solves one input.
 *
 * Starting CUDA takes as long as 16 cores need to parse and solve 1.5 GB of text. So MST_AUTO
 * selects the GPU only if a cost model predicts a larger saving, and if it has enough free memory.
 * While the host parses, the model is evaluated again with the measured rate of the read: CUDA can
 * start in the background during a slow read, after which the entries are uploaded as they arrive.
 */
#pragma once

#include "pipeline/runtime.h"

typedef struct {
    msti_runtime *runtime;
    mst_device requested;
    uint64_t file_bytes;     /* 0 if unknown */
    uint64_t upcoming_bytes; /* of later files, over which CUDA's start-up is amortized */
    /* One core's time for further work that the GPU does hundreds of times as fast. */
    double extra_core_ms;

    /* What the caller has learned from the read so far. */
    bool has_sparse_ids;
    double remaining_read_ms;

    /* Outputs. */
    bool buffers_on_gpu; /* the entries are stored on the GPU while they are read */
    bool may_upload;     /* the host parses, and `buffers_on_gpu` may still become true */
    double startup_ms;   /* the time spent waiting for CUDA */
} msti_device_selection;

/* Returns the GPU's parser, or null to parse on the host; CUDA may then start in the background.
 * `required_bytes` is the budget that the GPU would need. See msti_sink's `prepare` for the other
 * parameters. Sets the runtime's error if MST_GPU is requested and no GPU is usable. */
msti_gpu_parser *msti_select_parser(msti_device_selection *selection, uint64_t estimated_entries,
                                    uint64_t required_bytes, uint64_t text_bytes,
                                    bool kernel_can_parse);

/* Returns true if msti_reselect_device has something to do. Any one thread may call it. */
bool msti_should_reselect_device(const msti_device_selection *selection,
                                 uint64_t estimated_entries);
/* Starts CUDA in the background or, once it has started, sets `buffers_on_gpu` if the GPU has
 * `required_bytes`. It never waits for CUDA. */
void msti_reselect_device(msti_device_selection *selection, uint64_t estimated_entries,
                          uint64_t required_bytes);

/* Returns the device that is to build and solve `entry_count` entries, or null on failure. */
msti_device *msti_select_device(msti_device_selection *selection, uint64_t entry_count,
                                uint64_t required_bytes);

/* Starts CUDA if necessary. Returns the GPU, or null with the runtime's error set. */
msti_device *msti_require_gpu(msti_runtime *runtime);
