#include "progress.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { INITIAL_DELAY_MS = 1000, UPDATE_INTERVAL_MS = 250 };

static double start_ms;
static double next_update_ms;
static int line_width;

double get_time_ms() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void format_duration(char *text, size_t size, double seconds) {
    if (seconds < 90)
        snprintf(text, size, "%.0f s", ceil(seconds));
    else if (seconds < 90 * 60)
        snprintf(text, size, "%.0f min", seconds / 60);
    else
        snprintf(text, size, "%.1f h", seconds / 3600);
}

static void update_progress(void *state, uint64_t entry_count, double fraction) {
    double now_ms = get_time_ms();
    if (now_ms < next_update_ms) return;
    next_update_ms = now_ms + UPDATE_INTERVAL_MS;
    double seconds = (now_ms - start_ms) / 1e3;
    double millions = (double)entry_count / 1e6;
    char text[96];
    if (fraction > 0) {
        char remaining[24];
        format_duration(remaining, sizeof remaining, seconds / fraction - seconds);
        snprintf(text, sizeof text, "%.0f%%, %.1f million entries, about %s left",
                 floor(100 * fraction), millions, remaining);
    } else {
        snprintf(text, sizeof text, "%.1f million entries, %.1f million a second", millions,
                 millions / seconds);
    }
    line_width = fprintf(stderr, "\r%-*s", line_width, text) - 1;
}

static bool update_step(void *state, const char *stage, double fraction) {
    double now_ms = get_time_ms();
    if (now_ms < next_update_ms) return true;
    next_update_ms = now_ms + UPDATE_INTERVAL_MS;
    char text[96];
    snprintf(text, sizeof text, "%s: %.0f%%", stage, floor(100 * fraction));
    line_width = fprintf(stderr, "\r%-*s", line_width, text) - 1;
    return true;
}

void enable_step_progress(mst_context_options *options) {
    if (isatty(STDERR_FILENO)) options->on_step = update_step;
}

void enable_progress(mst_read_options *options) {
    if (!isatty(STDERR_FILENO)) return;
    start_ms = get_time_ms();
    next_update_ms = start_ms + INITIAL_DELAY_MS;
    options->on_progress = update_progress;
}

void clear_progress() {
    if (line_width > 0) fprintf(stderr, "\r%*s\r", line_width, "");
    line_width = 0;
}
