/* Stores received entries in memory or, if they are too many, in a temporary file. */
#pragma once

#include <stdio.h>

#include "edge_list.h"
#include "protocol.h"
#include "vertices.h"

enum { CHUNK_EDGES = 2048 };

typedef struct {
    mst_edge *entries; /* null once they are in `file` */
    size_t capacity;
    FILE *file;
    size_t count;
    size_t integer_count; /* the entries with integer weights, which precede any real ones */

    /* How read_chunk transforms the entries. */
    uint64_t *id_map; /* replaces each id below `id_map_count` */
    size_t id_map_count;
    uint64_t u_offset; /* added to the ids, modulo 2^64 */
    uint64_t v_offset;
    bool drop_zeros;
} entry_spool;

/* Reads the entries that follow `header`. They stay in memory while `spool` needs at most
 * `max_bytes`. */
void receive_batch(entry_spool *spool, message_header header, uint64_t max_bytes);

/* Reads the `count` elements of `spool->id_map`. */
void receive_id_map(entry_spool *spool, size_t count);

static inline bool has_real_weights(const entry_spool *spool) {
    return spool->integer_count < spool->count;
}

/* Appends to `list` the CHUNK_EDGES entries from `offset`, or all that remain. It adds their ids to
 * `vertices`, and puts the smaller index first. */
void read_chunk(const entry_spool *spool, size_t offset, vertex_map *vertices, edge_list *list);
