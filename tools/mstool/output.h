/* Writes forests and linkages to -o, with the command's options. An int result is an exit status.
 */
#pragma once

#include "options.h"

/* Call this before the graph is read, with or without -o. It validates the output options and, for
 * --keep-columns, copies an input pipe to a temporary file. */
int prepare_forest_output(mst_context *context, const command_options *options);
/* Does nothing without -o. */
int write_forest(mst_context *context, const command_options *options, mst_forest *forest);

/* For `clusters`: exits with a usage error if --title or --theme has no picture to apply to. */
void check_picture_options(const command_options *options);
/* Writes a table, a Newick tree or a dendrogram, as the extension of -o selects. Requires -o. */
int write_linkage(mst_context *context, const command_options *options, const mst_table *table);
