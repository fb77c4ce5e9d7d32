/* The standard research graphs, with their publishers' URLs. */
#pragma once

#include "mstool.h"

/* Returns dataset `index`, or null past the last one. */
const mst_dataset *msti_get_dataset(size_t index);
