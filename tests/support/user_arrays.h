/* The state of a client program that passes its own arrays to the library. */
#pragma once

#include "api/arrays.h"
#include "tests/support/check.h"

enum { MAX_ALLOCATIONS = 16 };

typedef struct {
    test_fixture *fixture;
    mst_context *context;
    msti_device *device; /* stores the client's arrays: the host or the GPU */
    void *allocations[MAX_ALLOCATIONS];
    size_t allocation_count;
} test_client;

test_client create_client(test_fixture *fixture);
void destroy_client(test_client *client);

/* Allocates on the client's device. free_user_arrays and destroy_client free the array. */
void *alloc_user_array(test_client *client, size_t count, size_t width);
void free_user_arrays(test_client *client);

/* Like alloc_user_array, and copies `bytes` bytes of `elements` into the array. */
mst_array upload_user_array(test_client *client, const void *elements, size_t bytes, mst_type type);
#define USER_ARRAY(client, type, Element, ...)                                                     \
    upload_user_array(client, (Element[]){__VA_ARGS__}, sizeof((Element[]){__VA_ARGS__}), type)

/* Returns a host copy of `array`, for the caller to free. */
void *download_user_array(test_client *client, const void *array, size_t count, size_t width);

/* Returns an mst_arrays for the client's device and the device under test, with no arrays set. */
mst_arrays make_arrays(const test_client *client, uint64_t entry_count, uint64_t vertex_count);
