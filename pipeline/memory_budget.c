#include "pipeline/memory_budget.h"

#include <math.h>
#include <stdio.h>

#include "core/clock.h"
#include "core/system_limits.h"
#include "io/stream/gzip.h"

/* A measurement takes a tenth of a small file's time. So small requests skip it, and assume that
 * the host has ASSUMED_HOST_BYTES, or that half of a recent measurement is still available. */
enum { ASSUMED_HOST_BYTES = 32 << 20, SAMPLE_LIFETIME_MS = 1000 };
/* Buffers get at most this fraction of the total. */
enum { BUFFER_DIVISOR = 8 };

/* Leaves a tenth to other programs. */
static size_t measure_available_bytes(const msti_runtime *runtime, const msti_device *device) {
    const mst_context_options *options = &runtime->options;
    size_t bytes = msti_is_gpu(device)
                       ? msti_gpu_get_free_bytes(device->gpu) / MSTI_MAX(options->gpu_sharers, 1)
                       : msti_get_available_memory(options->host_sharers);
    return bytes - bytes / 10;
}

static msti_memory_sample *get_sample(msti_runtime *runtime, const msti_device *device) {
    return device->gpu ? &runtime->gpu_memory : &runtime->host_memory;
}

static size_t get_available_bytes(msti_runtime *runtime, msti_device *device,
                                  uint64_t requested_bytes, uint64_t allocated_bytes) {
    msti_memory_sample *sample = get_sample(runtime, device);
    bool is_recent = msti_get_time_ms() - sample->time_ms < SAMPLE_LIFETIME_MS;
    size_t assumed_bytes = is_recent ? sample->bytes / 2 : 0;
    if (!device->gpu && !sample->bytes) assumed_bytes = ASSUMED_HOST_BYTES;
    if (requested_bytes + requested_bytes / 4 < assumed_bytes) return assumed_bytes;
    size_t bytes = measure_available_bytes(runtime, device) + allocated_bytes;
    if (requested_bytes > bytes / 2 && device->arena.reserved_bytes > 0) {
        msti_arena_trim(&device->arena);
        bytes = measure_available_bytes(runtime, device) + allocated_bytes;
    }
    *sample = (msti_memory_sample){MSTI_MAX(bytes, 1), msti_get_time_ms()};
    return bytes;
}

/* Returns what the readers' buffers and the process itself use if memory is plentiful. */
static size_t get_max_overhead(const msti_runtime *runtime, const msti_device *device) {
    if (device->gpu) return (size_t)(MSTI_MAX_PARSER_STREAMS + 1) * MSTI_PARSER_STREAM_BYTES;
    size_t thread_count = msti_pool_get_size(runtime->pool);
    return ((16 + thread_count) << 20) + msti_get_max_gzip_bytes(thread_count);
}

msti_budget msti_compute_budget(msti_runtime *runtime, msti_device *device,
                                uint64_t requested_bytes, uint64_t allocated_bytes) {
    size_t cap = runtime->options.memory ? runtime->options.memory : SIZE_MAX;
    size_t available_bytes =
        get_available_bytes(runtime, device, MSTI_MIN(requested_bytes, cap), allocated_bytes);
    size_t total_bytes = MSTI_MIN(cap, available_bytes);
    /* Unlike `total_bytes`, this is never an assumed underestimate. */
    size_t measured_bytes = get_sample(runtime, device)->bytes;
    size_t max_bytes = measured_bytes ? MSTI_MIN(cap, measured_bytes) : cap;
    size_t overhead = get_max_overhead(runtime, device);
    device->arena.max_reserved_bytes = max_bytes - MSTI_MIN(max_bytes / BUFFER_DIVISOR, overhead);
    return (msti_budget){.work_bytes =
                             total_bytes - MSTI_MIN(total_bytes / BUFFER_DIVISOR, overhead),
                         .buffer_bytes = max_bytes / BUFFER_DIVISOR + 1,
                         .total_bytes = total_bytes,
                         .is_capped = total_bytes == cap};
}

typedef struct {
    char text[32];
} size_text;

static size_text format_size(uint64_t bytes, double (*round_to_integer)(double)) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    double amount = (double)bytes / 1024;
    for (; amount >= 1024 && unit + 1 < MSTI_LENGTH(units); unit++)
        amount /= 1024;
    size_text result;
    double scale = amount < 100 ? 10 : 1;
    snprintf(result.text, sizeof result.text, "%g %s", round_to_integer(amount * scale) / scale,
             units[unit]);
    return result;
}

bool msti_set_memory_error(msti_runtime *runtime, const msti_device *device, msti_budget budget,
                           const char *task, uint64_t work_bytes) {
    uint64_t overhead =
        MSTI_MIN(work_bytes / (BUFFER_DIVISOR - 1) + 1, get_max_overhead(runtime, device));
    return msti_set_error_with_hints(
        &runtime->error, device->gpu ? MST_GPU_ERROR : MST_NO_MEMORY,
        budget.is_capped ? MST_HINT_MEMORY : 0, 0, "%s requires about %s of %s memory, but %s %s%s",
        task, format_size(work_bytes + overhead, ceil).text, device->gpu ? "GPU" : "host",
        budget.is_capped ? "the limit allows" : "only", format_size(budget.total_bytes, round).text,
        budget.is_capped ? "" : " is available");
}

bool msti_check_budget(msti_runtime *runtime, msti_device *device, const char *task,
                       uint64_t required_bytes, uint64_t allocated_bytes) {
    msti_budget budget = msti_compute_budget(runtime, device, required_bytes, allocated_bytes);
    if (required_bytes <= budget.work_bytes) return true;
    return msti_set_memory_error(runtime, device, budget, task, required_bytes);
}
