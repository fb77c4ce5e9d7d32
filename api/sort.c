/* The public sorts, which use the caller's arrays, stream and scratch. */
#include "api/context.h"
#include "core/device/user_memory.h"
#include "pipeline/device_selection.h"
#include "sort/merge/merge.h"
#include "sort/network/network.h"
#include "sort/radix/radix.h"
#include "sort/top_k/top_k.h"

/* Larger than any memory, and small enough that sizes in bytes cannot overflow. */
#define MAX_ITEM_COUNT ((size_t)1 << 40)

/* mst_merge_sorted has the most: three pairs of keys and values, and the scratch. */
enum { MAX_ARRAY_COUNT = 7 };

typedef struct {
    const char *begin;
    size_t bytes;
    const char *name;
} array_range;

typedef enum { INPUT, OUTPUT } array_role;

typedef struct {
    mst_context *context;
    msti_error *error;
    mst_sort_options options;
    msti_sorter sorter;
    msti_stream context_stream; /* replaced by the caller's during the call */
    array_range arrays[MAX_ARRAY_COUNT];
    unsigned array_count;
} sort_call;

static unsigned get_key_width(const mst_sort_options *options) {
    mst_type type = options->key_type;
    return type == MST_INT32 || type == MST_UINT32 || type == MST_FLOAT32 ? 4 : 8;
}

static msti_key_order get_key_order(const mst_sort_options *options) {
    mst_type type = options->key_type;
    uint64_t sign_bit = (uint64_t)1 << (8 * get_key_width(options) - 1);
    msti_key_order order = {type == MST_UINT32 || type == MST_UINT64 ? 0 : sign_bit, 0};
    if (type == MST_FLOAT32 || type == MST_FLOAT64) order.negative_flip_mask = sign_bit - 1;
    if (options->descending) order.flip_mask ^= sign_bit | (sign_bit - 1);
    return order;
}

static msti_items convert_items(const mst_sort_options *options, mst_items items) {
    return (msti_items){items.keys, items.values, items.count, get_key_width(options),
                        options->value_bytes};
}

/* These checks leave their failure in the error, which keeps the first. */
#define REQUIRE(error, condition, ...)                                                             \
    ((condition) ? (void)0 : (void)msti_set_error(error, MST_BAD_ARGUMENT, __VA_ARGS__))

static bool load_sort_options(msti_error *error, mst_sort_options *options,
                              const mst_sort_options *given) {
    if (!msti_load_options(error, options, given)) return false;
    unsigned value_bytes = options->value_bytes;
    REQUIRE(error, (unsigned)options->memory <= MST_GPU, "memory is not an mst_device");
    REQUIRE(error, (unsigned)options->key_type <= MST_FLOAT64, "key_type is not an mst_type");
    REQUIRE(error, (unsigned)options->method <= MST_ODD_EVEN, "method is not an mst_sort_method");
    REQUIRE(error, value_bytes == 0 || value_bytes == 4 || value_bytes == 8,
            "value_bytes must be 0, 4 or 8");
    REQUIRE(error, options->scratch || options->scratch_bytes == 0,
            "scratch is NULL, but scratch_bytes is not 0");
    return !msti_has_error(error);
}

static bool begin_call(sort_call *call, mst_context *context, const mst_sort_options *given) {
    msti_runtime *runtime = &context->runtime;
    *call = (sort_call){.context = context, .error = &runtime->error};
    mst_sort_options *options = &call->options;
    if (!load_sort_options(call->error, options, given)) return false;
    msti_device *device = options->memory == MST_GPU ? msti_require_gpu(runtime) : &runtime->host;
    if (!device) return false;
    call->sorter = (msti_sorter){.device = device,
                                 .order = get_key_order(options),
                                 .scratch = options->scratch,
                                 .scratch_bytes = options->scratch_bytes};
    if (device->gpu) {
        call->context_stream = device->gpu->stream;
        device->gpu->stream = options->stream;
    }
    return true;
}

/* A call that used the context's memory waits, since another stream may get that memory next. */
static mst_status end_call(sort_call *call) {
    msti_device *device = call->sorter.device;
    if (call->sorter.owned_allocation_count > 0 || !call->options.scratch) msti_synchronize(device);
    msti_release_scratch(&call->sorter);
    if (device->gpu) device->gpu->stream = call->context_stream;
    return msti_finish_call(call->context, nullptr);
}

/* Check the inputs first: an output must not overlap any array that was checked before it. */
static void check_array(sort_call *call, array_role role, const char *name, const void *array,
                        size_t count, unsigned width) {
    array_range range = {array, count * width, name};
    REQUIRE(call->error, count <= MAX_ITEM_COUNT, "%s has too many items", name);
    if (range.bytes == 0) return;
    REQUIRE(call->error, array, "%s is NULL", name);
    REQUIRE(call->error, (uintptr_t)array % width == 0, "%s is not aligned", name);
    if (msti_has_error(call->error)) return;
    for (unsigned i = 0; role == OUTPUT && i < call->array_count; i++) {
        array_range other = call->arrays[i];
        REQUIRE(call->error,
                range.begin >= other.begin + other.bytes ||
                    other.begin >= range.begin + range.bytes,
                "%s overlaps %s", name, other.name);
    }
    call->arrays[call->array_count++] = range;
    if (msti_is_gpu(call->sorter.device))
        msti_gpu_check_pointer(call->sorter.device->gpu, array, name);
}

static void check_value_bytes(const sort_call *call, mst_items items) {
    REQUIRE(call->error, !items.values || call->options.value_bytes,
            "there are values, but value_bytes is 0");
}

/* Skips an array that `items` shares with `checked`, in an in-place sort. */
static void check_items(sort_call *call, array_role role, const char *keys_name,
                        const char *values_name, mst_items items, mst_items checked) {
    check_value_bytes(call, items);
    if (!items.keys || items.keys != checked.keys)
        check_array(call, role, keys_name, items.keys, items.count, get_key_width(&call->options));
    if (!items.values || items.values != checked.values)
        check_array(call, role, values_name, items.values, items.count, call->options.value_bytes);
}

/* The last check of a call. Returns true if all have passed. */
static bool check_scratch(sort_call *call) {
    check_array(call, OUTPUT, "scratch", call->options.scratch, call->options.scratch_bytes, 1);
    return !msti_has_error(call->error);
}

mst_status mst_sort(mst_context *context, mst_items input, mst_items output,
                    const mst_sort_options *options) {
    sort_call call;
    if (!begin_call(&call, context, options)) return msti_finish_call(context, nullptr);
    bool in_place = input.keys == output.keys || (input.values && input.values == output.values);
    REQUIRE(call.error, input.count == output.count, "input and output differ in length");
    check_items(&call, in_place ? OUTPUT : INPUT, "input.keys", "input.values", input,
                (mst_items){});
    check_items(&call, OUTPUT, "output.keys", "output.values", output, input);
    if (!check_scratch(&call)) return end_call(&call);

    msti_items source = convert_items(&call.options, input);
    msti_items destination = convert_items(&call.options, output);
    mst_sort_method method = call.options.method;
    if (method == MST_RADIX)
        msti_sort_by_radix(&call.sorter, source, destination);
    else if (method == MST_MERGE)
        msti_sort_by_merging(&call.sorter, source, destination);
    else
        msti_sort_by_network(&call.sorter, method == MST_BITONIC ? MSTI_BITONIC : MSTI_ODD_EVEN,
                             source, destination);
    return end_call(&call);
}

mst_status mst_merge_sorted(mst_context *context, mst_items first, mst_items second,
                            mst_items output, const mst_sort_options *options) {
    sort_call call;
    if (!begin_call(&call, context, options)) return msti_finish_call(context, nullptr);
    REQUIRE(call.error, output.count == first.count + second.count,
            "output is not as long as both inputs");
    check_items(&call, INPUT, "first.keys", "first.values", first, (mst_items){});
    check_items(&call, INPUT, "second.keys", "second.values", second, (mst_items){});
    check_items(&call, OUTPUT, "output.keys", "output.values", output, (mst_items){});
    if (check_scratch(&call))
        msti_merge_sorted_items(&call.sorter, convert_items(&call.options, first),
                                convert_items(&call.options, second),
                                convert_items(&call.options, output));
    return end_call(&call);
}

mst_status mst_top_k(mst_context *context, const void *keys, size_t count, mst_items top,
                     const mst_sort_options *options) {
    sort_call call;
    if (!begin_call(&call, context, options)) return msti_finish_call(context, nullptr);
    unsigned key_width = get_key_width(&call.options);
    unsigned index_width = call.options.value_bytes;
    REQUIRE(call.error, top.count <= count, "top has more items than there are keys");
    REQUIRE(call.error, !top.values || index_width != 4 || count <= (size_t)UINT32_MAX + 1,
            "indices of over 2^32 keys need value_bytes to be 8");
    check_value_bytes(&call, top);
    check_array(&call, INPUT, "keys", keys, count, key_width);
    if (top.keys) check_array(&call, OUTPUT, "top.keys", top.keys, top.count, key_width);
    if (top.values) check_array(&call, OUTPUT, "top.values", top.values, top.count, index_width);
    if (check_scratch(&call))
        msti_select_top_k(&call.sorter, (msti_top_k_input){keys, nullptr, count},
                          convert_items(&call.options, top));
    return end_call(&call);
}

/* Sets the count and the widths of `layout`. Returns false if the arguments are invalid. */
static bool get_layout(size_t count, const mst_sort_options *given, msti_items *layout) {
    msti_error error = {};
    mst_sort_options options;
    if (count > MAX_ITEM_COUNT || !load_sort_options(&error, &options, given)) return false;
    *layout = convert_items(&options, (mst_items){.count = count});
    return true;
}

size_t mst_sort_scratch(size_t count, const mst_sort_options *options) {
    msti_items layout;
    return get_layout(count, options, &layout) ? msti_get_sort_scratch_bytes(layout) : 0;
}

size_t mst_merge_scratch(size_t count, const mst_sort_options *options) {
    msti_items layout;
    return get_layout(count, options, &layout) ? msti_get_merge_scratch_bytes(layout) : 0;
}

size_t mst_top_k_scratch(size_t count, size_t k, const mst_sort_options *options) {
    msti_items layout;
    if (k > count || count > MAX_ITEM_COUNT || !get_layout(k, options, &layout)) return 0;
    return msti_get_top_k_scratch_bytes(count, layout);
}
