/* A forest is valid if its edges are in the graph, it is acyclic, and its component count and
 * sorted weights equal those of igraph's forest. Edge sets are not compared, as ties may break
 * either way. */
#include "check.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "channel.h"
#include "reference.h"

#define EDGE_FORMAT EDGE_PREFIX "%" PRIu64 ", %" PRIu64 ")"
#define EDGE_IDS(edge) get_edge_ids(checker, edge).u, get_edge_ids(checker, edge).v

/* Bounds on the memory of the checks, including the reference forest and the vertex map. */
enum { BYTES_PER_FOREST_ENTRY = 40, BYTES_PER_VERTEX = 64 };

typedef struct {
    verifier_parameters parameters;
    const entry_spool *graph;
    bool real; /* the type of the graph's weights */
    edge_list forest;
    edge_list reference;
    bool forest_has_weights;
    vertex_map vertices;
    size_t graph_vertex_count; /* later indices are of ids that only the forest has */
    size_t *row_offsets;       /* for each vertex u, where its edges start in the sorted forest */
} checker_state;

/* Returns `edge` with the ids of its endpoints, the smaller one first. */
static mst_edge get_edge_ids(const checker_state *checker, indexed_edge edge) {
    uint64_t u = get_vertex_id(&checker->vertices, edge.u);
    uint64_t v = get_vertex_id(&checker->vertices, edge.v);
    return (mst_edge){u < v ? u : v, u < v ? v : u, edge.weight};
}

/* Exits with a reply that names `edge`, whose weight has the forest's type. */
[[gnu::format(printf, 3, 4)]] [[noreturn]]
static void reject_forest(const checker_state *checker, indexed_edge edge, const char *format,
                          ...) {
    mst_edge ids = get_edge_ids(checker, edge);
    verifier_reply reply = {.result = RESULT_INVALID_FOREST, .u = ids.u, .v = ids.v};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reply.reason, sizeof reply.reason, format, arguments);
    va_end(arguments);
    if (checker->forest_has_weights) {
        memcpy(reply.weight, format_weight(edge.weight, checker->forest.real).text,
               MST_NUMBER_TEXT);
        memcpy(reply.forest_total, format_total_weight(&checker->forest).text, MST_NUMBER_TEXT);
    }
    memcpy(reply.igraph_total, format_total_weight(&checker->reference).text, MST_NUMBER_TEXT);
    exit_with_reply(reply);
}

static int compare_targets(const void *a, const void *b) {
    return COMPARE(((const indexed_edge *)a)->v, ((const indexed_edge *)b)->v);
}

/* Orders edges from the best weight: ascending, or descending for a maximum forest. */
static int compare_edge_weights(const void *a, const void *b, void *state) {
    const checker_state *checker = state;
    int order = COMPARE(get_weight_key(((const indexed_edge *)a)->weight, checker->real),
                        get_weight_key(((const indexed_edge *)b)->weight, checker->real));
    return checker->parameters.maximum ? -order : order;
}

/* A counting sort of the forest by u. It leaves the end of row u in `row_offsets[u + 1]`. */
static void group_forest_rows(checker_state *checker) {
    edge_list *forest = &checker->forest;
    size_t vertex_count = get_vertex_count(&checker->vertices);
    size_t *offsets = allocate_array(vertex_count + 2, sizeof *offsets);
    indexed_edge *edges = allocate_array(forest->count, sizeof *edges);
    for (size_t i = 0; i < forest->count; i++)
        offsets[(size_t)forest->edges[i].u + 2]++;
    for (size_t u = 0; u < vertex_count; u++)
        offsets[u + 2] += offsets[u + 1];
    const indexed_edge *input = forest->edges;
    for (size_t i = 0; i < forest->count; i++) {
        if (i + 32 < forest->count) { /* a forest in weight order has no locality */
            __builtin_prefetch(&offsets[input[i + 32].u + 1]);
            __builtin_prefetch(&edges[offsets[input[i + 16].u + 1]]);
        }
        edges[offsets[input[i].u + 1]++] = input[i];
    }
    free(forest->edges);
    forest->edges = edges;
    checker->row_offsets = offsets;
}

/* Sorts the forest by endpoints and removes duplicates, since a file may list both directions. */
static void deduplicate_forest(checker_state *checker) {
    group_forest_rows(checker);
    edge_list *forest = &checker->forest;
    indexed_edge *edges = forest->edges;
    size_t count = 0;
    const indexed_edge *conflict = nullptr;
    for (size_t u = 0, begin = 0; u < get_vertex_count(&checker->vertices); u++) {
        size_t end = checker->row_offsets[u + 1];
        if (end - begin > 1) qsort(edges + begin, end - begin, sizeof *edges, compare_targets);
        for (size_t i = begin; i < end; i++) {
            if (i > begin && edges[i].v == edges[count - 1].v) {
                if (get_weight_key(edges[i].weight, forest->real) ==
                    get_weight_key(edges[count - 1].weight, forest->real))
                    continue;
                if (!conflict) conflict = &edges[count];
            }
            edges[count++] = edges[i];
        }
        checker->row_offsets[u + 1] = count;
        begin = end;
    }
    forest->count = count;
    if (conflict)
        reject_forest(checker, *conflict, EDGE_FORMAT " is listed with two weights",
                      EDGE_IDS(*conflict));
}

/* Another tool may have written integers as reals, or the reverse. */
static void convert_forest_to_graph_type(checker_state *checker) {
    edge_list *forest = &checker->forest;
    if (checker->real) convert_weights_to_real(forest);
    if (forest->real == checker->real) return;
    for (size_t i = 0; i < forest->count; i++) {
        indexed_edge edge = forest->edges[i];
        double weight = edge.weight.real;
        if (weight < -0x1p63 || weight >= 0x1p63 || weight != trunc(weight))
            reject_forest(checker, edge,
                          EDGE_FORMAT " has weight %s, but the graph's weights are integers",
                          EDGE_IDS(edge), format_weight(edge.weight, true).text);
    }
    for (size_t i = 0; i < forest->count; i++)
        forest->edges[i].weight.integer = (int64_t)forest->edges[i].weight.real;
    forest->real = false;
}

static uint64_t get_min_id(const checker_state *checker, const edge_list *list) {
    uint64_t min_id = UINT64_MAX;
    for (size_t i = 0; i < list->count; i++) {
        uint64_t id = get_edge_ids(checker, list->edges[i]).u;
        if (id < min_id) min_id = id;
    }
    return min_id;
}

/* Returns the likely cause if `edge` differs from `graph_edge`, which is null if it is absent. */
static const char *get_mismatch_hint(const checker_state *checker, indexed_edge edge,
                                     const indexed_edge *graph_edge) {
    if (graph_edge && checker->real &&
        fabs(edge.weight.real - graph_edge->weight.real) < fabs(edge.weight.real) * 1e-5)
        return "; if the forest's weights were rounded, omit them";
    if (!checker->parameters.has_names &&
        get_min_id(checker, &checker->reference) + get_min_id(checker, &checker->forest) == 1)
        return "; one file may have 0-based ids and the other 1-based ids";
    return "";
}

/* Checks that each forest edge is in the graph. An unweighted forest gets the graph's weights. */
static void check_subgraph(checker_state *checker) {
    edge_list *forest = &checker->forest;
    /* For each forest edge: its best entry, and the strongest match. */
    indexed_edge *best_entries = allocate_array(forest->count, sizeof *best_entries);
    enum { MATCH_NONE, MATCH_ENDPOINTS, MATCH_WEIGHT };
    uint8_t *matches = allocate_array(forest->count, sizeof *matches);
    for (size_t offset = 0; offset < checker->graph->count; offset += CHUNK_EDGES) {
        indexed_edge entries[CHUNK_EDGES];
        edge_list chunk = {.edges = entries};
        read_chunk(checker->graph, offset, &checker->vertices, &chunk);
        for (const indexed_edge *entry = entries; entry < entries + chunk.count; entry++) {
            const size_t *row = &checker->row_offsets[entry->u];
            const indexed_edge *edge = bsearch(entry, forest->edges + row[0], row[1] - row[0],
                                               sizeof *entry, compare_targets);
            if (!edge) continue;
            size_t index = (size_t)(edge - forest->edges);
            if (!matches[index] || compare_edge_weights(entry, &best_entries[index], checker) < 0)
                best_entries[index] = *entry;
            if (compare_edge_weights(entry, edge, checker) == 0)
                matches[index] = MATCH_WEIGHT;
            else if (!matches[index])
                matches[index] = MATCH_ENDPOINTS;
        }
    }
    for (size_t i = 0; i < forest->count; i++) {
        indexed_edge edge = forest->edges[i];
        const indexed_edge *entry = &best_entries[i];
        if (matches[i] == MATCH_NONE)
            reject_forest(checker, edge, EDGE_FORMAT " is not in the graph%s", EDGE_IDS(edge),
                          get_mismatch_hint(checker, edge, nullptr));
        if (!checker->forest_has_weights)
            forest->edges[i].weight = entry->weight;
        else if (matches[i] != MATCH_WEIGHT)
            reject_forest(checker, edge,
                          EDGE_FORMAT " has weight %s in the forest, but %s in the graph%s",
                          EDGE_IDS(edge), format_weight(edge.weight, forest->real).text,
                          format_weight(entry->weight, forest->real).text,
                          get_mismatch_hint(checker, edge, entry));
    }
    checker->forest_has_weights = true;
    free(matches);
    free(best_entries);
    free(checker->row_offsets);
}

static bool is_connected(uint32_t *parents, indexed_edge edge) {
    return find_root(parents, edge.u) == find_root(parents, edge.v);
}

/* Returns the first reference edge that joins two components. One exists while fewer edges have
 * been merged than the reference forest has. */
static indexed_edge find_crossing_edge(const checker_state *checker, uint32_t *parents) {
    const indexed_edge *edge = checker->reference.edges;
    while (is_connected(parents, *edge))
        edge++;
    return *edge;
}

/* An acyclic subgraph spans the graph exactly if it has as many edges as the reference forest. */
static void check_spanning_forest(checker_state *checker) {
    uint32_t *parents = create_components(checker->graph_vertex_count);
    for (size_t i = 0; i < checker->forest.count; i++) {
        indexed_edge edge = checker->forest.edges[i];
        if (!merge_components(parents, edge.u, edge.v))
            reject_forest(checker, edge, EDGE_FORMAT " closes a cycle", EDGE_IDS(edge));
    }
    if (checker->forest.count == checker->reference.count) {
        free(parents);
        return;
    }
    id_range graph_ids = checker->parameters.graph_ids;
    uint64_t vertex_count = graph_ids.is_declared ? graph_ids.count : checker->graph_vertex_count;
    indexed_edge edge = find_crossing_edge(checker, parents);
    reject_forest(checker, edge,
                  "the forest leaves %" PRIu64 " components, but igraph finds %" PRIu64
                  "; " EDGE_FORMAT " is missing",
                  vertex_count - checker->forest.count, vertex_count - checker->reference.count,
                  EDGE_IDS(edge));
}

/* Names an edge that violates the cycle property. Let the weights, best first, differ first at
 * index i. By the matroid exchange property, one of the first i + 1 reference edges joins two
 * components of the first i forest edges, and it is better than the forest edge that later connects
 * them. */
[[noreturn]] static void reject_suboptimal_forest(checker_state *checker) {
    indexed_edge *edge = checker->forest.edges;
    indexed_edge *reference_edge = checker->reference.edges;
    qsort_r(edge, checker->forest.count, sizeof *edge, compare_edge_weights, checker);
    qsort_r(reference_edge, checker->forest.count, sizeof *edge, compare_edge_weights, checker);
    uint32_t *parents = create_components(checker->graph_vertex_count);
    for (; compare_edge_weights(edge, reference_edge++, checker) == 0; edge++)
        merge_components(parents, edge->u, edge->v);
    indexed_edge replacement = find_crossing_edge(checker, parents);
    while (merge_components(parents, edge->u, edge->v) && !is_connected(parents, replacement))
        edge++;
    reject_forest(checker, *edge,
                  "the forest is not %s: " EDGE_FORMAT
                  " of weight %s can be replaced by " EDGE_FORMAT " of weight %s",
                  checker->parameters.maximum ? "maximum" : "minimum", EDGE_IDS(*edge),
                  format_weight(edge->weight, checker->real).text, EDGE_IDS(replacement),
                  format_weight(replacement.weight, checker->real).text);
}

static void check_optimality(checker_state *checker) {
    uint64_t *actual = get_sorted_keys(&checker->forest);
    uint64_t *expected = get_sorted_keys(&checker->reference);
    bool is_optimal = memcmp(actual, expected, checker->forest.count * sizeof *actual) == 0;
    free(actual);
    free(expected);
    if (!is_optimal) reject_suboptimal_forest(checker);
}

/* A format fixes its first id, so a forest's declared range is aligned with the graph's. An edge
 * list has a range if its ids are consecutive and as many as the forest declares. */
static uint64_t get_forest_id_offset(const verifier_parameters *parameters,
                                     const vertex_map *vertices) {
    id_range forest_ids = parameters->forest_ids;
    if (!forest_ids.is_declared) return 0;
    if (parameters->graph_ids.is_declared)
        return parameters->graph_ids.first_id - forest_ids.first_id;
    uint64_t min_id = UINT64_MAX;
    uint64_t max_id = 0;
    for (size_t i = 0; i < vertices->hashed_count; i++) {
        if (vertices->hashed_ids[i] < min_id) min_id = vertices->hashed_ids[i];
        if (vertices->hashed_ids[i] > max_id) max_id = vertices->hashed_ids[i];
    }
    size_t count = vertices->hashed_count;
    if (count == 0 || count != forest_ids.count || max_id - min_id != count - 1) return 0;
    return min_id - forest_ids.first_id;
}

static void read_forest(checker_state *checker, entry_spool *spool, uint64_t memory_bytes) {
    spool->u_offset = get_forest_id_offset(&checker->parameters, &checker->vertices);
    spool->v_offset = spool->u_offset;
    checker->forest.edges = allocate_array(spool->count, sizeof(indexed_edge));
    for (size_t offset = 0; offset < spool->count; offset += CHUNK_EDGES) {
        size_t vertex_bytes = get_vertex_count(&checker->vertices) * BYTES_PER_VERTEX;
        if (spool->count * BYTES_PER_FOREST_ENTRY + vertex_bytes > memory_bytes)
            exit_with_error("the forest's %zu entries exceed the memory that is available or "
                            "allowed by --memory",
                            spool->count);
        read_chunk(spool, offset, &checker->vertices, &checker->forest);
    }
}

void verify_forest(entry_spool *graph, entry_spool *forest, verifier_parameters parameters,
                   uint64_t memory_bytes) {
    receive_id_map(graph, parameters.graph_map_count);
    receive_id_map(forest, parameters.forest_map_count);
    /* Entries give the second side of a bipartite edge list as 2^63 plus the file's id. */
    uint64_t side_offset = parameters.second_side_offset;
    graph->v_offset = side_offset ? side_offset - ((uint64_t)1 << 63) : 0;
    graph->drop_zeros = parameters.drop_zeros;
    checker_state checker = {.parameters = parameters,
                             .graph = graph,
                             .real = has_real_weights(graph),
                             .forest_has_weights = parameters.forest_weighted};
    id_range ids = parameters.graph_ids;
    if (ids.is_declared && ids.count <= 4 * graph->count && ids.count <= UINT32_MAX)
        checker.vertices = (vertex_map){.first_id = ids.first_id, .range_count = ids.count};
    checker.reference =
        compute_reference_forest(graph, &checker.vertices, &parameters, memory_bytes);
    checker.graph_vertex_count = get_vertex_count(&checker.vertices);
    read_forest(&checker, forest, memory_bytes);
    deduplicate_forest(&checker);
    convert_forest_to_graph_type(&checker);
    check_subgraph(&checker);
    check_spanning_forest(&checker);
    check_optimality(&checker);
    exit_with_reply((verifier_reply){.result = RESULT_VALID_FOREST});
}
