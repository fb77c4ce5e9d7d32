#pragma once

#include "mst/spatial/dense/scan.h"

/* Refills the queue of `scan`, with one task for each segment. */
void msti_scan_on_host(msti_pool *pool, const msti_scan *scan);
