#include "graph/build/dense/sparsifier.h"

#include <stdlib.h>

#include "graph/union_find.h"

#define NONE UINT32_MAX

static uint64_t make_pair(uint64_t u, uint64_t v) {
    return MSTI_MIN(u, v) << 32 | MSTI_MAX(u, v);
}

/* ---- Filtering ---- */

static uint32_t get_position(const msti_path_index *index, uint64_t vertex) {
    return vertex < index->vertex_count ? index->positions[vertex] : NONE;
}

/* Returns the index of the last edge on the path between two distinct positions, or NONE. */
static uint32_t find_last_edge(const msti_path_index *index, uint32_t first, uint32_t second) {
    uint32_t begin = MSTI_MIN(first, second);
    uint32_t end = MSTI_MAX(first, second);
    if (end == NONE) return NONE;
    unsigned level = msti_get_bit_length((end - begin) >> 1);
    const uint32_t *maxima = index->range_maxima + level * index->vertex_count;
    return MSTI_MAX(maxima[begin], maxima[end - (1U << level)]);
}

/* Returns the other endpoint of the first edge, in the edge order, that leads from the `u` of
 * `entries[0]` into the forest. Only the adjacent entries with that `u` count. */
static uint64_t find_anchor(const msti_path_index *index, msti_key_encoding encoding,
                            const mst_edge *entries, size_t count) {
    uint64_t anchor = NONE;
    uint64_t min_key = UINT64_MAX;
    for (size_t i = 0; i < count && entries[i].u == entries[0].u; i++) {
        uint64_t key = msti_encode_key(entries[i].weight.bits, encoding);
        if (key > min_key || (key == min_key && entries[i].v > anchor)) continue;
        if (get_position(index, entries[i].v) == NONE) continue;
        min_key = key;
        anchor = entries[i].v;
    }
    return anchor;
}

/* A vertex outside the forest, such as a new row of a lower triangle, is tested from its anchor:
 * each of its other entries closes a cycle through the anchor's edge, which precedes it. */
static void filter_entries(const msti_sparsifier *sparsifier, msti_edge_batch *batch) {
    const msti_path_index index = sparsifier->index;
    msti_key_encoding encoding = {batch->is_real, sparsifier->options.maximum, false};
    mst_edge *entries = batch->entries;
    size_t count = batch->count;
    size_t retained_count = 0;
    for (size_t i = 0; i < count;) {
        uint64_t u = entries[i].u;
        uint64_t start = u;
        if (get_position(&index, u) == NONE)
            start = find_anchor(&index, encoding, entries + i, count - i);
        uint32_t start_position = get_position(&index, start);
        uint64_t start_bound = start_position == NONE ? UINT64_MAX : index.root_bounds[start];
        bool can_break_ties = !sparsifier->has_provisional_ids || u < index.vertex_count;
        for (; i < count && entries[i].u == u; i++) {
            uint64_t v = entries[i].v;
            uint64_t key = msti_encode_key(entries[i].weight.bits, encoding);
            if (v < index.vertex_count && v != start && v != u) {
                if (key > MSTI_MAX(start_bound, index.root_bounds[v])) continue;
                uint32_t last = start_position == NONE
                                    ? NONE
                                    : find_last_edge(&index, start_position, index.positions[v]);
                if (last != NONE && key >= index.keys[last] &&
                    (key > index.keys[last] ||
                     (can_break_ties && make_pair(u, v) >= index.pairs[last])))
                    continue;
            }
            entries[retained_count++] = entries[i];
        }
    }
    batch->count = retained_count;
}

static void drop_zeros(msti_edge_batch *batch) {
    size_t retained_count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        mst_edge entry = batch->entries[i];
        batch->entries[retained_count] = entry;
        retained_count +=
            entry.u == entry.v || !msti_is_zero_weight(entry.weight.bits, batch->is_real);
    }
    batch->count = retained_count;
}

/* ---- Storing ---- */

static bool reserve_entries(msti_sparsifier *sparsifier, size_t count) {
    if (count <= sparsifier->capacity) return true;
    uint64_t **arrays[] = {&sparsifier->keys, &sparsifier->pairs};
    size_t capacity = count + count / 2;
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++) {
        uint64_t *array =
            msti_realloc(sparsifier->host->error, *arrays[i], capacity, sizeof *array);
        if (!array) return false;
        *arrays[i] = array;
    }
    sparsifier->capacity = capacity;
    return true;
}

static void convert_keys_to_reals(msti_sparsifier *sparsifier) {
    msti_key_encoding integer_encoding = msti_get_sparsifier_encoding(sparsifier);
    sparsifier->options.is_real = true;
    for (size_t i = 0; i < sparsifier->count; i++) {
        msti_weight_bits integer = msti_decode_key(sparsifier->keys[i], integer_encoding);
        sparsifier->keys[i] = msti_encode_key(msti_integer_to_real(integer),
                                              msti_get_sparsifier_encoding(sparsifier));
    }
}

static void convert_batch_to_reals(msti_edge_batch *batch) {
    for (size_t i = 0; !batch->is_real && i < batch->count; i++)
        batch->entries[i].weight.bits = msti_integer_to_real(batch->entries[i].weight.bits);
    batch->is_real = true;
}

static bool store_entries(msti_sparsifier *sparsifier, msti_edge_batch *batch) {
    size_t count = sparsifier->count;
    if (!reserve_entries(sparsifier, count + batch->count)) return false;
    if (sparsifier->options.is_real)
        convert_batch_to_reals(batch);
    else if (batch->is_real)
        convert_keys_to_reals(sparsifier);
    msti_key_encoding encoding = msti_get_sparsifier_encoding(sparsifier);
    for (size_t i = 0; i < batch->count; i++, count++) {
        mst_edge entry = batch->entries[i];
        sparsifier->keys[count] = msti_encode_key(entry.weight.bits, encoding);
        sparsifier->pairs[count] = make_pair(entry.u, entry.v);
    }
    __atomic_store_n(&sparsifier->count, count, __ATOMIC_RELAXED);
    return true;
}

bool msti_add_to_sparsifier(msti_sparsifier *sparsifier, msti_edge_batch *batch) {
    if (sparsifier->index.vertex_count > 0) {
        if (sparsifier->options.drop_zeros) drop_zeros(batch);
        if (sparsifier->is_index_real) convert_batch_to_reals(batch);
        if (sparsifier->is_index_real == batch->is_real) filter_entries(sparsifier, batch);
    }
    if (batch->count == 0) return true;
    pthread_mutex_lock(&sparsifier->lock);
    bool ok = store_entries(sparsifier, batch);
    pthread_mutex_unlock(&sparsifier->lock);
    return ok;
}

void msti_relabel_stored_entries(msti_sparsifier *sparsifier, const uint32_t *new_ids,
                                 size_t id_count) {
    for (size_t i = 0; i < sparsifier->count; i++) {
        uint64_t u = sparsifier->pairs[i] >> 32;
        uint64_t v = (uint32_t)sparsifier->pairs[i];
        sparsifier->pairs[i] =
            make_pair(u < id_count ? new_ids[u] : u, v < id_count ? new_ids[v] : v);
    }
}

/* ---- Reducing ---- */

/* Each component is a linked list in dendrogram order, which starts at its root. */
typedef struct {
    uint32_t size;
    uint32_t tail;
    uint32_t next;
    uint32_t next_edge; /* the index of the edge that appended `next` */
} list_node;

/* Kruskal's algorithm, on entries in the edge order. */
static void select_forest(msti_sparsifier *sparsifier, size_t vertex_count, uint32_t *parents,
                          list_node *nodes) {
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        parents[vertex] = vertex;
        nodes[vertex] = (list_node){1, vertex, NONE, NONE};
    }
    uint64_t zero_key = msti_encode_key(0, msti_get_sparsifier_encoding(sparsifier));
    size_t retained_count = 0;
    for (size_t i = 0; i < sparsifier->count; i++) {
        uint64_t pair = sparsifier->pairs[i];
        if ((uint32_t)pair >= vertex_count) continue;
        if (pair >> 32 != (uint32_t)pair) {
            if (sparsifier->options.drop_zeros && sparsifier->keys[i] == zero_key) continue;
            uint32_t u = msti_find_root(parents, (uint32_t)(pair >> 32));
            uint32_t v = msti_find_root(parents, (uint32_t)pair);
            if (u == v) continue;
            uint32_t larger = nodes[u].size >= nodes[v].size ? u : v;
            uint32_t smaller = u ^ v ^ larger;
            parents[smaller] = larger;
            nodes[nodes[larger].tail].next = smaller;
            nodes[nodes[larger].tail].next_edge = (uint32_t)retained_count;
            nodes[larger].tail = nodes[smaller].tail;
            nodes[larger].size += nodes[smaller].size;
        }
        sparsifier->keys[retained_count] = sparsifier->keys[i];
        sparsifier->pairs[retained_count++] = pair;
    }
    sparsifier->count = sparsifier->forest_count = retained_count;
}

static void fill_index(msti_path_index *index, const uint32_t *parents, const list_node *nodes) {
    size_t vertex_count = index->vertex_count;
    uint32_t position_count = 0;
    uint32_t central_root = 0;
    memset(index->positions, 0xff, vertex_count * sizeof *index->positions);
    memset(index->root_bounds, 0xff, vertex_count * sizeof *index->root_bounds);
    for (uint32_t root = 0; root < vertex_count; root++) {
        if (parents[root] != root) continue;
        if (parents[central_root] != central_root || nodes[root].size > nodes[central_root].size)
            central_root = root;
        for (uint32_t v = root; v != NONE && nodes[root].size > 1; v = nodes[v].next) {
            index->range_maxima[position_count] = nodes[v].next_edge;
            index->positions[v] = position_count++;
        }
    }
    uint64_t bound = 0;
    for (uint32_t v = central_root; v != NONE; v = nodes[v].next) {
        index->root_bounds[v] = bound;
        if (nodes[v].next != NONE) bound = MSTI_MAX(bound, index->keys[nodes[v].next_edge]);
    }
    uint32_t *maxima = index->range_maxima;
    for (size_t width = 1; 2 * width < position_count; width *= 2, maxima += vertex_count)
        for (size_t i = 0; i + 2 * width <= position_count; i++)
            maxima[vertex_count + i] = MSTI_MAX(maxima[i], maxima[i + width]);
}

static void free_index(msti_sparsifier *sparsifier) {
    msti_path_index *index = &sparsifier->index;
    void *arrays[] = {index->keys, index->pairs, index->positions, index->range_maxima,
                      index->root_bounds};
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++)
        msti_free(sparsifier->host, arrays[i]);
    *index = (msti_path_index){};
}

static bool build_index(msti_sparsifier *sparsifier, size_t vertex_count, const uint32_t *parents,
                        const list_node *nodes) {
    msti_device *host = sparsifier->host;
    msti_path_index *index = &sparsifier->index;
    size_t edge_count = sparsifier->count;
    index->keys = msti_alloc(host, edge_count, sizeof *index->keys);
    index->pairs = msti_alloc(host, edge_count, sizeof *index->pairs);
    index->positions = msti_alloc(host, vertex_count, sizeof *index->positions);
    index->range_maxima = msti_alloc(host, vertex_count * msti_get_bit_length(vertex_count),
                                     sizeof *index->range_maxima);
    index->root_bounds = msti_alloc(host, vertex_count, sizeof *index->root_bounds);
    if (!index->keys || !index->pairs || !index->positions || !index->range_maxima ||
        !index->root_bounds)
        return false;
    memcpy(index->keys, sparsifier->keys, edge_count * sizeof *index->keys);
    memcpy(index->pairs, sparsifier->pairs, edge_count * sizeof *index->pairs);
    index->vertex_count = vertex_count;
    sparsifier->is_index_real = sparsifier->options.is_real;
    fill_index(index, parents, nodes);
    return true;
}

bool msti_reduce_entries(msti_sparsifier *sparsifier, size_t vertex_count) {
    msti_device *host = sparsifier->host;
    size_t count = sparsifier->count;
    free_index(sparsifier);
    if (count == 0 || vertex_count == 0) return true;
    if (!msti_radix_sort(host, (msti_items){sparsifier->pairs, sparsifier->keys, count, 8, 8}) ||
        !msti_radix_sort(host, (msti_items){sparsifier->keys, sparsifier->pairs, count, 8, 8}))
        return false;
    uint32_t *parents = msti_alloc(host, vertex_count, sizeof *parents);
    list_node *nodes = msti_alloc(host, vertex_count, sizeof *nodes);
    bool ok = false;
    if (!parents || !nodes) goto done;
    select_forest(sparsifier, vertex_count, parents, nodes);
    ok = build_index(sparsifier, vertex_count, parents, nodes);
done:
    msti_free(host, parents);
    msti_free(host, nodes);
    return ok;
}

void msti_close_sparsifier(msti_sparsifier *sparsifier) {
    free_index(sparsifier);
    free(sparsifier->keys);
    free(sparsifier->pairs);
    sparsifier->keys = sparsifier->pairs = nullptr;
    sparsifier->count = sparsifier->capacity = sparsifier->forest_count = 0;
}
