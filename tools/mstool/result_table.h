/* The table of --table, which has a row for each file. */
#pragma once

#include <stdio.h>

#include "job.h"

enum { MAX_TABLE_TOP_COUNT = 100 };

/* `options` selects the format and the columns. Its `top_count` is the number of heaviest edges. */
void print_result_header(FILE *stream, const command_options *options);
/* `error` is null if `job` succeeded. Without `is_solved`, the row has only the file and the error.
 */
void print_result_row(FILE *stream, const solve_job *job, bool is_solved, const char *error);
void print_result_footer(FILE *stream, const command_options *options);
