#include "mst/boruvka/setup_kernels.h"
