// The only C++ on the host: C has no fast, correctly rounded conversions of its own.
#include "core/float_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/powers_of_ten.h"

constinit const msti_power_table msti_host_power_table = msti_compute_power_table();

const char *msti_scan_double(const char *begin, const char *end, double *value) {
    auto result = std::from_chars(begin, end, *value);
    return result.ec == std::errc() ? result.ptr : nullptr;
}

char *msti_format_double(char *buffer, double value) {
    if (std::isnan(value)) return std::copy_n("nan", 3, buffer);
    double magnitude = std::fabs(value);
    bool is_fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
    auto format = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
    char *end = std::to_chars(buffer, buffer + MSTI_DOUBLE_TEXT_BYTES, value, format).ptr;
    return is_fixed && value == std::trunc(value) ? std::copy_n(".0", 2, end) : end;
}
