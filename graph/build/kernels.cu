#include "graph/build/build_kernels.h"
#include "graph/build/relabel_kernels.h"
#include "graph/build/renumber_kernels.h"
#include "graph/csr_kernels.h"
