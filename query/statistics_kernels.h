/* The kernels that count degrees. An edge is stored in the row of its smaller endpoint, whose count
 * follows from the offsets, so only the larger endpoint needs an atomic addition. */
#pragma once

#include "core/device/primitives.h"
#include "graph/csr.h"

typedef struct {
    msti_csr graph;
    const uint8_t *is_forest_edge;
    uint32_t *forest_counts; /* item i is the number of forest edges before edge i */
    /* By row: the number of the graph's edges that end there in the lower half, and the forest's in
     * the upper. */
    uint64_t *target_counts;
    /* Two arrays by row, for the graph and then for the forest. Null to compute only histograms. */
    uint32_t *degrees;
} msti_degree_counts;

typedef msti_degree_counts msti_count_targets_args;

MSTI_HD bool msti_count_targets_predicate(const msti_degree_counts *counts, size_t edge,
                                          uint64_t *sums) {
    return counts->is_forest_edge[edge];
}

MSTI_HD void msti_count_targets_item(const msti_degree_counts *counts, size_t edge,
                                     bool is_forest_edge, size_t output_index) {
    counts->forest_counts[edge + 1] = (uint32_t)output_index + is_forest_edge;
    msti_atomic_add_u64(&counts->target_counts[counts->graph.targets[edge]],
                        (uint64_t)is_forest_edge << 32 | 1);
}
MSTI_DEFINE_SELECT(msti_count_targets, 1)

/* The sums are a histogram for the graph and one for the forest. The last bin of each also counts
 * all larger degrees. */
enum { MSTI_DEGREE_BIN_COUNT = 32, MSTI_DEGREE_SUM_COUNT = 2 * MSTI_DEGREE_BIN_COUNT };
typedef msti_degree_counts msti_count_degrees_args;

MSTI_HD void msti_count_degrees_item(const msti_degree_counts *counts, size_t row, uint64_t *sums) {
    uint32_t begin = counts->graph.offsets[row];
    uint32_t end = counts->graph.offsets[row + 1];
    uint64_t target_counts = counts->target_counts[row];
    uint32_t graph_degree = (uint32_t)target_counts + end - begin;
    uint32_t forest_degree =
        (uint32_t)(target_counts >> 32) + counts->forest_counts[end] - counts->forest_counts[begin];
    sums[MSTI_MIN(graph_degree, MSTI_DEGREE_BIN_COUNT - 1)]++;
    sums[MSTI_MIN(forest_degree, MSTI_DEGREE_BIN_COUNT - 1) + MSTI_DEGREE_BIN_COUNT]++;
    if (!counts->degrees) return;
    counts->degrees[row] = graph_degree;
    counts->degrees[counts->graph.row_count + row] = forest_degree;
}
MSTI_DEFINE_REDUCE(msti_count_degrees, MSTI_DEGREE_SUM_COUNT)
