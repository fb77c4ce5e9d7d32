/* Steiner trees through the public API. Each tree is checked against the input, and small ones
 * against the exact algorithm of Dreyfus and Wagner. */
#include <math.h>
#include <stdlib.h>

#include "tests/support/context.h"

enum { MAX_SMALL_VERTICES = 40, MAX_SMALL_TERMINALS = 7 };

typedef enum { SMALL_INTEGERS, MANY_ZEROS, UNIT, HUGE_INTEGERS, REALS, WIDE_REALS } weight_kind;
enum { WEIGHT_KIND_COUNT = WIDE_REALS + 1 };

/* The entries are distinct pairs that ascend by (source, target). */
typedef struct {
    size_t vertex_count;
    size_t edge_count;
    uint32_t *sources;
    uint32_t *targets;
    mst_weight *weights;
    bool is_real;
    uint64_t *terminals; /* with duplicates */
    size_t terminal_count;
} test_instance;

static mst_weight generate_weight(weight_kind kind) {
    int64_t number = (int64_t)get_random_below(100);
    switch (kind) {
    case SMALL_INTEGERS:
        return (mst_weight){.integer = 1 + number};
    case MANY_ZEROS:
        return (mst_weight){.integer = number % 3};
    case UNIT:
        return (mst_weight){.integer = 1};
    case HUGE_INTEGERS:
        return (mst_weight){.integer = INT64_MAX - (number << 56) - number};
    case REALS:
        return (mst_weight){.real = (double)number / 7};
    default:
        return (mst_weight){.real = ldexp((double)number, (int)get_random_below(2000) - 1000)};
    }
}

/* With a `width`, the graph is a grid of that width. Each possible edge exists with `percent`. */
static test_instance generate_instance(size_t vertex_count, size_t width, unsigned percent,
                                       weight_kind kind, size_t terminal_count) {
    size_t capacity = vertex_count * (width ? 2 : vertex_count);
    test_instance instance = {.vertex_count = vertex_count,
                              .sources = alloc_or_fail(capacity, sizeof(uint32_t)),
                              .targets = alloc_or_fail(capacity, sizeof(uint32_t)),
                              .weights = alloc_or_fail(capacity, sizeof(mst_weight)),
                              .is_real = kind >= REALS,
                              .terminals = alloc_or_fail(terminal_count + 1, sizeof(uint64_t)),
                              .terminal_count = terminal_count};
    for (size_t u = 0; u < vertex_count; u++) {
        size_t end = width ? MSTI_MIN(u + width + 1, vertex_count) : vertex_count;
        for (size_t v = u + 1; v < end; v += width ? width - 1 : 1) {
            if (get_random_below(100) >= percent) continue;
            instance.sources[instance.edge_count] = (uint32_t)u;
            instance.targets[instance.edge_count] = (uint32_t)v;
            instance.weights[instance.edge_count++] = generate_weight(kind);
        }
    }
    for (size_t i = 0; i < terminal_count; i++)
        instance.terminals[i] = get_random_below(vertex_count);
    return instance;
}

static void free_instance(test_instance *instance) {
    free(instance->sources);
    free(instance->targets);
    free(instance->weights);
    free(instance->terminals);
}

static mst_graph *create_graph(const test_fixture *fixture, mst_context *context,
                               const test_instance *instance, bool maximum) {
    mst_arrays arrays = {
        .size = sizeof arrays,
        .entries = instance->edge_count,
        .vertices = instance->vertex_count,
        .sources = {instance->sources, MST_UINT32, 0},
        .targets = {instance->targets, MST_UINT32, 0},
        .weights = {instance->weights, instance->is_real ? MST_FLOAT64 : MST_INT64, 0},
        .device = fixture->on_gpu ? MST_GPU : MST_CPU,
        .maximum = maximum};
    mst_graph *graph = nullptr;
    CHECK_EQUAL(mst_graph_from_arrays(context, &arrays, &graph), MST_OK);
    return graph;
}

static long double convert_weight(const test_instance *instance, mst_weight weight) {
    return instance->is_real ? (long double)weight.real : (long double)weight.integer;
}

typedef struct {
    size_t graph_parent; /* two union-finds */
    size_t tree_parent;
    size_t first_edge;
    size_t degree;
    size_t terminal_root; /* of a graph root: 1 plus the tree root of its terminals */
    bool is_terminal;
} vertex_state;

static size_t find_root(vertex_state *vertices, size_t vertex, bool in_tree) {
    for (;;) {
        size_t *parent = in_tree ? &vertices[vertex].tree_parent : &vertices[vertex].graph_parent;
        if (*parent == vertex) return vertex;
        vertex = *parent = in_tree ? vertices[*parent].tree_parent : vertices[*parent].graph_parent;
    }
}

/* Checks that `edges` are edges of `instance` without a cycle, that they connect all terminals that
 * the graph connects, and that each leaf is a terminal. */
static void check_tree(const test_instance *instance, const mst_edge *edges, size_t edge_count,
                       const mst_steiner_info *info) {
    vertex_state *vertices = alloc_or_fail(instance->vertex_count, sizeof *vertices);
    for (size_t v = 0; v < instance->vertex_count; v++)
        vertices[v].graph_parent = vertices[v].tree_parent = v;
    for (size_t i = instance->edge_count; i-- > 0;) {
        vertices[instance->sources[i]].first_edge = i;
        size_t root = find_root(vertices, instance->sources[i], false);
        vertices[root].graph_parent = find_root(vertices, instance->targets[i], false);
    }
    for (const mst_edge *edge = edges; edge < edges + edge_count; edge++) {
        size_t i = vertices[edge->u].first_edge;
        while (i + 1 < instance->edge_count && instance->targets[i] != edge->v)
            i++;
        CHECK_EQUAL(edge->u, instance->sources[i]);
        CHECK_EQUAL(edge->v, instance->targets[i]);
        CHECK_EQUAL(edge->weight.bits, instance->weights[i].bits);
        size_t root = find_root(vertices, edge->u, true);
        CHECK_NOT_EQUAL(root, find_root(vertices, edge->v, true));
        vertices[root].tree_parent = find_root(vertices, edge->v, true);
        vertices[edge->u].degree++;
        vertices[edge->v].degree++;
    }
    size_t tree_count = 0;
    for (size_t i = 0; i < instance->terminal_count; i++) {
        size_t terminal = instance->terminals[i];
        vertex_state *component = &vertices[find_root(vertices, terminal, false)];
        vertices[terminal].is_terminal = true;
        if (!component->terminal_root) {
            component->terminal_root = 1 + find_root(vertices, terminal, true);
            tree_count++;
        }
        CHECK_EQUAL(1 + find_root(vertices, terminal, true), component->terminal_root);
    }
    size_t terminal_count = 0;
    for (size_t v = 0; v < instance->vertex_count; v++) {
        if (vertices[v].is_terminal)
            CHECK_EQUAL(info->terminals[terminal_count++], v);
        else
            CHECK_NOT_EQUAL(vertices[v].degree, 1);
    }
    CHECK_EQUAL(info->terminal_count, terminal_count);
    CHECK_EQUAL(info->tree_count, tree_count);
    free(vertices);
}

typedef struct {
    double weight;
    uint64_t edge_hash;
} tree_summary;

static tree_summary solve_and_check(const mst_graph *graph, const test_instance *instance,
                                    uint64_t iteration_count) {
    mst_steiner_options options = {sizeof options, true, iteration_count};
    mst_forest *tree = nullptr;
    CHECK_EQUAL(
        mst_solve_steiner(graph, instance->terminals, instance->terminal_count, &options, &tree),
        MST_OK);
    const mst_forest_info *info = mst_forest_describe(tree);
    mst_edge *edges = alloc_or_fail(info->edges + 1, sizeof *edges);
    CHECK_EQUAL(mst_forest_edges(tree, edges), MST_OK);
    check_tree(instance, edges, info->edges, mst_forest_describe_steiner(tree));
    tree_summary summary = {info->total, 0};
    long double weight = 0;
    for (size_t i = 0; i < info->edges; i++) {
        weight += convert_weight(instance, edges[i].weight);
        summary.edge_hash = (summary.edge_hash * 1000003 + edges[i].u) * 1000003 + edges[i].v;
    }
    CHECK_AT_MOST(fabsl(weight - info->total), weight * 1e-15);
    free(edges);
    mst_forest_free(tree);
    return summary;
}

/* Dreyfus and Wagner: weights[set][v] is the optimum for the terminals in `set` together with v. */
static long double compute_optimum(const test_instance *instance) {
    static long double weights[1 << MAX_SMALL_TERMINALS][MAX_SMALL_VERTICES];
    size_t set_count = (size_t)1 << instance->terminal_count;
    for (size_t set = 1; set < set_count; set++) {
        long double *row = weights[set];
        for (size_t v = 0; v < instance->vertex_count; v++) {
            row[v] = INFINITY;
            for (size_t part = (set - 1) & set; part; part = (part - 1) & set)
                row[v] = fminl(row[v], weights[part][v] + weights[set ^ part][v]);
        }
        if ((set & (set - 1)) == 0) row[instance->terminals[__builtin_ctzll(set)]] = 0;
        for (bool has_changed = true; has_changed;) {
            has_changed = false;
            for (size_t arc = 0; arc < 2 * instance->edge_count; arc++) {
                uint32_t u = (arc % 2 ? instance->sources : instance->targets)[arc / 2];
                uint32_t v = (arc % 2 ? instance->targets : instance->sources)[arc / 2];
                long double weight = row[u] + convert_weight(instance, instance->weights[arc / 2]);
                has_changed |= weight < row[v];
                if (weight < row[v]) row[v] = weight;
            }
        }
    }
    return set_count > 1 ? weights[set_count - 1][instance->terminals[0]] : 0;
}

static void small_trees_approach_the_optimum(test_fixture *fixture) {
    enum { LONG_SEARCH_ITERATIONS = 9 };
    const double tolerance = 1 + 1e-12;
    mst_context *context = create_test_context(fixture, 2);
    size_t connected_count = 0;
    size_t optimal_counts[3] = {};
    for (size_t i = 0; i < (fixture->is_small ? 60 : 240); i++) {
        describe_case("instance %zu", i);
        bool is_grid = get_random_below(2);
        test_instance instance = generate_instance(
            MAX_SMALL_VERTICES - get_random_below(20), is_grid ? 6 : 0, is_grid ? 90 : 15,
            i % WEIGHT_KIND_COUNT, i % 5 ? MAX_SMALL_TERMINALS : get_random_below(4));
        mst_graph *graph = create_graph(fixture, context, &instance, false);
        double weights[] = {solve_and_check(graph, &instance, 0).weight,
                            solve_and_check(graph, &instance, 1).weight,
                            solve_and_check(graph, &instance, LONG_SEARCH_ITERATIONS).weight};
        CHECK_AT_MOST(weights[1], weights[0]);
        CHECK_AT_MOST(weights[2], weights[1]);
        long double optimum = compute_optimum(&instance);
        if (!isinf(optimum)) {
            connected_count++;
            CHECK_AT_LEAST(weights[2] * tolerance, optimum);
            CHECK_AT_MOST(weights[0], (instance.terminal_count > 2 ? 2 : 1) * optimum * tolerance);
            for (size_t k = 0; k < MSTI_LENGTH(weights); k++)
                optimal_counts[k] += weights[k] <= optimum * tolerance;
        }
        mst_graph_free(graph);
        free_instance(&instance);
    }
    describe_case("%zu connected instances", connected_count);
    CHECK_LESS(optimal_counts[0], 0.8 * (double)connected_count);
    CHECK_AT_LEAST(optimal_counts[1], 0.9 * (double)connected_count);
    CHECK_AT_LEAST(optimal_counts[2], 0.95 * (double)connected_count);
    mst_context_free(context);
}

/* The first grid is cut into several subtrees, and the second has many components. In
 * the last two, the shortest-path search stops early. */
static void trees_do_not_depend_on_threads_or_terminal_order(test_fixture *fixture) {
    static const struct {
        size_t width;
        unsigned percent;
        weight_kind kind;
        uint64_t iteration_count;
        size_t terminal_range; /* terminals are below this id */
    } cases[] = {{340, 75, SMALL_INTEGERS, 1, 115600},
                 {50, 55, MANY_ZEROS, 2, 2500},
                 {30, 90, UNIT, 2, 900},
                 {90, 100, REALS, 1, 1500},
                 {90, 100, MANY_ZEROS, 1, 1500}};
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        describe_case("grid %zu", i);
        size_t vertex_count = cases[i].width * cases[i].width;
        test_instance instance = generate_instance(vertex_count, cases[i].width, cases[i].percent,
                                                   cases[i].kind, vertex_count / 30);
        for (size_t k = 0; k < instance.terminal_count; k++)
            instance.terminals[k] %= cases[i].terminal_range;
        tree_summary trees[2];
        for (unsigned k = 0; k < 2; k++) {
            mst_context *context = create_test_context(fixture, 1 + 4 * k);
            mst_graph *graph = create_graph(fixture, context, &instance, false);
            trees[k] = solve_and_check(graph, &instance, cases[i].iteration_count);
            CHECK_LESS(trees[k].weight, solve_and_check(graph, &instance, 0).weight);
            mst_graph_free(graph);
            mst_context_free(context);
            uint64_t first = instance.terminals[0];
            instance.terminals[0] = instance.terminals[1];
            instance.terminals[1] = first;
        }
        CHECK_EQUAL(trees[1].edge_hash, trees[0].edge_hash);
        free_instance(&instance);
    }
}

static void check_error(mst_context *context, mst_graph *graph, const test_instance *instance,
                        mst_status expected_status, const char *expected_message) {
    mst_forest *tree = (mst_forest *)graph;
    CHECK_EQUAL(
        mst_solve_steiner(graph, instance->terminals, instance->terminal_count, nullptr, &tree),
        expected_status);
    CHECK(!tree);
    CHECK_CONTAINS(mst_error_message(context), expected_message);
    mst_graph_free(graph);
}

static void invalid_instances_are_rejected(test_fixture *fixture) {
    mst_context *context = create_test_context(fixture, 2);
    test_instance instance = generate_instance(30, 5, 100, REALS, 4);
    check_error(context, create_graph(fixture, context, &instance, true), &instance,
                MST_BAD_ARGUMENT, "maximum");
    instance.weights[7].real = -0.5;
    check_error(context, create_graph(fixture, context, &instance, false), &instance, MST_BAD_INPUT,
                "weight -0.5");
    instance.weights[7].real = INFINITY;
    check_error(context, create_graph(fixture, context, &instance, false), &instance, MST_BAD_INPUT,
                "infinite");
    instance.weights[7].real = -0.0;
    instance.terminals[2] = 30;
    check_error(context, create_graph(fixture, context, &instance, false), &instance,
                MST_BAD_ARGUMENT, "terminal 30 is not a vertex");

    mst_graph *graph = create_graph(fixture, context, &instance, false);
    mst_forest *forest = nullptr;
    CHECK_EQUAL(mst_solve_steiner(graph, nullptr, 1, nullptr, &forest), MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_solve_steiner_from_file(graph, nullptr, nullptr, &forest), MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(context), "lists none");
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    CHECK(!mst_forest_describe_steiner(forest));
    mst_forest_free(forest);
    mst_graph_free(graph);
    free_instance(&instance);
    mst_context_free(context);
}

/* The edge 0-2 could replace either edge of the tree 0-1-2, but the lighter path 0-3-2 hides it
 * from the method for spanning forests. */
static void replacement_edges_reject_a_steiner_tree(test_fixture *fixture) {
    mst_context *context = create_test_context(fixture, 2);
    mst_arrays arrays = {.size = sizeof arrays,
                         .entries = 5,
                         .sources = {(uint32_t[]){0, 1, 0, 0, 2}, MST_UINT32, 0},
                         .targets = {(uint32_t[]){1, 2, 2, 3, 3}, MST_UINT32, 0},
                         .weights = {(uint32_t[]){1, 1, 10, 2, 2}, MST_UINT32, 0}};
    mst_graph *graph = nullptr;
    mst_forest *tree = nullptr;
    mst_table *table = nullptr;
    mst_replacement rows[2];
    const uint64_t terminals[] = {0, 1, 2};
    CHECK_EQUAL(mst_graph_from_arrays(context, &arrays, &graph), MST_OK);
    CHECK_EQUAL(mst_solve_steiner(graph, terminals, 3, nullptr, &tree), MST_OK);
    CHECK_EQUAL(mst_forest_replacements(tree, nullptr, &table), MST_BAD_ARGUMENT);
    CHECK_CONTAINS(mst_error_message(context), "not a Steiner tree");
    CHECK_EQUAL(mst_forest_fill_replacements(tree, nullptr, rows, nullptr, nullptr),
                MST_BAD_ARGUMENT);
    mst_forest_free(tree);
    mst_graph_free(graph);
    mst_context_free(context);
}

static bool continue_before_stage(void *last_stage, const char *stage, double fraction) {
    CHECK_AT_LEAST(fraction, 0);
    CHECK_AT_MOST(fraction, 1);
    return strcmp(stage, last_stage) != 0;
}

static void each_stage_can_be_interrupted(test_fixture *fixture) {
    static const char *const stages[] = {"shortest paths", "local search"};
    test_instance instance = generate_instance(400, 20, 100, SMALL_INTEGERS, 20);
    for (size_t i = 0; i < MSTI_LENGTH(stages); i++) {
        mst_context_options options = {sizeof options, .threads = 2,
                                       .on_step = continue_before_stage,
                                       .step_state = (void *)stages[i]};
        mst_context *context = mst_context_create(&options);
        check_error(context, create_graph(fixture, context, &instance, false), &instance,
                    MST_INTERRUPTED, stages[i]);
        mst_context_free(context);
    }
    free_instance(&instance);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(small_trees_approach_the_optimum),
                                      TEST(trees_do_not_depend_on_threads_or_terminal_order),
                                      TEST(invalid_instances_are_rejected),
                                      TEST(replacement_edges_reject_a_steiner_tree),
                                      TEST(each_stage_can_be_interrupted)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
