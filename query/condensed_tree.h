/* HDBSCAN's condensed tree (Campello, Moulavi and Sander, 2013).
 *
 * An *event* is a component of at least the minimum size, at the height at which it forms. All its
 * merges of that height count as one, so the events do not depend on the order of equal edges.
 * Event 0 joins all components at an infinite height. A *cluster* is a maximal chain of events in
 * which each but the lowest has one child. Parents precede their children in both numberings.
 *
 * The *density* of a height is its reciprocal, the paper's lambda. */
#pragma once

#include "query/merge_tree.h"

typedef struct {
    double density;
    uint32_t parent;
    uint32_t size;
} msti_event;

typedef struct {
    double stability;
    uint32_t parent;
    uint32_t size;
} msti_cluster;

/* All arrays are on the graph's device. */
typedef struct {
    /* By node of the dendrogram, as in msti_dendrogram_node: the lowest event that contains it. */
    uint32_t *node_events;

    size_t event_count;
    msti_event *events;
    uint32_t *event_clusters;

    size_t cluster_count;
    msti_cluster *clusters;
    double *births; /* the density at which each cluster separates from its parent */
    double *deaths; /* the density of its lowest event */
} msti_condensed_tree;

/* Builds `merge_tree` if necessary, and then `tree`, which the caller frees even on failure.
 * Requires msti_check_vertex_count. Fails for a negative weight. */
bool msti_condense_forest(msti_forest *forest, msti_merge_tree *merge_tree,
                          uint64_t min_cluster_size, msti_condensed_tree *tree);
void msti_free_condensed_tree(msti_device *device, msti_condensed_tree *tree);
