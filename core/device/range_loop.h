/* A parallel for loop on the host's threads, for code that has no GPU version. */
#pragma once

#include "core/device/device.h"

enum { MSTI_RANGE_SIZE = 1 << 12 };

/* `begin` is a multiple of MSTI_RANGE_SIZE, and [begin, end) is at most that long. */
typedef void msti_range_task(void *job, size_t begin, size_t end);

/* Calls `task` on ranges that cover [0, count). */
void msti_for_each_range(msti_device *host, size_t count, msti_range_task *task, void *job);
