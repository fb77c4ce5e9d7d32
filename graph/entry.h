/* An entry is an edge as the input stores it: with the input's ids and in its order, including
 * self-loops and duplicates. */
#pragma once

#include "graph/weight.h"

typedef struct {
    mst_edge *entries;
    size_t count;
    uint64_t max_id; /* an upper bound on the entries' ids */
    bool is_real;
    bool on_gpu;
} msti_edge_batch;

/* The vertices of a graph: the `count` consecutive ids from `first_id` if the input declares them,
 * and otherwise the ids that occur in entries. */
typedef struct {
    bool is_declared;
    uint64_t first_id;
    uint64_t count;
    /* Nonzero for a bipartite graph. The ids of its second side carry MSTI_SECOND_SIDE_FLAG in
     * entries, and are shifted by this offset on output, since it is known only after the last
     * entry. */
    uint64_t second_side_offset;
} msti_vertex_set;

#define MSTI_SECOND_SIDE_FLAG MSTI_SIGN64

enum { MSTI_SOURCE_BLOCK_SIZE = 1 << 14 };

/* Produces entries in blocks, which threads may request concurrently and in any order. */
typedef struct msti_edge_source {
    /* Writes at most MSTI_SOURCE_BLOCK_SIZE `entries`, each with u < v, and returns their count. */
    size_t (*fill_block)(const struct msti_edge_source *source, size_t block, mst_edge *entries);
    const void *state;
    size_t block_count;
    msti_vertex_set vertices;
    bool is_real;
    bool is_weighted;
} msti_edge_source;
