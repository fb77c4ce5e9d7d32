#pragma once

#include <time.h>

/* Returns the monotonic clock, in milliseconds. */
static inline double msti_get_time_ms() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
