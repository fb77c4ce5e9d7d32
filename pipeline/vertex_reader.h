/* Reads the files that refer to the vertices of a graph. With the graph's `names`, every id in them
 * is a name, even one such as 7. With null, every id must be a number. */
#pragma once

#include "io/parse/sink.h"
#include "pipeline/runtime.h"

/* As mst_graph_read_vertices. A table of pairs is read as an edge list, so its header may name the
 * endpoints. On failure, *ids is null. */
bool msti_read_vertices(msti_runtime *runtime, const char *path, const mst_names *names,
                        size_t column_count, uint64_t **ids, size_t *row_count);

/* Reads the edge list `path` again, with the `options` that the graph was read with, and passes its
 * header and rows to `observe_row` as msti_sink describes. The entries have the graph's ids, and
 * weights of the graph's type, which `is_real` gives. An `observe_row` that returns false must have
 * set the runtime's error. */
bool msti_visit_edge_rows(msti_runtime *runtime, const char *path, const mst_read_options *options,
                          const mst_names *names, bool is_real,
                          bool (*observe_row)(void *state, msti_span record, char separator,
                                              const mst_edge *entry),
                          void *state);
