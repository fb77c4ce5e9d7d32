/* The transformations that options apply to the weights of the input. */
#pragma once

#include "core/device/primitives.h"
#include "graph/entry.h"

typedef enum {
    MSTI_KEEP_WEIGHTS,
    MSTI_MAGNITUDES,
    MSTI_NEGATED_MAGNITUDES,
    MSTI_UNIT_WEIGHTS,
    MSTI_UNIT_OR_ZERO_WEIGHTS, /* zeros are preserved, so that the builder can drop them */
} msti_weight_rule;

/* Returns the rule for weighted input under `options`. An entry w of a skew-symmetric matrix
 * implies an entry -w, so the forest uses -|w|, or |w| if it is a maximum forest. */
static inline msti_weight_rule msti_select_weight_rule(const mst_read_options *options,
                                                       bool is_skew_symmetric) {
    if (options->unweighted)
        return options->drop_zeros ? MSTI_UNIT_OR_ZERO_WEIGHTS : MSTI_UNIT_WEIGHTS;
    if (options->magnitudes || (is_skew_symmetric && options->maximum)) return MSTI_MAGNITUDES;
    return is_skew_symmetric ? MSTI_NEGATED_MAGNITUDES : MSTI_KEEP_WEIGHTS;
}

/* Applies `rule` to `entries` in place. The unit rules produce integers. */
typedef struct {
    mst_edge *entries;
    bool is_real;
    msti_weight_rule rule;
} msti_apply_weight_rule_args;

MSTI_HD void msti_apply_weight_rule_item(const msti_apply_weight_rule_args *args, size_t i) {
    msti_weight_bits weight = args->entries[i].weight.bits;
    if (args->rule >= MSTI_UNIT_WEIGHTS)
        weight = args->rule == MSTI_UNIT_WEIGHTS || !msti_is_zero_weight(weight, args->is_real);
    else if (weight >> 63 != (args->rule == MSTI_NEGATED_MAGNITUDES))
        weight = args->is_real ? weight ^ MSTI_SIGN64 : 0 - weight;
    args->entries[i].weight.bits = weight;
}
MSTI_DEFINE_FOR_EACH(msti_apply_weight_rule)
