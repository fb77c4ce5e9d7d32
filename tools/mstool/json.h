/* A streaming JSON writer that puts each top-level object on one line. `key` is null for a
 * top-level object and for an array element. */
#pragma once

#include <stdio.h>

#include "mstool.h"

typedef struct {
    FILE *stream;
    unsigned depth;
    bool needs_comma;
} json_writer;

/* `bracket` is one of "{[" to open and one of "}]" to close. */
void json_open_container(json_writer *json, const char *key, char bracket);
void json_close_container(json_writer *json, char bracket);

/* Writes the separator and `key`, after which the caller writes a value to the stream. */
void json_write_key(json_writer *json, const char *key);

/* Bytes of `text` that are not UTF-8 become U+FFFD. */
void json_write_string(json_writer *json, const char *key, const char *text);
/* `text` is a formatted number; "inf" and "nan" become strings, and null or "" becomes null. */
void json_write_number(json_writer *json, const char *key, const char *text);
void json_write_uint64(json_writer *json, const char *key, uint64_t value);
void json_write_bool(json_writer *json, const char *key, bool value);

/* A vertex of `graph` is a string if it has a name. An edge has the members u, v and weight. */
void json_write_vertex(json_writer *json, const char *key, const mst_graph *graph, uint64_t id);
void json_write_edge(json_writer *json, const char *key, const mst_graph *graph, mst_edge edge);
void json_write_edges(json_writer *json, const char *key, const mst_graph *graph,
                      const mst_edge *edges, size_t edge_count);
