/* Pairing heaps of boundary edges, which join two regions. All heaps share one array. A heap is the
 * index of its root, or MSTI_NO_INDEX if it is empty. */
#pragma once

#include "mst/steiner/instance.h"

typedef struct {
    double length;          /* of the path through the edge, between the two segments */
    uint32_t vertex;        /* the endpoint in the heap's own subtree */
    uint32_t other_segment; /* that of the other endpoint */
    uint32_t first_child;
    uint32_t next_sibling;
} msti_boundary_edge;

static inline uint32_t msti_merge_boundary_heaps(msti_boundary_edge *edges, uint32_t first,
                                                 uint32_t second) {
    if (first == MSTI_NO_INDEX) return second;
    if (second == MSTI_NO_INDEX) return first;
    uint32_t root = edges[second].length < edges[first].length ? second : first;
    uint32_t child = first ^ second ^ root;
    edges[child].next_sibling = edges[root].first_child;
    edges[root].first_child = child;
    return root;
}

/* Returns the heap without its `root`. */
static inline uint32_t msti_pop_boundary_heap(msti_boundary_edge *edges, uint32_t root) {
    uint32_t pairs = MSTI_NO_INDEX;
    for (uint32_t first = edges[root].first_child; first != MSTI_NO_INDEX;) {
        uint32_t second = edges[first].next_sibling;
        uint32_t rest = second == MSTI_NO_INDEX ? MSTI_NO_INDEX : edges[second].next_sibling;
        uint32_t pair = msti_merge_boundary_heaps(edges, first, second);
        edges[pair].next_sibling = pairs;
        pairs = pair;
        first = rest;
    }
    uint32_t heap = MSTI_NO_INDEX;
    while (pairs != MSTI_NO_INDEX) {
        uint32_t rest = edges[pairs].next_sibling;
        heap = msti_merge_boundary_heaps(edges, heap, pairs);
        pairs = rest;
    }
    return heap;
}
