#include "mst/spatial/dense/neighbors.h"

#include "mst/spatial/dense/neighbors_kernels.h"

enum {
    /* A list extends beyond the core length, so that it certifies edges in several rounds. */
    MIN_LIST_LENGTH = 16,
    EXTRA_LIST_LENGTH = 8,
    /* Longer lists exist only for a batch of points at a time, so that memory stays linear. */
    MAX_ENTRIES_PER_POINT = 160,
};

static size_t get_list_length(size_t distinct_count, uint32_t min_samples) {
    size_t length = (size_t)min_samples + min_samples / 4 + EXTRA_LIST_LENGTH;
    return MSTI_MIN(MSTI_MAX(length, MIN_LIST_LENGTH), distinct_count - 1);
}

size_t msti_get_max_neighbor_count(size_t point_count, uint32_t min_samples) {
    return point_count * MSTI_MIN(get_list_length(point_count, min_samples), MAX_ENTRIES_PER_POINT);
}

static void consume_neighbors(msti_executor *executor, void *state, const msti_pair_batch *batch) {
    msti_link_neighbors_args args = {*(const msti_list_search *)state, *batch};
    MSTI_EXECUTE(executor, msti_link_neighbors, args, batch->item_count);
    MSTI_EXECUTE(executor, msti_update_heaps, args, batch->rows.encoded.slot_count);
}

static bool build_list_operand(msti_executor *executor, const msti_list_search *search,
                               bool is_pending_only, msti_operand *operand) {
    size_t point_count = search->encoding.space.points.count;
    uint64_t *keys = msti_alloc(executor->device, point_count, sizeof *keys);
    if (!keys) return false;
    msti_make_list_keys(executor->device,
                        (msti_make_list_keys_args){*search, keys, is_pending_only}, point_count);
    bool ok = msti_build_operand(executor, &search->encoding, keys, operand);
    msti_free(executor->device, keys);
    return ok;
}

/* Searches the `pending_count` pending points among `all_points`, and finishes their lists. */
static bool search_pending(msti_executor *executor, msti_list_search *search,
                           const msti_operand *all_points, size_t pending_count,
                           size_t distinct_count, double final_progress) {
    if (pending_count == 0) return true;
    bool is_symmetric = 2 * pending_count > distinct_count;
    msti_operand rows = {};
    msti_start_heaps_args columns_args = {*search, *all_points, is_symmetric};
    msti_sweep sweep = {.rows = is_symmetric ? all_points : &rows,
                        .columns = all_points,
                        .consume = consume_neighbors,
                        .state = search,
                        .final_progress = final_progress};
    double scanned_fraction = 0;
    bool ok = false;
    MSTI_EXECUTE(executor, msti_start_heaps, columns_args, all_points->encoded.slot_count);
    if (!is_symmetric) {
        if (!build_list_operand(executor, search, true, &rows)) goto done;
        msti_start_heaps_args rows_args = {*search, rows, true};
        MSTI_EXECUTE(executor, msti_start_heaps, rows_args, rows.encoded.slot_count);
    }
    if (!msti_run_sweep(executor, &search->encoding.format, &sweep, &scanned_fraction)) goto done;
    if (!search->is_exact)
        MSTI_EXECUTE(executor, msti_measure_lists, *search,
                     search->point_count * search->neighbors.list_length);
    MSTI_EXECUTE(executor, msti_finish_lists, *search, search->point_count);
    ok = !msti_has_error(executor->device->error);
done:
    msti_free_operand(executor->device, &rows);
    return ok;
}

static bool build_lists(msti_executor *executor, msti_list_search *search,
                        const msti_operand *all_points, size_t distinct_count) {
    size_t point_count = search->encoding.space.points.count;
    uint64_t pending_count = 0;
    search->point_count = point_count;
    if (!msti_start_lists(executor->device, *search, point_count, &pending_count)) return false;
    if (!search_pending(executor, search, all_points, pending_count, distinct_count, 0.9))
        return false;
    if (!msti_count_pending(executor->device, *search, point_count, &pending_count)) return false;
    search->is_exact = true;
    return search_pending(executor, search, all_points, pending_count, distinct_count, 1);
}

/* Finds only the core lengths, for `batch_size` points at a time. */
static bool find_core_lengths(msti_executor *executor, msti_list_search *search,
                              const msti_operand *all_points, size_t distinct_count,
                              size_t batch_size) {
    size_t point_count = search->encoding.space.points.count;
    search->is_exact = true;
    for (size_t first = 0; first < point_count; first += batch_size) {
        search->first_point = first;
        search->point_count = MSTI_MIN(batch_size, point_count - first);
        uint64_t pending_count = 0;
        if (!msti_start_lists(executor->device, *search, point_count, &pending_count)) return false;
        if (!search_pending(executor, search, all_points, pending_count, distinct_count,
                            (double)(first + search->point_count) / (double)point_count))
            return false;
    }
    msti_discard_lists(executor->device, *search, point_count);
    return true;
}

bool msti_find_neighbors(msti_executor *executor, const msti_search_input *input,
                         const msti_duplicates *duplicates, const msti_encoding *encoding,
                         msti_neighbors *neighbors) {
    msti_device *device = executor->device;
    size_t point_count = input->space.points.count;
    size_t distinct_count = duplicates->distinct_count;
    size_t list_length = get_list_length(distinct_count, input->min_samples);
    size_t entry_count = MSTI_MIN(point_count * list_length,
                                  msti_get_max_neighbor_count(point_count, input->min_samples));
    bool keeps_lists = entry_count == point_count * list_length;
    if (!keeps_lists) list_length = MSTI_MIN(list_length, input->min_samples - 1);
    *neighbors = (msti_neighbors){
        .lists = msti_alloc(device, entry_count, sizeof *neighbors->lists),
        .list_length = (uint32_t)list_length,
        .bounds = msti_alloc(device, point_count, sizeof *neighbors->bounds),
        .core_lengths = msti_alloc(device, point_count, sizeof *neighbors->core_lengths)};
    msti_list_search search = {.encoding = *encoding,
                               .ids = input->ids,
                               .multiplicities = duplicates->multiplicities,
                               .min_samples = input->min_samples,
                               .neighbors = *neighbors,
                               .is_complete = list_length == distinct_count - 1,
                               .is_pending = msti_alloc(device, point_count, sizeof(bool))};
    msti_operand all_points = {};
    bool ok = false;
    if (msti_has_error(device->error)) goto done;
    msti_fill(device, neighbors->core_lengths, 0, point_count * sizeof *neighbors->core_lengths);
    msti_fill(device, neighbors->bounds, 0, point_count * sizeof *neighbors->bounds);
    ok = true;
    if (distinct_count == 1) goto done;
    ok = build_list_operand(executor, &search, false, &all_points);
    if (ok && keeps_lists) ok = build_lists(executor, &search, &all_points, distinct_count);
    if (ok && !keeps_lists) {
        ok = find_core_lengths(executor, &search, &all_points, distinct_count,
                               entry_count / list_length);
        msti_free(device, neighbors->lists);
        neighbors->lists = nullptr;
        neighbors->list_length = 0;
    }
done:
    msti_free_operand(device, &all_points);
    msti_free(device, search.is_pending);
    return ok;
}

void msti_free_neighbors(msti_device *device, msti_neighbors *neighbors) {
    msti_free(device, neighbors->core_lengths);
    msti_free(device, neighbors->bounds);
    msti_free(device, neighbors->lists);
    *neighbors = (msti_neighbors){};
}
