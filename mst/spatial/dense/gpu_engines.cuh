/* An engine copies stages to shared memory and multiplies them on tensor cores. All threads of the
 * block call its functions. */
#pragma once

#include <cuda_pipeline_primitives.h>

#include "mst/spatial/dense/gpu_stages.cuh"

MSTI_DEVICE uint32_t get_shared_address(const void *pointer) {
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

/* Loads four 8 x 8 matrices. Lane i gives the address of row i % 8 of matrix i / 8. */
MSTI_DEVICE void load_matrices(uint32_t *matrices, const uint4 *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(matrices[0]), "=r"(matrices[1]), "=r"(matrices[2]), "=r"(matrices[3])
                 : "r"(get_shared_address(row))
                 : "memory");
}

/* Adds the products of 16 rows and 8 columns over 16 dimensions to `sums`. */
MSTI_DEVICE void multiply_fragments(float *sums, const uint32_t *rows, const uint32_t *columns) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(rows[0]), "r"(rows[1]), "r"(rows[2]), "r"(rows[3]), "r"(columns[0]), "r"(columns[1]));
#else
    for (unsigned half = 0; half < 2; half++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
            "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
            : "r"(rows[2 * half]), "r"(rows[2 * half + 1]), "r"(columns[half]));
#endif
}

/* cp.async and mma.sync, for every GPU. On Turing the copies are synchronous. */
struct warp_engine {
    static constexpr unsigned WARP_ROW_COUNT = 64;
    static constexpr unsigned WARP_COLUMN_COUNT = 64;
    /* The stages that the tensor cores may still be reading after wait_for_stage. */
    static constexpr unsigned PENDING_STAGE_COUNT = 0;
    static constexpr bool IS_COMPILED = true;

    MSTI_DEVICE void initialize_barrier(uint64_t *barrier, unsigned warp_count) {
    }

    /* Copies with consecutive values of `index` go to different threads. */
    template <class Shape, class Array>
    MSTI_DEVICE void start_copy(Array &destination, const void *source, unsigned index,
                                uint64_t *barrier) {
        constexpr unsigned count = sizeof destination / sizeof(uint4);
        static_assert(Shape::BLOCK_SIZE % count == 0);
        if (threadIdx.x / count == index % (Shape::BLOCK_SIZE / count))
            __pipeline_memcpy_async((uint4 *)destination + threadIdx.x % count,
                                    (const uint4 *)source + threadIdx.x % count, sizeof(uint4));
    }

    MSTI_DEVICE void commit_copies(uint64_t *barrier) {
        __pipeline_commit();
    }

    /* Waits for the oldest of `group_count` groups of copies; the block must then synchronize.
     * `parity` is that of the number of earlier groups with `barrier`. */
    MSTI_DEVICE void wait_for_stage(uint64_t *barrier, unsigned parity, unsigned group_count) {
        __pipeline_wait_prior(group_count - 1);
    }

    /* Adds the products of `stage` to `products`. */
    template <class Shape>
    MSTI_DEVICE void multiply_stage(typename Shape::products &products,
                                    const scan_stage<Shape> &stage) {
        unsigned lane = get_lane_index();
        unsigned row = Shape::get_warp_row() + lane % 16;
        unsigned column = Shape::get_warp_column() + lane / 16 * 8 + lane % 8;
#pragma unroll
        for (unsigned chunk = 0; chunk < Shape::CHUNK_COUNT; chunk += 2) {
            uint32_t rows[WARP_ROW_COUNT / 4];
            uint32_t columns[WARP_COLUMN_COUNT / 4];
#pragma unroll
            for (unsigned i = 0; i < WARP_ROW_COUNT / 16; i++) {
                load_matrices(rows + 4 * i, &stage.rows.chunks[chunk + lane / 16][row + 16 * i]);
                load_matrices(columns + 4 * i,
                              &stage.columns.chunks[chunk + lane / 8 % 2][column + 16 * i]);
            }
#pragma unroll
            for (unsigned i = 0; i < WARP_ROW_COUNT / 16; i++)
#pragma unroll
                for (unsigned j = 0; j < WARP_COLUMN_COUNT / 8; j++)
                    multiply_fragments(products[i][j], rows + 4 * i, columns + 2 * j);
        }
    }

    template <class Products>
    MSTI_DEVICE void wait_for_products(Products &products) {
    }
};

/* Returns the wgmma descriptor of two chunks of consecutive slots, without swizzling: the address,
 * the distance between the chunks, and that between groups of 8 slots, in units of 16 bytes. */
MSTI_DEVICE uint64_t describe_chunks(const uint4 *first, unsigned slot_count) {
    return get_shared_address(first) / sizeof(uint4) | slot_count << 16 | 8ULL << 32;
}

#define MSTI_FRAGMENT(j) "+f"(sums[j][0]), "+f"(sums[j][1]), "+f"(sums[j][2]), "+f"(sums[j][3])
#define MSTI_4_FRAGMENTS(j)                                                                        \
    MSTI_FRAGMENT(j), MSTI_FRAGMENT(j + 1), MSTI_FRAGMENT(j + 2), MSTI_FRAGMENT(j + 3)
#define MSTI_16_FRAGMENTS(j)                                                                       \
    MSTI_4_FRAGMENTS(j), MSTI_4_FRAGMENTS(j + 4), MSTI_4_FRAGMENTS(j + 8), MSTI_4_FRAGMENTS(j + 12)

/* Hopper's bulk copies and wgmma, which only sm_90a has. Four warps multiply 64 rows together,
 * asynchronously and straight from shared memory. */
struct warpgroup_engine {
    static constexpr unsigned WARP_ROW_COUNT = 16;
    static constexpr unsigned WARP_COLUMN_COUNT = 256;
    static constexpr unsigned PENDING_STAGE_COUNT = 1;
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    static constexpr bool IS_COMPILED = true;
#else
    static constexpr bool IS_COMPILED = false;
#endif

    MSTI_DEVICE void initialize_barrier(uint64_t *barrier, unsigned warp_count) {
        asm volatile("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async.shared::cta;" ::"r"(
                         get_shared_address(barrier)),
                     "r"(warp_count)
                     : "memory");
    }

    template <class Shape, class Array>
    MSTI_DEVICE void start_copy(Array &destination, const void *source, unsigned index,
                                uint64_t *barrier) {
        if (threadIdx.x != index * WARP % Shape::BLOCK_SIZE) return;
        asm volatile("mbarrier.expect_tx.relaxed.cta.shared.b64 [%3], %2;"
                     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
                     "[%1], %2, [%3];" ::"r"(get_shared_address(destination)),
                     "l"(source), "n"(sizeof destination), "r"(get_shared_address(barrier))
                     : "memory");
    }

    MSTI_DEVICE void commit_copies(uint64_t *barrier) {
        if (get_lane_index() == 0)
            asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(get_shared_address(barrier))
                         : "memory");
        __syncwarp();
    }

    MSTI_DEVICE void wait_for_stage(uint64_t *barrier, unsigned parity, unsigned group_count) {
        for (uint32_t is_complete = 0; !is_complete;)
            asm volatile("{ .reg .pred is_complete;"
                         "mbarrier.try_wait.parity.shared.b64 is_complete, [%1], %2;"
                         "selp.u32 %0, 1, 0, is_complete; }"
                         : "=r"(is_complete)
                         : "r"(get_shared_address(barrier)), "r"(parity)
                         : "memory");
        asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING_STAGE_COUNT) : "memory");
    }

    template <class Shape>
    MSTI_DEVICE void multiply_stage(typename Shape::products &products,
                                    const scan_stage<Shape> &stage) {
        auto &sums = products[0];
        unsigned row = Shape::get_warp_row() / 64 * 64;
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (unsigned chunk = 0; chunk < Shape::CHUNK_COUNT; chunk += 2)
            asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 "
                         "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                         "%16, %17, %18, "
                         "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, "
                         "%33, %34, %35, "
                         "%36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, "
                         "%50, %51, %52, "
                         "%53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, "
                         "%67, %68, %69, "
                         "%70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, "
                         "%84, %85, %86, "
                         "%87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, "
                         "%101, %102, "
                         "%103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, "
                         "%115, %116, "
                         "%117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127}, "
                         "%128, %129, 1, 1, 1, 0, 0;"
                         : MSTI_16_FRAGMENTS(0), MSTI_16_FRAGMENTS(16)
                         : "l"(describe_chunks(&stage.rows.chunks[chunk][row], Shape::ROW_COUNT)),
                           "l"(describe_chunks(stage.columns.chunks[chunk], Shape::COLUMN_COUNT)));
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    }

    template <class Products>
    MSTI_DEVICE void wait_for_products(Products &products) {
        auto &sums = products[0];
        asm volatile("wgmma.wait_group.sync.aligned 0;"
                     : MSTI_16_FRAGMENTS(0), MSTI_16_FRAGMENTS(16)::"memory");
    }
};
