#include "tests/support/user_arrays.h"

#include "tests/support/context.h"

test_client create_client(test_fixture *fixture) {
    test_client client = {fixture, create_test_context(fixture, 3), fixture->device, {}, 0};
    disable_arena_reuse(fixture, client.context);
    return client;
}

void destroy_client(test_client *client) {
    free_user_arrays(client);
    mst_context_free(client->context);
}

void *alloc_user_array(test_client *client, size_t count, size_t width) {
    CHECK_LESS(client->allocation_count, MAX_ALLOCATIONS);
    void *array = msti_alloc(client->device, count, width);
    CHECK(array);
    client->allocations[client->allocation_count++] = array;
    return array;
}

void free_user_arrays(test_client *client) {
    while (client->allocation_count > 0)
        msti_free(client->device, client->allocations[--client->allocation_count]);
}

mst_array upload_user_array(test_client *client, const void *elements, size_t bytes,
                            mst_type type) {
    void *array = alloc_user_array(client, bytes, 1);
    msti_copy(client->device, array, elements, bytes);
    return (mst_array){array, type, 0};
}

void *download_user_array(test_client *client, const void *array, size_t count, size_t width) {
    void *copy = alloc_or_fail(count, width);
    CHECK(msti_download(client->device, copy, array, count * width));
    return copy;
}

mst_arrays make_arrays(const test_client *client, uint64_t entry_count, uint64_t vertex_count) {
    return (mst_arrays){.size = sizeof(mst_arrays),
                        .entries = entry_count,
                        .vertices = vertex_count,
                        .on_gpu = client->device->gpu != nullptr,
                        .stream = client->fixture->gpu.stream,
                        .device = client->fixture->on_gpu ? MST_GPU : MST_CPU};
}
