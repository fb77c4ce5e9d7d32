/* A point's threshold follows the lightest edge known to leave its component. A batch can have a
 * whole cluster below it, so each point first evaluates only its best pair, which lowers the
 * thresholds; then the pairs that remain below them are evaluated. */
#pragma once

#include "mst/spatial/dense/candidates_kernels.h"
#include "mst/spatial/dense/length.h"
#include "mst/spatial/dense/sweep.h"

typedef struct {
    msti_encoding encoding;
    msti_dense_round dense;
    uint32_t skipped_component;
    uint64_t *keys;           /* for each point; only while the operand is built */
    msti_pair_batch batch;    /* before the sweep, only `rows` is set */
    uint64_t *best_pairs;     /* for each slot: the high half of a score, then the other slot */
    uint64_t *measured_count; /* the pairs that msti_link_edges has measured, from a sample */
} msti_component_search;

MSTI_HD bool msti_is_searched(const msti_component_search *search, size_t point) {
    return search->dense.round.components[point] != search->skipped_component &&
           msti_may_have_lighter_edge(&search->dense, point);
}

typedef msti_component_search msti_make_component_keys_args;

/* Points that search now come first, and then those of each component by ascending bound, so that
 * in later rounds too the searching points fill few tiles. */
MSTI_HD void msti_make_component_keys_item(const msti_component_search *search, size_t point) {
    uint64_t key = (uint64_t)!msti_is_searched(search, point) << (MSTI_SLOT_KEY_BITS - 1) |
                   (uint64_t)search->dense.round.components[point] << 23 |
                   msti_double_to_bits(search->dense.neighbors.bounds[point].length) >> 40;
    search->keys[point] = msti_is_representative(&search->dense, point) ? key : MSTI_EXCLUDED_KEY;
}
MSTI_DEFINE_FOR_EACH(msti_make_component_keys)

MSTI_HD float msti_get_point_threshold(const msti_component_search *search, uint32_t point) {
    const msti_round *round = &search->dense.round;
    double min_length = msti_get_min_length(round, round->components[point]);
    double bound = search->dense.neighbors.bounds[point].length;
    if (msti_compare_weights(&round->metric, bound, min_length) > 0) return -INFINITY;
    return msti_length_to_threshold(&search->encoding, min_length);
}

typedef msti_component_search msti_start_component_scan_args;

MSTI_HD void msti_start_component_scan_item(const msti_component_search *search, size_t slot) {
    const msti_operand *operand = &search->batch.rows;
    uint32_t point = operand->points[slot];
    bool is_point = point != MSTI_NO_POINT;
    operand->encoded.labels[slot] = is_point ? search->dense.round.components[point] : point;
    operand->encoded.thresholds[slot] = is_point && msti_is_searched(search, point)
                                            ? msti_get_point_threshold(search, point)
                                            : -INFINITY;
    search->best_pairs[slot] = UINT64_MAX;
}
MSTI_DEFINE_FOR_EACH(msti_start_component_scan)

MSTI_HD double msti_compute_edge_length(const msti_component_search *search, uint32_t point,
                                        uint32_t other) {
    double length = msti_measure_pair(&search->encoding.space, point, other);
    return msti_apply_core_lengths(&search->dense.neighbors, point, other, length);
}

/* Raises each pair's score to the core lengths, and finds each slot's best pair. */
typedef msti_component_search msti_find_best_pairs_args;

MSTI_HD void msti_find_best_pairs_item(const msti_component_search *search, size_t item) {
    const msti_pair_batch *batch = &search->batch;
    uint32_t index = msti_find_pair(batch, item, search->encoding.format.tile_size);
    if (index == MSTI_NO_LINK) return;
    msti_slot_pair *pair = &batch->pairs[index];
    double core_length =
        msti_apply_core_lengths(&search->dense.neighbors, batch->rows.points[pair->row_slot],
                                batch->rows.points[pair->column_slot], 0);
    double core_score = core_length * search->encoding.unit * search->encoding.unit;
    pair->value = MSTI_MAX(pair->value, MSTI_MIN(core_score, 0x1p126));
    for (uint32_t side = 0; side < 2; side++) {
        if (pair->value >= msti_get_side_threshold(batch, pair, side)) continue;
        uint64_t key =
            msti_double_to_bits(pair->value) >> 32 << 32 | msti_get_side_slot(pair, 1 - side);
        uint64_t *best = &search->best_pairs[msti_get_side_slot(pair, side)];
        if (key < msti_atomic_load_cached_u64(best)) msti_atomic_min_u64(best, key);
    }
}
MSTI_DEFINE_FOR_EACH(msti_find_best_pairs)

/* It sets no candidate: a pair that lowers the minimum stays below the threshold. */
typedef msti_component_search msti_measure_best_pairs_args;

MSTI_HD void msti_measure_best_pairs_item(const msti_component_search *search, size_t slot) {
    const msti_operand *operand = &search->batch.rows;
    uint64_t best = search->best_pairs[slot];
    if (best == UINT64_MAX) return;
    search->best_pairs[slot] = UINT64_MAX;
    uint32_t point = operand->points[slot];
    if (msti_bits_to_double(best >> 32 << 32) >= msti_get_point_threshold(search, point)) return;
    msti_update_min_length(
        &search->dense.round, operand->encoded.labels[slot],
        msti_compute_edge_length(search, point, operand->points[(uint32_t)best]));
}
MSTI_DEFINE_FOR_EACH(msti_measure_best_pairs)

typedef msti_component_search msti_lower_thresholds_args;

MSTI_HD void msti_lower_thresholds_item(const msti_component_search *search, size_t slot) {
    float *threshold = &search->batch.rows.encoded.thresholds[slot];
    if (*threshold > 0)
        *threshold = msti_get_point_threshold(search, search->batch.rows.points[slot]);
}
MSTI_DEFINE_FOR_EACH(msti_lower_thresholds)

typedef msti_component_search msti_link_edges_args;

MSTI_HD void msti_link_edges_item(const msti_component_search *search, size_t item) {
    enum { SAMPLE_INTERVAL = 61 };
    const msti_pair_batch *batch = &search->batch;
    uint32_t index = msti_find_pair(batch, item, search->encoding.format.tile_size);
    if (index == MSTI_NO_LINK) return;
    msti_slot_pair *pair = &batch->pairs[index];
    double score = pair->value;
    bool is_measured = false;
    for (uint32_t side = 0; side < 2; side++) {
        if (score >= msti_get_side_threshold(batch, pair, side)) continue;
        if (!is_measured)
            pair->value = msti_compute_edge_length(search, batch->rows.points[pair->row_slot],
                                                   batch->rows.points[pair->column_slot]);
        is_measured = true;
        msti_link_side(batch, index, side);
    }
    if (is_measured && index % SAMPLE_INTERVAL == 0)
        msti_atomic_add_u64(search->measured_count, SAMPLE_INTERVAL);
}
MSTI_DEFINE_FOR_EACH(msti_link_edges)

typedef msti_component_search msti_update_candidates_args;

MSTI_HD void msti_update_candidates_item(const msti_component_search *search, size_t slot) {
    const msti_pair_batch *batch = &search->batch;
    const msti_round *round = &search->dense.round;
    uint32_t link = msti_detach_links(batch, slot);
    if (link == MSTI_NO_LINK) return;
    uint32_t point = batch->rows.points[slot];
    msti_neighbor nearest = {round->lengths[point], round->targets[point]};
    for (; link != MSTI_NO_LINK; link = batch->next_links[link]) {
        msti_neighbor entry = {batch->pairs[link / 2].value, msti_get_linked_point(batch, link)};
        if (msti_is_nearer(&round->metric, round->ids, entry, nearest)) nearest = entry;
    }
    round->targets[point] = nearest.point;
    round->lengths[point] = nearest.length;
    msti_update_min_length(round, round->components[point], nearest.length);
}
MSTI_DEFINE_FOR_EACH(msti_update_candidates)
