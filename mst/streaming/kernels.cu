#include "mst/streaming/sparsify_kernels.h"
