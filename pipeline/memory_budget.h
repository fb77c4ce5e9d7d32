/* How much memory the work on one input may use, on the host or the GPU. */
#pragma once

#include "pipeline/runtime.h"

typedef struct {
    size_t work_bytes;   /* for the entries, the CSR and the solver */
    size_t buffer_bytes; /* for the readers' buffers */
    size_t total_bytes;  /* for everything; comparable to mst_context_options.memory */
    bool is_capped;      /* by that option, and not by the available memory */
} msti_budget;

/* Returns the budget on `device`, and sets its arena's limit. A budget below `requested_bytes` is
 * the maximum; a larger one may be an underestimate. `allocated_bytes` is what the work has
 * allocated on the device so far, and counts as available. A GPU must have been started. */
msti_budget msti_compute_budget(msti_runtime *runtime, msti_device *device,
                                uint64_t requested_bytes, uint64_t allocated_bytes);

/* Sets the error "<task> requires about ...", with the total that a budget of `work_bytes` on
 * `device` needs, and returns false. */
bool msti_set_memory_error(msti_runtime *runtime, const msti_device *device, msti_budget budget,
                           const char *task, uint64_t work_bytes);

/* Returns true if the budget of `device` covers `required_bytes`, of which `allocated_bytes` are
 * allocated already. Otherwise it calls msti_set_memory_error. */
bool msti_check_budget(msti_runtime *runtime, msti_device *device, const char *task,
                       uint64_t required_bytes, uint64_t allocated_bytes);
