#include "sort/top_k/top_k_kernels.h"
