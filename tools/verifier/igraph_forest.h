/* The only calls to igraph. */
#pragma once

#include "edge_list.h"

/* Sets `is_selected[i]` for each edge i of igraph's minimum or, with `maximum`, maximum spanning
 * forest of `graph`. Each endpoint v is replaced by `labels[v]`, which is below `vertex_count`. */
void select_forest_edges(const edge_list *graph, const uint32_t *labels, size_t vertex_count,
                         bool maximum, bool *is_selected);
