/* The graph handle. */
#pragma once

#include <sys/stat.h>

#include "api/context.h"
#include "graph/csr.h"
#include "graph/vertex_data.h"

struct mst_graph {
    mst_context *context;
    msti_csr csr;
    mst_graph_info info;
    mst_source_info source;
    msti_vertex_data vertex_data; /* `csr.names` refers to its names */
    /* That `path` was read with, without the callbacks. The graph owns the strings. */
    mst_read_options read_options;
    char *path;       /* null for a graph from arrays */
    struct stat file; /* of `path`, so that no output replaces it */
    /* With MST_AUTO, a solve that fails on the GPU moves the graph to the host. The first forest
     * pins it to its device. */
    mst_device requested_device;
};

/* Returns a handle that takes over `loaded`, and has copies of its option strings and of `path`,
 * which may be null. On failure it frees the CSR and the vertex data, and returns null. */
mst_graph *msti_create_graph(mst_graph *loaded, const char *path);

/* Fails with MST_BAD_ARGUMENT if `graph` was read in batches, or consists of points. */
bool msti_check_all_edges_stored(const mst_graph *graph);
