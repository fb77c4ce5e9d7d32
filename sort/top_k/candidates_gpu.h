/* Top-k's candidate filter on the GPU. Call it only where MSTI_HAVE_CUDA is true. */
#pragma once

#include "sort/top_k/candidates.h"

MSTI_EXTERN void msti_filter_candidates_on_gpu(const msti_gpu *gpu,
                                               const msti_candidate_filter *filter);
