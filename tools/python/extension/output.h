/* The functions that write files and pictures. */
#pragma once

#include "buffers.h"

extern PyMethodDef output_methods[];
