#include "pipeline/required_memory.h"

#include "mst/boruvka/solve.h"

uint64_t msti_estimate_in_core_bytes(msti_graph_size size) {
    uint64_t solve_bytes = msti_estimate_csr_bytes(size) +
                           msti_estimate_solver_bytes(msti_get_max_row_count(size),
                                                      size.entry_count, size.has_64_bit_keys);
    /* Integer weights may turn out to need 64-bit keys. */
    if (size.is_weighted && !size.has_64_bit_keys) solve_bytes += 2 * size.entry_count;
    return MSTI_MAX(msti_estimate_build_bytes(size), solve_bytes) +
           msti_estimate_renumbering_bytes(size);
}

uint64_t msti_estimate_batched_bytes(msti_graph_size size, uint64_t vertex_count) {
    size_t batch_entries = msti_get_min_batch_entries(vertex_count);
    size.entry_count = vertex_count + batch_entries;
    size.max_distinct_ids = vertex_count + 2 * batch_entries;
    size.vertices = msti_include_id_zero(size.vertices);
    uint64_t slab_bytes = msti_estimate_in_core_bytes(size);
    return (slab_bytes / (MSTI_INPUT_BUFFER_DIVISOR - 1) + 1) * MSTI_INPUT_BUFFER_DIVISOR;
}

/* Every batch solves the partial forest again, so smaller batches would take too many solves. */
size_t msti_get_min_batch_entries(uint64_t forest_edge_count) {
    return MSTI_MAX(forest_edge_count / 8, 64);
}

msti_vertex_set msti_include_id_zero(msti_vertex_set vertices) {
    return (msti_vertex_set){.is_declared = vertices.is_declared,
                             .count = vertices.first_id + vertices.count};
}
