/* mstool-igraph checks a forest against igraph, and shares no code with the solver. It also reads
 * the formats that only igraph parses. It is a separate program because igraph is under the GPL,
 * and takes longer to load than a small graph to solve. */
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "channel.h"
#include "check.h"
#include "graph_file.h"

enum { MIN_MEMORY_BYTES = 4 << 20 };

int main(int argc, char **argv) {
    if (isatty(STDIN_FILENO)) {
        fputs("mstool-igraph is run by mstool; see 'mstool verify --help'\n", stderr);
        return EXIT_FAILURE;
    }
    if (argc > 2 && strcmp(argv[1], "read") == 0) convert_graph_file(argv[2], argv[3]);
    /* Each part then reuses the pages of the previous one, and large arrays are still unmapped. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    signal(SIGXFSZ, SIG_IGN);
    static entry_spool graph;
    static entry_spool forest;
    for (;;) {
        message_header header;
        receive_bytes(&header, sizeof header);
        /* Each spool gets an eighth of the budget. */
        uint64_t spool_bytes =
            (header.memory_bytes > MIN_MEMORY_BYTES ? header.memory_bytes : MIN_MEMORY_BYTES) / 8;
        if (header.kind >= MESSAGE_PARAMETERS) {
            verifier_parameters parameters;
            receive_bytes(&parameters, sizeof parameters);
            verify_forest(&graph, &forest, parameters, 6 * spool_bytes);
        }
        receive_batch(header.kind == MESSAGE_GRAPH_BATCH ? &graph : &forest, header, spool_bytes);
    }
}
