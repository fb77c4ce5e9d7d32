/* Borůvka's algorithm on the complete graph of a point set. In each round a search (search.h) finds
 * the lightest edge that leaves each component, and a union-find merges the components. */
#pragma once

#include "mst/spatial/search.h"
#include "sort/items.h"

/* The memory of the rounds for each point, without `edges`. */
enum { MSTI_ROUND_BYTES_PER_POINT = 36 };

/* Writes the minimum spanning tree of `input` to `edges`, which has an item fewer than there are
 * points. Its keys are pairs of ids (graph/build/pack.h), and its values are weights. */
bool msti_run_rounds(const msti_search_input *input, msti_search *search, msti_items edges);
