#include "mst/steiner/mehlhorn.h"

#include <math.h>

#include "core/device/range_loop.h"
#include "core/search.h"
#include "mst/boruvka/solve.h"

typedef struct {
    const msti_csr *graph;
    const msti_steiner_instance *instance;
    const msti_voronoi *diagram;
    uint64_t *keys;
    msti_key_encoding encoding;
} path_length_job;

/* An edge between two cells weighs as much as the path through it between their terminals. Edges
 * inside a cell are lighter than all of those, so the solver contracts each cell first. */
static void compute_path_lengths(void *state, size_t begin, size_t end) {
    const path_length_job *job = state;
    const msti_csr *graph = job->graph;
    const msti_voronoi *diagram = job->diagram;
    for (size_t edge = begin; edge < end; edge++) {
        uint32_t u = graph->sources[edge];
        uint32_t v = graph->targets[edge];
        double length = -1;
        if ((diagram->cells[u] == MSTI_NO_INDEX) != (diagram->cells[v] == MSTI_NO_INDEX)) {
            length = INFINITY;
        } else if (diagram->cells[u] != diagram->cells[v]) {
            /* A row of the CSR is the end of the adjacency list. */
            size_t arc = job->instance->offsets[u + 1] - (graph->offsets[u + 1] - edge);
            length = msti_bits_to_double(diagram->distances[u]) + job->instance->weights[arc] +
                     msti_bits_to_double(diagram->distances[v]);
        }
        job->keys[edge] = msti_encode_key(msti_double_to_bits(length), job->encoding);
    }
}

static void add_path_to_terminal(const msti_voronoi *diagram, uint32_t vertex,
                                 msti_steiner_tree *tree) {
    for (; !tree->membership[vertex]; vertex = diagram->parents[vertex])
        msti_add_member(tree, vertex);
}

bool msti_connect_terminals(const msti_csr *graph, const msti_voronoi *diagram,
                            msti_steiner_tree *tree, msti_path_summary *paths) {
    msti_device *host = graph->device;
    msti_csr distance_graph = *graph;
    distance_graph.encoding = (msti_key_encoding){.is_real = true};
    distance_graph.keys = msti_alloc(host, graph->edge_count, sizeof(uint64_t));
    if (!distance_graph.keys) return false;
    path_length_job job = {graph, tree->instance, diagram, distance_graph.keys,
                           distance_graph.encoding};
    msti_for_each_range(host, graph->edge_count, compute_path_lengths, &job);
    for (uint32_t i = 0; i < tree->instance->terminal_count; i++)
        msti_add_member(tree, tree->instance->terminals[i]);

    *paths = (msti_path_summary){};
    msti_forest forest;
    bool ok = msti_compute_forest(&distance_graph, nullptr, &forest);
    for (uint32_t i = 0; ok && i < forest.edge_count; i++) {
        uint32_t edge = forest.edge_indices[i];
        double length = msti_bits_to_double(msti_decode_key(job.keys[edge], job.encoding));
        if (length < 0 || isinf(length)) continue;
        paths->count++;
        paths->max_length = MSTI_MAX(paths->max_length, length);
        add_path_to_terminal(diagram, graph->sources[edge], tree);
        add_path_to_terminal(diagram, graph->targets[edge], tree);
    }
    msti_free_forest(&forest);
    msti_free(host, distance_graph.keys);
    return ok;
}

/* The subgraph that the members induce. */
typedef struct {
    msti_csr csr;
    uint32_t *rows;  /* the graph's row for each row of `csr`, ascending */
    uint32_t *edges; /* the graph's edge for each edge of `csr` */
} induced_subgraph;

static bool build_induced_subgraph(const msti_csr *graph, const msti_membership *membership,
                                   induced_subgraph *subgraph) {
    msti_device *host = graph->device;
    unsigned key_width = msti_get_key_width(graph->encoding);
    uint32_t row_count = 0;
    size_t max_edge_count = 0;
    for (uint32_t row = 0; row < graph->row_count; row++) {
        if (!membership[row]) continue;
        row_count++;
        max_edge_count += graph->offsets[row + 1] - graph->offsets[row];
    }
    msti_csr *csr = &subgraph->csr;
    *csr = (msti_csr){.device = host,
                      .vertices.count = row_count,
                      .offsets = msti_alloc(host, (size_t)row_count + 1, sizeof *csr->offsets),
                      .sources = msti_alloc(host, max_edge_count, sizeof *csr->sources),
                      .targets = msti_alloc(host, max_edge_count, sizeof *csr->targets),
                      .keys = msti_alloc(host, max_edge_count, key_width),
                      .encoding = graph->encoding};
    uint32_t *rows = subgraph->rows = msti_alloc(host, row_count, sizeof *rows);
    subgraph->edges = msti_alloc(host, max_edge_count, sizeof *subgraph->edges);
    if (msti_has_error(host->error)) return false;

    for (uint32_t row = 0; row < graph->row_count; row++)
        if (membership[row]) rows[csr->row_count++] = row;
    for (uint32_t u = 0; u < csr->row_count; u++) {
        csr->offsets[u] = csr->edge_count;
        for (uint32_t edge = graph->offsets[rows[u]]; edge < graph->offsets[rows[u] + 1]; edge++) {
            uint32_t target = graph->targets[edge];
            if (!membership[target]) continue;
            uint32_t index = csr->edge_count++;
            uint32_t end = MSTI_MIN(row_count, u + (target - rows[u]));
            csr->sources[index] = u;
            csr->targets[index] = MSTI_PARTITION_POINT(uint32_t, v, u, end, rows[v] < target);
            msti_set_word(csr->keys, key_width, index, msti_get_word(graph->keys, key_width, edge));
            subgraph->edges[index] = edge;
        }
    }
    csr->offsets[row_count] = csr->edge_count;
    return true;
}

/* Removes non-terminal leaves from `forest`, a forest of `subgraph`, until none is left. The XOR of
 * the indices of a leaf's edges is the index of its only edge. */
static bool prune_forest(const induced_subgraph *subgraph, const bool *is_terminal,
                         msti_forest *forest) {
    const msti_csr *csr = &subgraph->csr;
    struct {
        uint32_t degree;
        uint32_t edge_xor;
    } *rows = msti_calloc(csr->device->error, csr->row_count, sizeof *rows);
    if (!rows) return false;
    for (uint32_t i = 0; i < forest->edge_count; i++) {
        uint32_t edge = forest->edge_indices[i];
        rows[csr->sources[edge]].degree++;
        rows[csr->sources[edge]].edge_xor ^= edge;
        rows[csr->targets[edge]].degree++;
        rows[csr->targets[edge]].edge_xor ^= edge;
    }
    for (uint32_t start = 0; start < csr->row_count; start++) {
        for (uint32_t row = start; rows[row].degree == 1 && !is_terminal[subgraph->rows[row]];) {
            uint32_t edge = rows[row].edge_xor;
            rows[row].degree = 0;
            row ^= csr->sources[edge] ^ csr->targets[edge];
            rows[row].degree--;
            rows[row].edge_xor ^= edge;
        }
    }
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < forest->edge_count; i++) {
        uint32_t edge = forest->edge_indices[i];
        if (rows[csr->sources[edge]].degree && rows[csr->targets[edge]].degree)
            forest->edge_indices[kept_count++] = edge;
    }
    forest->edge_count = kept_count;
    free(rows);
    return true;
}

bool msti_span_members(const msti_csr *graph, const msti_steiner_tree *tree, msti_forest *forest) {
    bool ok = false;
    induced_subgraph subgraph = {};
    *forest = (msti_forest){};
    if (!build_induced_subgraph(graph, tree->membership, &subgraph)) goto done;
    if (!msti_compute_forest(&subgraph.csr, nullptr, forest)) goto done;
    ok = prune_forest(&subgraph, tree->instance->is_terminal, forest);
    for (uint32_t i = 0; i < forest->edge_count; i++)
        forest->edge_indices[i] = subgraph.edges[forest->edge_indices[i]];
done:
    forest->graph = graph;
    msti_free(graph->device, subgraph.rows);
    msti_free(graph->device, subgraph.edges);
    msti_free_csr(&subgraph.csr);
    return ok;
}
