#include "mst/spatial/dense/scan_host.h"

#include <math.h>

#include "core/atomics.h"
#include "core/bits.h"
#include "mst/spatial/dense/blas.h"

enum { TILE_SIZE = MSTI_HOST_TILE_SIZE, WORD_BYTES = sizeof(uint64_t) };

/* Appends the tile pair's results to `pairs`, and returns their number. Sets `min_bits` to the
 * minimum of the scores' bits as signed integers, which order non-negative floats correctly. */
MSTI_CLONE_FOR_AVX2
static size_t emit_pairs(const msti_scan *scan, msti_tile_pair tiles, float *restrict products,
                         msti_slot_pair *restrict pairs, int32_t *min_bits) {
    uint32_t first_row = tiles.row_tile * TILE_SIZE;
    const float *biases =
        scan->rows.biases + tiles.column_center * scan->rows.slot_count + first_row;
    const float *scales = scan->rows.scales + first_row;
    const float *thresholds = scan->rows.thresholds + first_row;
    const uint32_t *labels = scan->rows.labels + first_row;
    size_t count = 0;
    int32_t tile_min_bits = INT32_MAX;
    for (uint32_t j = 0; j < TILE_SIZE; j++) {
        uint32_t column = tiles.column_tile * TILE_SIZE + j;
        float bias = scan->columns.biases[tiles.row_center * scan->columns.slot_count + column];
        float scale = -2 * scan->columns.scales[column];
        float threshold = scan->columns.thresholds[column];
        uint32_t label = scan->columns.labels[column];
        float *scores = products + (size_t)j * TILE_SIZE;
        uint8_t is_emitted[TILE_SIZE];
        for (size_t i = 0; i < TILE_SIZE; i++) {
            float score = scores[i] * scales[i] * scale + (biases[i] + bias);
            score += labels[i] == label ? INFINITY : 0;
            scores[i] = score;
            is_emitted[i] = (score < thresholds[i]) | (score < threshold);
            int32_t bits;
            memcpy(&bits, &score, sizeof bits);
            tile_min_bits = MSTI_MIN(tile_min_bits, bits);
        }
        /* Each multiplication gathers 8 flags into a byte, in little-endian order. */
        for (uint32_t base = 0; base < TILE_SIZE; base += 64) {
            uint64_t mask = 0;
            for (size_t i = 0; i < 64; i += WORD_BYTES) {
                uint64_t flags;
                memcpy(&flags, is_emitted + base + i, sizeof flags);
                mask |= flags * 0x0102040810204080U >> 56 << i;
            }
            for (; mask; mask &= mask - 1) {
                uint32_t i = base + msti_count_trailing_zeros(mask);
                pairs[count++] = (msti_slot_pair){first_row + i, column, scores[i]};
            }
        }
    }
    *min_bits = tile_min_bits;
    return count;
}

/* The tasks share the cursor of the first segment. */
static void fill_segment(void *state, size_t segment_index, unsigned worker) {
    const msti_scan *scan = state;
    msti_slot_pair *pairs = scan->pairs + segment_index * scan->segment_capacity;
    size_t tile_length = (size_t)scan->padded_dimension * TILE_SIZE;
    alignas(64) float products[TILE_SIZE * TILE_SIZE];
    size_t count = 0;
    bool is_full = false;
    while (!is_full) {
        uint32_t index = __atomic_fetch_add(&scan->segments[0].cursor, 1, __ATOMIC_RELAXED);
        if (index >= scan->tile_pair_count) break;
        msti_tile_pair tiles = scan->tile_pairs[index];
        msti_multiply_tiles(
            products, (const float *)scan->rows.coordinates + tiles.row_tile * tile_length,
            (const float *)scan->columns.coordinates + tiles.column_tile * tile_length,
            scan->padded_dimension);
        int32_t min_bits;
        count += emit_pairs(scan, tiles, products, pairs + count, &min_bits);
        if (tiles.bound_index != MSTI_NO_TILE_BOUND)
            scan->tile_bounds[tiles.bound_index] = (uint32_t)MSTI_MAX(min_bits, 0);
        is_full = count + MSTI_LENGTH(products) > scan->segment_capacity;
    }
    scan->segments[segment_index].pair_count = (uint32_t)count;
    scan->segments[segment_index].is_unfinished = is_full;
}

void msti_scan_on_host(msti_pool *pool, const msti_scan *scan) {
    msti_scan job = *scan;
    msti_pool_run(pool, scan->segment_count, fill_segment, &job);
}
