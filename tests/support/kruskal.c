#include "tests/support/kruskal.h"

#include <stdlib.h>

#include "tests/support/check.h"

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

typedef struct {
    bool is_real;
    bool maximum;
} edge_order;

static int compare_edges(const void *left_edge, const void *right_edge, void *state) {
    const reference_edge *left = left_edge;
    const reference_edge *right = right_edge;
    const edge_order *order = state;
    int by_weight =
        order->is_real ? COMPARE(left->real, right->real) : COMPARE(left->integer, right->integer);
    if (by_weight) return order->maximum ? -by_weight : by_weight;
    return left->u != right->u ? COMPARE(left->u, right->u) : COMPARE(left->v, right->v);
}

static uint64_t find_root(uint64_t *parents, uint64_t vertex) {
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

size_t run_kruskal(reference_edge *edges, size_t count, uint64_t max_id, bool is_real,
                   bool maximum) {
    for (size_t i = 0; i < count; i++) {
        reference_edge edge = edges[i];
        edges[i].u = edge.u < edge.v ? edge.u : edge.v;
        edges[i].v = edge.u < edge.v ? edge.v : edge.u;
    }
    qsort_r(edges, count, sizeof *edges, compare_edges, &(edge_order){is_real, maximum});
    uint64_t *parents = alloc_or_fail(max_id + 1, sizeof *parents);
    for (uint64_t vertex = 0; vertex <= max_id; vertex++)
        parents[vertex] = vertex;
    size_t forest_edge_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t u_root = find_root(parents, edges[i].u);
        uint64_t v_root = find_root(parents, edges[i].v);
        if (u_root != v_root) edges[forest_edge_count++] = edges[i];
        parents[u_root] = v_root;
    }
    free(parents);
    return forest_edge_count;
}
