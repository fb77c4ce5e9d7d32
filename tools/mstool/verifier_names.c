#include "verifier_names.h"

#include <stdlib.h>
#include <string.h>

#include "../verifier/protocol.h"
#include "messages.h"

enum { MAX_SHOWN_BYTES = 60 };

static size_t get_name_count(const mst_names *names) {
    return mst_names_get_strings(names)->count;
}

bool store_names(file_names *file, const mst_names *names, const uint32_t *keys) {
    mst_names_free(file->names);
    free(file->keys);
    *file = (file_names){mst_names_retain(names), nullptr};
    if (!keys) return true;
    file->keys = calloc(get_name_count(names) + 1, sizeof *keys);
    if (file->keys) memcpy(file->keys, keys, get_name_count(names) * sizeof *keys);
    return file->keys != nullptr;
}

void free_verifier_names(verifier_names *names) {
    store_names(&names->graph, nullptr, nullptr);
    store_names(&names->forest, nullptr, nullptr);
}

static bool parse_number(const char *name, size_t length, uint64_t *number) {
    *number = 0;
    for (size_t i = 0; i < length; i++)
        if (name[i] < '0' || name[i] > '9' || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, name[i] - '0', number))
            return false;
    return length == 1 || *name != '0';
}

int create_id_map(const verifier_names *names, const file_names *file, const char *path,
                  id_map *map) {
    *map = (id_map){};
    if (!file->names || (file == &names->graph && !file->keys)) return STATUS_OK;
    const mst_names *graph_names = names->graph.names;
    size_t name_count = map->count = get_name_count(file->names);
    for (size_t i = 0; file->keys && i < name_count; i++)
        if (file->keys[i] >= map->count) map->count = (size_t)file->keys[i] + 1;
    map->ids = calloc(map->count + 1, sizeof *map->ids);
    if (!map->ids) return print_error(STATUS_FAILED, "%s: out of memory", path);
    for (size_t i = 0; i < name_count; i++) {
        uint64_t *id = &map->ids[file->keys ? file->keys[i] : i];
        size_t length = 0;
        const char *name = mst_names_get_name(file->names, i, &length);
        if (file == &names->graph)
            *id = i;
        else if (graph_names && !mst_names_find_id(graph_names, name, length, id))
            *id = get_name_count(graph_names) + i;
        else if (!graph_names && !parse_number(name, length, id))
            return print_error(
                STATUS_FAILED, "%s: vertex '%.*s' is a name, but the graph's vertices are numbers",
                path, length < MAX_SHOWN_BYTES ? (int)length : MAX_SHOWN_BYTES, name);
    }
    return STATUS_OK;
}

/* Returns null if `id` has no name. */
static const char *find_name(const verifier_names *names, uint64_t id, size_t *length) {
    if (!names->graph.names) return nullptr;
    size_t graph_count = get_name_count(names->graph.names);
    if (id < graph_count) return mst_names_get_name(names->graph.names, id, length);
    if (!names->forest.names) return nullptr;
    return mst_names_get_name(names->forest.names, id - graph_count, length);
}

/* Replaces the id that starts at `digits` by its name, and returns the end of the result. */
static char *insert_name(const verifier_names *names, char *digits, const char *buffer_end) {
    char *digits_end = nullptr;
    size_t length = 0;
    const char *name = find_name(names, strtoull(digits, &digits_end, 10), &length);
    if (!name) return digits_end;
    char text[MAX_SHOWN_BYTES + sizeof "'...'"];
    bool is_cut = length > MAX_SHOWN_BYTES;
    length = (size_t)snprintf(text, sizeof text, "'%.*s%s'", is_cut ? MAX_SHOWN_BYTES : (int)length,
                              name, is_cut ? "..." : "");
    size_t rest_bytes = strlen(digits_end) + 1;
    if (length + rest_bytes > (size_t)(buffer_end - digits)) return digits_end;
    memmove(digits + length, digits_end, rest_bytes);
    memcpy(digits, text, length);
    return digits + length;
}

void insert_names(const verifier_names *names, char *text, size_t size) {
    for (char *next = text; (next = strstr(next, EDGE_PREFIX));) {
        next = insert_name(names, next + strlen(EDGE_PREFIX), text + size);
        next = insert_name(names, next + strspn(next, ", "), text + size);
    }
}

void write_vertex_json(json_writer *json, const char *key, const verifier_names *names,
                       uint64_t id) {
    char text[MST_MAX_NAME_BYTES + 1];
    size_t length = 0;
    const char *name = find_name(names, id, &length);
    if (!name) {
        json_write_uint64(json, key, id);
        return;
    }
    memcpy(text, name, length);
    text[length] = '\0';
    json_write_string(json, key, text);
}
