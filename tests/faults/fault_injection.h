/* Intercepts the library's requests for memory and threads, to fail them and to detect leaks. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t request_number; /* the request that fails, counted from 1; 0 for none */
    bool is_persistent;    /* all later requests fail too */
    bool is_gpu_only;      /* count and fail only CUDA's allocations */
} fault_plan;

/* Call these while the library is idle. end_faults returns true if a request has failed. */
void begin_faults(fault_plan new_plan);
bool end_faults();

/* Returns allocations plus mapped bytes plus open files. Only a difference is meaningful. */
size_t count_resources();

/* Returns true if the cudaStream_t `stream` is null, or has completed all its work. */
bool is_stream_idle(void *stream);
