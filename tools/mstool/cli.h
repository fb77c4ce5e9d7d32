/* The steps from a command line to an exit status, shared by mstool and mstool-mpi. */
#pragma once

#include "options.h"

/* Sets up signals, standard descriptors and the environment. Call it before anything else. */
void initialize_process();

/* Returns the options, in static storage. Exits after --help, --version or a usage error. */
command_options *parse_command_line(int argc, char **argv);

/* Creates a context, runs the subcommand and returns the exit status. */
int run_command(command_options *options);
