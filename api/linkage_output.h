/* The outputs that only a linkage has: a Newick tree, and a dendrogram. */
#pragma once

#include "api/graph.h"
#include "io/write/destination.h"

/* The formats of msti_table_formats, then Newick, and then those of msti_image_formats. */
extern const msti_format_list msti_linkage_formats;

/* The format of `destination` is one of msti_linkage_formats, but no table format. */
bool msti_write_linkage(const mst_graph *graph, const mst_table_info *linkage,
                        msti_destination destination);

/* The format of `destination` is one of msti_image_formats. `title` may be null. */
bool msti_plot_linkage(const mst_graph *graph, const mst_table_info *linkage, const char *title,
                       mst_theme theme, msti_destination destination);

/* Returns `title` or, if that is null, the name of the graph's file. */
const char *msti_get_plot_title(const mst_graph *graph, const char *title);
