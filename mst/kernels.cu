#include "mst/sum_kernels.h"
