/* The table handle: the result of a query. */
#pragma once

#include "api/forest.h"
#include "io/stream/path.h"
#include "io/write/table.h"

struct mst_table {
    const mst_graph *graph;
    mst_table_info info;
    msti_table layout;
    void *row_data;          /* owns the array of `info` that has the rows */
    uint64_t *ids;           /* owns the ids of `info` */
    uint64_t *cluster_sizes; /* owns the cluster_sizes of `info` */
    struct stat query_file;  /* the query's own input file; all zeros if there is none */
};

/* Returns a table with uninitialized rows of `row_size` bytes each, or null. `layout` gives the
 * columns and the row count; its `state` becomes the new table. */
mst_table *msti_create_table(const mst_graph *graph, msti_table layout, size_t row_size);
/* Ends the public call that began at `start_ms` and created `*table`, which may be null. After a
 * failure, frees `*table` and sets it to null. */
mst_status msti_finish_table(const mst_graph *graph, double start_ms, mst_table **table);
