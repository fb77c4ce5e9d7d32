#include "cli.h"

int main(int argc, char **argv) {
    initialize_process();
    return run_command(parse_command_line(argc, argv));
}
