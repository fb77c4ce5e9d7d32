#include "clusters.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "messages.h"
#include "output.h"
#include "progress.h"
#include "report.h"

/* An integer is kept as an integer, since a double may round it. */
static void parse_threshold(const char *text, mst_cluster_options *options) {
    char *end = nullptr;
    errno = 0;
    options->has_threshold = true;
    options->threshold.integer = strtoll(text, &end, 10);
    options->real_threshold = *end || errno;
    if (options->real_threshold) options->threshold.real = strtod(text, &end);
    if (end == text || *end || (options->real_threshold && isnan(options->threshold.real)))
        exit_with_usage_error("--threshold needs a number, not '%s'", text);
}

static mst_cluster_options get_cut_options(const command_options *options) {
    mst_cluster_options cut = {.size = sizeof cut, .count = options->cluster_count};
    if (options->threshold) parse_threshold(options->threshold, &cut);
    return cut;
}

int count_cluster_options(const command_options *options) {
    if (options->min_cluster_size && options->read.maximum)
        exit_with_usage_error(
            "--min-cluster-size cannot go with --maximum: HDBSCAN needs distances");
    mst_cluster_options cut = get_cut_options(options);
    return (cut.count > 0) + cut.has_threshold + (options->min_cluster_size > 0);
}

command_options apply_cluster_defaults(const command_options *options) {
    command_options result = *options;
    result.read.default_min_samples = options->min_cluster_size;
    return result;
}

int compute_cluster_labels(solve_job *job) {
    const command_options *options = job->options;
    mst_cluster_options cut = get_cut_options(options);
    mst_hdbscan_options hdbscan = {.size = sizeof hdbscan,
                                   .min_cluster_size = options->min_cluster_size,
                                   .selects_leaves = options->selects_leaves};
    mst_status status = options->min_cluster_size
                            ? mst_forest_hdbscan(job->forest, &hdbscan, &job->table)
                            : mst_forest_clusters(job->forest, &cut, &job->table);
    clear_progress();
    return check_library_status(job->context, status);
}

static int query_labels(solve_job *job, const void *unused) {
    int status = compute_cluster_labels(job);
    return status == STATUS_OK ? print_table_report(job, "labels") : status;
}

static int query_linkage(solve_job *job, const void *unused) {
    int status = check_library_status(job->context, mst_forest_linkage(job->forest, &job->table));
    if (status != STATUS_OK) return status;
    if (!job->options->output_path) return print_table_report(job, "linkage");
    status = write_linkage(job->context, job->options, job->table);
    if (status == STATUS_OK) print_report(job);
    return status;
}

static int run_clusters(mst_context *context, const command_options *options) {
    if (options->operand_count != 1 || count_cluster_options(options) + options->linkage != 1)
        exit_with_usage_error("clusters takes a graph, and one of --count, --threshold, "
                              "--min-cluster-size and --linkage");
    if (options->linkage && options->read.maximum)
        exit_with_usage_error("--linkage cannot go with --maximum: a dendrogram's heights ascend");
    check_picture_options(options);
    command_options job_options = apply_cluster_defaults(options);
    return run_query(context, &job_options, options->linkage ? query_linkage : query_labels,
                     nullptr);
}

const subcommand clusters_subcommand = {
    .id = COMMAND_CLUSTERS,
    .name = "clusters",
    .synopsis = "clusters FILE OPTION...",
    .summary = "single-linkage or HDBSCAN clusters, or their dendrogram",
    .description =
        "Cuts the forest into clusters, and lists each vertex with its cluster.\n"
        "\n"
        "  mstool clusters roads.gr --count 10               cut the heaviest edges, to leave ten\n"
        "  mstool clusters roads.gr --threshold 500          cut the edges above 500\n"
        "  mstool clusters points.npy --min-cluster-size 25  HDBSCAN\n"
        "  mstool clusters roads.gr --linkage -o tree.tsv    the dendrogram, for SciPy\n",
    .details = "One of --count, --threshold, --min-cluster-size and --linkage is required.\n",
    .run = run_clusters,
};
