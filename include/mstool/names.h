/* Vertex names. A named graph is an ordinary graph whose ids are the ranks of its names in byte
 * order, from 0. A name is 1 to MST_MAX_NAME_BYTES bytes of UTF-8, without a NUL. */
#ifndef MSTOOL_NAMES_H
#define MSTOOL_NAMES_H

#include "types.h"

MST_BEGIN_DECLARATIONS

enum { MST_MAX_NAME_BYTES = 1 << 16 };

/* Strings on the host, in the layout of Arrow's large strings: string i is the bytes from
 * offsets[i] up to offsets[i + 1], and has no terminator. */
typedef struct {
    size_t count;
    const uint64_t *offsets; /* count + 1 */
    const char *bytes;
} mst_strings;

/* An immutable, sorted set of names. It is reference-counted, may outlive its context, and may be
 * shared among threads. */
typedef struct mst_names mst_names;

/* Sets *names to the distinct strings of all `chunks`, and ids[i] to the id of string i of their
 * concatenation. The caller frees *names, which is NULL on failure. A string that is not a valid
 * name is MST_BAD_INPUT. */
mst_status mst_rank_names(mst_context *context, const mst_strings *chunks, size_t chunk_count,
                          uint32_t *ids, mst_names **names);
/* Returns a new reference to `names`, which the caller frees. Both functions accept NULL. */
mst_names *mst_names_retain(const mst_names *names);
void mst_names_free(mst_names *names);

/* Returns all names, indexed by id. They are valid as long as `names`. */
const mst_strings *mst_names_get_strings(const mst_names *names);
/* Returns the name of `id` and sets *length, or returns NULL if `id` is out of range. */
const char *mst_names_get_name(const mst_names *names, uint64_t id, size_t *length);
/* Returns false if the `length` bytes of `name` are not among `names`. */
bool mst_names_find_id(const mst_names *names, const char *name, size_t length, uint64_t *id);

/* Returns NULL if the vertices are numbers. The result is valid as long as `graph`. */
const mst_names *mst_graph_get_names(const mst_graph *graph);
/* Names the vertices of a graph that has no names yet, and whose ids are all below the number of
 * `names`. The graph takes its own reference. Call it before solving. */
mst_status mst_graph_set_names(mst_graph *graph, const mst_names *names);

/* Converts `text`, such as a command-line argument, to an id. In a named graph it must be one of
 * the names. Otherwise it must be a non-negative integer, which is not checked against the graph.
 * Any other text is MST_BAD_ARGUMENT. */
mst_status mst_graph_parse_vertex(const mst_graph *graph, const char *text, uint64_t *id);

/* Reads a delimited table whose first `column_count` columns, 1 or 2, are vertices of `graph` as
 * for mst_graph_parse_vertex. It may have a header. Sets *ids to `column_count` ids for each of the
 * *row_count rows, in file order. The caller passes *ids to free(). "-" is standard input. */
mst_status mst_graph_read_vertices(const mst_graph *graph, const char *path, size_t column_count,
                                   uint64_t **ids, size_t *row_count);

/* Returns the ids of the terminals that the graph's file lists, as SteinLib files do, and sets
 * *count, which is 0 if it lists none. They are valid as long as `graph`. */
const uint64_t *mst_graph_get_terminals(const mst_graph *graph, size_t *count);

MST_END_DECLARATIONS
#endif
