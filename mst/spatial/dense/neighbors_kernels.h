#pragma once

#include "mst/spatial/dense/length.h"
#include "mst/spatial/dense/length_host.h"
#include "mst/spatial/dense/neighbors.h"
#include "mst/spatial/dense/sweep.h"

/* The search of a range of points. During a sweep, each list is a binary max-heap. */
typedef struct {
    msti_encoding encoding;
    const uint32_t *ids;
    const uint32_t *multiplicities;
    uint32_t min_samples;
    msti_neighbors neighbors; /* `lists` starts at `first_point` */
    size_t first_point;
    size_t point_count;
    bool is_complete; /* a list has every other representative */
    bool is_exact;    /* the heaps contain lengths, and not the lower bounds from scores */
    bool *is_pending; /* for each point: whether the next sweep searches it */
} msti_list_search;

MSTI_HD msti_neighbor *msti_get_list(const msti_list_search *search, size_t point) {
    return search->neighbors.lists + (point - search->first_point) * search->neighbors.list_length;
}

/* Replaces heap[index] by `entry`, and restores the heap order below it. */
MSTI_HD void msti_sift_down(const msti_list_search *search, msti_neighbor *heap, size_t size,
                            size_t index, msti_neighbor entry) {
    const msti_metric *metric = &search->encoding.space.metric;
    for (size_t child = 2 * index + 1; child < size; child = 2 * index + 1) {
        if (child + 1 < size)
            child += msti_is_nearer(metric, search->ids, heap[child], heap[child + 1]);
        if (!msti_is_nearer(metric, search->ids, entry, heap[child])) break;
        heap[index] = heap[child];
        index = child;
    }
    heap[index] = entry;
}

/* With scores, a pair that ties with the heap's maximum is not needed: the bound covers it. */
MSTI_HD float msti_get_heap_threshold(const msti_list_search *search, const msti_neighbor *heap) {
    const msti_encoding *encoding = &search->encoding;
    if (search->is_exact) return msti_length_to_threshold(encoding, heap->length);
    return heap->length > 0 ? (float)(heap->length * encoding->unit * encoding->unit) : -INFINITY;
}

typedef struct {
    msti_list_search search;
    uint64_t *keys;
    bool is_pending_only;
} msti_make_list_keys_args;

/* In a pseudorandom order, a heap of k entries changes about k ln(n / k) times on any input. */
MSTI_HD void msti_make_list_keys_item(const msti_make_list_keys_args *args, size_t point) {
    bool is_included = args->is_pending_only ? args->search.is_pending[point]
                                             : args->search.multiplicities[point] > 0;
    args->keys[point] = is_included ? msti_hash_u64(point) >> 40 : MSTI_EXCLUDED_KEY;
}
MSTI_DEFINE_FOR_EACH(msti_make_list_keys)

typedef msti_list_search msti_start_lists_args;

MSTI_HD void msti_start_lists_item(const msti_start_lists_args *search, size_t point,
                                   uint64_t *pending_count) {
    bool is_pending =
        point - search->first_point < search->point_count && search->multiplicities[point] > 0;
    search->is_pending[point] = is_pending;
    if (is_pending)
        msti_get_list(search, point)[search->neighbors.list_length - 1].length = INFINITY;
    *pending_count += is_pending;
}
MSTI_DEFINE_REDUCE(msti_start_lists, 1)

typedef struct {
    msti_list_search search;
    msti_operand operand;
    bool is_searched; /* false for columns that are not also the rows */
} msti_start_heaps_args;

/* A heap starts with placeholders at the length of its list's last entry, an upper bound. */
MSTI_HD void msti_start_heaps_item(const msti_start_heaps_args *args, size_t slot) {
    uint32_t point = args->operand.points[slot];
    args->operand.encoded.labels[slot] = point;
    args->operand.encoded.thresholds[slot] = -INFINITY;
    if (!args->is_searched || point == MSTI_NO_POINT || !args->search.is_pending[point]) return;
    msti_neighbor *heap = msti_get_list(&args->search, point);
    size_t size = args->search.neighbors.list_length;
    msti_neighbor placeholder = {heap[size - 1].length, MSTI_NO_POINT};
    for (size_t i = 0; i < size; i++)
        heap[i] = placeholder;
    args->operand.encoded.thresholds[slot] = msti_get_heap_threshold(&args->search, heap);
}
MSTI_DEFINE_FOR_EACH(msti_start_heaps)

typedef struct {
    msti_list_search search;
    msti_pair_batch batch;
} msti_link_neighbors_args;

MSTI_HD void msti_link_neighbors_item(const msti_link_neighbors_args *args, size_t item) {
    const msti_pair_batch *batch = &args->batch;
    const msti_encoding *encoding = &args->search.encoding;
    uint32_t index = msti_find_pair(batch, item, encoding->format.tile_size);
    if (index == MSTI_NO_LINK) return;
    msti_slot_pair *pair = &batch->pairs[index];
    for (uint32_t side = 0; side < 2; side++)
        if (pair->value < msti_get_side_threshold(batch, pair, side))
            msti_link_side(batch, index, side);
    pair->value = args->search.is_exact
                      ? msti_measure_pair(&encoding->space, batch->rows.points[pair->row_slot],
                                          batch->columns.points[pair->column_slot])
                      : msti_score_to_length(encoding, pair->value);
}
MSTI_DEFINE_FOR_EACH(msti_link_neighbors)

typedef msti_link_neighbors_args msti_update_heaps_args;

MSTI_HD void msti_update_heaps_item(const msti_update_heaps_args *args, size_t slot) {
    const msti_list_search *search = &args->search;
    const msti_pair_batch *batch = &args->batch;
    uint32_t link = msti_detach_links(batch, slot);
    if (link == MSTI_NO_LINK) return;
    msti_neighbor *heap = msti_get_list(search, batch->rows.points[slot]);
    for (; link != MSTI_NO_LINK; link = batch->next_links[link]) {
        msti_neighbor entry = {batch->pairs[link / 2].value, msti_get_linked_point(batch, link)};
        if (msti_is_nearer(&search->encoding.space.metric, search->ids, entry, heap[0]))
            msti_sift_down(search, heap, search->neighbors.list_length, 0, entry);
    }
    batch->rows.encoded.thresholds[slot] = msti_get_heap_threshold(search, heap);
}
MSTI_DEFINE_FOR_EACH(msti_update_heaps)

/* Replaces the lower bounds in the heaps by lengths. An item is one entry, but on the host the
 * first item of a list measures all of it. */
typedef msti_list_search msti_measure_lists_args;

MSTI_HD void msti_measure_lists_item(const msti_measure_lists_args *search, size_t i) {
    size_t point = i / search->neighbors.list_length;
    if (!search->is_pending[point]) return;
    msti_neighbor *entry = &search->neighbors.lists[i];
    if (i % search->neighbors.list_length == 0)
        search->neighbors.bounds[point] = (msti_neighbor_bound){entry->length, 0};
#ifdef __CUDACC__
    entry->length = msti_measure_pair(&search->encoding.space, point, entry->point);
#else
    if (i % search->neighbors.list_length == 0)
        msti_measure_neighbors(&search->encoding.space, point, entry,
                               search->neighbors.list_length);
#endif
}
MSTI_DEFINE_FOR_EACH(msti_measure_lists)

/* Sorts a list, sets its core length, and leaves it pending if the bound does not certify that. */
typedef msti_list_search msti_finish_lists_args;

MSTI_HD void msti_finish_lists_item(const msti_finish_lists_args *search, size_t i) {
    size_t point = search->first_point + i;
    if (!search->is_pending[point]) return;
    msti_neighbor *list = msti_get_list(search, point);
    size_t length = search->neighbors.list_length;
    for (size_t index = length / 2; index-- > 0;)
        msti_sift_down(search, list, length, index, list[index]);
    for (size_t size = length - 1; size > 0; size--) {
        msti_neighbor last = list[size];
        list[size] = list[0];
        msti_sift_down(search, list, size, 0, last);
    }
    size_t sample_count = search->multiplicities[point];
    size_t used_count = 0;
    while (sample_count < search->min_samples)
        sample_count += search->multiplicities[list[used_count++].point];
    double needed_length = list[MSTI_MAX(used_count, 1) - 1].length;
    search->neighbors.core_lengths[point] = used_count > 0 ? needed_length : 0;

    msti_neighbor_bound *bound = &search->neighbors.bounds[point];
    if (search->is_complete)
        *bound = (msti_neighbor_bound){INFINITY, 0};
    else if (search->is_exact)
        *bound = (msti_neighbor_bound){list[length - 1].length,
                                       msti_get_point_id(search->ids, list[length - 1].point)};
    search->is_pending[point] =
        !search->is_exact &&
        msti_compare_weights(&search->encoding.space.metric, needed_length, bound->length) >= 0;
}
MSTI_DEFINE_FOR_EACH(msti_finish_lists)

typedef msti_list_search msti_count_pending_args;

MSTI_HD void msti_count_pending_item(const msti_count_pending_args *search, size_t point,
                                     uint64_t *pending_count) {
    *pending_count += search->is_pending[point];
}
MSTI_DEFINE_REDUCE(msti_count_pending, 1)

/* Without lists, the bound is the core length, which no edge is below. */
typedef msti_list_search msti_discard_lists_args;

MSTI_HD void msti_discard_lists_item(const msti_discard_lists_args *search, size_t point) {
    search->neighbors.bounds[point] =
        (msti_neighbor_bound){search->neighbors.core_lengths[point], 0};
}
MSTI_DEFINE_FOR_EACH(msti_discard_lists)
