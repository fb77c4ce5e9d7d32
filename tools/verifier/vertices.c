#include "vertices.h"

#include <stdlib.h>

#include "channel.h"
#include "edge_list.h"

/* Returns the slot that has `id`, or the empty one for it. `slot_count` is a power of 2. */
static uint32_t *find_slot(const vertex_map *vertices, uint64_t id) {
    size_t mask = vertices->slot_count - 1;
    size_t index = (id ^ id >> 32) * 0x9e3779b97f4a7c15 >> __builtin_clzll(mask);
    while (vertices->slots[index] && vertices->hashed_ids[vertices->slots[index] - 1] != id)
        index = (index + 1) & mask;
    return &vertices->slots[index];
}

static void grow_hash_table(vertex_map *vertices) {
    free(vertices->slots);
    vertices->slot_count = vertices->slot_count ? 2 * vertices->slot_count : 1 << 16;
    vertices->slots = allocate_array(vertices->slot_count, sizeof *vertices->slots);
    vertices->hashed_ids =
        resize_array(vertices->hashed_ids, vertices->slot_count / 2, sizeof *vertices->hashed_ids);
    for (size_t i = 0; i < vertices->hashed_count; i++)
        *find_slot(vertices, vertices->hashed_ids[i]) = (uint32_t)i + 1;
}

uint32_t get_hashed_index(vertex_map *vertices, uint64_t id) {
    if (2 * vertices->hashed_count == vertices->slot_count) grow_hash_table(vertices);
    uint32_t *slot = find_slot(vertices, id);
    if (!*slot) {
        if (get_vertex_count(vertices) >= UINT32_MAX) exit_with_error("over 2^32 - 1 vertices");
        vertices->hashed_ids[vertices->hashed_count++] = id;
        *slot = (uint32_t)vertices->hashed_count;
    }
    return (uint32_t)vertices->range_count + *slot - 1;
}

void free_vertex_map(vertex_map *vertices) {
    free(vertices->hashed_ids);
    free(vertices->slots);
}

uint32_t *create_components(size_t vertex_count) {
    uint32_t *parents = allocate_array(vertex_count, sizeof *parents);
    for (size_t vertex = 0; vertex < vertex_count; vertex++)
        parents[vertex] = (uint32_t)vertex;
    return parents;
}
