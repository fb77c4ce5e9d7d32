/* Lists every edge between points by brute force, for an independent check of their tree. */
#pragma once

#include "mst/spatial/solve.h"

/* Passes the edges to options->on_entries, a row at a time. The points must be on `host`. */
bool msti_list_complete_graph(msti_device *host, const msti_point_problem *problem,
                              const mst_read_options *options);
