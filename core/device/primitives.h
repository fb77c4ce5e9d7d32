/* The data-parallel primitives for-each, reduce and select, on either device.
 *
 * An operation `op` consists of a struct `op_args`, functions for one item that compile for the
 * host and the GPU, and one of the macros below. In C, the macro defines the functions that drivers
 * call, and the host's loop. In the one .cu file that includes the operation, it defines the
 * kernels.
 *
 * MSTI_DEFINE_FOR_EACH(op)
 *     requires  void op_item(const op_args *, size_t i)
 *     defines   void op(device, op_args, item_count)
 * MSTI_DEFINE_REDUCE(op, sum_count)
 *     requires  void op_item(const op_args *, size_t i, uint64_t sums[sum_count])
 *     defines   bool op(device, op_args, item_count, uint64_t sums[sum_count])
 * MSTI_DEFINE_SELECT(op, sum_count)
 *     requires  bool op_predicate(const op_args *, size_t i, uint64_t sums[sum_count])
 *               void op_item(const op_args *, size_t i, bool is_selected, size_t output_index)
 *     defines   bool op_count(device, op_args, item_count, msti_selection *)
 *               bool op_emit(device, op_args, const msti_selection *)
 *
 * Select is a stable stream compaction: `output_index` is the number of selected items before item
 * i. It has two passes, so that the driver can allocate the output between them.
 *
 * The _SPECIALIZED macros also take a condition on `args`. The host gets a second copy of the loop
 * for that case, from which the compiler removes the branches that the condition decides. */
#pragma once

#include "core/atomics.h"
#include "core/device/device.h"

enum { MSTI_MAX_PARTITIONS = 2048, MSTI_MAX_SUM_COUNT = 72 };

/* The items of one pass, divided into ranges. A host task or a GPU block processes each. */
typedef struct {
    size_t item_count;
    size_t partition_size;
    size_t partition_count;
    uint64_t *sums;
    /* For each partition: the count pass stores its number of selected items, and the emit pass
     * reads the exclusive scan of those. */
    uint64_t *selected_counts;
} msti_partitioning;

typedef struct {
    msti_partitioning partitioning;
    size_t count; /* of selected items */
    uint64_t sums[MSTI_MAX_SUM_COUNT];
    uint64_t offsets[MSTI_MAX_PARTITIONS]; /* follows `sums`, so that one download gets both */
} msti_selection;

typedef void msti_host_loop(const void *args, const msti_partitioning *partitioning,
                            size_t partition);
typedef void msti_gpu_launcher(const msti_gpu *gpu, const void *args,
                               msti_partitioning partitioning);

typedef struct {
    msti_host_loop *run_on_host;
    msti_gpu_launcher *launch_on_gpu;
    const void *args;
} msti_operation;

/* For the macros. */
MSTI_EXTERN void msti_run_for_each(msti_device *device, msti_operation operation,
                                   size_t item_count);
MSTI_EXTERN bool msti_run_reduce(msti_device *device, msti_operation operation, size_t item_count,
                                 uint64_t *sums, size_t sum_count);
MSTI_EXTERN bool msti_run_count(msti_device *device, msti_operation operation, size_t item_count,
                                msti_selection *selection);
MSTI_EXTERN bool msti_run_emit(msti_device *device, msti_operation operation,
                               const msti_selection *selection);

MSTI_HD size_t msti_get_partition_end(const msti_partitioning *partitioning, size_t partition) {
    return MSTI_MIN((partition + 1) * partitioning->partition_size, partitioning->item_count);
}

#ifdef __CUDACC__
#include "core/device/primitives.cuh"
#else

#if MSTI_HAVE_CUDA
#define MSTI_OPERATION(name, args) ((msti_operation){name##_host, name##_gpu, &(args)})
#else
#define MSTI_OPERATION(name, args) ((msti_operation){name##_host, nullptr, &(args)})
#endif

/* The arguments are copied, so that the compiler knows that no store aliases them. */
#define MSTI_DEFINE_HOST_LOOP(name, op, sum_count, condition, first_offset, body, epilogue)        \
    msti_gpu_launcher name##_gpu;                                                                  \
    static inline void name##_host(const void *shared_args, const msti_partitioning *partitioning, \
                                   size_t partition) {                                             \
        const op##_args args = *(const op##_args *)shared_args;                                    \
        uint64_t sums[sum_count] = {};                                                             \
        [[maybe_unused]] size_t offset = (first_offset);                                           \
        size_t i = partition * partitioning->partition_size;                                       \
        size_t end = msti_get_partition_end(partitioning, partition);                              \
        if (condition)                                                                             \
            for (; i < end; i++) {                                                                 \
                body;                                                                              \
            }                                                                                      \
        for (; i < end; i++) {                                                                     \
            body;                                                                                  \
        }                                                                                          \
        epilogue;                                                                                  \
        for (size_t k = 0; partitioning->sums && k < (sum_count); k++)                             \
            msti_atomic_add_u64(&partitioning->sums[k], sums[k]);                                  \
    }

#define MSTI_DEFINE_FOR_EACH(op) MSTI_DEFINE_FOR_EACH_SPECIALIZED(op, false)
#define MSTI_DEFINE_FOR_EACH_SPECIALIZED(op, condition)                                            \
    MSTI_DEFINE_HOST_LOOP(op, op, 1, condition, 0, op##_item(&args, i), (void)0)                   \
    static inline void op(msti_device *device, op##_args args, size_t item_count) {                \
        msti_run_for_each(device, MSTI_OPERATION(op, args), item_count);                           \
    }

#define MSTI_DEFINE_REDUCE(op, sum_count) MSTI_DEFINE_REDUCE_SPECIALIZED(op, sum_count, false)
#define MSTI_DEFINE_REDUCE_SPECIALIZED(op, sum_count, condition)                                   \
    MSTI_DEFINE_HOST_LOOP(op, op, sum_count, condition, 0, op##_item(&args, i, sums), (void)0)     \
    static inline bool op(msti_device *device, op##_args args, size_t item_count,                  \
                          uint64_t *sums) {                                                        \
        return msti_run_reduce(device, MSTI_OPERATION(op, args), item_count, sums, sum_count);     \
    }

#define MSTI_DEFINE_SELECT(op, sum_count)                                                          \
    MSTI_DEFINE_HOST_LOOP(op##_count, op, sum_count, false, 0,                                     \
                          offset += op##_predicate(&args, i, sums),                                \
                          partitioning->selected_counts[partition] = offset)                       \
    MSTI_DEFINE_HOST_LOOP(op##_emit, op, 1, false, partitioning->selected_counts[partition],       \
                          uint64_t unused_sums[sum_count] = {};                                    \
                          bool is_selected = op##_predicate(&args, i, unused_sums);                \
                          op##_item(&args, i, is_selected, offset);                                \
                          offset += is_selected, (void)0)                                          \
    static inline bool op##_count(msti_device *device, op##_args args, size_t item_count,          \
                                  msti_selection *selection) {                                     \
        return msti_run_count(device, MSTI_OPERATION(op##_count, args), item_count, selection);    \
    }                                                                                              \
    static inline bool op##_emit(msti_device *device, op##_args args,                              \
                                 const msti_selection *selection) {                                \
        return msti_run_emit(device, MSTI_OPERATION(op##_emit, args), selection);                  \
    }
#endif
