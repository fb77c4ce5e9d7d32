/* The names of the input formats. */
#include "io/formats/registry.h"

const char *mst_get_input_format(size_t index) {
    const msti_format *format = msti_get_format(index);
    return format ? format->name : nullptr;
}
