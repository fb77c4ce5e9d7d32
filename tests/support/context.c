#include "tests/support/context.h"

#include "api/context.h"

mst_context *create_test_context(const test_fixture *fixture, unsigned thread_count) {
    mst_context_options options = {.size = sizeof options, .threads = thread_count};
    mst_context *context = mst_context_create(&options);
    CHECK(context);
    if (fixture->is_small && fixture->on_gpu) {
        CHECK(msti_wait_for_cuda(&context->runtime));
        context->runtime.gpu.multiprocessor_count = fixture->gpu.multiprocessor_count;
    }
    return context;
}

void disable_arena_reuse(const test_fixture *fixture, mst_context *context) {
    context->runtime.gpu_device.arena.is_caching_disabled =
        fixture->gpu_device.arena.is_caching_disabled;
    context->runtime.host.arena.is_caching_disabled = fixture->host.arena.is_caching_disabled;
}
