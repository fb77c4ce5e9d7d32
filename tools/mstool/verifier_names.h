/* Names in a verification. The verifier knows only ids, so the client translates the entries' keys
 * to the graph's ids, and the ids in the reply back to names. */
#pragma once

#include "json.h"

/* What `on_names` has reported for one file. */
typedef struct {
    mst_names *names; /* null if its vertices are numbers */
    uint32_t *keys;   /* as in mst_read_options.on_names */
} file_names;

typedef struct {
    file_names graph;
    file_names forest; /* of a forest file */
} verifier_names;

/* Copies the arguments of `on_names` to `file`. Returns false if memory runs out. */
bool store_names(file_names *file, const mst_names *names, const uint32_t *keys);
void free_verifier_names(verifier_names *names);

/* For each key of a file's entries, the graph's id. */
typedef struct {
    uint64_t *ids; /* from malloc; null if the entries need no translation */
    size_t count;
} id_map;

/* `file` is one of the members of `names`. A name that the graph lacks gets an id after the
 * graph's. Returns an exit status, and prints an error about `path`. */
int create_id_map(const verifier_names *names, const file_names *file, const char *path,
                  id_map *map);

/* Replaces the ids of each edge in `text`, which has a capacity of `size` bytes, by their names. */
void insert_names(const verifier_names *names, char *text, size_t size);
/* Writes the vertex `id` as a name if it has one, and otherwise as a number. */
void write_vertex_json(json_writer *json, const char *key, const verifier_names *names,
                       uint64_t id);
