#include "mst/spatial/dense/operand.h"

#include "mst/spatial/dense/operand_kernels.h"
#include "sort/sort.h"

static bool alloc_operand(msti_device *device, const msti_encoding *encoding, size_t tile_count,
                          msti_operand *operand) {
    size_t slot_count = tile_count * encoding->format.tile_size;
    size_t point_bytes = msti_get_encoded_bytes(&encoding->format);
    *operand =
        (msti_operand){.encoded = {.coordinates = msti_alloc(device, slot_count, point_bytes),
                                   .biases = msti_alloc(device, slot_count * encoding->center_count,
                                                        sizeof(float)),
                                   .scales = msti_alloc(device, slot_count, sizeof(float)),
                                   .thresholds = msti_alloc(device, slot_count, sizeof(float)),
                                   .labels = msti_alloc(device, slot_count, sizeof(uint32_t)),
                                   .slot_count = slot_count},
                       .points = msti_alloc(device, slot_count, sizeof(uint32_t)),
                       .tile_centers = msti_alloc(device, tile_count, sizeof(uint8_t)),
                       .tile_count = tile_count};
    return !msti_has_error(device->error);
}

bool msti_build_operand(msti_executor *executor, const msti_encoding *encoding, uint64_t *keys,
                        msti_operand *operand) {
    msti_device *device = executor->device;
    size_t point_count = encoding->space.points.count;
    size_t center_count = encoding->center_count;
    uint32_t begins[MSTI_MAX_CENTER_COUNT + 1];
    uint32_t tiles[MSTI_MAX_CENTER_COUNT + 1] = {};
    uint32_t *points = msti_alloc(device, point_count, sizeof *points);
    uint32_t *center_begins = msti_alloc(device, center_count + 1, sizeof *center_begins);
    uint32_t *center_tiles = msti_alloc(device, center_count + 1, sizeof *center_tiles);
    msti_add_center_keys_args order = {encoding->point_centers, keys, points, center_begins,
                                       point_count};
    *operand = (msti_operand){};
    bool ok = false;
    if (msti_has_error(device->error)) goto done;
    msti_add_center_keys(device, order, point_count);
    if (!msti_radix_sort(device, (msti_items){keys, points, point_count, 8, 4})) goto done;
    msti_find_center_begins(device, order, center_count + 1);
    if (!msti_download(device, begins, center_begins, (center_count + 1) * sizeof *begins))
        goto done;
    for (size_t center = 0; center < center_count; center++)
        tiles[center + 1] =
            tiles[center] + (uint32_t)msti_divide_up(begins[center + 1] - begins[center],
                                                     encoding->format.tile_size);
    if (!alloc_operand(device, encoding, tiles[center_count], operand)) goto done;
    msti_copy(device, center_tiles, tiles, (center_count + 1) * sizeof *tiles);

    size_t slot_count = operand->encoded.slot_count;
    msti_encode_slots_args args = {*encoding, *operand, points, center_begins, center_tiles};
    MSTI_EXECUTE(executor, msti_encode_slots, args, slot_count);
    if (center_count > 1)
        MSTI_EXECUTE(executor, msti_add_center_offsets, args, slot_count * center_count);
    ok = msti_synchronize(device);
done:
    msti_free(device, center_tiles);
    msti_free(device, center_begins);
    msti_free(device, points);
    return ok;
}

void msti_free_operand(msti_device *device, msti_operand *operand) {
    msti_free(device, operand->tile_centers);
    msti_free(device, operand->points);
    msti_free(device, operand->encoded.labels);
    msti_free(device, operand->encoded.thresholds);
    msti_free(device, operand->encoded.scales);
    msti_free(device, operand->encoded.biases);
    msti_free(device, operand->encoded.coordinates);
    *operand = (msti_operand){};
}
