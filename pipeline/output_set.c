#include "pipeline/output_set.h"

#include "core/device/user_memory.h"

msti_output_set msti_open_outputs(msti_device *device, bool on_gpu, void *stream) {
    if (on_gpu && msti_is_gpu(device))
        msti_gpu_synchronize_stream(device->gpu, stream);
    else if (on_gpu)
        msti_set_error(device->error, MST_BAD_ARGUMENT,
                       "the graph is on the CPU, so its forest cannot use arrays on the GPU");
    return (msti_output_set){.device = device, .on_gpu = on_gpu};
}

void *msti_add_output(msti_output_set *outputs, void *array, size_t count, size_t width,
                      const char *name) {
    msti_device *device = outputs->device;
    if (!array || count == 0 || msti_has_error(device->error)) return nullptr;
    if ((uintptr_t)array % width)
        msti_set_error(device->error, MST_BAD_ARGUMENT, "%s is not aligned for its type", name);
    if (!msti_is_gpu(device)) return array;
    if (outputs->on_gpu) return msti_gpu_check_pointer(device->gpu, array, name) ? array : nullptr;
    size_t index = outputs->staged_count++;
    outputs->staged[index].array = array;
    outputs->staged[index].bytes = count * width;
    outputs->staged[index].buffer = msti_alloc(device, count, width);
    return outputs->staged[index].buffer;
}

void msti_close_outputs(msti_output_set *outputs) {
    for (size_t i = 0; i < outputs->staged_count; i++) {
        if (!msti_has_error(outputs->device->error))
            msti_copy(outputs->device, outputs->staged[i].array, outputs->staged[i].buffer,
                      outputs->staged[i].bytes);
        msti_free(outputs->device, outputs->staged[i].buffer);
    }
    msti_synchronize(outputs->device);
}
