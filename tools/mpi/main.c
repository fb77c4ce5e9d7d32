/* mstool-mpi. Rank 0 runs the mstool command, and is the only rank that prints or writes. It
 * broadcasts a request when it reads a graph, and its exit status when it exits for any reason. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "../mstool/cli.h"
#include "../mstool/messages.h"
#include "../mstool/paths.h"
#include "placement.h"
#include "transport.h"

typedef struct {
    enum { REQUEST_START, REQUEST_READ, REQUEST_EXIT } kind;
    int operand_index;
    int exit_status;
    mst_device device;
    uint64_t upcoming_bytes;
} worker_request;

static command_options *options;
static mst_team communicator;

/* Returns rank 0's `request` on every rank. */
static worker_request broadcast_request(worker_request request) {
    MPI_Bcast(&request, sizeof request, MPI_BYTE, 0, MPI_COMM_WORLD);
    return request;
}

static mst_status read_distributed_graph(mst_context *context, const char *path,
                                         const mst_read_options *read_options, mst_graph **graph) {
    worker_request request = {.kind = REQUEST_READ, .upcoming_bytes = read_options->upcoming_bytes};
    while (options->operands[request.operand_index] != path)
        request.operand_index++;
    broadcast_request(request);
    /* No rank sees all entries, so the verifier gets them from a second read. */
    mst_read_options partition_options = *read_options;
    if (communicator.ranks > 1) partition_options.on_entries = nullptr;
    mst_status status =
        mst_graph_read_together(context, path, &partition_options, &communicator, graph);
    if (status != MST_OK || partition_options.on_entries == read_options->on_entries) return status;
    bool was_quiet = options->quiet;
    options->quiet = true; /* the first read printed the warnings */
    status = mst_read_entries(context, path, read_options, &(mst_graph_info){});
    options->quiet = was_quiet;
    return status;
}

/* A launcher may kill all ranks once one has failed, so the output is flushed first. */
static void stop_workers(int exit_status, void *state) {
    fflush(nullptr);
    broadcast_request((worker_request){.kind = REQUEST_EXIT, .exit_status = exit_status});
    close_transport();
}

/* Assigning GPUs initializes the CUDA driver. MST_AUTO skips that for an input so small that a rank
 * solves its partition before CUDA could start. A single rank may have compressed input. */
static mst_device select_initial_device() {
    enum { MIN_GPU_BYTES_PER_RANK = 16 << 20 };
    if (options->read.device != MST_AUTO || communicator.ranks == 1) return options->read.device;
    uint64_t input_bytes = 0;
    for (int i = 0; i < options->operand_count; i++)
        input_bytes += get_file_size(options->operands[i]);
    return input_bytes / communicator.ranks < MIN_GPU_BYTES_PER_RANK ? MST_CPU : MST_AUTO;
}

static int run_root_rank(int argc, char **argv) {
    if (on_exit(stop_workers, nullptr) != 0) MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
    options = parse_command_line(argc, argv);
    command_mask command = options->command->id;
    if (!(command & (COMMAND_SOLVE | COMMAND_VERIFY | QUERY_COMMANDS)) ||
        (command == COMMAND_VERIFY && options->operand_count > 1))
        exit_with_usage_error("this operation is not distributed; run this command with mstool");
    options->read.device = select_initial_device();
    broadcast_request((worker_request){.kind = REQUEST_START, .device = options->read.device});
    assign_host_resources(&options->context, &options->read.device);
    options->read_graph = read_distributed_graph;
    return run_command(options);
}

static int run_worker_rank(int argc, char **argv) {
    mst_context *context = nullptr;
    worker_request request = broadcast_request((worker_request){});
    if (request.kind == REQUEST_START) { /* rank 0 has validated the command line */
        options = parse_command_line(argc, argv);
        options->read.device = request.device;
        assign_host_resources(&options->context, &options->read.device);
        context = check_allocation(mst_context_create(&options->context));
        while ((request = broadcast_request(request)).kind == REQUEST_READ) {
            mst_graph *graph = nullptr; /* only rank 0 gets the graph and the status */
            options->read.upcoming_bytes = request.upcoming_bytes;
            mst_graph_read_together(context, options->operands[request.operand_index],
                                    &options->read, &communicator, &graph);
        }
    }
    mst_context_free(context);
    close_transport();
    return request.exit_status;
}

int main(int argc, char **argv) {
    initialize_process();
    communicator = open_transport(&argc, &argv);
    return communicator.rank == 0 ? run_root_rank(argc, argv) : run_worker_rank(argc, argv);
}
