/* Writing graphs and forests. */
#ifndef MSTOOL_WRITE_H
#define MSTOOL_WRITE_H

#include "types.h"

MST_BEGIN_DECLARATIONS

typedef struct {
    size_t size;
    /* A name from mst_get_output_format, optionally with ".gz"; NULL to use the extension. */
    const char *format;
    bool renumber; /* number the vertices consecutively, in the order of their ids */
    /* Omits the vertices without edges. mst_graph_write requires it if the format would lose any.
     * It is aligned so that it is not stored in the padding of a shorter version of this struct. */
    alignas(size_t) bool drop_isolated;

    /* The vertices' positions, which GeoJSON requires and GraphML may store: a file as in
     * mst_plot_options, or an x and a y for each vertex, by ascending id. With neither, they are
     * the graph's own two-dimensional points, if it has any. */
    const char *coordinates;
    const double *positions;
    /* For a forest of an edge list: reads the graph's file again, which must be a regular file, and
     * writes its header and its row for each edge. In GeoJSON and GraphML the columns become
     * attributes, and in GeoJSON a WKT column called "geometry" gives the edge's shape. */
    bool keep_columns;
} mst_write_options;

/* The name of edge output format number `index`, as `format` takes it; NULL past the last. */
const char *mst_get_output_format(size_t index);

/* The file is replaced atomically, and the input file is never overwritten. "-" is standard output;
 * there, as for a device or a FIFO, the default format is TSV. */
mst_status mst_forest_write(mst_forest *forest, const char *path, const mst_write_options *options);
mst_status mst_graph_write(const mst_graph *graph, const char *path,
                           const mst_write_options *options);

/* Checks that `path` and `options` select an output format, without writing anything. */
mst_status mst_check_output(mst_context *context, const char *path,
                            const mst_write_options *options);
/* The same check for mst_table_write, and for mst_forest_plot. */
mst_status mst_check_table_output(mst_context *context, const char *path,
                                  const mst_write_options *options);
mst_status mst_check_plot_output(mst_context *context, const char *path);
/* The same check for mst_table_write with a linkage, which also has the formats nwk (Newick), and
 * png, svg and pdf (as from mst_table_plot). */
mst_status mst_check_linkage_output(mst_context *context, const char *path,
                                    const mst_write_options *options);

/* Removes the temporary file, if one is being written. It is async-signal-safe. */
void mst_abandon_output(mst_context *context);

MST_END_DECLARATIONS
#endif
