/* From a file to a CSR: connects the reader, the batch solver and the caller's callbacks. */
#pragma once

#include "graph/csr.h"
#include "graph/vertex_data.h"
#include "pipeline/runtime.h"

/* Reads `path`, builds `csr`, fills `info` and `source`, and emits the reader's warnings. With a
 * `team`, it is a collective call that builds `csr` on rank 0 only. Returns true if it built `csr`,
 * which the caller must then free, with `vertex_data`. */
bool msti_load_file(msti_runtime *runtime, const char *path, const mst_read_options *options,
                    const mst_team *team, msti_csr *csr, mst_graph_info *info,
                    mst_source_info *source, msti_vertex_data *vertex_data);

/* Like msti_load_file, but only passes the entries to the callbacks in `options`. */
bool msti_scan_file(msti_runtime *runtime, const char *path, const mst_read_options *options,
                    mst_graph_info *info);
