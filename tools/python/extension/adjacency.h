/* Converts between arrays and NetworkX's dictionaries of dictionaries, for mstool/adjacency.py. */
#pragma once

#include "buffers.h"

extern PyMethodDef adjacency_methods[];
