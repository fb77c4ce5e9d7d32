/* The multithreaded phase of the host's radix sort: one MSD level. */
#pragma once

#include "sort/scratch.h"

/* A range of item indices, whose items are currently stored in `buffer`. */
typedef struct {
    const msti_items *buffer;
    size_t begin;
    size_t count;
} msti_segment;

typedef struct {
    msti_segment *segments;
    size_t count;
} msti_segment_list;

static inline msti_items msti_get_segment_items(msti_segment segment) {
    return msti_slice_items(*segment.buffer, segment.begin, segment.count);
}

/* Partitions each of the first `large_count` segments of `list` by a digit of its unsigned keys
 * into the same range of `destination`, and replaces it in `list` with its buckets. A segment that
 * is already sorted is copied to `output` and removed. If `destination` has no arrays, they are
 * allocated from scratch on first use. The caller frees list->segments, even after a failure. */
bool msti_partition_segments(msti_sorter *sorter, msti_segment_list *list, size_t large_count,
                             msti_items *destination, msti_items output);
