/* Exposes the structs of the Arrow C stream interface as tuples, for mstool/arrow.py. */
#pragma once

#include "buffers.h"

extern PyMethodDef arrow_methods[];
