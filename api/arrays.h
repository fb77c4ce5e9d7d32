/* Validation for the calls that take an mst_arrays. */
#pragma once

#include "api/forest.h"
#include "graph/arrays/import.h"

/* Checks everything in `given` that needs neither the arrays' contents nor CUDA. Copies it to
 * `options`, with the device that `on_gpu` implies, and describes its arrays in `arrays`. */
bool msti_validate_arrays(mst_context *context, const mst_arrays *given, mst_arrays *options,
                          msti_arrays *arrays);
