/* Predicts the renumbering method and the memory use of msti_build_csr. */
#pragma once

#include "graph/build/runs.h"
#include "graph/csr.h"

typedef struct {
    uint64_t entry_count;
    uint64_t max_id;
    uint64_t max_distinct_ids; /* an upper bound on the number of distinct ids in entries */
    msti_vertex_set vertices;
    bool is_weighted;
    bool has_64_bit_keys;
} msti_graph_size;

typedef enum {
    MSTI_NO_RENUMBERING,
    MSTI_RENUMBER_BY_TABLE,
    MSTI_RENUMBER_BY_SORT
} msti_renumbering;

static inline msti_graph_size msti_get_graph_size(const msti_builder *builder,
                                                  msti_vertex_set vertices) {
    return (msti_graph_size){builder->entry_count,     builder->max_id,
                             2 * builder->entry_count, vertices,
                             builder->is_weighted,     builder->is_real};
}

/* Memory must be proportional to the input, so if declared vertices far outnumber the entries, only
 * the ids that occur get rows. Up to 8 possible ids per entry, a table is cheaper than a sort. */
static inline msti_renumbering msti_select_renumbering(msti_graph_size size) {
    if (size.vertices.is_declared && size.vertices.count <= MSTI_MAX_ROWS &&
        size.vertices.count <= 4 * size.entry_count + 1024)
        return MSTI_NO_RENUMBERING;
    bool has_dense_ids = size.max_id <= UINT32_MAX && size.max_id <= 8 * size.entry_count;
    return has_dense_ids ? MSTI_RENUMBER_BY_TABLE : MSTI_RENUMBER_BY_SORT;
}

static inline uint64_t msti_get_max_row_count(msti_graph_size size) {
    if (msti_select_renumbering(size) == MSTI_NO_RENUMBERING) return size.vertices.count;
    return MSTI_MIN(size.max_distinct_ids, size.max_id + (size.max_id < UINT64_MAX));
}

/* Returns the size of one entry in a run. */
static inline size_t msti_get_entry_bytes(msti_graph_size size) {
    return sizeof(uint64_t) * (1 + size.is_weighted + (size.max_id > UINT32_MAX));
}

/* Returns the peak memory of msti_build_csr, including the runs. Sorting, merging and deduplication
 * each need a second copy of the entries; renumbering by sort needs two copies of all endpoints. */
static inline uint64_t msti_estimate_build_bytes(msti_graph_size size) {
    size_t scratch_bytes = msti_select_renumbering(size) == MSTI_RENUMBER_BY_SORT ? 68 : 17;
    return size.entry_count * (msti_get_entry_bytes(size) + scratch_bytes);
}

/* Returns the memory that renumbering leaves reserved: the rows' ids, and the freed table's gap in
 * the arena. */
static inline uint64_t msti_estimate_renumbering_bytes(msti_graph_size size) {
    msti_renumbering method = msti_select_renumbering(size);
    if (method == MSTI_NO_RENUMBERING) return 0;
    return msti_get_max_row_count(size) * sizeof(uint64_t) +
           (method == MSTI_RENUMBER_BY_TABLE ? size.max_id * sizeof(uint32_t) : 0);
}

/* Returns the size of the CSR's edge arrays and offsets. */
static inline uint64_t msti_estimate_csr_bytes(msti_graph_size size) {
    return size.entry_count * (size.has_64_bit_keys ? 16 : 12) +
           msti_get_max_row_count(size) * sizeof(uint32_t);
}
