/* Dense vertex indices, and a union-find over them. */
#pragma once

#include "mstool.h"

/* The `range_count` ids from `first_id` have the first indices. Any other id gets the next index
 * when it is first looked up. A zeroed struct is an empty map. */
typedef struct {
    uint64_t first_id;
    size_t range_count;
    size_t hashed_count;
    uint64_t *hashed_ids;
    uint32_t *slots; /* a hash table of 1 + an index into `hashed_ids`; 0 if empty */
    size_t slot_count;
} vertex_map;

/* get_vertex_index for an `id` outside the range. */
uint32_t get_hashed_index(vertex_map *vertices, uint64_t id);
void free_vertex_map(vertex_map *vertices);

static inline uint32_t get_vertex_index(vertex_map *vertices, uint64_t id) {
    uint64_t offset = id - vertices->first_id;
    return offset < vertices->range_count ? (uint32_t)offset : get_hashed_index(vertices, id);
}

static inline uint64_t get_vertex_id(const vertex_map *vertices, size_t index) {
    if (index < vertices->range_count) return vertices->first_id + index;
    return vertices->hashed_ids[index - vertices->range_count];
}

static inline size_t get_vertex_count(const vertex_map *vertices) {
    return vertices->range_count + vertices->hashed_count;
}

/* Returns the parent array of `vertex_count` singleton components. The caller frees it. */
uint32_t *create_components(size_t vertex_count);

/* Also makes the root the parent of `vertex`. */
static inline uint32_t find_root(uint32_t *parents, uint32_t vertex) {
    uint32_t root = vertex;
    while (parents[root] != root)
        root = parents[root] = parents[parents[root]];
    return parents[vertex] = root;
}

/* Returns false if `u` and `v` were in one component already. No parent exceeds its child. */
static inline bool merge_components(uint32_t *parents, uint32_t u, uint32_t v) {
    uint32_t u_root = find_root(parents, u);
    uint32_t v_root = find_root(parents, v);
    parents[u_root > v_root ? u_root : v_root] = u_root > v_root ? v_root : u_root;
    return u_root != v_root;
}
