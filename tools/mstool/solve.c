#include "solve.h"

#include "messages.h"
#include "output.h"
#include "paths.h"
#include "report.h"
#include "result_table.h"

/* Solves one file, writes its forest and prints its results. Returns an exit status. */
static int solve_file(solve_job *job, mst_read_options read, bool *needs_separator) {
    const command_options *options = job->options;
    int status = run_job(job, read);
    if (status == STATUS_OK) status = write_forest(job->context, options, job->forest);
    bool is_solved = status == STATUS_OK || status == STATUS_INVALID_FOREST;
    if (options->table_format) {
        print_result_row(get_report_stream(options), job, is_solved,
                         status == STATUS_OK ? nullptr : get_last_error());
    } else if (is_solved) {
        if (*needs_separator) putchar('\n');
        print_report(job);
        *needs_separator = !options->json;
    } else if (options->json && options->operand_count > 1 && status != STATUS_USAGE) {
        /* With one file, the exit status identifies the failure, and there is no output. */
        print_json_failure(job, get_last_error());
    }
    return status;
}

static int solve_files(mst_context *context, const command_options *options) {
    mst_read_options read = options->read;
    for (int i = 0; i < options->operand_count; i++)
        read.upcoming_bytes += get_file_size(options->operands[i]);
    int max_status = STATUS_OK;
    bool needs_separator = false;
    for (int i = 0; i < options->operand_count; i++) {
        uint64_t size = get_file_size(options->operands[i]);
        read.upcoming_bytes -= size < read.upcoming_bytes ? size : read.upcoming_bytes;
        solve_job job = create_job(context, options, options->operands[i]);
        int status = solve_file(&job, read, &needs_separator);
        int flush_status = flush_standard_output();
        free_job(&job);
        if (status > max_status) max_status = status;
        if (flush_status != STATUS_OK) return max_status != STATUS_OK ? max_status : flush_status;
        if (max_status == STATUS_USAGE && !options->table_format) break;
    }
    if (options->table_format) print_result_footer(get_report_stream(options), options);
    return max_status;
}

static int run_solve(mst_context *context, const command_options *options) {
    if (options->operand_count == 0)
        exit_with_usage_error("name a graph file, or - for standard input");
    if (options->output_path && options->operand_count > 1)
        exit_with_usage_error("-o takes the forest of one file, not of several");
    if (options->table_format && options->json)
        exit_with_usage_error("--table and --json are mutually exclusive");
    if (options->table_format && options->top_count > MAX_TABLE_TOP_COUNT)
        exit_with_usage_error("--table takes a --top of at most %d", MAX_TABLE_TOP_COUNT);
    int status = prepare_forest_output(context, options);
    if (status != STATUS_OK) return status;
    if (!options->table_format) return solve_files(context, options);

    command_options table_options = *options;
    if (!options->has_top) table_options.top_count = 1;
    table_options.has_top = true;
    print_result_header(get_report_stream(options), &table_options);
    return solve_files(context, &table_options);
}

const subcommand solve_subcommand = {
    .id = COMMAND_SOLVE,
    .name = "FILE",
    .synopsis = "[OPTION...] FILE...",
    .description =
        "mstool finds the exact minimum spanning forest of a graph, on the GPU or the CPU.\n"
        "\n"
        "  mstool roads.gr.gz                    the forest's weight, edges and components\n"
        "  mstool --top 10 --verify roads.gr     its ten heaviest edges, and igraph's check\n"
        "  mstool roads.gr -o forest.tsv         write its edges, lightest first\n"
        "  mstool --maximum --abs matrix.tar.gz  the strongest links of a SuiteSparse matrix\n"
        "  mstool --json *.mtx                   one line of JSON for each file\n"
        "  mstool --table latex --verify *.mtx   a table with one row for each file\n"
        "  cut -d, -f1,2,5 trips.csv | mstool -  read standard input\n",
    .details =
        "Each command has its own --help.\n"
        "\n"
        "Input may be plain, or in gzip, bzip2, xz, zstd, tar or zip. Edges are undirected,\n"
        "and a repeated edge has its minimum weight.\n",
    .run = run_solve,
};
