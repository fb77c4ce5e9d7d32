/* Reads and solves a file through the library's internal layers, where the chunk size can be set.
 */
#pragma once

#include "io/formats/read.h"

enum { MEMORY_PATH_BYTES = 32 };

/* An anonymous regular file, which exists until `descriptor` is closed. */
typedef struct {
    int descriptor;
    char path[MEMORY_PATH_BYTES];
} memory_file;

/* The descriptor of the result is negative on failure. */
memory_file make_memory_file(const void *bytes, size_t size);

typedef struct {
    msti_device *host;
    msti_gpu_parser *gpu_parser; /* null to parse, build and solve on the host */
    bool observes_entries;       /* as verification does */
} read_config;

typedef struct {
    msti_error error; /* if it is set, the other members are unspecified */
    msti_file_info info;
    uint64_t vertex_count;
    size_t edge_count;
    size_t forest_edge_count;
    mst_edge *edges;  /* sorted by ids */
    mst_edge *forest; /* in the edge order */
    size_t observed_entry_count;
    size_t gpu_entry_count;
    size_t host_entry_count;
} read_result;

read_result read_and_solve(const char *path, const msti_read_options *options, read_config config);
/* Returns true for the same graph and forest, or the same error on the same line. */
bool are_results_equal(const read_result *a, const read_result *b);
void free_read_result(read_result *result);
