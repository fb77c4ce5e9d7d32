/* Compares mstool's gzip decoders with zlib's. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t thread_count; /* 0 for the serial decoder */
    size_t chunk_bytes;
    size_t serial_bytes; /* the output that is read before the threads start */
    size_t read_bytes;   /* the most that one call reads */
} inflation_config;

typedef struct {
    char *bytes; /* the caller frees them */
    size_t size;
    size_t worker_size; /* the part of `size` that workers inflated */
    char message[128];  /* empty on success */
} inflation_result;

inflation_result inflate_with_mstool(const void *compressed, size_t size, inflation_config config);
/* Accepts concatenated members with zero padding, and nothing else. */
inflation_result inflate_with_zlib(const void *compressed, size_t size);
