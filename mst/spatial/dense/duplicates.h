/* Groups the points with equal coordinates. Only each group's representative, the point with the
 * smallest id, is searched; otherwise every pair of duplicates would be a tie to evaluate. */
#pragma once

#include "mst/spatial/dense/executor.h"
#include "mst/spatial/search.h"

typedef struct {
    uint32_t *representatives; /* of each point */
    uint32_t *multiplicities;  /* the group's size for a representative, and 0 for the others */
    size_t distinct_count;
} msti_duplicates;

/* Free `duplicates` even if this fails. */
bool msti_find_duplicates(msti_executor *executor, const msti_search_input *input,
                          msti_duplicates *duplicates);
void msti_free_duplicates(msti_device *device, msti_duplicates *duplicates);
