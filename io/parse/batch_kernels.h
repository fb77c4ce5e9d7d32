/* The operations on a parsed batch, on either device. gpu_parser.cu compiles their kernels. */
#pragma once

#include "graph/weight_rule.h"

typedef struct {
    mst_edge *entries;
} msti_convert_entries_to_reals_args;

MSTI_HD void msti_convert_entries_to_reals_item(const msti_convert_entries_to_reals_args *args,
                                                size_t i) {
    args->entries[i].weight.bits = msti_integer_to_real(args->entries[i].weight.bits);
}
MSTI_DEFINE_FOR_EACH(msti_convert_entries_to_reals)
