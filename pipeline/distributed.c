/* Each rank sparsifies its partition, and the forests are merged in pairs, up a binomial tree to
 * rank 0. A rank that has failed still takes part, and sends its error instead of a forest, so that
 * no rank deadlocks. */
#include "pipeline/distributed.h"

#include "pipeline/distributed_filter.h"

/* Precedes the arrays of a forest. The receiver replies whether it can store them. */
typedef struct {
    msti_edge_batch layout;
    /* The input's self-loops, minus the placeholders, which the receiver will count as self-loops.
     * It may wrap around. */
    uint64_t loop_count;
    msti_error error;
    unsigned failed_rank; /* where `error` occurred */
} forest_header;

typedef enum { SEND, RECEIVE } transfer_direction;

static void transfer_run(const mst_team *team, transfer_direction direction, unsigned other_rank,
                         msti_run run) {
    void *const arrays[] = {run.items.keys, run.items.values, run.high_pairs};
    size_t bytes = run.items.count * sizeof(uint64_t);
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++) {
        if (!arrays[i]) continue;
        if (direction == SEND)
            team->send(team->state, other_rank, arrays[i], bytes);
        else
            team->receive(team->state, other_rank, arrays[i], bytes);
    }
}

/* After a failure, this still joins the solver thread, so that the error is no longer written. */
static bool sparsify_unless_failed(msti_batch_solver *solver) {
    msti_join_solver_thread(&solver->thread);
    if (msti_has_error(&solver->runtime->error)) return false;
    return msti_sparsify_input(solver);
}

static void send_forest(msti_batch_solver *solver, const mst_team *team, unsigned receiver,
                        unsigned failed_rank) {
    const msti_builder *forest = &solver->forest.entries;
    msti_run *run = sparsify_unless_failed(solver) && forest->entry_count ? forest->runs : nullptr;
    if (run) msti_move_run(run, &solver->runtime->host);
    forest_header header = {.layout = {.count = forest->entry_count,
                                       .max_id = forest->max_id,
                                       .is_real = forest->is_real},
                            .loop_count =
                                solver->forest.loop_count - solver->forest.placeholder_count,
                            .error = solver->runtime->error,
                            .failed_rank = failed_rank};
    bool is_accepted = false;
    team->send(team->state, receiver, &header, sizeof header);
    team->receive(team->state, receiver, &is_accepted, sizeof is_accepted);
    if (is_accepted && run) transfer_run(team, SEND, receiver, *run);
}

/* If this rank takes over the sender's error, `*failed_rank` becomes the rank where it occurred. */
static void receive_forest(msti_batch_solver *solver, const mst_team *team, unsigned sender,
                           unsigned *failed_rank) {
    msti_error *error = &solver->runtime->error;
    bool is_accepted = sparsify_unless_failed(solver);
    forest_header header;
    team->receive(team->state, sender, &header, sizeof header);
    if (is_accepted && msti_has_error(&header.error)) {
        is_accepted = false;
        *failed_rank = header.failed_rank;
        if (team->rank == 0)
            msti_set_error_code(error, msti_get_error_code(&header.error), "rank %u: %s",
                                header.failed_rank, header.error.message);
        else
            *error = header.error;
    }
    msti_run run;
    if (is_accepted)
        is_accepted = msti_add_run(&solver->input, solver->input.host, &header.layout, &run);
    team->send(team->state, sender, &is_accepted, sizeof is_accepted);
    if (!is_accepted) return;
    transfer_run(team, RECEIVE, sender, run);
    solver->forest.loop_count += header.loop_count;
}

void msti_reduce_forests(msti_batch_solver *solver, const mst_team *team) {
    if (team->ranks > 1) msti_filter_across_ranks(solver, team);
    unsigned failed_rank = team->rank;
    for (unsigned distance = 1; distance < team->ranks; distance *= 2) {
        if (team->rank & distance) {
            send_forest(solver, team, team->rank - distance, failed_rank);
            return;
        }
        if (team->rank + distance < team->ranks)
            receive_forest(solver, team, team->rank + distance, &failed_rank);
    }
}
