#include "plot/axis.h"

enum { TARGET_INTERVAL_COUNT = 6 };

/* Rounds up to 1, 2 or 5 times a power of ten. */
static long double round_step(long double min_step) {
    long double power = powl(10, floorl(log10l(min_step)));
    if (min_step > 5 * power) return power * 10;
    if (min_step > 2 * power) return power * 5;
    return min_step > power ? power * 2 : power;
}

msti_axis msti_create_axis(long double min, long double max, bool is_integer) {
    msti_axis axis = {.is_logarithmic = min > 0 && max >= 100 * min};
    if (axis.is_logarithmic) {
        min = log10l(min);
        max = log10l(max);
    }
    bool is_constant = min == max;
    long double range = max - min;
    if (is_constant) range = min != 0 ? fabsl(min) : 1;
    axis.step = round_step(range / TARGET_INTERVAL_COUNT);
    if (is_integer || axis.is_logarithmic) axis.step = fmaxl(axis.step, 1);
    axis.first_tick = floorl(min / axis.step) - is_constant;
    axis.interval_count = (int)(ceill(max / axis.step) + is_constant - axis.first_tick);
    return axis;
}

/* Prints enough digits to distinguish adjacent ticks. */
msti_label msti_make_tick_label(const msti_axis *axis, int tick) {
    long double value = (axis->first_tick + tick) * axis->step;
    int digit_count = 2 + (int)log10l(fabsl(axis->first_tick) + axis->interval_count);
    return msti_format_label("%.*Lg", MSTI_MAX(digit_count, 7),
                             axis->is_logarithmic ? powl(10, value) : value);
}

double msti_get_axis_fraction(const msti_axis *axis, long double value) {
    long double tick =
        (axis->is_logarithmic ? log10l(value) : value) / axis->step - axis->first_tick;
    return (double)fminl(fmaxl(tick / axis->interval_count, 0), 1);
}
