/* Writes a dendrogram as a Newick tree. */
#pragma once

#include "graph/linkage_view.h"
#include "io/write/block_writer.h"

/* A node is at half the height of its merge, so that the path between two leaves is as long as the
 * height at which they merge. */
bool msti_write_newick(msti_device *host, const msti_linkage_view *linkage,
                       msti_destination destination);
