/* The builder's buffer of entries. Entries are packed (graph/build/pack.h) into runs: arrays that
 * are allocated on demand, on the host or the GPU, and later sorted independently. */
#pragma once

#include "graph/entry.h"
#include "sort/sort.h"

typedef struct {
    msti_items items;     /* the keys are pairs; the values are weights, if the graph has any */
    uint64_t *high_pairs; /* pairs of the ids' high 32 bits; null if all ids fit in 32 bits */
    size_t capacity;
    msti_device *device;
    bool is_real;
} msti_run;

typedef struct {
    msti_device *host;
    msti_device *gpu;        /* stores the batches that are on the GPU; may be null */
    size_t max_run_capacity; /* 0 for the default */

    bool uploads_batches; /* `gpu` also stores the batches that are on the host */
    bool is_weighted;
    size_t estimated_entry_count; /* an estimate of the final entry count, which sizes the runs */
    size_t max_entry_count; /* about how many entries fit in memory, which caps the estimate; 0: no
                               cap */
    size_t entry_count;
    uint64_t max_id;
    bool is_real; /* at least one run has real weights */
    msti_run *runs;
    size_t run_count;
    size_t closed_run_count; /* the first runs, to which no batch may be added */
} msti_builder;

/* Removes from the host `batch` most entries that are the reverse of a nearby earlier one. Where a
 * file lists both arcs of each edge, this halves the sort's input while it is in cache. */
MSTI_EXTERN void msti_drop_reverse_arcs(msti_edge_batch *batch);

/* A batch is added in two calls, of which only the first needs a lock. msti_reserve_batch sets
 * `slice` to the part of a run that is reserved for `batch`, and msti_store_batch fills it.
 * `device` belongs to the calling thread, and must be able to access the batch. */
MSTI_EXTERN bool msti_reserve_batch(msti_builder *builder, const msti_edge_batch *batch,
                                    msti_run *slice);
MSTI_EXTERN void msti_store_batch(msti_device *device, const msti_edge_batch *batch,
                                  msti_run slice);

/* Like msti_reserve_batch, but `slice` is a whole new run on `device`. Ignores batch->entries. */
MSTI_EXTERN bool msti_add_run(msti_builder *builder, msti_device *device,
                              const msti_edge_batch *batch, msti_run *slice);

/* Moves the last `count` entries of `source` into one new run of `destination`, on `device`. */
MSTI_EXTERN bool msti_move_entries(msti_builder *source, size_t count, msti_device *device,
                                   msti_builder *destination);

/* Moves the arrays of `run` to `device`. On failure, `run` is unchanged. */
MSTI_EXTERN bool msti_move_run(msti_run *run, msti_device *device);
MSTI_EXTERN void msti_free_run(msti_run *run);

/* Frees all runs, and resets every field but the devices and the maximum run capacity. */
MSTI_EXTERN void msti_clear_builder(msti_builder *builder);
