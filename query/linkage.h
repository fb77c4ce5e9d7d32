/* The single-linkage dendrogram, as SciPy's linkage matrix. */
#pragma once

#include "query/merge_tree.h"

/* Builds `tree` if necessary, and fills `linkage`, on the graph's device, with one row fewer than
 * the graph has vertices. Requires msti_check_vertex_count. Fails for a negative weight.
 *
 * SciPy cannot draw an infinite height. Separate components, and edges of infinite weight,
 * therefore merge at *disconnected_height: twice the largest finite height but at most DBL_MAX, or
 * 1 if no finite height is positive. It is 0 if there is no such merge. */
bool msti_compute_linkage(msti_forest *forest, msti_merge_tree *tree, mst_merge *linkage,
                          double *disconnected_height);

/* The dendrogram as a tree. Of m forest edges, the one of rank r is node m - r, so parents precede
 * their children. Node 0 is the parent of itself and of each component's last edge. */
typedef struct {
    alignas(8) uint32_t parent;
    uint32_t size; /* the number of vertices below it */
} msti_dendrogram_node;

/* Builds `tree` if necessary, and fills the m + 1 `nodes`, on the graph's device. Requires
 * msti_check_vertex_count. */
bool msti_compute_dendrogram(msti_forest *forest, msti_merge_tree *tree,
                             msti_dendrogram_node *nodes);

/* Returns the weight of edge `index` as a double. It must run on the graph's device. */
MSTI_HD double msti_get_height(const msti_csr *graph, uint32_t index) {
    msti_key_encoding encoding = graph->encoding;
    msti_weight_bits weight =
        msti_decode_key(msti_get_word(graph->keys, msti_get_key_width(encoding), index), encoding);
    return msti_bits_to_double(encoding.is_real ? weight : msti_integer_to_real(weight));
}
