#include "mst/spatial/dense/search.h"

#include <stdlib.h>

#include "mst/spatial/dense/component_scan.h"
#include "mst/spatial/dense/sweep.h"

/* A round scans if the lists certify less than one in this many components. */
enum { MAX_COMPONENTS_PER_CERTIFIED = 64 };

typedef struct {
    msti_search base;
    msti_executor executor;
    msti_encoding encoding;
    msti_dense_round dense;
    msti_component_scan scan;
} dense_search;

static bool find_min_edges(msti_search *base, const msti_round *round) {
    dense_search *search = (dense_search *)base;
    msti_executor *executor = &search->executor;
    msti_device *device = executor->device;
    msti_dense_round *dense = &search->dense;
    size_t count = round->point_count;
    dense->round = *round;
    executor->stage = MSTI_STAGE_ROUNDS;
    executor->progress = msti_get_round_progress(round);
    MSTI_EXECUTE(executor, msti_find_listed_edges, *dense, count);
    if (msti_has_error(device->error)) return false;
    msti_order_listed_edges(device, *dense, count);
    msti_certify_components(device, *dense, count);
    uint64_t sums[MSTI_CERTIFICATION_SUM_COUNT];
    if (!msti_count_certified(device, *dense, count, sums)) return false;

    bool is_first_round = msti_is_first_round(round);
    msti_skip_components_args skip = {*round, dense->is_uncertified,
                                      is_first_round ? MSTI_NO_POINT : round->largest_component};
    if (sums[MSTI_CERTIFIED_COUNT] * MAX_COMPONENTS_PER_CERTIFIED < round->component_count ||
        sums[MSTI_UNRESOLVED_GROUP_COUNT] > 0) {
        if (!msti_scan_components(executor, &search->encoding, dense, skip.skipped_component,
                                  &search->scan))
            return false;
        skip.is_uncertified = nullptr;
    }
    msti_skip_components(device, skip, count);
    if (is_first_round) msti_attach_duplicates(device, *dense, count);
    return true;
}

static void destroy_search(msti_search *base) {
    dense_search *search = (dense_search *)base;
    msti_device *device = search->executor.device;
    msti_free_component_scan(device, &search->scan);
    msti_free(device, search->dense.is_uncertified);
    msti_free(device, search->dense.min_edges);
    msti_free_neighbors(device, &search->dense.neighbors);
    msti_free_encoding(device, &search->encoding);
    msti_free_duplicates(device, &search->dense.duplicates);
    free(search);
}

static bool initialize_search(dense_search *search, const msti_search_input *input) {
    msti_executor *executor = &search->executor;
    msti_dense_round *dense = &search->dense;
    if (!msti_find_duplicates(executor, input, &dense->duplicates)) return false;
    if (!msti_choose_encoding(executor, &input->space, dense->duplicates.multiplicities,
                              dense->duplicates.distinct_count, &search->encoding))
        return false;
    if (!msti_find_neighbors(executor, input, &dense->duplicates, &search->encoding,
                             &dense->neighbors))
        return false;
    size_t count = input->space.points.count;
    dense->min_edges = msti_alloc(input->device, count, sizeof *dense->min_edges);
    dense->is_uncertified = msti_alloc(input->device, count, sizeof *dense->is_uncertified);
    return dense->min_edges && dense->is_uncertified;
}

msti_search *msti_create_dense_search(const msti_search_input *input) {
    dense_search *search = msti_calloc(input->device->error, 1, sizeof *search);
    if (!search) return nullptr;
    *search = (dense_search){.base = {input->ids, find_min_edges, destroy_search},
                             .executor = {.device = input->device, .stage = MSTI_STAGE_NEIGHBORS}};
    if (initialize_search(search, input)) return &search->base;
    destroy_search(&search->base);
    return nullptr;
}

double msti_estimate_dense_ms(bool on_gpu, unsigned thread_count, size_t count, size_t dimension) {
    double pair_count = (double)count * (double)count / 2;
    /* In multiply-adds: one and a half passes over the pairs, and the lists of the points. */
    double work = 1.5 * pair_count * ((double)dimension + (on_gpu ? 100 : 24)) +
                  (double)count * (on_gpu ? 3e7 : 3e5);
    return on_gpu ? 3 + work / 2.2e11 : 5 + work / (2.5e7 * thread_count);
}

uint64_t msti_estimate_dense_bytes(bool on_gpu, size_t count, size_t dimension,
                                   uint32_t min_samples) {
    enum { BYTES_PER_SLOT = 96 }; /* the arrays with one item for each point, and the sort */
    msti_scan_format format = msti_get_scan_format(on_gpu, dimension);
    size_t center_count = msti_get_max_center_count(format, count);
    size_t slot_count = count + center_count * format.tile_size;
    /* A second sweep of the lists adds an operand of up to half the points. */
    size_t operand_bytes = (msti_get_encoded_bytes(&format) + center_count * sizeof(float)) * 3 / 2;
    return slot_count * (operand_bytes + BYTES_PER_SLOT) +
           msti_estimate_sweep_bytes(&format, slot_count) +
           msti_get_max_neighbor_count(count, min_samples) * sizeof(msti_neighbor);
}
