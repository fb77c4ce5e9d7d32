/* The library's mst_team interface over MPI_COMM_WORLD. MPI's default error handler aborts all
 * ranks, so mstool-mpi checks no MPI return code. */
#pragma once

#include "mstool.h"

/* Initializes MPI. Collective. */
mst_team open_transport(int *argc, char ***argv);
/* Finalizes MPI. Collective. */
void close_transport();

/* Aborts all ranks if `pointer`, the result of an allocation, is null. Otherwise returns it. */
void *check_allocation(void *pointer);
