/* Selects HDBSCAN's flat clusters from a condensed tree, by scikit-learn's rules. */
#pragma once

#include "query/condensed_tree.h"

/* Sets each item of `selected_ancestors` to the selected cluster that contains that cluster of
 * `tree`, or to MST_NOISE. Both are on `device`; part of the work runs on `host`. */
bool msti_select_clusters(msti_device *device, const msti_condensed_tree *tree,
                          const mst_hdbscan_options *options, msti_device *host,
                          uint32_t *selected_ancestors);
