#include "mst/steiner/instance.h"

#include <math.h>

#include "core/atomics.h"
#include "core/device/range_loop.h"
#include "core/search.h"
#include "graph/names.h"
#include "sort/sort.h"

/* If a weight exceeds the first, all are multiplied by the second, so that sums stay finite. */
static const double max_unscaled_weight = 0x1p960;
static const double large_weight_scale = 0x1p-64;

bool msti_alloc_steiner_instance(msti_device *host, uint32_t vertex_count, size_t arc_count,
                                 uint32_t max_terminal_count, msti_steiner_instance *instance) {
    *instance = (msti_steiner_instance){
        .host = host,
        .vertex_count = vertex_count,
        .offsets = msti_alloc(host, (size_t)vertex_count + 1, sizeof *instance->offsets),
        .targets = msti_alloc(host, arc_count, sizeof *instance->targets),
        .weights = msti_alloc(host, arc_count, sizeof *instance->weights),
        .is_terminal = msti_alloc(host, vertex_count, sizeof *instance->is_terminal),
        .terminals = msti_alloc(host, max_terminal_count, sizeof *instance->terminals)};
    if (msti_has_error(host->error)) return false;
    msti_fill(host, instance->is_terminal, 0, vertex_count * sizeof *instance->is_terminal);
    return true;
}

void msti_free_steiner_instance(msti_steiner_instance *instance) {
    void *arrays[] = {instance->offsets, instance->targets, instance->weights,
                      instance->is_terminal, instance->terminals};
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++)
        msti_free(instance->host, arrays[i]);
}

typedef struct {
    const msti_csr *graph;
    msti_steiner_instance *instance;
    uint32_t *sorted_targets;
    uint32_t *sorted_edges; /* the edge indices, by (target, index) */
    uint32_t first_invalid_edge;
    uint32_t first_large_edge;
    double scale;
} transposition;

static double get_edge_weight(const msti_csr *graph, size_t edge) {
    uint64_t key = msti_get_word(graph->keys, msti_get_key_width(graph->encoding), edge);
    msti_weight_bits bits = msti_decode_key(key, graph->encoding);
    return graph->encoding.is_real ? msti_bits_to_double(bits) : (double)(int64_t)bits;
}

static void scan_edges(void *state, size_t begin, size_t end) {
    transposition *job = state;
    for (uint32_t edge = (uint32_t)begin; edge < end; edge++) {
        double weight = get_edge_weight(job->graph, edge);
        if (weight < 0 || isinf(weight)) msti_atomic_min_u32(&job->first_invalid_edge, edge);
        if (weight > max_unscaled_weight) msti_atomic_min_u32(&job->first_large_edge, edge);
        job->sorted_targets[edge] = job->graph->targets[edge];
        job->sorted_edges[edge] = edge;
    }
}

static bool reject_weight(const msti_csr *graph, uint32_t edge_index) {
    mst_edge edge = msti_decode_edge(graph, edge_index);
    bool is_negative = get_edge_weight(graph, edge_index) < 0;
    char u[MSTI_VERTEX_TEXT_BYTES];
    char v[MSTI_VERTEX_TEXT_BYTES];
    char weight[MST_NUMBER_TEXT];
    mst_weight_text(edge.weight, graph->encoding.is_real, weight);
    return msti_set_error_with_hints(
        graph->device->error, MST_BAD_INPUT, is_negative ? MST_HINT_MAGNITUDES : 0, 0,
        "edge %s %s has weight %s, but a Steiner tree requires weights that are not %s",
        msti_format_vertex(graph->names, edge.u, u), msti_format_vertex(graph->names, edge.v, v),
        weight, is_negative ? "negative" : "infinite");
}

/* Each list ascends: the smaller neighbors come from the sorted edges, and the rest from the CSR.
 */
static void fill_adjacency_lists(void *state, size_t begin, size_t end) {
    const transposition *job = state;
    const msti_csr *graph = job->graph;
    msti_steiner_instance *instance = job->instance;
    size_t rank =
        MSTI_PARTITION_POINT(size_t, i, 0, graph->edge_count, job->sorted_targets[i] < begin);
    size_t arc = rank + graph->offsets[begin];
    for (size_t vertex = begin; vertex < end; vertex++) {
        instance->offsets[vertex] = arc;
        for (; rank < graph->edge_count && job->sorted_targets[rank] == vertex; rank++) {
            instance->targets[arc] = graph->sources[job->sorted_edges[rank]];
            instance->weights[arc++] = job->scale * get_edge_weight(graph, job->sorted_edges[rank]);
        }
        for (size_t edge = graph->offsets[vertex]; edge < graph->offsets[vertex + 1]; edge++) {
            instance->targets[arc] = graph->targets[edge];
            instance->weights[arc++] = job->scale * get_edge_weight(graph, edge);
        }
    }
}

bool msti_build_steiner_instance(const msti_csr *graph, const uint32_t *terminals,
                                 uint32_t terminal_count, msti_steiner_instance *instance) {
    msti_device *host = graph->device;
    size_t arc_count = 2 * (size_t)graph->edge_count;
    *instance = (msti_steiner_instance){};
    msti_items edges = {.count = graph->edge_count, .key_width = 4, .value_width = 4};
    if (!msti_alloc_items(host, &edges)) goto done;
    transposition job = {graph,         instance,      edges.keys, edges.values,
                         MSTI_NO_INDEX, MSTI_NO_INDEX, 1};
    msti_for_each_range(host, graph->edge_count, scan_edges, &job);
    if (job.first_invalid_edge != MSTI_NO_INDEX) {
        reject_weight(graph, job.first_invalid_edge);
        goto done;
    }
    if (job.first_large_edge != MSTI_NO_INDEX) job.scale = large_weight_scale;
    if (!msti_radix_sort(host, edges)) goto done;
    if (!msti_alloc_steiner_instance(host, graph->row_count, arc_count, terminal_count, instance))
        goto done;
    msti_for_each_range(host, graph->row_count, fill_adjacency_lists, &job);
    instance->offsets[graph->row_count] = arc_count;
    for (uint32_t i = 0; i < terminal_count; i++)
        msti_add_terminal(instance, terminals[i]);
done:
    msti_free_items(host, &edges);
    return !msti_has_error(host->error);
}
