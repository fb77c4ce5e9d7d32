/* Converts between Python strings and vertex names. */
#pragma once

#include "buffers.h"

extern PyMethodDef names_methods[];

/* An "O&" converter from a capsule or None to an `mst_names *`. */
int unwrap_names(PyObject *capsule, void *result);
