/* The option table, which drives parsing and --help. */
#pragma once

#include "mstool.h"

typedef enum {
    COMMAND_SOLVE = 1 << 0,
    COMMAND_VERIFY = 1 << 1,
    COMMAND_CLUSTERS = 1 << 2,
    COMMAND_BOTTLENECK = 1 << 3,
    COMMAND_PLOT = 1 << 4,
    COMMAND_CONVERT = 1 << 5,
    COMMAND_GENERATE = 1 << 6,
    COMMAND_DATASETS = 1 << 7,
    COMMAND_STATS = 1 << 8,
    COMMAND_REPLACEMENTS = 1 << 9,
    COMMAND_STEINER = 1 << 10,

    TABLE_COMMANDS = COMMAND_CLUSTERS | COMMAND_BOTTLENECK | COMMAND_REPLACEMENTS,
    QUERY_COMMANDS = TABLE_COMMANDS | COMMAND_PLOT | COMMAND_STATS,
    EDGE_OUTPUT_COMMANDS = COMMAND_SOLVE | COMMAND_CONVERT | COMMAND_STEINER,
    GRAPH_COMMANDS = EDGE_OUTPUT_COMMANDS | COMMAND_VERIFY | QUERY_COMMANDS,
    ALL_COMMANDS = GRAPH_COMMANDS | COMMAND_GENERATE | COMMAND_DATASETS,
} command_mask;

typedef struct command_options command_options;

typedef struct {
    command_mask id;
    const char *name;
    const char *synopsis;    /* follows "Usage: mstool" */
    const char *summary;     /* its line in `mstool --help` */
    const char *description; /* precedes the usage line in its own help */
    const char *details;     /* follows the usage line; may be null */
    /* Validates the operands, runs the subcommand and returns the exit status. */
    int (*run)(mst_context *context, const command_options *options);
} subcommand;

struct command_options {
    const subcommand *command;
    char **operands;
    int operand_count;
    mst_context_options context;
    mst_read_options read;
    mst_read_options read_forest; /* for the FOREST operand of `verify` */
    mst_write_options write;
    mst_generate_options generate;
    mst_plot_options plot;
    const char *output_path;
    const char *pairs_path;
    const char *mirror_url;
    const char *threshold;
    uint64_t cluster_count; /* 0 without --count */
    uint64_t top_count;
    const char *table_format; /* null without --table */
    const char *terminals_path;
    uint64_t iteration_count;
    uint64_t min_cluster_size; /* 0 without --min-cluster-size */
    uint64_t critical_count;   /* 0 without --critical */
    bool has_iterations;
    bool selects_leaves;
    bool shows_path;
    bool has_top;
    bool among_graph;
    bool linkage;
    bool json;
    bool verify;
    bool timings;
    bool quiet;
    bool help;
    bool version;
    /* mst_graph_read, unless mstool-mpi replaces it. */
    mst_status (*read_graph)(mst_context *context, const char *path,
                             const mst_read_options *options, mst_graph **graph);
};

/* Parses `argv` into static storage, or exits with a usage error. `subcommands` ends with a null
 * pointer, and its first element is the default. Values are not parsed under --help or --version.
 */
command_options *parse_options(int argc, char **argv, const subcommand *const *subcommands);

/* Prints the options that apply to `command`. */
void print_option_help(command_mask command);

/* Parses a nonnegative integer such as "24000000" or "24e6". Returns false if `text` is not one. */
bool parse_count(const char *text, uint64_t *count);
