/* What an input says about the vertices, beside their edges. A graph owns it. */
#pragma once

#include "graph/names.h"
#include "graph/points.h"

typedef struct {
    /* If not null, the graph declares one vertex for each name, with ids from 0. */
    mst_names *names;
    uint64_t *terminals; /* ids, allocated with malloc */
    size_t terminal_count;
    /* The position of each vertex, on the host, in memory from malloc. Its dimension is 0 if there
     * are none. Row i is the vertex point_ids[i] or, if that is null, the i-th id of the graph. */
    msti_point_set points;
    uint32_t *point_ids; /* from malloc */
} msti_vertex_data;

/* Frees `points` and `point_ids`, and zeroes them. */
MSTI_EXTERN void msti_free_vertex_points(msti_vertex_data *data);
/* Frees the members of `data`, and zeroes it. */
MSTI_EXTERN void msti_free_vertex_data(msti_vertex_data *data);
