/* Passes an input through a program that is installed with mstool. */
#pragma once

#include "io/stream/input.h"

/* Runs argv[0] with the rest of `input` as its standard input, and returns its standard output,
 * which the caller closes. The program is sought beside the executable, beside the library, and on
 * PATH. Both streams are files in memory, so neither side can block the other. Returns null with
 * the error of `input` set, whose message ends in `advice` if the program cannot be started. */
msti_input *msti_run_filter_program(msti_input *input, char *const argv[], const char *advice);
