/* Contexts for the tests of the public API. */
#pragma once

#include "tests/support/check.h"

/* With `is_small` on the GPU, CUDA is started, and limited to the fixture's multiprocessor count.
 */
mst_context *create_test_context(const test_fixture *fixture, unsigned thread_count);
/* Gives each array of `context` its own allocation if the fixture does, for the memory checkers. */
void disable_arena_reuse(const test_fixture *fixture, mst_context *context);
