#include "cli.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bottleneck.h"
#include "clusters.h"
#include "convert.h"
#include "datasets.h"
#include "generate.h"
#include "messages.h"
#include "plot.h"
#include "progress.h"
#include "replacements.h"
#include "solve.h"
#include "stats.h"
#include "steiner.h"
#include "verify.h"

/* The first is the default. */
static const subcommand *const subcommands[] = {
    &solve_subcommand,      &verify_subcommand,       &stats_subcommand,    &clusters_subcommand,
    &bottleneck_subcommand, &replacements_subcommand, &steiner_subcommand,  &plot_subcommand,
    &convert_subcommand,    &generate_subcommand,     &datasets_subcommand, nullptr};

static mst_context *volatile active_context;

static void handle_fatal_signal(int signal_number) {
    /* NOLINTNEXTLINE(*-signal-handler,cert-msc54-cpp,cert-sig30-c): it only calls unlink. */
    if (active_context) mst_abandon_output(active_context);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* A file or pipe must never get the number of a closed standard descriptor. /dev/null is opened in
 * the opposite mode, so that using the descriptor still fails with EBADF. */
static void reserve_standard_descriptors() {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            exit(print_error(STATUS_FAILED, "/dev/null: cannot open: %m"));
}

void initialize_process() {
    reserve_standard_descriptors();
    static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        if (signal(fatal_signals[i], handle_fatal_signal) == SIG_IGN)
            signal(fatal_signals[i], SIG_IGN); /* as under nohup */
    /* A write then fails with EPIPE or EFBIG, and the normal cleanup runs. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* With an inherited SIG_IGN, the kernel would discard the exit status of child processes. */
    signal(SIGCHLD, SIG_DFL);
    /* Each hardware queue adds to CUDA's startup time: 75 ms for the default of eight. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    /* Each further malloc arena reserves 64 MiB, which counts against `ulimit -v`. */
    mallopt(M_ARENA_MAX, 1);
}

/* packaging/manual.cmake and packaging/completion.bash parse this output. */
static void print_help(const subcommand *command) {
    printf("%s\nUsage: mstool %s\n", command->description, command->synopsis);
    if (command == subcommands[0])
        for (const subcommand *const *other = subcommands + 1; *other; other++)
            printf("       mstool %-29s%s\n", (*other)->synopsis, (*other)->summary);
    if (command->details) fputs(command->details, stdout);
    print_option_help(command->id);
    if (command->id & GRAPH_COMMANDS)
        puts("\nStatus: 0 success, 1 invalid input or a failed run, 2 usage error, 3 failed "
             "verification.");
}

command_options *parse_command_line(int argc, char **argv) {
    command_options *options = parse_options(argc, argv, subcommands);
    if (!options->help && !options->version) return options;
    if (options->help)
        print_help(options->command);
    else
        puts("mstool " MST_VERSION);
    exit(flush_standard_output());
}

static void print_library_warning(void *state, const char *message) {
    const command_options *options = state;
    if (!options->quiet) print_warning(mst_get_hints(active_context), "%s", message);
}

int run_command(command_options *options) {
    options->context.on_note = print_library_warning;
    options->context.note_state = options;
    if (!options->quiet) enable_step_progress(&options->context);
    mst_context *context = active_context = mst_context_create(&options->context);
    if (!context) return print_error(STATUS_FAILED, "mstool: out of memory");
    int status = options->command->run(context, options);
    int flush_status = flush_standard_output();
    active_context = nullptr;
    mst_context_free(context);
    return status != STATUS_OK ? status : flush_status;
}
