/* Steiner trees: light subtrees of a graph that connect a set of vertices, the terminals. */
#ifndef MSTOOL_STEINER_H
#define MSTOOL_STEINER_H

#include "types.h"

MST_BEGIN_DECLARATIONS

typedef struct {
    size_t size;
    /* The number of local searches. 0 gives Mehlhorn's tree, and 1, the default, is a quick
     * search. Each further one is a longer, randomized search; they run in batches of up to 8, and
     * the count is rounded up to a whole batch. A larger count never gives a heavier result.
     * `iterations` is ignored unless `has_iterations` is set. */
    bool has_iterations;
    uint64_t iterations;
} mst_steiner_options;

typedef struct {
    const uint64_t *terminals; /* the distinct ids, ascending; valid until the forest is freed */
    uint64_t terminal_count;
    uint64_t tree_count; /* the components of the graph that contain a terminal */
    uint64_t iterations; /* as requested, or the default */
} mst_steiner_info;

/* Connects `terminals`, which are vertex ids on the host and may repeat, with one tree for each
 * component of the graph. The weight is at most twice the optimum, and the edges depend only on the
 * graph, the set of terminals and `iterations`.
 *
 * The result is a forest of `graph`, for every function that takes one, apart from those for
 * replacement edges; free it with mst_forest_free. Each vertex outside the trees is a component of
 * it. On failure, *tree is NULL.
 *
 * MST_BAD_INPUT: a weight is negative or infinite.
 * MST_BAD_ARGUMENT: a terminal is not a vertex, or the graph was read with `maximum` or in batches.
 */
mst_status mst_solve_steiner(const mst_graph *graph, const uint64_t *terminals,
                             size_t terminal_count, const mst_steiner_options *options,
                             mst_forest **tree);

/* Like mst_solve_steiner, for a file with a vertex id or name on each line; "-" is standard input.
 * A NULL `terminals_path` selects the terminals of the graph's own SteinLib or PACE file, and is
 * MST_BAD_ARGUMENT for a graph that has none. */
mst_status mst_solve_steiner_from_file(const mst_graph *graph, const char *terminals_path,
                                       const mst_steiner_options *options, mst_forest **tree);

/* Returns NULL unless `forest` is the result of one of the functions above. */
const mst_steiner_info *mst_forest_describe_steiner(const mst_forest *forest);

MST_END_DECLARATIONS
#endif
