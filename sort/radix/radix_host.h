/* The host back end of the radix sort. */
#pragma once

#include "sort/radix/host_bucket.h"
#include "sort/scratch.h"

/* Sorts each run of `run_size` items of `input` independently into `output`. */
bool msti_sort_runs_on_host(msti_sorter *sorter, msti_items input, msti_items output,
                            size_t run_size);
