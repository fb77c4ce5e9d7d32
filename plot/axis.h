/* An axis of weights, with round ticks. */
#pragma once

#include "plot/text.h"

/* Tick i has the value (first_tick + i) * step, for i from 0 to interval_count. On a logarithmic
 * axis that value is an exponent of 10. */
typedef struct {
    bool is_logarithmic;
    long double step;
    long double first_tick;
    int interval_count;
} msti_axis;

/* `min` and `max` are finite. The axis is logarithmic if they are positive and far apart. */
msti_axis msti_create_axis(long double min, long double max, bool is_integer);
msti_label msti_make_tick_label(const msti_axis *axis, int tick);
/* Returns the position of `value` from 0 to 1. One that is out of range is clamped. */
double msti_get_axis_fraction(const msti_axis *axis, long double value);
