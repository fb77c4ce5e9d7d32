#include "igraph_forest.h"

#include <igraph.h>
#include <stdlib.h>

#include "channel.h"

static int compare_keys(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* igraph stores weights as doubles. If that would round an integer, it gets their ranks instead. */
static void fill_igraph_weights(const edge_list *graph, bool maximum, igraph_vector_t *weights) {
    const int64_t max_exact = (int64_t)1 << 53;
    uint64_t *sorted = nullptr;
    for (size_t i = 0; !graph->real && !sorted && i < graph->count; i++) {
        int64_t weight = graph->edges[i].weight.integer;
        if (weight > max_exact || weight < -max_exact) sorted = get_sorted_keys(graph);
    }
    for (size_t i = 0; i < graph->count; i++) {
        mst_weight weight = graph->edges[i].weight;
        double value = graph->real ? weight.real : (double)weight.integer;
        if (sorted) {
            uint64_t key = get_weight_key(weight, false);
            const uint64_t *match = bsearch(&key, sorted, graph->count, sizeof key, compare_keys);
            value = (double)(match - sorted);
        }
        VECTOR(*weights)[i] = maximum ? -value : value;
    }
    free(sorted);
}

static void handle_igraph_error(const char *reason, const char *file, int line,
                                igraph_error_t code) {
    exit_with_error("igraph failed: %s (%s)", reason, igraph_strerror(code));
}

void select_forest_edges(const edge_list *graph, const uint32_t *labels, size_t vertex_count,
                         bool maximum, bool *is_selected) {
    igraph_set_error_handler(handle_igraph_error); /* the default handler aborts */
    igraph_vector_int_t endpoints;
    igraph_vector_int_t edge_indices;
    igraph_vector_t weights;
    igraph_t igraph;
    igraph_vector_int_init(&endpoints, 2 * (igraph_integer_t)graph->count);
    igraph_vector_int_init(&edge_indices, 0);
    for (size_t i = 0; i < graph->count; i++) {
        VECTOR(endpoints)[2 * i] = labels[graph->edges[i].u];
        VECTOR(endpoints)[2 * i + 1] = labels[graph->edges[i].v];
    }
    igraph_create(&igraph, &endpoints, (igraph_integer_t)vertex_count, IGRAPH_UNDIRECTED);
    igraph_vector_int_destroy(&endpoints);
    igraph_vector_init(&weights, (igraph_integer_t)graph->count);
    fill_igraph_weights(graph, maximum, &weights);
#if IGRAPH_VERSION_MAJOR >= 1
    /* igraph's Kruskal can take quadratic time. */
    igraph_minimum_spanning_tree(&igraph, &edge_indices, &weights, IGRAPH_MST_PRIM);
#else
    igraph_minimum_spanning_tree(&igraph, &edge_indices, &weights);
#endif
    igraph_destroy(&igraph);
    igraph_vector_destroy(&weights);
    for (igraph_integer_t i = igraph_vector_int_size(&edge_indices); i-- > 0;)
        is_selected[VECTOR(edge_indices)[i]] = true;
    igraph_vector_int_destroy(&edge_indices);
}
