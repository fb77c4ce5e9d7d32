#include "mst/spatial/rounds_kernels.h"
#include "mst/spatial/space_kernels.h"
#include "mst/spatial/tree/search_kernels.h"
#include "mst/spatial/tree/tree_kernels.h"
