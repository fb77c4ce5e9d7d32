/* The functions that create a solution, and those that describe one. */
#pragma once

#include "buffers.h"

extern PyMethodDef solve_methods[];
