#pragma once

#include "spool.h"

/* Checks that `forest` is a minimum (or maximum) spanning forest of `graph`, and exits with the
 * reply. `memory_bytes` is the budget beside the two spools. */
[[noreturn]] void verify_forest(entry_spool *graph, entry_spool *forest,
                                verifier_parameters parameters, uint64_t memory_bytes);
