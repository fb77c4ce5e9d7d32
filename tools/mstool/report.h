/* The results of a job, as a text summary or as JSON. */
#pragma once

#include "job.h"
#include "json.h"

/* A subcommand's own results, which follow those of the graph and the forest. Each function may
 * be null. */
typedef struct {
    void (*write_json)(json_writer *json, const solve_job *job, const void *state);
    void (*print_text)(FILE *stream, const solve_job *job, const void *state);
    const void *state;
    /* Omits the forest's components, edges and total weight. `job->forest` may then be null. */
    bool omits_forest;
    /* Unlike the fields of `print_text`, this follows the timings. */
    void (*print_tables)(FILE *stream, const solve_job *job, const void *state);
} report_section;

/* Prints the summary to standard output, unless that carries other results. It then goes to
 * standard error: always if -o redirects there, and for a query's default output only under
 * --timings, or if that output omits bridges. */
void print_report(const solve_job *job);
void print_extended_report(const solve_job *job, report_section section);

/* Returns standard error if -o takes standard output, and otherwise standard output. */
FILE *get_report_stream(const command_options *options);

/* Prints the JSON object of a file that has no results because of `error`. */
void print_json_failure(const solve_job *job, const char *error);

/* Writes `job->table` and prints the summary. Without -o, the rows go to standard output as TSV, or
 * under `json_key` in the JSON object. Returns an exit status. */
int print_table_report(const solve_job *job, const char *json_key);

/* Prints one line of the summary, with control characters masked. `label` may be null. */
[[gnu::format(printf, 3, 4)]]
void print_field(FILE *stream, const char *label, const char *format, ...);
