#include "messages.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "progress.h"

/* The advice for each hint, by input_role. It is null where no option applies. */
static const struct {
    mst_hint hint;
    const char *advice[INPUT_ROLE_COUNT];
} advice_table[] = {
    {MST_HINT_HEADER,
     {"--header reads the first row as a header",
      "--forest-header reads the first row as a header"}},
    {MST_HINT_NO_HEADER,
     {"--no-header reads the first row as data", "--forest-no-header reads the first row as data"}},
    {MST_HINT_COLUMNS,
     {"--columns U,V[,W] selects columns by name or number",
      "--forest-columns U,V[,W] selects columns by name or number",
      "a header row can name the columns 'u' and 'v'"}},
    {MST_HINT_FORMAT_EDGELIST,
     {"--format edgelist reads it as an edge list",
      "--forest-format edgelist reads it as an edge list"}},
    {MST_HINT_FORMAT_METIS,
     {"--format metis reads it as a METIS graph",
      "--forest-format metis reads it as a METIS graph"}},
    {MST_HINT_FORMAT_EGR,
     {"--format egr reads it as an ECL graph", "--forest-format egr reads it as an ECL graph"}},
    {MST_HINT_DECIMAL_MARK,
     {"--decimal point|comma sets the decimal mark",
      "--forest-decimal point|comma sets the decimal mark"}},
    {MST_HINT_FORMAT_DISTANCE, {"--format distance reads a matrix in which 0 is an edge"}},
    {MST_HINT_FORMAT_ADJACENCY, {"--format adjacency reads a matrix in which 0 is no edge"}},
    {MST_HINT_POINTS, {"--points reads each row as a point"}},
    {MST_HINT_POINT_COLUMNS, {"--columns selects the coordinates, as in x,y or 3-10"}},
    {MST_HINT_NAMES, {"--names reads every id as a name"}},
    {MST_HINT_WEIGHT_ATTRIBUTE, {"--weight NAME selects the attribute"}},
    {MST_HINT_COORDINATES, {"--coordinates FILE gives the vertices' positions"}},
    {MST_HINT_BIPARTITE, {"--bipartite numbers the second side after the first"}},
    {MST_HINT_WEIGHT_TYPE, {"--weight-type TYPE sets the type of the weights"}},
    {MST_HINT_UNWEIGHTED, {"--unweighted ignores the weights"}},
    {MST_HINT_MAGNITUDES, {"--abs takes absolute values"}},
    {MST_HINT_RENUMBER, {"--renumber assigns consecutive ids"}},
    {MST_HINT_DROP_ISOLATED, {"--drop-isolated omits the vertices without edges"}},
    {MST_HINT_MEMORY, {"--memory sets the limit"}},
};

enum { MAX_LINE_BYTES = 2 * PATH_MAX };

static input_role current_role;
static char last_error[MAX_LINE_BYTES];

void set_input_role(input_role role) {
    current_role = role;
}

const char *get_last_error() {
    return last_error;
}

static void print_line(const char *prefix, char *line) {
    mst_make_printable(line);
    clear_progress();
    fprintf(stderr, "%s%s\n", prefix, line);
}

int print_error(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    print_line("", last_error);
    return status;
}

void exit_with_usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    print_line("mstool: ", last_error);
    exit(print_error(STATUS_USAGE, "Try 'mstool --help' for more information."));
}

static void append_advice(char line[MAX_LINE_BYTES], unsigned hints) {
    for (size_t i = 0; i < sizeof advice_table / sizeof *advice_table; i++) {
        const char *advice = advice_table[i].advice[current_role];
        size_t length = strlen(line);
        if (advice && (hints & advice_table[i].hint))
            snprintf(line + length, MAX_LINE_BYTES - length, "; %s", advice);
    }
}

int check_library_status(mst_context *context, mst_status status) {
    if (status == MST_OK) return STATUS_OK;
    snprintf(last_error, sizeof last_error, "%s", mst_error_message(context));
    append_advice(last_error, mst_get_hints(context));
    if (mst_get_errno(context) != EPIPE) print_line("", last_error);
    return status == MST_BAD_ARGUMENT ? STATUS_USAGE : STATUS_FAILED;
}

void print_warning(unsigned hints, const char *format, ...) {
    char line[MAX_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    append_advice(line, hints);
    print_line("note: ", line);
}

int flush_standard_output() {
    if (fflush(stdout) == 0 && !ferror(stdout)) return STATUS_OK;
    if (errno != EPIPE) print_error(STATUS_FAILED, "(standard output): cannot write: %m");
    clearerr(stdout);
    return STATUS_FAILED;
}
