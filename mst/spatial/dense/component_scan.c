#include "mst/spatial/dense/component_scan.h"

#include "mst/spatial/dense/component_scan_kernels.h"

/* Between clusters that the scan cannot resolve, all pairs are below the threshold, and most such
 * clusters are later replaced by nearer ones. So after this many measurements for each slot, a
 * sweep only lowers the thresholds, and a second one measures what remains below them. */
enum { MAX_MEASUREMENTS_PER_SLOT = 16 };

typedef struct {
    msti_component_search search;
    uint64_t max_measured_count;
    bool has_deferred_pairs;
} edge_consumer;

static void consume_edges(msti_executor *executor, void *state, const msti_pair_batch *batch) {
    edge_consumer *consumer = state;
    msti_component_search *search = &consumer->search;
    size_t slot_count = batch->rows.encoded.slot_count;
    search->batch = *batch;
    MSTI_EXECUTE(executor, msti_find_best_pairs, *search, batch->item_count);
    MSTI_EXECUTE(executor, msti_measure_best_pairs, *search, slot_count);
    MSTI_EXECUTE(executor, msti_lower_thresholds, *search, slot_count);
    uint64_t measured_count = 0;
    if (!msti_download(executor->device, &measured_count, search->measured_count,
                       sizeof measured_count))
        return;
    consumer->has_deferred_pairs = measured_count > consumer->max_measured_count;
    if (consumer->has_deferred_pairs) return;
    MSTI_EXECUTE(executor, msti_link_edges, *search, batch->item_count);
    MSTI_EXECUTE(executor, msti_update_candidates, *search, slot_count);
}

/* Orders the points by their current components, and resets the tile bounds. */
static bool rebuild_operand(msti_executor *executor, msti_component_search search,
                            msti_component_scan *scan) {
    msti_device *device = executor->device;
    size_t point_count = search.dense.round.point_count;
    msti_free_component_scan(device, scan);
    search.keys = msti_alloc(device, point_count, sizeof *search.keys);
    if (!search.keys) return false;
    msti_make_component_keys(device, search, point_count);
    bool ok = msti_build_operand(executor, &search.encoding, search.keys, &scan->operand);
    msti_free(device, search.keys);
    if (!ok) return false;
    size_t bound_count = msti_get_tile_bound_count(&scan->operand);
    scan->tile_bounds = msti_alloc(device, bound_count, sizeof *scan->tile_bounds);
    if (!scan->tile_bounds) return false;
    msti_fill(device, scan->tile_bounds, 0, bound_count * sizeof *scan->tile_bounds);
    return true;
}

bool msti_scan_components(msti_executor *executor, const msti_encoding *encoding,
                          const msti_dense_round *dense, uint32_t skipped_component,
                          msti_component_scan *scan) {
    msti_device *device = executor->device;
    edge_consumer consumer = {
        .search = {.encoding = *encoding, .dense = *dense, .skipped_component = skipped_component}};
    msti_component_search *search = &consumer.search;
    bool is_rebuilt = !scan->tile_bounds || scan->is_outdated;
    if (is_rebuilt && !rebuild_operand(executor, *search, scan)) return false;
    size_t slot_count = scan->operand.encoded.slot_count;
    search->batch.rows = scan->operand;
    search->best_pairs = msti_alloc(device, slot_count + 1, sizeof *search->best_pairs);
    if (!search->best_pairs) return false;
    search->measured_count = search->best_pairs + slot_count;
    msti_fill(device, search->measured_count, 0, sizeof *search->measured_count);
    msti_start_component_scan(device, *search, slot_count);

    /* The round at least halves the components. */
    msti_round next_round = dense->round;
    next_round.component_count /= 2;
    msti_sweep sweep = {.rows = &scan->operand,
                        .columns = &scan->operand,
                        .tile_bounds = scan->tile_bounds,
                        .consume = consume_edges,
                        .state = &consumer,
                        .final_progress = msti_get_round_progress(&next_round)};
    double scanned_fraction = 0;
    consumer.max_measured_count = slot_count * MAX_MEASUREMENTS_PER_SLOT;
    bool ok = msti_run_sweep(executor, &encoding->format, &sweep, &scanned_fraction);
    scan->is_outdated = !is_rebuilt && scanned_fraction > 0.5;
    consumer.max_measured_count = UINT64_MAX;
    if (ok && consumer.has_deferred_pairs)
        ok = msti_run_sweep(executor, &encoding->format, &sweep, &scanned_fraction);
    msti_free(device, search->best_pairs);
    return ok;
}

void msti_free_component_scan(msti_device *device, msti_component_scan *scan) {
    msti_free(device, scan->tile_bounds);
    msti_free_operand(device, &scan->operand);
    *scan = (msti_component_scan){};
}
