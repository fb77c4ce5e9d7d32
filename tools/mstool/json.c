#include "json.h"

#include <inttypes.h>
#include <string.h>

#include "text_table.h"

void json_write_key(json_writer *json, const char *key) {
    if (json->needs_comma) fputs(", ", json->stream);
    if (key) fprintf(json->stream, "\"%s\": ", key);
    json->needs_comma = true;
}

void json_open_container(json_writer *json, const char *key, char bracket) {
    json_write_key(json, key);
    fputc(bracket, json->stream);
    json->depth++;
    json->needs_comma = false;
}

void json_close_container(json_writer *json, char bracket) {
    fputc(bracket, json->stream);
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0) fputc('\n', json->stream);
}

void json_write_string(json_writer *json, const char *key, const char *text) {
    /* The bytes that mst_make_printable replaces are those that need a \u escape. */
    char printable[MST_MAX_NAME_BYTES + 1];
    snprintf(printable, sizeof printable, "%s", text);
    mst_make_printable(printable);
    json_write_key(json, key);
    fputc('"', json->stream);
    for (size_t i = 0; printable[i]; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (printable[i] == text[i])
            fprintf(json->stream, byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
        else if (byte == 0xc2 && (text[i + 1] & 0xe0) == 0x80) /* a C1 control character */
            fprintf(json->stream, "\\u%04x", (unsigned char)text[++i]);
        else
            fprintf(json->stream, "\\u%04x", byte < 0x80 ? byte : 0xfffd);
    }
    fputc('"', json->stream);
}

void json_write_number(json_writer *json, const char *key, const char *text) {
    json_write_key(json, key);
    if (!text || !*text)
        fputs("null", json->stream);
    else
        fprintf(json->stream, strchr(text, 'n') ? "\"%s\"" : "%s", text);
}

void json_write_uint64(json_writer *json, const char *key, uint64_t value) {
    json_write_key(json, key);
    fprintf(json->stream, "%" PRIu64, value);
}

void json_write_bool(json_writer *json, const char *key, bool value) {
    json_write_key(json, key);
    fputs(value ? "true" : "false", json->stream);
}

void json_write_vertex(json_writer *json, const char *key, const mst_graph *graph, uint64_t id) {
    cell_text cell;
    if (mst_graph_get_names(graph))
        json_write_string(json, key, format_vertex(graph, id, &cell));
    else
        json_write_uint64(json, key, id);
}

void json_write_edge(json_writer *json, const char *key, const mst_graph *graph, mst_edge edge) {
    cell_text cell;
    json_open_container(json, key, '{');
    json_write_vertex(json, "u", graph, edge.u);
    json_write_vertex(json, "v", graph, edge.v);
    json_write_number(json, "weight", format_weight(graph, edge.weight, &cell));
    json_close_container(json, '}');
}

void json_write_edges(json_writer *json, const char *key, const mst_graph *graph,
                      const mst_edge *edges, size_t edge_count) {
    json_open_container(json, key, '[');
    for (size_t i = 0; i < edge_count; i++)
        json_write_edge(json, nullptr, graph, edges[i]);
    json_close_container(json, ']');
}
