#include "replacements.h"

#include "messages.h"
#include "progress.h"
#include "report.h"

static int query_replacements(solve_job *job, const void *query) {
    mst_status result = mst_forest_replacements(job->forest, query, &job->table);
    clear_progress();
    if (result != MST_OK) return check_library_status(job->context, result);
    return print_table_report(job, "replacements");
}

static int run_replacements(mst_context *context, const command_options *options) {
    if (options->operand_count != 1) exit_with_usage_error("replacements takes one graph");
    mst_replacement_options query = {sizeof query, options->has_top, options->top_count};
    command_options job_options = *options;
    job_options.has_top = false; /* to a job, it means the heaviest edges */
    return run_query(context, &job_options, query_replacements, &query);
}

const subcommand replacements_subcommand = {
    .id = COMMAND_REPLACEMENTS,
    .name = "replacements",
    .synopsis = "replacements FILE [--top K]",
    .summary = "the best replacement for each forest edge",
    .description =
        "Finds the edge that would replace each forest edge if it were lost, and how much the\n"
        "total weight would increase. A bridge has no replacement.\n"
        "\n"
        "  mstool replacements roads.gr -o replacements.tsv  a row for each forest edge\n"
        "  mstool replacements roads.gr --top 10             the ten whose loss costs most\n",
    .run = run_replacements,
};
