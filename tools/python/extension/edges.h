/* The functions that copy a forest's edges. */
#pragma once

#include "buffers.h"

extern PyMethodDef edges_methods[];
