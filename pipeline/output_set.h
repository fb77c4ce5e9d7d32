/* The caller's output arrays. A GPU writes those in host memory through staging buffers. */
#pragma once

#include "core/device/device.h"

enum { MSTI_MAX_OUTPUT_COUNT = 4 };

typedef struct {
    msti_device *device;
    bool on_gpu;
    size_t staged_count;
    struct {
        void *array;
        void *buffer;
        size_t bytes;
    } staged[MSTI_MAX_OUTPUT_COUNT];
} msti_output_set;

/* With `on_gpu`, the arrays are in the memory of `device`, and this waits for `stream`. */
msti_output_set msti_open_outputs(msti_device *device, bool on_gpu, void *stream);

/* Returns the address at which the device is to write `array`, or null if there is nothing to
 * write. Check the device's error before using it. */
void *msti_add_output(msti_output_set *outputs, void *array, size_t count, size_t width,
                      const char *name);

/* Downloads the staged arrays unless the device's error is set, and synchronizes. */
void msti_close_outputs(msti_output_set *outputs);
