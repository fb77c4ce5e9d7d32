/* A binary min-heap of vertices that grows on demand. It has no decrease-key: callers push a vertex
 * again, and skip its outdated items. */
#pragma once

#include <stdlib.h>

#include "core/error.h"

typedef struct {
    double key;
    uint32_t vertex;
    uint32_t payload;
} msti_heap_item;

typedef struct {
    msti_error *error;
    msti_heap_item *items; /* the root is items[1]; the owner frees this */
    size_t count;
    size_t capacity;
} msti_vertex_heap;

/* Stores `item` at `index` or at one of its ancestors. */
static inline void msti_sift_up(msti_heap_item *items, size_t index, msti_heap_item item) {
    for (; index > 1 && item.key < items[index / 2].key; index /= 2)
        items[index] = items[index / 2];
    items[index] = item;
}

/* Appends `item` without restoring the heap order. If memory runs out, this sets the heap's error
 * and returns false. */
static inline bool msti_append_item(msti_vertex_heap *heap, msti_heap_item item) {
    if (MSTI_UNLIKELY(heap->count + 1 >= heap->capacity)) {
        size_t capacity = 2 * heap->capacity + 64;
        msti_heap_item *items = msti_realloc(heap->error, heap->items, capacity, sizeof *items);
        if (!items) return false;
        heap->items = items;
        heap->capacity = capacity;
    }
    heap->items[++heap->count] = item;
    return true;
}

/* If memory runs out, this sets the heap's error and drops `item`. */
static inline void msti_push_heap(msti_vertex_heap *heap, msti_heap_item item) {
    if (msti_append_item(heap, item)) msti_sift_up(heap->items, heap->count, item);
}

/* `heap` must not be empty. The descent to a leaf has no unpredictable branch. */
static inline msti_heap_item msti_pop_heap(msti_vertex_heap *heap) {
    msti_heap_item *items = heap->items;
    msti_heap_item minimum = items[1];
    size_t last = heap->count--;
    size_t index = 1;
    for (size_t child = 2; child < last; child = 2 * index) {
        child += items[child + 1].key < items[child].key;
        items[index] = items[child];
        index = child;
    }
    msti_sift_up(items, index, items[last]);
    return minimum;
}
