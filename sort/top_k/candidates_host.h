/* Top-k's candidate filter on the host's threads. */
#pragma once

#include "sort/top_k/candidates.h"

void msti_filter_candidates_on_host(msti_pool *pool, const msti_candidate_filter *filter);
