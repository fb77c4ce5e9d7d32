#include "transport.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>

#include "../mstool/messages.h"
#include "../mstool/options.h"

/* MPI counts bytes in an int, so longer messages are split into chunks. */
static size_t max_chunk_bytes = 1 << 30;
static int rank_count;
static void *gather_buffer;

void *check_allocation(void *pointer) {
    if (pointer) return pointer;
    MPI_Abort(MPI_COMM_WORLD, print_error(STATUS_FAILED, "mstool-mpi: out of memory"));
    abort(); /* MPI_Abort is not declared noreturn */
}

static const void *gather_bytes(void *state, const void *data, size_t size) {
    free(gather_buffer);
    gather_buffer = check_allocation(calloc((size_t)rank_count, size));
    MPI_Allgather(data, (int)size, MPI_BYTE, gather_buffer, (int)size, MPI_BYTE, MPI_COMM_WORLD);
    return gather_buffer;
}

static int get_chunk_bytes(size_t remaining_bytes) {
    return (int)(remaining_bytes < max_chunk_bytes ? remaining_bytes : max_chunk_bytes);
}

static void send_bytes(void *state, unsigned destination, const void *data, size_t size) {
    for (size_t offset = 0; offset < size; offset += max_chunk_bytes)
        MPI_Send((const char *)data + offset, get_chunk_bytes(size - offset), MPI_BYTE,
                 (int)destination, 0, MPI_COMM_WORLD);
}

static void receive_bytes(void *state, unsigned source, void *data, size_t size) {
    for (size_t offset = 0; offset < size; offset += max_chunk_bytes)
        MPI_Recv((char *)data + offset, get_chunk_bytes(size - offset), MPI_BYTE, (int)source, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

mst_team open_transport(int *argc, char ***argv) {
    int thread_support = 0;
    int rank = 0;
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &thread_support);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);

    /* Environments may differ between hosts, so all ranks use rank 0's chunk size. */
    const char *text = getenv("MSTOOL_MESSAGE_BYTES");
    uint64_t bytes = 0;
    if (text && parse_count(text, &bytes) && bytes > 0 && bytes <= INT_MAX) max_chunk_bytes = bytes;
    MPI_Bcast(&max_chunk_bytes, sizeof max_chunk_bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    return (mst_team){.size = sizeof(mst_team),
                      .rank = (unsigned)rank,
                      .ranks = (unsigned)rank_count,
                      .gather = gather_bytes,
                      .send = send_bytes,
                      .receive = receive_bytes};
}

void close_transport() {
    free(gather_buffer);
    MPI_Finalize();
}
