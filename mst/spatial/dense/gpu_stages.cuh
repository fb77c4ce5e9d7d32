/* The stages of the GPU's scan: slices of two tiles in shared memory, and their loader. */
#pragma once

#include "core/device/gpu.cuh"
#include "mst/spatial/dense/scan.h"

/* A block multiplies `rows` x `columns` points, a part of a tile pair, `depth` dimensions at a
 * time. */
template <class Engine, unsigned rows, unsigned columns, unsigned depth, unsigned stages>
struct scan_shape : Engine {
    static constexpr unsigned ROW_COUNT = rows;
    static constexpr unsigned COLUMN_COUNT = columns;
    static constexpr unsigned CHUNK_COUNT = depth / MSTI_GPU_CHUNK_LENGTH; /* of one stage */
    static constexpr unsigned STAGE_COUNT = stages;
    static constexpr unsigned COLUMN_WARP_COUNT = columns / Engine::WARP_COLUMN_COUNT;
    static constexpr unsigned BLOCK_SIZE = rows / Engine::WARP_ROW_COUNT * COLUMN_WARP_COUNT * WARP;
    static constexpr unsigned COLUMN_PART_COUNT = MSTI_GPU_TILE_SIZE / columns;
    static constexpr unsigned PART_COUNT = MSTI_GPU_TILE_SIZE / rows * COLUMN_PART_COUNT;

    /* A lane's share of its warp's products, in fragments of 16 rows and 8 columns. */
    typedef float products[Engine::WARP_ROW_COUNT / 16][Engine::WARP_COLUMN_COUNT / 8][4];

    MSTI_DEVICE unsigned get_warp_row() {
        return threadIdx.x / WARP / COLUMN_WARP_COUNT * Engine::WARP_ROW_COUNT;
    }

    MSTI_DEVICE unsigned get_warp_column() {
        return threadIdx.x / WARP % COLUMN_WARP_COUNT * Engine::WARP_COLUMN_COUNT;
    }
};

/* The 8 rows of each 8 x 8 matrix are contiguous, so there are no bank conflicts. */
template <unsigned slot_count, unsigned chunk_count>
struct staged_operand {
    uint4 chunks[chunk_count][slot_count];
    /* Only the last stage of a part has these. */
    float biases[slot_count];
    float scales[slot_count];
    float thresholds[slot_count];
    uint32_t labels[slot_count];
};

struct scan_part {
    uint32_t first_row;
    uint32_t first_column;
    uint32_t bound_index;
};

template <class Shape>
struct alignas(128) scan_stage {
    staged_operand<Shape::ROW_COUNT, Shape::CHUNK_COUNT> rows;
    staged_operand<Shape::COLUMN_COUNT, Shape::CHUNK_COUNT> columns;
    scan_part part;
    uint64_t barrier; /* for the engine's copies */
};

template <class Shape, unsigned slot_count>
MSTI_DEVICE void copy_chunks(staged_operand<slot_count, Shape::CHUNK_COUNT> &staged,
                             const uint4 *source, unsigned first_index, uint64_t *barrier) {
#pragma unroll
    for (unsigned chunk = 0; chunk < Shape::CHUNK_COUNT; chunk++)
        Shape::template start_copy<Shape>(staged.chunks[chunk], source + chunk * MSTI_GPU_TILE_SIZE,
                                          first_index + chunk, barrier);
}

template <class Shape, unsigned slot_count>
MSTI_DEVICE void copy_attributes(staged_operand<slot_count, Shape::CHUNK_COUNT> &staged,
                                 const msti_scan_operand &operand, uint32_t slot,
                                 unsigned other_center, unsigned first_index, uint64_t *barrier) {
    const float *biases = operand.biases + other_center * operand.slot_count;
    Shape::template start_copy<Shape>(staged.biases, biases + slot, first_index, barrier);
    Shape::template start_copy<Shape>(staged.scales, operand.scales + slot, first_index + 1,
                                      barrier);
    Shape::template start_copy<Shape>(staged.thresholds, operand.thresholds + slot, first_index + 2,
                                      barrier);
    Shape::template start_copy<Shape>(staged.labels, operand.labels + slot, first_index + 3,
                                      barrier);
}

/* The producer side of the pipeline. */
template <class Shape>
struct stage_loader {
    const msti_scan &scan;
    unsigned part_index;
    unsigned chunk = 0;
    msti_tile_pair tiles = load_tile_pair(part_index);
    msti_tile_pair next_tiles = load_tile_pair(part_index + gridDim.x); /* hides the latency */

    __device__ msti_tile_pair load_tile_pair(unsigned index) const {
        return scan.tile_pairs[min(index / Shape::PART_COUNT, scan.tile_pair_count - 1)];
    }

    /* Starts the copies of the next stage, as one group, which is empty after the last part. */
    __device__ __forceinline__ void load_stage(scan_stage<Shape> &stage) {
        if (part_index < scan.tile_pair_count * Shape::PART_COUNT) {
            unsigned chunk_count = scan.padded_dimension / MSTI_GPU_CHUNK_LENGTH;
            unsigned part = part_index % Shape::PART_COUNT;
            unsigned row = part / Shape::COLUMN_PART_COUNT * Shape::ROW_COUNT;
            unsigned column = part % Shape::COLUMN_PART_COUNT * Shape::COLUMN_COUNT;
            size_t row_chunk = (size_t)tiles.row_tile * chunk_count + chunk;
            size_t column_chunk = (size_t)tiles.column_tile * chunk_count + chunk;
            const uint4 *rows = (const uint4 *)scan.rows.coordinates + row;
            const uint4 *columns = (const uint4 *)scan.columns.coordinates + column;
            copy_chunks<Shape>(stage.rows, rows + row_chunk * MSTI_GPU_TILE_SIZE, 0,
                               &stage.barrier);
            copy_chunks<Shape>(stage.columns, columns + column_chunk * MSTI_GPU_TILE_SIZE,
                               Shape::CHUNK_COUNT, &stage.barrier);
            chunk += Shape::CHUNK_COUNT;
            if (chunk == chunk_count) {
                row += tiles.row_tile * MSTI_GPU_TILE_SIZE;
                column += tiles.column_tile * MSTI_GPU_TILE_SIZE;
                copy_attributes<Shape>(stage.rows, scan.rows, row, tiles.column_center, 0,
                                       &stage.barrier);
                copy_attributes<Shape>(stage.columns, scan.columns, column, tiles.row_center, 4,
                                       &stage.barrier);
                if (threadIdx.x == 0) stage.part = {row, column, tiles.bound_index};
                chunk = 0;
                part_index += gridDim.x;
                tiles = next_tiles;
                next_tiles = load_tile_pair(part_index + gridDim.x);
            }
        }
        Shape::commit_copies(&stage.barrier);
    }
};
