/* Drops, as they are read, most entries that cannot be in the forest.
 *
 * Each vertex has a bottleneck bound: the retained entries connect it to one root by a path whose
 * keys do not exceed that bound. An entry whose key exceeds the bounds of both its endpoints is
 * therefore the last edge of a cycle in the edge order. Any other entry is retained, and may lower
 * a bound. A bound that was valid once stays valid, so threads share the bounds without a lock.
 *
 * The filter runs only on the host. On a GPU, solving a batch costs less than reading it. */
#pragma once

#include "graph/build/builder.h"

typedef struct {
    msti_device *host;
    uint32_t *bounds; /* indexed by vertex id; null in a closed filter, which retains everything */
    size_t id_count;  /* entries with an id of at least this are retained */
    msti_build_options options;
    bool weighted;
} msti_cycle_filter;

/* Sets `*root` to a high-degree endpoint in `entries`. Returns false if `entries` is empty, or its
 * first run is on a GPU or has ids of over 32 bits. */
bool msti_choose_filter_root(const msti_builder *entries, uint64_t *root);

/* Requires `root` < `id_count` < 2^32. Returns false if the bounds cannot be allocated. */
bool msti_open_cycle_filter(msti_cycle_filter *filter, msti_device *host, size_t id_count,
                            uint64_t root, bool weighted, msti_build_options options);
void msti_close_cycle_filter(msti_cycle_filter *filter);

/* Lowers each bound to that in `other_bounds`, from a filter with the same root and id count. */
void msti_merge_bounds(const msti_cycle_filter *filter, const uint32_t *other_bounds);

/* Returns the number of vertices with a known path to the root. */
size_t msti_count_reached_vertices(const msti_cycle_filter *filter);

/* Compacts `batch`, which is on the host, to the retained entries. It is thread-safe. */
void msti_filter_batch(const msti_cycle_filter *filter, msti_edge_batch *batch);
/* Does the same for the host's runs in `entries`, on the host's thread pool. Bounds only decrease,
 * so a second pass may drop more. */
void msti_filter_builder(const msti_cycle_filter *filter, msti_builder *entries);
