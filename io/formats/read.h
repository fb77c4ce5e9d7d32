/* Reads a graph file in any format and container, and passes its entries to a sink in batches. */
#pragma once

#include "io/parse/sink.h"

/* `options->user` must have passed msti_validate_read_options. `info` is updated during the read,
 * so the callbacks of `sink` may consult it. */
bool msti_read_graph(const char *path, const msti_read_options *options, const msti_sink *sink,
                     msti_file_info *info, msti_error *error);

/* Checks what can be checked in `options` without opening a file. */
bool msti_validate_read_options(const mst_read_options *options, msti_error *error);
