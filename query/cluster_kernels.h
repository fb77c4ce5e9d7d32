/* The kernels that label the components of the edges before a cut point. */
#pragma once

#include "core/device/primitives.h"
#include "graph/union_find.h"
#include "query/bins.h"
#include "query/vertex_index.h"

/* A point in the edge order. The edges before it are kept. */
typedef struct {
    uint64_t key;
    uint32_t edge_index;
} msti_cut_point;

typedef struct {
    msti_vertex_index index;
    const uint32_t *edge_indices;
    msti_cut_point cut;
    uint32_t *parents;
    uint32_t *labels;
} msti_labeling;

typedef msti_labeling msti_init_sets_args;

MSTI_HD void msti_init_sets_item(const msti_labeling *labeling, size_t vertex) {
    labeling->parents[vertex] = (uint32_t)vertex;
}
MSTI_DEFINE_FOR_EACH(msti_init_sets)

typedef msti_labeling msti_union_endpoints_args;

MSTI_HD void msti_union_endpoints_item(const msti_labeling *labeling, size_t i) {
    const msti_csr *graph = &labeling->index.graph;
    uint32_t edge = labeling->edge_indices[i];
    uint64_t key = msti_get_word(graph->keys, msti_get_key_width(graph->encoding), edge);
    if (key != labeling->cut.key ? key < labeling->cut.key : edge < labeling->cut.edge_index)
        msti_union_sets(labeling->parents,
                        msti_get_row_vertex(&labeling->index, graph->sources[edge]),
                        msti_get_row_vertex(&labeling->index, graph->targets[edge]));
}
MSTI_DEFINE_FOR_EACH(msti_union_endpoints)

typedef msti_labeling msti_label_roots_args;

MSTI_HD bool msti_label_roots_predicate(const msti_labeling *labeling, size_t vertex,
                                        uint64_t *sums) {
    return labeling->parents[vertex] == vertex;
}

/* The labels of the other vertices are overwritten later. */
MSTI_HD void msti_label_roots_item(const msti_labeling *labeling, size_t vertex, bool is_root,
                                   size_t output_index) {
    labeling->labels[vertex] = (uint32_t)output_index;
}
MSTI_DEFINE_SELECT(msti_label_roots, 1)

typedef msti_labeling msti_copy_root_labels_args;

MSTI_HD void msti_copy_root_labels_item(const msti_labeling *labeling, size_t vertex) {
    uint32_t root = msti_find_root(labeling->parents, (uint32_t)vertex);
    if (root != vertex) labeling->labels[vertex] = labeling->labels[root];
}
MSTI_DEFINE_FOR_EACH(msti_copy_root_labels)

typedef struct {
    const uint32_t *labels;
    size_t vertex_count;
    uint64_t *sizes;
} msti_count_labels_args;

/* A run of equal labels adds its end and subtracts its start, so only those two need an atomic. */
MSTI_HD void msti_count_labels_item(const msti_count_labels_args *args, size_t i, uint64_t *sums) {
    uint32_t label = args->labels[i];
    if (label == MST_NOISE) return;
    bool is_first = i == 0 || args->labels[i - 1] != label;
    bool is_last = i + 1 == args->vertex_count || args->labels[i + 1] != label;
    msti_add_to_bin(args->sizes, sums, label, is_last * (i + 1) - is_first * i);
}
MSTI_DEFINE_REDUCE(msti_count_labels, MSTI_PRIVATE_BIN_COUNT)
