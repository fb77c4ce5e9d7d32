#include "graph/arrays/export_kernels.h"
#include "graph/arrays/triangle_gpu.cuh"
