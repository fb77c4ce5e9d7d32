/* Loads the positions of a graph's vertices, for the writers and the plots. */
#pragma once

#include "api/graph.h"
#include "graph/positions.h"

/* With neither `path` nor `array`, the positions are the graph's two-dimensional points. */
typedef struct {
    const char *path;
    const double *array;
    bool is_geographic;      /* of `array` */
    bool lists_all_vertices; /* and not only those with a row, even if the others are many */
} msti_position_source;

/* Lists the vertices in `positions`, and leaves its `points` null if the source has none. The
 * caller frees `positions`, also after a failure. */
bool msti_load_positions(const mst_graph *graph, msti_position_source source,
                         msti_positions *positions);
void msti_free_positions(msti_device *host, msti_positions *positions);

/* Fails if the output `path` is the file `coordinates_path`, which may be null. */
bool msti_check_output_is_not_coordinates(const char *path, const char *coordinates_path,
                                          msti_error *error);
