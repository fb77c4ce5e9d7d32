#include "query/forest_flags.h"

#include "query/forest_flags_kernels.h"

uint8_t *msti_flag_forest_edges(const msti_forest *forest) {
    msti_device *device = forest->graph->device;
    uint8_t *flags = msti_alloc(device, forest->graph->edge_count, sizeof *flags);
    if (!flags) return nullptr;
    msti_fill(device, flags, 0, forest->graph->edge_count);
    msti_set_edge_flags(device, (msti_set_edge_flags_args){forest->edge_indices, flags},
                        forest->edge_count);
    return flags;
}
