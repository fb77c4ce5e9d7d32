/* Pictures of a forest and of a linkage, as PNG, SVG or PDF. They need Cairo at run time. */
#ifndef MSTOOL_PLOT_H
#define MSTOOL_PLOT_H

#include "query.h"

MST_BEGIN_DECLARATIONS

typedef enum { MST_THEME_DARK, MST_THEME_LIGHT } mst_theme;

typedef struct {
    size_t size;
    /* The file with the vertices' positions: a table with a vertex and then x and y or lon and lat,
     * a DIMACS .co file, or a Matrix Market array with a row for each vertex, alone or in its
     * SuiteSparse bundle. */
    const char *coordinates;
    const char *title; /* NULL for the name of the graph's file */
    uint64_t top;      /* mark this many of the heaviest edges, or all if there are fewer */

    /* In place of `coordinates`: an x and a y for each vertex, by ascending id; NaN if unknown. */
    const double *positions;
    bool geographic; /* `positions` are longitudes and latitudes, in degrees */
    mst_theme theme;
    const char *format; /* "png", "svg" or "pdf"; NULL to use the extension */

    /* Colors the vertices: for each, by ascending id, MST_NOISE or a cluster number that is below
     * the number of vertices. */
    const uint32_t *labels;
    /* Edges to circle and number, most critical first. */
    const mst_edge *critical_edges;
    size_t critical_count;
    /* A Steiner tree to draw over the forest, and the ids of its terminals. */
    const mst_edge *steiner_edges;
    size_t steiner_edge_count;
    const uint64_t *terminals;
    size_t terminal_count;
} mst_plot_options;

/* Draws a map if there are `coordinates` or `positions`, or if the graph has two-dimensional
 * points. Otherwise it draws a forest of up to MST_MAX_TREE_VERTICES vertices as a labeled tree,
 * and a larger one as a chart of its weights. The file is written as by mst_forest_write. */
mst_status mst_forest_plot(mst_forest *forest, const char *path, const mst_plot_options *options);
enum { MST_MAX_TREE_VERTICES = 3000 };

/* Draws the dendrogram of a table from mst_forest_linkage. Of `options`, it uses `title`, `theme`
 * and `format`. */
mst_status mst_table_plot(const mst_table *linkage, const char *path,
                          const mst_plot_options *options);

MST_END_DECLARATIONS
#endif
