/* The GPU back end of the sorting networks. Call it only where MSTI_HAVE_CUDA is true. */
#pragma once

#include "sort/network/comparators.h"

MSTI_EXTERN void msti_run_network_on_gpu(const msti_gpu *gpu, msti_network_job job);
