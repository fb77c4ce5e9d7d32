/* Reading and solving one file, and the results of that. */
#pragma once

#include "options.h"
#include "verifier_client.h"

typedef struct {
    mst_context *context;
    const command_options *options;
    const char *path;
    double start_ms;
    verifier_client verifier;
    mst_graph *graph;
    mst_forest *forest;
    mst_edge *top_edges;
    size_t top_count;
    mst_table *table; /* the result of a query, if there is one */
    double query_ms;
} solve_job;

solve_job create_job(mst_context *context, const command_options *options, const char *path);

/* Reads the graph with `read_options`, solves it, and applies --top and --verify. Returns an exit
 * status; the results are complete for STATUS_OK and STATUS_INVALID_FOREST. */
int run_job(solve_job *job, mst_read_options read_options);

void free_job(solve_job *job);

/* Checks the output's extension, solves the first operand, and calls `query` with the job and
 * `argument`. Both functions return an exit status. */
int run_query(mst_context *context, const command_options *options,
              int (*query)(solve_job *job, const void *argument), const void *argument);
