/* Reduces the entries of a dense graph to its forest in one pass, with memory for the vertices.
 *
 * Threads add entries, and most are dropped at once: an entry that follows every edge of the forest
 * path between its endpoints is the last edge of a cycle. The rest are stored, and Kruskal's
 * algorithm merges them into the forest now and then. It also lists the vertices in dendrogram
 * order, in which the last edge of a path is a range maximum, so the test takes constant time.
 *
 * Of n rows in random order, row r stores about n / r entries. All of it runs on the host, where
 * testing an entry costs less than copying it to a GPU. */
#pragma once

#include <pthread.h>

#include "graph/build/builder.h"

/* The paths of the forest as of the last reduction. */
typedef struct {
    size_t vertex_count;
    uint64_t *keys; /* this and `pairs` are the forest, in the edge order */
    uint64_t *pairs;
    uint32_t *positions; /* of each vertex in dendrogram order; UINT32_MAX if it has no edge */
    /* range_maxima[level * vertex_count + i] is the largest index of the edges that join the
     * positions from i to i + 2^level; UINT32_MAX if they are not all connected. */
    uint32_t *range_maxima;
    /* The largest key on each vertex's path to one central vertex. An entry whose key exceeds the
     * bounds of both its endpoints is dropped without the exact test. */
    uint64_t *root_bounds;
} msti_path_index;

/* The caller sets the members down to `lock`, and zeroes the rest. */
typedef struct {
    msti_device *host;
    msti_build_options options; /* `is_real` becomes true with the first real entry */
    /* The order of the ids from `index.vertex_count` is not known yet; see
     * msti_relabel_stored_entries. */
    bool has_provisional_ids;
    pthread_mutex_t lock;

    /* The stored entries. A pair has the smaller id in its high half. */
    uint64_t *keys;
    uint64_t *pairs;
    size_t count;
    size_t capacity;
    size_t forest_count; /* the value of `count` after the last reduction */
    msti_path_index index;
    bool is_index_real;
} msti_sparsifier;

void msti_close_sparsifier(msti_sparsifier *sparsifier);

/* Stores the entries of `batch` that may be in the forest, and overwrites `batch`. Ids are below
 * MSTI_MAX_ROWS. It is fastest if entries with the same `u` are adjacent. It is thread-safe, unlike
 * the functions below. */
bool msti_add_to_sparsifier(msti_sparsifier *sparsifier, msti_edge_batch *batch);

/* Returns the number of entries stored since the last reduction. It is thread-safe. */
static inline size_t msti_count_pending_entries(const msti_sparsifier *sparsifier) {
    return __atomic_load_n(&sparsifier->count, __ATOMIC_RELAXED) - sparsifier->forest_count;
}

/* Replaces the stored entries by their forest and their self-loops. Entries with an id of at least
 * `vertex_count` are discarded. */
bool msti_reduce_entries(msti_sparsifier *sparsifier, size_t vertex_count);

/* Replaces each stored id below `id_count` by new_ids[id]. Reduce before adding more entries. */
void msti_relabel_stored_entries(msti_sparsifier *sparsifier, const uint32_t *new_ids,
                                 size_t id_count);

static inline msti_key_encoding msti_get_sparsifier_encoding(const msti_sparsifier *sparsifier) {
    return (msti_key_encoding){sparsifier->options.is_real, sparsifier->options.maximum, false};
}

static inline mst_edge msti_get_stored_entry(const msti_sparsifier *sparsifier, size_t index) {
    uint64_t pair = sparsifier->pairs[index];
    msti_key_encoding encoding = msti_get_sparsifier_encoding(sparsifier);
    return (mst_edge){
        pair >> 32, (uint32_t)pair, {.bits = msti_decode_key(sparsifier->keys[index], encoding)}};
}
