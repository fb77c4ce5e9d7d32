#include "mst/forest.h"

#include <math.h>

#include "mst/sum_kernels.h"
#include "sort/sort.h"

void msti_free_forest(msti_forest *forest) {
    if (forest->edge_indices) msti_free(forest->graph->device, forest->edge_indices);
    *forest = (msti_forest){};
}

bool msti_sort_forest(msti_forest *forest) {
    if (forest->is_sorted) return true;
    const msti_csr *graph = forest->graph;
    msti_index_order edge_order = {graph->keys, msti_get_key_width(graph->encoding), 0};
    forest->is_sorted =
        msti_sort_indices(graph->device, edge_order, forest->edge_indices, forest->edge_count);
    return forest->is_sorted;
}

/* Converts the signed `sums`, negated if `negate` is set, to the two's complement `limbs`. Returns
 * whether the result is negative. */
static bool propagate_carries(const uint64_t *sums, bool negate, uint32_t *limbs) {
    __int128_t carry = 0;
    for (size_t i = 0; i < MSTI_LIMB_COUNT; i++) {
        __int128_t sum = (int64_t)sums[i];
        carry += negate ? -sum : sum;
        limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    return carry < 0;
}

static double round_to_double(const uint64_t *sums) {
    if (sums[MSTI_SUM_PLUS_INFINITY]) return sums[MSTI_SUM_MINUS_INFINITY] ? NAN : INFINITY;
    if (sums[MSTI_SUM_MINUS_INFINITY]) return -INFINITY;
    uint32_t limbs[MSTI_LIMB_COUNT];
    bool is_negative = propagate_carries(sums, false, limbs);
    if (is_negative) propagate_carries(sums, true, limbs);

    int low = MSTI_LIMB_COUNT - 3;
    while (low > 0 && limbs[low + 2] == 0)
        low--;
    /* The top three limbs have over 64 significant bits, so one sticky bit can replace the rest.
     * The conversion then rounds correctly, and ldexp is exact: a subnormal sum has few bits. */
    __uint128_t significand =
        (__uint128_t)limbs[low + 2] << 64 | (uint64_t)limbs[low + 1] << 32 | limbs[low];
    for (int i = 0; i < low; i++)
        significand |= limbs[i] != 0;
    double magnitude = ldexp((double)significand, 32 * low - 1074);
    return is_negative ? -magnitude : magnitude;
}

bool msti_sum_forest_weights(const msti_forest *forest, msti_weight_sum *total) {
    const msti_csr *graph = forest->graph;
    msti_sum_integers_args args = {forest->edge_indices, graph->keys, graph->encoding};
    uint64_t sums[MSTI_REAL_SUM_COUNT];
    if (graph->encoding.is_real) {
        if (!msti_sum_reals(graph->device, args, forest->edge_count, sums)) return false;
        *total = (msti_weight_sum){.real = round_to_double(sums)};
        return true;
    }
    if (!msti_sum_integers(graph->device, args, forest->edge_count, sums)) return false;
    total->integer = (__int128_t)(int64_t)sums[1] * ((int64_t)1 << 32) + sums[0];
    total->real = (double)total->integer;
    return true;
}
