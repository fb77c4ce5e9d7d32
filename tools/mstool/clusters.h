#pragma once

#include "job.h"

extern const subcommand clusters_subcommand;

/* Returns how many of --count, --threshold and --min-cluster-size are given. Exits with a usage
 * error if their values are invalid, so call it before the graph is read. */
int count_cluster_options(const command_options *options);

/* Returns `options` with the defaults that clustering implies: for points, --min-samples is
 * --min-cluster-size. Pass the result to run_query. */
command_options apply_cluster_defaults(const command_options *options);

/* Sets `job->table` to the labels that the one given option selects. Returns an exit status. */
int compute_cluster_labels(solve_job *job);
