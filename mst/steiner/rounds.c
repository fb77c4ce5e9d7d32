/* A round cuts the tree into subtrees (subproblem.h). A trial perturbs one subtree and descends
 * from it, with a seed that depends on the numbers of the round and the trial. The best trial of
 * each subtree replaces it unless it is heavier. An iteration is one trial of every subtree. */
#include "mst/steiner/rounds.h"

#include "core/clock.h"
#include "mst/steiner/local_search.h"
#include "mst/steiner/subproblem.h"

enum { MAX_PASSES = 32 }; /* perturbed passes in a trial */
enum { SUBTREE_TERMINALS = 16, MIN_SUBTREE_TERMINALS = 4 };
/* The first round is the default, and must be quick. It has as many perturbed passes as a budget of
 * arc scans allows, and only enough subtrees to occupy the threads, since no move crosses a cut.
 * Its subtrees have fewer terminals if their cells would be huge. */
enum {
    FIRST_ROUND_ARC_SCANS = 1 << 20,
    FIRST_ROUND_MAX_SUBTREES = 64,
    FIRST_ROUND_MIN_SUBTREE_VERTICES = 1 << 15,
    FIRST_ROUND_HUGE_SUBTREE_VERTICES = 1 << 20,
};
/* Later rounds have small subtrees, which fit in cache and are accepted separately. The number of
 * tasks is fixed, because the result must not depend on the thread count. */
enum { SUBTREE_VERTICES = 2048, MAX_SUBTREE_SCALE = 7, MIN_TASKS = 8 };
enum { REPORT_INTERVAL_MS = 100 };

typedef struct {
    msti_device host;       /* with the thread's own arena, and no pool */
    uint32_t *cell_offsets; /* scratch for msti_extract_subproblem */
    struct round_state *rounds;
    size_t task;
} worker_state;

/* The result of one search of one subproblem. */
typedef struct {
    uint32_t *vertices; /* null if the search gave a heavier tree */
    uint32_t vertex_count;
    long double weight;
} trial_result;

typedef struct round_state {
    msti_steiner_tree *tree;
    msti_cell_index cell_index;
    worker_state *workers;
    uint64_t round_index;
    uint64_t iteration_count;
    uint64_t finished_iteration_count;
    double last_report_ms;

    /* Of the current round. */
    msti_tree_partition partition;
    unsigned pass_count;
    size_t trial_count;    /* for each subtree */
    trial_result *results; /* by subtree, and then by trial */
} round_state;

/* Worker 0 is the caller's thread. */
static bool report_pass(void *state) {
    worker_state *worker = state;
    round_state *rounds = worker->rounds;
    if (worker != rounds->workers ||
        msti_get_time_ms() < rounds->last_report_ms + REPORT_INTERVAL_MS)
        return !msti_has_error(worker->host.error);
    rounds->last_report_ms = msti_get_time_ms();
    double iterations = (double)rounds->finished_iteration_count +
                        (double)worker->task / rounds->partition.subtree_count;
    return msti_report_step(&worker->host, "local search",
                            MSTI_MIN(iterations / (double)rounds->iteration_count, 1));
}

static bool prepare_worker(round_state *rounds, worker_state *worker) {
    if (worker->cell_offsets) return true;
    const msti_steiner_instance *instance = rounds->tree->instance;
    size_t bytes = ((size_t)instance->terminal_count + 1) * sizeof *worker->cell_offsets;
    worker->cell_offsets = msti_alloc(&worker->host, bytes, 1);
    if (worker->cell_offsets) memset(worker->cell_offsets, 0xff, bytes);
    return worker->cell_offsets != nullptr;
}

static void run_trial(void *state, size_t task, unsigned worker_index) {
    round_state *rounds = state;
    worker_state *worker = &rounds->workers[worker_index];
    msti_error *error = worker->host.error;
    if (msti_has_error(error) || !prepare_worker(rounds, worker)) return;
    worker->task = task;
    msti_subproblem subproblem;
    const msti_steiner_tree *tree = &subproblem.tree;
    msti_local_search search = {&subproblem.instance, &subproblem.tree,
                                msti_hash_u64(msti_hash_u64(rounds->round_index) + task),
                                report_pass, worker};
    if (!msti_extract_subproblem(&worker->host, &rounds->cell_index, &rounds->partition,
                                 rounds->partition.subtrees[task / rounds->trial_count],
                                 worker->cell_offsets, &subproblem))
        goto done;
    if (!msti_build_steiner_tree(search.tree, search.seed++)) goto done;
    long double initial_weight = tree->weight;
    if (!msti_perturb_tree(&search, rounds->pass_count)) goto done;
    if (!msti_descend(&search, rounds->pass_count + 1) || tree->weight > initial_weight) goto done;
    uint32_t *vertices = msti_calloc(error, tree->entry_count, sizeof *vertices);
    if (!vertices) goto done;
    for (uint32_t i = 0; i < tree->entry_count; i++)
        vertices[i] = subproblem.original_vertices[tree->entries[i].vertex];
    rounds->results[task] = (trial_result){vertices, tree->entry_count, tree->weight};
done:
    msti_free_subproblem(&worker->host, &subproblem);
}

static const trial_result *find_best_trial(const round_state *rounds, size_t subtree) {
    const trial_result *trials = &rounds->results[subtree * rounds->trial_count];
    const trial_result *best = nullptr;
    for (const trial_result *trial = trials; trial < trials + rounds->trial_count; trial++)
        if (trial->vertices && (!best || trial->weight < best->weight)) best = trial;
    return best;
}

/* Replaces each subtree by its best trial. Trials may overlap, so all removals come first. */
static bool recombine_trials(round_state *rounds) {
    msti_steiner_tree *tree = rounds->tree;
    const msti_tree_partition *partition = &rounds->partition;
    for (uint32_t subtree = 0; subtree < partition->subtree_count; subtree++) {
        if (!find_best_trial(rounds, subtree)) continue;
        for (uint32_t i = partition->subtrees[subtree].first_entry; i != MSTI_NO_INDEX;
             i = partition->next_entries[i])
            tree->membership[tree->entries[i].vertex] = MSTI_NOT_MEMBER;
    }
    for (uint32_t subtree = 0; subtree < partition->subtree_count; subtree++) {
        const trial_result *best = find_best_trial(rounds, subtree);
        for (uint32_t i = 0; best && i < best->vertex_count; i++)
            msti_add_member(tree, best->vertices[i]);
    }
    return msti_build_steiner_tree(tree, ++rounds->round_index);
}

static int compare_subtree_sizes(const void *first, const void *second) {
    const msti_subtree *a = first;
    const msti_subtree *b = second;
    if (a->cell_vertex_count != b->cell_vertex_count)
        return a->cell_vertex_count > b->cell_vertex_count ? -1 : 1;
    return (a->root > b->root) - (a->root < b->root);
}

/* Searches each subtree, several times if there are fewer than `min_task_count` subtrees. */
static bool run_round(round_state *rounds, msti_subtree_size min_size, size_t min_task_count) {
    msti_device *host = rounds->tree->instance->host;
    msti_tree_partition *partition = &rounds->partition;
    rounds->results = nullptr;
    if (!msti_partition_tree(rounds->tree, &rounds->cell_index, min_size, partition)) goto done;
    /* The largest subproblems start first, which balances the threads. */
    qsort(partition->subtrees, partition->subtree_count, sizeof(msti_subtree),
          compare_subtree_sizes);
    rounds->trial_count = msti_divide_up(min_task_count, partition->subtree_count);
    size_t task_count = partition->subtree_count * rounds->trial_count;
    rounds->results = msti_calloc(host->error, task_count, sizeof *rounds->results);
    if (!rounds->results) goto done;
    msti_pool_run(host->pool, task_count, run_trial, rounds);
    if (!msti_has_error(host->error)) recombine_trials(rounds);
    for (size_t task = 0; task < task_count; task++)
        free(rounds->results[task].vertices);
    rounds->finished_iteration_count += rounds->trial_count;
done:
    free(rounds->results);
    msti_free_tree_partition(partition);
    return !msti_has_error(host->error);
}

/* No round depends on the iteration count, so a longer run continues a shorter one. */
static void run_iterations(round_state *rounds) {
    const msti_steiner_instance *instance = rounds->tree->instance;
    uint32_t vertex_count = rounds->cell_index.offsets[instance->terminal_count];
    size_t degree = instance->offsets[instance->vertex_count] / instance->vertex_count + 1;
    size_t pass_count = FIRST_ROUND_ARC_SCANS / (degree * vertex_count);
    rounds->pass_count = MSTI_MAX(MSTI_MIN(pass_count, MAX_PASSES), 1);
    uint32_t terminal_count =
        FIRST_ROUND_HUGE_SUBTREE_VERTICES / (vertex_count / instance->terminal_count);
    msti_subtree_size min_size = {
        MSTI_MAX(MSTI_MIN(terminal_count, SUBTREE_TERMINALS), MIN_SUBTREE_TERMINALS),
        MSTI_MAX(vertex_count / FIRST_ROUND_MAX_SUBTREES, FIRST_ROUND_MIN_SUBTREE_VERTICES)};
    if (!run_round(rounds, min_size, 1)) return;
    rounds->pass_count = MAX_PASSES;
    while (rounds->finished_iteration_count < rounds->iteration_count) {
        /* Varying the size moves the cuts. */
        uint32_t scale = 2 + (uint32_t)(msti_hash_u64(rounds->round_index) % MAX_SUBTREE_SCALE);
        min_size = (msti_subtree_size){scale * SUBTREE_TERMINALS, scale * SUBTREE_VERTICES};
        if (!run_round(rounds, min_size, MIN_TASKS)) return;
    }
}

bool msti_improve_tree(msti_steiner_tree *tree, const uint32_t *cells, uint64_t iteration_count) {
    msti_device *host = tree->instance->host;
    unsigned worker_count = msti_pool_get_size(host->pool);
    round_state rounds = {.tree = tree, .iteration_count = iteration_count};
    rounds.workers = msti_calloc(host->error, worker_count, sizeof *rounds.workers);
    if (!rounds.workers) return false;
    for (unsigned i = 0; i < worker_count; i++) {
        rounds.workers[i] = (worker_state){.host = msti_clone_device(host), .rounds = &rounds};
        rounds.workers[i].host.pool = nullptr;
    }
    if (msti_build_cell_index(tree->instance, cells, &rounds.cell_index) &&
        msti_build_steiner_tree(tree, 0))
        run_iterations(&rounds);
    for (unsigned i = 0; i < worker_count; i++) {
        msti_free(&rounds.workers[i].host, rounds.workers[i].cell_offsets);
        msti_close_device(&rounds.workers[i].host);
    }
    free(rounds.workers);
    msti_free_cell_index(host, &rounds.cell_index);
    return !msti_has_error(host->error);
}

uint64_t msti_estimate_improvement_bytes(msti_steiner_size size, uint64_t iteration_count) {
    /* The subproblems of a round add up to about the whole graph, once for each trial. */
    uint64_t subtree_count =
        MSTI_MIN(size.terminal_count / SUBTREE_TERMINALS, size.vertex_count / SUBTREE_VERTICES) /
        (2ULL * MAX_SUBTREE_SCALE);
    uint64_t trial_count =
        iteration_count > 1 ? msti_divide_up(MIN_TASKS, MSTI_MAX(subtree_count, 1)) : 1;
    uint64_t subproblem_bytes = 120 * size.vertex_count + 48 * size.edge_count;
    return 16 * size.vertex_count + 4 * size.terminal_count * size.thread_count +
           subproblem_bytes * MSTI_MIN(trial_count, size.thread_count);
}
