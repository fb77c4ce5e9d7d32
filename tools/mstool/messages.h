/* Exit statuses, and diagnostics. Each diagnostic is one printable line on standard error. */
#pragma once

#include "mstool.h"

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_INVALID_FOREST };

/* The kind of file that is being read, which determines the options that advice may name. */
typedef enum { INPUT_GRAPH, INPUT_FOREST, INPUT_AUXILIARY, INPUT_ROLE_COUNT } input_role;

/* Applies to all later diagnostics. The default is INPUT_GRAPH. */
void set_input_role(input_role role);

/* Returns `status`. */
[[gnu::format(printf, 2, 3)]] int print_error(int status, const char *format, ...);
[[gnu::format(printf, 1, 2)]] [[noreturn]] void exit_with_usage_error(const char *format, ...);

/* Returns the exit status for `status`, and prints the error of `context` unless it is MST_OK. A
 * broken pipe is not printed, since its reader, such as `head`, closed it on purpose. */
int check_library_status(mst_context *context, mst_status status);

/* Prints a note, with advice for the mst_hint flags in `hints`. */
[[gnu::format(printf, 2, 3)]] void print_warning(unsigned hints, const char *format, ...);

/* Returns the exit status, and prints a write error other than a broken pipe. */
int flush_standard_output();

/* Returns the last error line, with its advice. It must not be an argument of print_error. */
const char *get_last_error();
