/* The passes of the local search. The driver discards a heavier tree, so only these tests can see a
 * pass that makes an invalid move or misses a valid one. */
#include <math.h>

#include "mst/steiner/insertion.h"
#include "mst/steiner/key_moves.h"
#include "tests/support/check.h"

enum { MAX_VERTICES = 64 };

typedef struct {
    double weights[MAX_VERTICES][MAX_VERTICES]; /* infinite for no edge */
    msti_steiner_instance instance;
    msti_steiner_tree tree;
} test_solution;

/* Builds a random connected graph, and a poor tree of its terminals. */
static void generate_solution(msti_device *host, test_solution *solution) {
    uint64_t weight_count = get_random_below(2) ? 1000 : 4;
    uint64_t edges_per_mille = 5 + get_random_below(get_random_below(2) ? 30 : 200);
    uint32_t parents[MAX_VERTICES] = {};
    for (uint32_t v = 0; v < MAX_VERTICES; v++) {
        if (v) parents[v] = v - 1 - (uint32_t)get_random_below(MSTI_MIN(v, 6));
        for (uint32_t u = 0; u <= v; u++) {
            bool exists = u < v && (u == parents[v] || get_random_below(1000) < edges_per_mille);
            solution->weights[u][v] = solution->weights[v][u] =
                exists ? (double)get_random_below(weight_count) : INFINITY;
        }
    }
    msti_steiner_instance *instance = &solution->instance;
    CHECK(msti_alloc_steiner_instance(host, MAX_VERTICES, (size_t)MAX_VERTICES * MAX_VERTICES,
                                      MAX_VERTICES, instance));
    size_t arc = instance->offsets[0] = 0;
    for (uint32_t u = 0; u < MAX_VERTICES; u++) {
        for (uint32_t v = 0; v < MAX_VERTICES; v++) {
            if (isinf(solution->weights[u][v])) continue;
            instance->targets[arc] = v;
            instance->weights[arc++] = solution->weights[u][v];
        }
        instance->offsets[u + 1] = arc;
    }
    CHECK(msti_alloc_steiner_tree(instance, &solution->tree));
    msti_add_member(&solution->tree, 0);
    for (uint64_t count = 3 + get_random_below(30); count > 0; count--) {
        uint32_t vertex = (uint32_t)get_random_below(MAX_VERTICES);
        msti_add_terminal(instance, vertex);
        for (; vertex > 0; vertex = parents[vertex])
            msti_add_member(&solution->tree, vertex);
    }
    CHECK(msti_build_steiner_tree(&solution->tree, 0));
}

/* Returns the weight of the minimum spanning tree of the members and `extra_vertex`. */
static double compute_spanning_weight(const test_solution *solution, uint32_t extra_vertex) {
    double keys[MAX_VERTICES];
    bool is_pending[MAX_VERTICES];
    for (uint32_t v = 0; v < MAX_VERTICES; v++) {
        keys[v] = v == extra_vertex ? 0 : INFINITY;
        is_pending[v] = v == extra_vertex || solution->tree.membership[v];
    }
    double weight = 0;
    for (uint32_t u = extra_vertex; u < MAX_VERTICES;) {
        weight += keys[u];
        is_pending[u] = false;
        uint32_t next = MAX_VERTICES;
        for (uint32_t v = 0; v < MAX_VERTICES; v++) {
            keys[v] = fmin(keys[v], solution->weights[u][v]);
            if (is_pending[v] && (next == MAX_VERTICES || keys[v] < keys[next])) next = v;
        }
        u = next;
    }
    return weight;
}

/* Returns the distance between the subtree of entry `root` and the entries outside that of `top`.
 */
static double compute_gap(const test_solution *solution, uint32_t root, uint32_t top) {
    const msti_steiner_tree *tree = &solution->tree;
    double distances[MAX_VERTICES];
    bool is_below_root[MAX_VERTICES] = {};
    bool is_below_top[MAX_VERTICES] = {};
    for (uint32_t v = 0; v < MAX_VERTICES; v++)
        distances[v] = INFINITY;
    for (uint32_t i = 1; i < tree->entry_count; i++) {
        is_below_root[i] = i == root || is_below_root[tree->entries[i].parent];
        is_below_top[i] = i == top || is_below_top[tree->entries[i].parent];
        if (is_below_root[i]) distances[tree->entries[i].vertex] = 0;
    }
    const msti_steiner_instance *instance = &solution->instance;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t u = 0; u < MAX_VERTICES; u++) {
            for (size_t arc = instance->offsets[u]; arc < instance->offsets[u + 1]; arc++) {
                double distance = distances[instance->targets[arc]] + instance->weights[arc];
                has_changed |= distance < distances[u];
                distances[u] = fmin(distances[u], distance);
            }
        }
    }
    double gap = INFINITY;
    for (uint32_t i = 0; i < tree->entry_count; i++)
        if (!is_below_top[i]) gap = fmin(gap, distances[tree->entries[i].vertex]);
    return gap;
}

static void check_local_optimum(const test_solution *solution) {
    const msti_steiner_tree *tree = &solution->tree;
    for (uint32_t vertex = 0; vertex < MAX_VERTICES; vertex++)
        CHECK_AT_LEAST(compute_spanning_weight(solution, vertex), tree->weight);
    uint32_t key_scores[MAX_VERTICES] = {}; /* at least 2 for a key vertex */
    for (uint32_t i = 0; i < tree->entry_count; i++) {
        if (solution->instance.is_terminal[tree->entries[i].vertex]) key_scores[i] += 2;
        if (i > 0) key_scores[tree->entries[i].parent]++;
    }
    for (uint32_t root = 1; root < tree->entry_count; root++) {
        if (key_scores[root] < 2) continue;
        uint32_t top = root;
        double path_weight = tree->entries[root].weight;
        while (key_scores[tree->entries[top].parent] < 2) {
            top = tree->entries[top].parent;
            path_weight += tree->entries[top].weight;
        }
        CHECK_EQUAL(compute_gap(solution, root, top), path_weight);
    }
}

/* The weights are integers, so each move gains at least 1. */
static uint32_t check_pass(test_solution *solution, uint32_t (*run_pass)(msti_steiner_tree *)) {
    msti_steiner_tree *tree = &solution->tree;
    long double previous_weight = tree->weight;
    uint32_t move_count = run_pass(tree);
    CHECK_AT_MOST(compute_spanning_weight(solution, solution->instance.terminals[0]),
                  previous_weight - move_count);
    if (move_count) CHECK(msti_build_steiner_tree(tree, get_random_bits()));
    return move_count;
}

static void passes_gain_until_no_move_is_left(test_fixture *fixture) {
    static test_solution solution;
    size_t insertion_count = 0;
    size_t key_move_count = 0;
    for (size_t i = 0; i < 400; i++) {
        describe_case("graph %zu", i);
        generate_solution(&fixture->host, &solution);
        for (bool has_moved = true; has_moved;) {
            uint32_t key_moves = check_pass(&solution, msti_apply_key_moves);
            uint32_t insertions = check_pass(&solution, msti_insert_vertices);
            key_move_count += key_moves;
            insertion_count += insertions;
            has_moved = key_moves || insertions;
        }
        check_local_optimum(&solution);
        msti_free_steiner_tree(&solution.tree);
        msti_free_steiner_instance(&solution.instance);
    }
    CHECK_GREATER(insertion_count, 100);
    CHECK_GREATER(key_move_count, 100);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {TEST(passes_gain_until_no_move_is_left)};
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
