#include "pipeline/distributed_filter.h"

#include "pipeline/batch/budget.h"

/* Filtering starts above the first number of entries per id, and stops at the second, or when a
 * pass drops less than the given fraction of the entries. */
enum { START_DENSITY = 6, STOP_DENSITY = 3, MIN_PROGRESS_DIVISOR = 16 };

typedef struct {
    uint64_t entry_count;
    uint64_t id_count;
    uint64_t root;
    uint64_t reached_count; /* vertices with a known path to the root */
    uint64_t is_active;     /* a flag, as wide as the rest so that no padding is sent */
} rank_status;

/* Combines the statuses of the active ranks. The root is that of the first. */
static rank_status reduce_statuses(const mst_team *team, const rank_status *statuses) {
    rank_status total = {};
    for (const rank_status *status = statuses; status < statuses + team->ranks; status++) {
        if (!status->is_active) continue;
        if (!total.is_active) total.root = status->root;
        total.entry_count += status->entry_count;
        total.id_count = MSTI_MAX(total.id_count, status->id_count);
        total.reached_count = MSTI_MAX(total.reached_count, status->reached_count);
        total.is_active = true;
    }
    return total;
}

/* Bounds propagate by about one edge per pass, so the first passes may drop nothing. */
static bool should_continue(rank_status previous, rank_status current) {
    if (current.entry_count <= STOP_DENSITY * current.id_count) return false;
    return current.reached_count > 2 * previous.reached_count ||
           previous.entry_count - current.entry_count > previous.entry_count / MIN_PROGRESS_DIVISOR;
}

/* A butterfly all-reduce. Where a partner is missing, some bounds propagate in a later pass. */
static void exchange_bounds(const mst_team *team, const rank_status *statuses,
                            const msti_cycle_filter *filter, uint32_t *receive_buffer) {
    size_t bytes = filter->id_count * sizeof *receive_buffer;
    for (unsigned distance = 1; distance < team->ranks; distance *= 2) {
        unsigned partner = team->rank ^ distance;
        if (partner >= team->ranks || !statuses[partner].is_active) continue;
        if (partner > team->rank) {
            team->send(team->state, partner, filter->bounds, bytes);
            team->receive(team->state, partner, filter->bounds, bytes);
        } else {
            team->receive(team->state, partner, receive_buffer, bytes);
            msti_merge_bounds(filter, receive_buffer);
            team->send(team->state, partner, filter->bounds, bytes);
        }
    }
}

void msti_filter_across_ranks(msti_batch_solver *solver, const mst_team *team) {
    msti_device *host = &solver->runtime->host;
    msti_builder *input = &solver->input;
    rank_status local = {.entry_count = input->entry_count, .id_count = input->max_id + 1};
    if (!msti_has_error(host->error) && solver->state == MSTI_IN_CORE && input->max_id < UINT32_MAX)
        local.is_active = msti_choose_filter_root(input, &local.root);
    rank_status total = reduce_statuses(team, team->gather(team->state, &local, sizeof local));
    if (total.entry_count <= START_DENSITY * total.id_count) return;

    msti_cycle_filter filter = {};
    uint32_t *receive_buffer = nullptr;
    if (local.is_active &&
        msti_fits_host_budget(solver, 2 * total.id_count * sizeof *receive_buffer) &&
        msti_open_cycle_filter(&filter, host, total.id_count, total.root, input->is_weighted,
                               solver->build_options))
        receive_buffer = msti_alloc(host, total.id_count, sizeof *receive_buffer);
    local.is_active = receive_buffer != nullptr;
    for (;;) {
        if (local.is_active) {
            msti_filter_builder(&filter, input);
            local.entry_count = input->entry_count;
            local.reached_count = msti_count_reached_vertices(&filter);
        }
        const rank_status *statuses = team->gather(team->state, &local, sizeof local);
        rank_status previous = total;
        total = reduce_statuses(team, statuses);
        if (!should_continue(previous, total)) break;
        if (local.is_active) exchange_bounds(team, statuses, &filter, receive_buffer);
    }
    msti_free(host, receive_buffer);
    msti_close_cycle_filter(&filter);
}
