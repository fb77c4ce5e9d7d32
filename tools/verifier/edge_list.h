/* Edge arrays and their weights. A failed allocation exits with an error reply. */
#pragma once

#include "mstool.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* `u` and `v` are indices of a vertex_map. */
typedef struct {
    uint32_t u;
    uint32_t v;
    mst_weight weight;
} indexed_edge;

typedef struct {
    indexed_edge *edges;
    size_t count;
    bool real;
} edge_list;

typedef struct {
    char text[MST_NUMBER_TEXT];
} number_text;

/* Returns `count` zeroed elements of `size` bytes. */
void *allocate_array(size_t count, size_t size);
/* Like reallocarray. */
void *resize_array(void *array, size_t count, size_t size);

/* Returns a key that compares as `weight` does. -0 and +0 have the same key. */
static inline uint64_t get_weight_key(mst_weight weight, bool real) {
    uint64_t bits = (uint64_t)weight.integer;
    return real && weight.integer < 0 ? -bits : bits ^ (uint64_t)1 << 63;
}

/* Returns the weight keys of `list` in ascending order. The caller frees them. */
uint64_t *get_sorted_keys(const edge_list *list);
void convert_weights_to_real(edge_list *list);

number_text format_weight(mst_weight weight, bool real);
/* Formats the exact sum of the weights in `list`. A real sum is rounded once. */
number_text format_total_weight(const edge_list *list);
