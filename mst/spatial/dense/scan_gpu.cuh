/* The product scan on tensor cores. Each block is persistent: it multiplies every gridDim.x-th part
 * of the tile pairs, and its pipeline of copies to shared memory runs across their boundaries. */
#pragma once

#include <math_constants.h>

#include "mst/spatial/dense/gpu_engines.cuh"

struct slot_attributes {
    float bias;
    float scale;
    float threshold;
    uint32_t label;
};

template <class Staged>
MSTI_DEVICE slot_attributes get_attributes(const Staged &staged, unsigned slot) {
    return {staged.biases[slot], staged.scales[slot], staged.thresholds[slot], staged.labels[slot]};
}

/* The epilogue. Lane i has the products of rows i / 4 + 8r and columns 2 (i % 4) + 8j + {0, 1}. */
template <class Shape>
MSTI_DEVICE void emit_pairs(const msti_scan &scan, const typename Shape::products &products,
                            const scan_stage<Shape> &stage, unsigned *pair_count) {
    constexpr unsigned ROW_COUNT = Shape::WARP_ROW_COUNT / 8;
    constexpr unsigned GROUP_SIZE = 16 / ROW_COUNT; /* the columns that share a branch */
    unsigned first_row = Shape::get_warp_row() + get_lane_index() / 4;
    unsigned first_column = Shape::get_warp_column() + get_lane_index() % 4 * 2;
    auto get_column = [=](unsigned c) { return first_column + c / 2 * 8 + c % 2; };
    msti_slot_pair *pairs = scan.pairs + (size_t)blockIdx.x * scan.segment_capacity;
    slot_attributes rows[ROW_COUNT];
#pragma unroll
    for (unsigned r = 0; r < ROW_COUNT; r++) {
        rows[r] = get_attributes(stage.rows, first_row + 8 * r);
        rows[r].scale *= -2;
    }
    float min_score = CUDART_INF_F;
#pragma unroll
    for (unsigned base = 0; base < Shape::WARP_COLUMN_COUNT / 4; base += GROUP_SIZE) {
        float scores[GROUP_SIZE * ROW_COUNT];
        bool is_any_emitted = false;
#pragma unroll
        for (unsigned c = base; c < base + GROUP_SIZE; c++) {
            slot_attributes column = get_attributes(stage.columns, get_column(c));
            float column_min = CUDART_INF_F;
#pragma unroll
            for (unsigned r = 0; r < ROW_COUNT; r++) {
                float product = products[r / 2][c / 2][r % 2 * 2 + c % 2] * column.scale;
                float score = fmaf(product, rows[r].scale, rows[r].bias + column.bias);
                if (rows[r].label == column.label) score = CUDART_INF_F;
                scores[(c - base) * ROW_COUNT + r] = score;
                column_min = r == 0 ? score : fminf(column_min, score);
                is_any_emitted |= score < rows[r].threshold;
            }
            min_score = fminf(min_score, column_min);
            is_any_emitted |= column_min < column.threshold;
        }
        if (!MSTI_UNLIKELY(is_any_emitted)) continue;
        /* A loop over a mask keeps the unrolled epilogue within the instruction cache. */
        float indexable_scores[GROUP_SIZE * ROW_COUNT];
        unsigned mask = 0;
#pragma unroll
        for (unsigned i = 0; i < GROUP_SIZE * ROW_COUNT; i++) {
            float threshold = stage.columns.thresholds[get_column(base + i / ROW_COUNT)];
            if (scores[i] < threshold || scores[i] < rows[i % ROW_COUNT].threshold) mask |= 1 << i;
            indexable_scores[i] = scores[i];
        }
#pragma unroll 1
        for (unsigned index = atomicAdd(pair_count, __popc(mask)); mask; mask &= mask - 1) {
            unsigned i = __ffs(mask) - 1;
            pairs[index++] = {stage.part.first_row + first_row + i % ROW_COUNT * 8,
                              stage.part.first_column + get_column(base + i / ROW_COUNT),
                              indexable_scores[i]};
        }
    }
    if (stage.part.bound_index == MSTI_NO_TILE_BOUND) return;
    min_score = warp_reduce(min_score, [](float a, float b) { return fminf(a, b); });
    if (get_lane_index() == 0)
        atomicMin(&scan.tile_bounds[stage.part.bound_index], max(__float_as_int(min_score), 0));
}

template <class Shape>
MSTI_DEVICE void scan_parts(const msti_scan &scan) {
    constexpr unsigned STAGE_COUNT = Shape::STAGE_COUNT;
    constexpr unsigned PREFETCH_COUNT = STAGE_COUNT - 1 - Shape::PENDING_STAGE_COUNT;
    extern __shared__ __align__(128) uint4 stage_memory[];
    __shared__ unsigned pair_count;
    auto *stages = (scan_stage<Shape> *)stage_memory;
    msti_queue_segment *segment = &scan.segments[blockIdx.x];
    unsigned part_count = scan.tile_pair_count * Shape::PART_COUNT;
    unsigned part_index = blockIdx.x + segment->cursor * gridDim.x;
    unsigned step_count = scan.padded_dimension / MSTI_GPU_CHUNK_LENGTH / Shape::CHUNK_COUNT;
    if (threadIdx.x == 0) pair_count = 0;
    if (threadIdx.x < STAGE_COUNT)
        Shape::initialize_barrier(&stages[threadIdx.x].barrier, Shape::BLOCK_SIZE / WARP);
    __syncthreads();

    stage_loader<Shape> loader{scan, part_index};
#pragma unroll 1
    for (unsigned i = 0; i < PREFETCH_COUNT; i++)
        loader.load_stage(stages[i]);
    unsigned current = STAGE_COUNT - 1;
    unsigned parity = 1;
    auto wait_for_next_stage = [&](unsigned group_count) {
        current = current + 1 == STAGE_COUNT ? 0 : current + 1;
        parity ^= current == 0;
        Shape::wait_for_stage(&stages[current].barrier, parity, group_count);
    };
    bool is_full = false;
    for (;; part_index += gridDim.x) {
        wait_for_next_stage(PREFETCH_COUNT);
        /* The last thread to append has read the final `pair_count`. */
        if (__syncthreads_or(is_full) || part_index >= part_count) break;
        typename Shape::products products = {};
        for (unsigned step = 1;; step++) {
            Shape::multiply_stage(products, stages[current]);
            loader.load_stage(stages[(current + PREFETCH_COUNT) % STAGE_COUNT]);
            if (step == step_count) break;
            wait_for_next_stage(PREFETCH_COUNT);
            __syncthreads();
        }
        Shape::wait_for_products(products);
        emit_pairs(scan, products, stages[current], &pair_count);
        is_full = *(volatile unsigned *)&pair_count >
                  scan.segment_capacity - Shape::ROW_COUNT * Shape::COLUMN_COUNT;
    }
    for (unsigned i = 1; i < PREFETCH_COUNT; i++)
        wait_for_next_stage(1); /* drains the copies */
    if (threadIdx.x == 0) *segment = {pair_count, part_index < part_count, part_index / gridDim.x};
}

/* On an architecture without the engine, it is empty and its launch bound is one warp. */
template <class Shape>
static __global__ __launch_bounds__(Shape::IS_COMPILED ? Shape::BLOCK_SIZE : WARP) void scan_kernel(
    const __grid_constant__ msti_scan scan) {
    if constexpr (Shape::IS_COMPILED) scan_parts<Shape>(scan);
}
