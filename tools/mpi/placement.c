/* GPUs are identified by UUID. Device indices cannot be compared between ranks: under Slurm's
 * ConstrainDevices, or in containers, each rank may see a different GPU as device 0. */
#include "placement.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "transport.h"

enum { MAX_GPUS = 64, UUID_BYTES = 16 };

typedef struct {
    int gpu_count;
    char uuids[MAX_GPUS][UUID_BYTES]; /* by CUDA device index */
    int assigned_index;               /* -1 until a GPU is assigned */
} rank_gpus;

/* The CUDA driver applies CUDA_VISIBLE_DEVICES, cgroups and MIG exactly as it will for the solver.
 * These calls create no CUDA context. Each returns 0 on success. */
static void find_visible_gpus(rank_gpus *gpus) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY); /* it cannot be unloaded after cuInit */
    if (!driver) return;
    int (*initialize_driver)(unsigned flags) = dlsym(driver, "cuInit");
    int (*get_device)(int *device, int index) = dlsym(driver, "cuDeviceGet");
    int (*get_uuid)(void *uuid, int device) = dlsym(driver, "cuDeviceGetUuid_v2");
    if (!initialize_driver || !get_device || !get_uuid || initialize_driver(0) != 0) return;
    for (int device = 0; gpus->gpu_count < MAX_GPUS; gpus->gpu_count++)
        if (get_device(&device, gpus->gpu_count) != 0 ||
            get_uuid(gpus->uuids[gpus->gpu_count], device) != 0)
            break;
}

static unsigned count_assigned_ranks(const rank_gpus *ranks, int rank_count, const char *uuid) {
    unsigned count = 0;
    for (const rank_gpus *rank = ranks; rank < ranks + rank_count; rank++)
        if (rank->assigned_index >= 0)
            count += memcmp(rank->uuids[rank->assigned_index], uuid, UUID_BYTES) == 0;
    return count;
}

/* Assigns `rank` its least loaded GPU, and returns the number of ranks that had it already. */
static unsigned assign_gpu(const rank_gpus *ranks, int rank_count, rank_gpus *rank) {
    int best_index = 0;
    unsigned min_load = UINT32_MAX;
    for (int gpu = 0; gpu < rank->gpu_count; gpu++) {
        unsigned load = count_assigned_ranks(ranks, rank_count, rank->uuids[gpu]);
        if (load >= min_load) continue;
        min_load = load;
        best_index = gpu;
    }
    rank->assigned_index = best_index;
    return min_load;
}

/* Every rank of `host` computes the same assignment. Ranks that see fewer GPUs choose first. */
static void select_gpu(MPI_Comm host, int rank_count, mst_context_options *context,
                       mst_device *device) {
    int rank = 0;
    MPI_Comm_rank(host, &rank);
    rank_gpus *ranks = check_allocation(calloc((size_t)rank_count, sizeof *ranks));
    rank_gpus *local = &ranks[rank];
    local->assigned_index = -1;
    find_visible_gpus(local);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, ranks, sizeof *ranks, MPI_BYTE, host);
    for (int gpu_count = 1; gpu_count <= MAX_GPUS; gpu_count++) {
        for (int i = 0; i < rank_count; i++) {
            if (ranks[i].gpu_count != gpu_count) continue;
            unsigned load = assign_gpu(ranks, rank_count, &ranks[i]);
            if (i == rank && load > 0 && *device == MST_AUTO) *device = MST_CPU;
        }
    }
    if (local->assigned_index >= 0) {
        context->has_gpu_index = true;
        context->gpu_index = (unsigned)local->assigned_index;
        if (*device == MST_GPU)
            context->gpu_sharers =
                count_assigned_ranks(ranks, rank_count, local->uuids[local->assigned_index]);
    }
    free(ranks);
}

void assign_host_resources(mst_context_options *context, mst_device *device) {
    MPI_Comm host = MPI_COMM_NULL;
    int rank_count = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &rank_count);
    context->host_sharers = (unsigned)rank_count;
    if (rank_count > 1 && *device != MST_CPU) select_gpu(host, rank_count, context, device);
    MPI_Comm_free(&host);
}
