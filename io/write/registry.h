/* The graph output formats. */
#pragma once

#include "io/write/writer.h"

extern const msti_format_list msti_graph_formats;

/* `format_index` is an index into msti_graph_formats. */
const msti_writer *msti_get_writer(size_t format_index);
