/* Builds and solves random graphs with every strategy, and compares each forest with Kruskal's. */
#include <math.h>
#include <stdlib.h>

#include "graph/build/builder.h"
#include "mst/boruvka/quantizer.h"
#include "mst/boruvka/solve.h"
#include "tests/support/check.h"
#include "tests/support/kruskal.h"

typedef enum { RANDOM, BANDED, LATTICE, PATH, STAR, HUBS, CLIQUES, TOPOLOGY_COUNT } graph_topology;
typedef enum {
    UNIFORM_INT32,
    TIED,
    UNIT,
    DESCENDING,
    EXTREME_INT32,
    OUTLIERS,
    UNIFORM_INT64,
    CLUSTERED_INT64,
    INT64_OUTLIERS,
    LOG_UNIFORM_INT32,
    LOG_UNIFORM_INT64,
    DOUBLES, /* this and the rest are real */
    ADJACENT_DOUBLES,
    SPECIAL_DOUBLES,
    FLOATS,
    DISTRIBUTION_COUNT
} weight_distribution;
typedef enum { DECLARED, DECLARED_SPARSE, GAPS, HUGE_IDS, ID_SCHEME_COUNT } id_scheme;

typedef struct {
    graph_topology topology;
    weight_distribution weights;
    id_scheme ids;
    uint64_t vertex_count;
    size_t entry_count;
    bool maximum;
    bool drop_zeros;
} graph_spec;

static const msti_strategy strategies[] = {
    {.initial_phase = MSTI_PHASE_CSR_ROUND},
    {.initial_phase = MSTI_PHASE_TILES},
    {.initial_phase = MSTI_PHASE_TILES, .tile_bits = 4},
    {.initial_phase = MSTI_PHASE_LIGHT_EDGES, .light_edges_per_vertex = 0.2},
    {.initial_phase = MSTI_PHASE_LIGHT_EDGES, .light_edges_per_vertex = 0.6},
    {.initial_phase = MSTI_PHASE_LIGHT_EDGES, .light_edges_per_vertex = 1.5},
};

static bool has_real_weights(const graph_spec *spec) {
    return spec->weights >= DOUBLES;
}

static reference_edge generate_endpoints(const graph_spec *spec, size_t i) {
    uint64_t n = spec->vertex_count;
    uint64_t u = get_random_below(n);
    switch (spec->topology) {
    case BANDED:
        return (reference_edge){.u = u, .v = (u + get_random_below(40)) % n};
    case LATTICE:
        return (reference_edge){.u = i / 2 % n, .v = (i / 2 + (i % 2 ? 1 : 61)) % n};
    case PATH:
        return (reference_edge){.u = i % n, .v = (i + 1) % n};
    case STAR:
        return (reference_edge){.u = n - 1, .v = i % n};
    case HUBS:
        return (reference_edge){.u = u, .v = get_random_below(n) >> get_random_below(16)};
    case CLIQUES:
        return (reference_edge){.u = u, .v = (u / 7 * 7 + get_random_below(7)) % n};
    default:
        return (reference_edge){.u = u, .v = get_random_below(n)};
    }
}

static int64_t generate_integer_weight(const graph_spec *spec, size_t i) {
    static const int64_t extremes[] = {INT32_MIN, INT32_MAX, INT32_MAX - 1, 0,
                                       -1,        INT64_MIN, INT64_MAX};
    switch (spec->weights) {
    case TIED:
        return (int64_t)get_random_below(5) - 2;
    case UNIT:
        return 1;
    case DESCENDING:
        return (int64_t)(spec->entry_count - i);
    case EXTREME_INT32:
        return extremes[get_random_below(5)];
    case OUTLIERS:
        return get_random_below(900) ? (int64_t)get_random_below(3000) : (int32_t)get_random_bits();
    case UNIFORM_INT64:
        return get_random_below(8) ? (int64_t)get_random_bits() : extremes[get_random_below(7)];
    case CLUSTERED_INT64:
        return (int64_t)(get_random_below(3) << 60 | get_random_below(50));
    case INT64_OUTLIERS:
        return get_random_below(50) ? (int64_t)get_random_below(3000)
                                    : extremes[5 + get_random_below(2)];
    case LOG_UNIFORM_INT32:
        return (int32_t)get_random_bits() >> get_random_below(32);
    case LOG_UNIFORM_INT64:
        return (int64_t)get_random_bits() >> get_random_below(64);
    default:
        return (int32_t)get_random_bits();
    }
}

static double generate_real_weight(const graph_spec *spec) {
    static const double special_values[] = {0.0,     -0.0,    INFINITY, -INFINITY, 5e-324,
                                            -5e-324, 1.7e308, 0.1,      -0.1};
    switch (spec->weights) {
    case ADJACENT_DOUBLES:
        return (get_random_below(2) ? 1 : -1e9) + (double)get_random_below(64) * 0x1p-52;
    case SPECIAL_DOUBLES:
        return special_values[get_random_below(MSTI_LENGTH(special_values))];
    case FLOATS:
        return ((double)get_random_below(2001) - 1000) / 8;
    default:
        return (double)(int64_t)get_random_bits() * 0x1p-60;
    }
}

/* Every id scheme preserves the order of the vertices. */
static uint64_t get_vertex_id(const graph_spec *spec, uint64_t vertex) {
    static const uint64_t strides[ID_SCHEME_COUNT] = {1, 100003, 3, (UINT64_MAX >> 21) + 5};
    return vertex * strides[spec->ids] + (spec->ids <= DECLARED_SPARSE);
}

/* Passes `edges` to the builder in batches of random size. */
static void build_graph(test_fixture *fixture, const graph_spec *spec, const reference_edge *edges,
                        msti_csr *graph) {
    msti_builder builder = {.host = &fixture->host,
                            .is_weighted = true,
                            .estimated_entry_count = spec->entry_count,
                            .max_run_capacity =
                                get_random_below(2) ? 0 : spec->entry_count / 3 + 1};
    for (size_t i = 0; i < spec->entry_count;) {
        mst_edge entries[1000];
        msti_edge_batch batch = {.entries = entries, .is_real = has_real_weights(spec)};
        size_t batch_size = 1 + get_random_below(MSTI_LENGTH(entries));
        for (; batch.count < batch_size && i < spec->entry_count; i++) {
            mst_edge entry = {get_vertex_id(spec, edges[i].u),
                              get_vertex_id(spec, edges[i].v),
                              {.integer = edges[i].integer}};
            entries[batch.count++] = entry;
            batch.max_id = MSTI_MAX(batch.max_id, MSTI_MAX(entry.u, entry.v));
        }
        msti_run reserved;
        msti_drop_reverse_arcs(&batch);
        CHECK(msti_reserve_batch(&builder, &batch, &reserved));
        msti_store_batch(&fixture->host, &batch, reserved);
    }
    msti_vertex_set vertices = {};
    if (spec->ids <= DECLARED_SPARSE)
        vertices = (msti_vertex_set){true, 1, get_vertex_id(spec, spec->vertex_count - 1), 0};
    msti_build_options options = {spec->maximum, spec->drop_zeros, has_real_weights(spec)};
    CHECK(msti_build_csr(&builder, fixture->device, vertices, options, graph));
}

static void check_offsets(test_fixture *fixture, const msti_csr *graph) {
    uint32_t *offsets = alloc_or_fail(graph->row_count + 1, sizeof *offsets);
    uint32_t *sources = alloc_or_fail(graph->edge_count, sizeof *sources);
    CHECK(msti_download(fixture->device, offsets, graph->offsets,
                        (graph->row_count + 1) * sizeof *offsets));
    CHECK(msti_download(fixture->device, sources, graph->sources,
                        graph->edge_count * sizeof *sources));
    for (uint32_t row = 0, edge = 0; row <= graph->row_count; row++) {
        while (edge < graph->edge_count && sources[edge] < row)
            edge++;
        CHECK_EQUAL(offsets[row], edge);
    }
    free(offsets);
    free(sources);
}

static void check_forest(const graph_spec *spec, const msti_csr *graph,
                         const msti_strategy *strategy, const reference_edge *expected,
                         size_t count) {
    msti_forest forest;
    msti_weight_sum total;
    mst_edge *actual = alloc_or_fail(count, sizeof *actual);
    CHECK(msti_compute_forest(graph, strategy, &forest));
    CHECK_EQUAL(forest.edge_count, count);
    CHECK(msti_sum_forest_weights(&forest, &total));
    CHECK(msti_sort_forest(&forest));
    CHECK(msti_download_edges(graph, forest.edge_indices, count, false, actual));
    __int128_t sum = 0; /* of FLOATS, in eighths */
    for (size_t i = 0; i < count; i++) {
        CHECK_EQUAL(actual[i].u, get_vertex_id(spec, expected[i].u));
        CHECK_EQUAL(actual[i].v, get_vertex_id(spec, expected[i].v));
        if (has_real_weights(spec))
            CHECK_EQUAL(actual[i].weight.real, expected[i].real);
        else
            CHECK_EQUAL(actual[i].weight.integer, expected[i].integer);
        sum += spec->weights == FLOATS ? (int64_t)(8 * expected[i].real) : expected[i].integer;
    }
    if (!has_real_weights(spec)) {
        CHECK_EQUAL((int64_t)(total.integer >> 64), (int64_t)(sum >> 64));
        CHECK_EQUAL((uint64_t)total.integer, (uint64_t)sum);
    }
    if (spec->weights == FLOATS) CHECK_EQUAL(total.real, (double)sum / 8);
    msti_free_forest(&forest);
    free(actual);
}

static void check_graph(test_fixture *fixture, graph_spec spec) {
    bool is_real = has_real_weights(&spec);
    reference_edge *edges = alloc_or_fail(spec.entry_count, sizeof *edges);
    for (size_t i = 0; i < spec.entry_count; i++) {
        edges[i] = generate_endpoints(&spec, i);
        if (is_real)
            edges[i].real = generate_real_weight(&spec);
        else
            edges[i].integer = generate_integer_weight(&spec, i);
    }
    msti_csr graph;
    build_graph(fixture, &spec, edges, &graph);
    check_offsets(fixture, &graph);
    size_t edge_count = 0;
    for (size_t i = 0; i < spec.entry_count; i++)
        if (!spec.drop_zeros || (is_real ? edges[i].real != 0 : edges[i].integer != 0))
            edges[edge_count++] = edges[i];
    size_t forest_edge_count =
        run_kruskal(edges, edge_count, spec.vertex_count, is_real, spec.maximum);
    /* The last iteration lets the planner choose. */
    for (size_t i = 0; i <= MSTI_LENGTH(strategies); i++) {
        describe_case("topology %d, weights %d, ids %d, %zu vertices, %zu entries, strategy %zu",
                      spec.topology, spec.weights, spec.ids, (size_t)spec.vertex_count,
                      spec.entry_count, i);
        const msti_strategy *strategy = i < MSTI_LENGTH(strategies) ? &strategies[i] : nullptr;
        if (!fixture->is_small || get_random_below(2))
            check_forest(&spec, &graph, strategy, edges, forest_edge_count);
    }
    msti_free_csr(&graph);
    free(edges);
}

static graph_spec make_spec(graph_topology topology, weight_distribution weights,
                            uint64_t vertex_count, size_t entry_count) {
    return (graph_spec){topology, weights, DECLARED, vertex_count, entry_count, false, false};
}

static graph_spec make_random_spec(uint64_t vertex_count, size_t entry_count) {
    graph_spec spec = {.vertex_count = vertex_count, .entry_count = entry_count};
    spec.topology = (graph_topology)get_random_below(TOPOLOGY_COUNT);
    spec.weights = (weight_distribution)get_random_below(DISTRIBUTION_COUNT);
    spec.ids = get_random_below(2) ? DECLARED : (id_scheme)get_random_below(ID_SCHEME_COUNT);
    spec.maximum = get_random_below(4) == 0;
    spec.drop_zeros = get_random_below(4) == 0;
    return spec;
}

static void test_tiny_and_empty_graphs(test_fixture *fixture) {
    for (int i = 0; i < (fixture->is_small ? 6 : 600); i++) {
        uint64_t vertex_count = 1 + get_random_below(40);
        size_t entry_count = i ? get_random_below(4 * vertex_count) : 0;
        check_graph(fixture, make_random_spec(vertex_count, entry_count));
    }
}

static void test_each_topology_and_distribution(test_fixture *fixture) {
    for (int i = 0; i < TOPOLOGY_COUNT * DISTRIBUTION_COUNT; i += fixture->is_small ? 13 : 1) {
        graph_spec spec = make_random_spec(9000, 6000 + get_random_below(30000));
        spec.topology = (graph_topology)(i / DISTRIBUTION_COUNT);
        spec.weights = (weight_distribution)(i % DISTRIBUTION_COUNT);
        check_graph(fixture, spec);
    }
}

/* The boundaries are the sizes of the chunks, the GPU's cache of minimum edges, its tile and that
 * tile's edge capacity, and the host's ranges, segments and tile. */
static void test_sizes_around_each_boundary(test_fixture *fixture) {
    static const size_t boundaries[] = {128, 256, 512, 1024, 4096, 6144, 8192, 16384, 32768};
    for (size_t i = 0; i < MSTI_LENGTH(boundaries); i++)
        for (size_t size = boundaries[i] - 1; size <= boundaries[i] + 1; size++) {
            if (fixture->is_small && boundaries[i] != 4096) continue;
            graph_spec cycle = make_random_spec(size, size); /* exactly `size` rows and edges */
            cycle.topology = PATH;
            cycle.ids = DECLARED;
            cycle.drop_zeros = false;
            check_graph(fixture, cycle);
            check_graph(fixture, make_random_spec(size, 3 * size));
        }
}

/* Segments merge, tiles exceed their capacity, and pointer jumping takes several iterations. */
static void test_large_graphs(test_fixture *fixture) {
    size_t scale = fixture->is_small ? 20000 : fixture->on_gpu ? 1000000 : 100000;
    check_graph(fixture, make_spec(PATH, DESCENDING, scale, scale - 1));
    check_graph(fixture, make_spec(BANDED, TIED, scale / 2, 5 * scale));
    if (fixture->is_small) return;
    check_graph(fixture, make_spec(RANDOM, ADJACENT_DOUBLES, 2 * scale, 5 * scale));
    check_graph(fixture, make_spec(HUBS, UNIFORM_INT32, scale / 50, 2 * scale));
}

static uint64_t get_log_uniform_key() {
    return get_random_bits() >> get_random_below(64);
}

/* Codes ascend with keys, and two keys share a code only if it is inexact. */
static void test_quantizers_preserve_order(test_fixture *fixture) {
    for (unsigned trial = 0; trial < 200; trial++) {
        uint64_t splitters[MSTI_MAX_SPLITTERS] = {get_log_uniform_key()};
        for (size_t i = 1; i < MSTI_MAX_SPLITTERS; i++) {
            uint64_t gap = get_log_uniform_key() >> trial % 16;
            splitters[i] = splitters[i - 1] + MSTI_MIN(gap, UINT64_MAX - splitters[i - 1]);
        }
        msti_quantizer quantizer = {splitters[0], trial % 40, trial % 7,
                                    trial % 3 ? splitters : nullptr};
        unsigned bits = trial % 2 ? 32 : 19;
        for (unsigned i = 0; i < 2000; i++) {
            uint64_t distance = get_log_uniform_key();
            uint64_t key = splitters[i % MSTI_MAX_SPLITTERS] + (i % 3 ? distance : -distance);
            uint64_t other_key = key + get_log_uniform_key();
            if (other_key <= key) continue;
            uint32_t code = msti_quantize_key(key, quantizer, bits);
            uint32_t other_code = msti_quantize_key(other_key, quantizer, bits);
            CHECK(code < other_code || (code == other_code && msti_is_inexact(code)));
            CHECK_EQUAL((uint64_t)other_code >> bits, 0);
        }
    }
}

int main(int argc, char **argv) {
    const test_case tests[] = {TEST(test_quantizers_preserve_order),
                               TEST(test_tiny_and_empty_graphs),
                               TEST(test_each_topology_and_distribution),
                               TEST(test_sizes_around_each_boundary), TEST(test_large_graphs)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
