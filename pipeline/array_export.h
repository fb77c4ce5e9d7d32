/* From a forest to the caller's arrays, on the host or the GPU. These functions check the output
 * pointers, leave a failure in the device's error, and return when the device is idle. */
#pragma once

#include "graph/arrays/export.h"
#include "mst/forest.h"

/* Sorts `forest` and fills `columns`. `input` contains the arrays that the graph was built from,
 * with `input_stream` as their stream; it is read only if there are indices to fill. */
void msti_export_columns(msti_forest *forest, const mst_columns *columns, const msti_arrays *input,
                         void *input_stream);

/* Copies the entries of `input` that are edges of `forest` to `output`; see mst_forest_extract. */
void msti_export_entries(const msti_forest *forest, const msti_arrays *input, void *stream,
                         msti_extracted_arrays output);
