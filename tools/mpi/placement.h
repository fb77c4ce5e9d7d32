#pragma once

#include "mstool.h"

/* Divides a host's cores, memory and GPUs among its ranks, by updating `context` and `device`.
 * Under MST_AUTO each GPU serves one rank, and the remaining ranks get MST_CPU; under MST_GPU they
 * share the GPUs. Collective over MPI_COMM_WORLD, with the same `device` on every rank. */
void assign_host_resources(mst_context_options *context, mst_device *device);
