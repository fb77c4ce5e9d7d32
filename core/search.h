/* Binary search, for the host and the GPU. */
#pragma once

#include "core/portable.h"

/* Like std::partition_point. Evaluates to the first index in [begin, end) for which `predicate` is
 * false, or to `end` if there is none. `predicate` is an expression of the variable `index`, of
 * type `Index`, and must be true for a prefix of the range. The loop has no data-dependent branch.
 *
 *     size_t lower_bound = MSTI_PARTITION_POINT(size_t, i, 0, count, keys[i] < key);
 */
#define MSTI_PARTITION_POINT(Index, index, begin, end, predicate)                                  \
    ({                                                                                             \
        Index search_begin = (begin);                                                              \
        for (Index search_count = (end) - search_begin; search_count > 0; search_count /= 2) {     \
            Index index = search_begin + search_count / 2;                                         \
            search_begin += (predicate) ? search_count - search_count / 2 : 0;                     \
        }                                                                                          \
        search_begin;                                                                              \
    })
