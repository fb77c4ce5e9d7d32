#include "mst/spatial/dense/sweep.h"

#include "mst/spatial/dense/scan_host.h"
#include "mst/spatial/dense/sweep_kernels.h"

enum {
    MAX_SEGMENT_COUNT = 256,
    TYPICAL_THREAD_COUNT = 32,
    QUEUED_PAIRS_PER_SLOT = 8,
    MAX_SHARED_CAPACITY = 1 << 24, /* the part of the queue that grows with the slots */
    TILE_BOUNDS_PER_SLOT = 64,
    /* A band is widened beyond this only if there are few row tiles. */
    BAND_WIDTH = 16,
    MIN_BAND_SIZE = 4096,
    /* The multiply-adds of one scan, for each thread block or thread: some tens of milliseconds. */
    GPU_SEGMENT_WORK_BITS = 36,
    HOST_SEGMENT_WORK_BITS = 31,
    EPILOGUE_WORK = 64, /* of a pair, in multiply-adds */
};

size_t msti_get_tile_bound_count(const msti_operand *operand) {
    size_t count = (operand->tile_count / 2 + 1) * operand->tile_count;
    count = MSTI_MIN(count, operand->encoded.slot_count * TILE_BOUNDS_PER_SLOT);
    return MSTI_MIN(count, MSTI_NO_TILE_BOUND);
}

static size_t get_queue_capacity(size_t slot_count, size_t tile_size, size_t segment_count) {
    return MSTI_MIN(slot_count * QUEUED_PAIRS_PER_SLOT, MAX_SHARED_CAPACITY) +
           segment_count * tile_size * tile_size;
}

uint64_t msti_estimate_sweep_bytes(const msti_scan_format *format, size_t slot_count) {
    size_t tile_count = msti_divide_up(slot_count, format->tile_size);
    size_t tile_pair_count = (tile_count / 2 + 1) * tile_count;
    size_t segment_count =
        MSTI_MIN(tile_pair_count, format->is_half ? MAX_SEGMENT_COUNT : TYPICAL_THREAD_COUNT);
    size_t capacity = get_queue_capacity(slot_count, format->tile_size, segment_count);
    size_t bound_count = MSTI_MIN(tile_pair_count, slot_count * TILE_BOUNDS_PER_SLOT);
    return capacity * (sizeof(msti_slot_pair) + 2 * sizeof(uint32_t)) +
           (slot_count + bound_count) * sizeof(uint32_t);
}

typedef struct {
    msti_executor *executor;
    const msti_sweep *sweep;
    msti_summarize_tiles_args summaries;
    msti_select_tile_pairs_args band;
    msti_scan scan;
    msti_pair_batch batch;
    size_t max_band_size; /* in tile pairs */
    size_t scanned_count;
} sweep_state;

static bool alloc_sweep_state(const msti_scan_format *format, size_t offset_count,
                              sweep_state *state) {
    msti_device *device = state->executor->device;
    const msti_operand *rows = state->sweep->rows;
    const msti_operand *columns = state->sweep->columns;
    bool on_gpu = msti_is_gpu(device);
    size_t total_count = rows->tile_count * offset_count;
    size_t segment_count =
        on_gpu ? device->gpu->multiprocessor_count : msti_pool_get_size(device->pool);
    segment_count = MSTI_MIN(segment_count, MSTI_MIN(total_count, MAX_SEGMENT_COUNT));
    size_t tile_size = format->tile_size;
    size_t capacity = get_queue_capacity(columns->encoded.slot_count, tile_size, segment_count);
    size_t segment_work = (size_t)1 << (on_gpu ? GPU_SEGMENT_WORK_BITS : HOST_SEGMENT_WORK_BITS);
    size_t tile_work = tile_size * tile_size * (format->padded_dimension + EPILOGUE_WORK);
    state->max_band_size = MSTI_MIN(segment_count * (segment_work / tile_work + 1), total_count);

    state->summaries = (msti_summarize_tiles_args){
        *rows, format->tile_size, msti_alloc(device, rows->tile_count, sizeof(msti_tile_summary))};
    state->band = (msti_select_tile_pairs_args){
        .rows = *rows,
        .columns = *columns,
        .summaries = state->summaries.summaries,
        .tile_bounds = state->sweep->tile_bounds,
        .tile_bound_count = state->sweep->tile_bounds ? msti_get_tile_bound_count(rows) : 0,
        .tile_pairs = msti_alloc(device, state->max_band_size, sizeof(msti_tile_pair)),
        .tile_pair_count = msti_alloc(device, 1, sizeof(uint64_t))};
    state->scan =
        (msti_scan){.rows = rows->encoded,
                    .columns = columns->encoded,
                    .padded_dimension = format->padded_dimension,
                    .tile_pairs = state->band.tile_pairs,
                    .tile_bounds = state->sweep->tile_bounds,
                    .pairs = msti_alloc(device, capacity, sizeof(msti_slot_pair)),
                    .segments = msti_alloc(device, segment_count, sizeof(msti_queue_segment)),
                    .segment_count = (uint32_t)segment_count,
                    .segment_capacity = (uint32_t)(capacity / segment_count)};
    state->batch =
        (msti_pair_batch){.rows = *rows,
                          .columns = *columns,
                          .pairs = state->scan.pairs,
                          .segments = state->scan.segments,
                          .segment_capacity = state->scan.segment_capacity,
                          .heads = msti_alloc(device, rows->encoded.slot_count, sizeof(uint32_t)),
                          .next_links = msti_alloc(device, 2 * capacity, sizeof(uint32_t))};
    if (msti_has_error(device->error)) return false;
    msti_fill(device, state->batch.heads, 0xff, rows->encoded.slot_count * sizeof(uint32_t));
    return true;
}

static void free_sweep_state(msti_device *device, sweep_state *state) {
    msti_free(device, state->batch.next_links);
    msti_free(device, state->batch.heads);
    msti_free(device, state->scan.segments);
    msti_free(device, state->scan.pairs);
    msti_free(device, state->band.tile_pair_count);
    msti_free(device, state->band.tile_pairs);
    msti_free(device, state->summaries.summaries);
}

/* Scans the selected tile pairs, and consumes the queue each time that it fills. */
static bool scan_tile_pairs(sweep_state *state) {
    msti_device *device = state->executor->device;
    msti_queue_segment segments[MAX_SEGMENT_COUNT];
    size_t segment_count = state->scan.segment_count;
    msti_fill(device, state->scan.segments, 0, segment_count * sizeof *segments);
    for (bool is_unfinished = true; is_unfinished;) {
        if (msti_is_gpu(device))
            msti_scan_on_gpu(device->gpu, &state->scan);
        else
            msti_scan_on_host(device->pool, &state->scan);
        if (!msti_download(device, segments, state->scan.segments,
                           segment_count * sizeof *segments))
            return false;
        is_unfinished = false;
        uint32_t max_pair_count = 0;
        for (size_t i = 0; i < segment_count; i++) {
            is_unfinished |= segments[i].is_unfinished != 0;
            max_pair_count = MSTI_MAX(max_pair_count, segments[i].pair_count);
        }
        if (max_pair_count == 0) break;
        state->batch.max_pair_count = max_pair_count;
        state->batch.item_count = segment_count * max_pair_count;
        state->sweep->consume(state->executor, state->sweep->state, &state->batch);
        if (!msti_report_progress(state->executor)) return false;
    }
    return true;
}

/* Scans `row_tile_count` rows of the band. */
static bool scan_band(sweep_state *state, size_t row_tile_count) {
    msti_device *device = state->executor->device;
    msti_fill(device, state->band.tile_pair_count, 0, sizeof(uint64_t));
    msti_select_tile_pairs(device, state->band, row_tile_count * state->band.width);
    uint64_t count = 0;
    if (!msti_download(device, &count, state->band.tile_pair_count, sizeof count)) return false;
    state->scan.tile_pair_count = (uint32_t)count;
    state->scanned_count += count;
    if (count > 0 && !scan_tile_pairs(state)) return false;
    return msti_report_progress(state->executor);
}

bool msti_run_sweep(msti_executor *executor, const msti_scan_format *format,
                    const msti_sweep *sweep, double *scanned_fraction) {
    size_t tile_count = sweep->rows->tile_count;
    size_t offset_count =
        sweep->rows == sweep->columns ? tile_count / 2 + 1 : sweep->columns->tile_count;
    double total_count = (double)(tile_count * offset_count);
    double progress_per_pair = (sweep->final_progress - executor->progress) / total_count;
    sweep_state state = {.executor = executor, .sweep = sweep};
    msti_select_tile_pairs_args *band = &state.band;
    bool ok = alloc_sweep_state(format, offset_count, &state);
    size_t max_width = MSTI_MAX(MIN_BAND_SIZE / tile_count, BAND_WIDTH);
    max_width = MSTI_MIN(max_width, state.max_band_size);
    for (size_t offset = 0; ok && offset < offset_count; offset += band->width) {
        band->first_offset = offset;
        band->width = MSTI_MIN(MSTI_MAX(offset / 2, 1), MSTI_MIN(max_width, offset_count - offset));
        msti_summarize_tiles(executor->device, state.summaries, tile_count);
        size_t height = state.max_band_size / band->width;
        for (size_t tile = 0; ok && tile < tile_count; tile += height) {
            size_t row_tile_count = MSTI_MIN(height, tile_count - tile);
            double progress =
                executor->progress + progress_per_pair * (double)(row_tile_count * band->width);
            band->first_row_tile = tile;
            ok = scan_band(&state, row_tile_count);
            executor->progress = MSTI_MIN(progress, sweep->final_progress);
        }
    }
    *scanned_fraction = (double)state.scanned_count / total_count;
    free_sweep_state(executor->device, &state);
    return ok;
}
