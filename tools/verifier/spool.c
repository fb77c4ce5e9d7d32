#include "spool.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "channel.h"

/* /tmp is often in memory. */
static const char *get_temp_directory() {
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/var/tmp";
}

[[noreturn]] static void exit_with_file_error() {
    exit_with_error("the entries exceed its memory, and a temporary file in %s failed: %s; TMPDIR "
                    "sets the directory",
                    get_temp_directory(), strerror(errno));
}

static void write_entries(entry_spool *spool, const mst_edge *entries, size_t count) {
    if (count > 0 && fwrite(entries, sizeof *entries, count, spool->file) != count)
        exit_with_file_error();
}

static void move_to_file(entry_spool *spool) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/mstool-XXXXXX", get_temp_directory());
    int descriptor = mkstemp(path);
    if (descriptor < 0 || unlink(path) != 0) exit_with_file_error();
    spool->file = fdopen(descriptor, "w");
    if (!spool->file) exit_with_file_error();
    setvbuf(spool->file, nullptr, _IONBF, 0);
    write_entries(spool, spool->entries, spool->count);
    free(spool->entries);
    spool->entries = nullptr;
}

static size_t get_chunk_count(size_t remaining_count) {
    return remaining_count < CHUNK_EDGES ? remaining_count : CHUNK_EDGES;
}

void receive_batch(entry_spool *spool, message_header header, uint64_t max_bytes) {
    if (header.edge_count == 0) {
        free(spool->entries);
        if (spool->file) fclose(spool->file);
        *spool = (entry_spool){};
    }
    size_t end = spool->count + header.edge_count;
    if (!spool->file && end > max_bytes / sizeof(mst_edge)) move_to_file(spool);
    if (!spool->file && end > spool->capacity) {
        spool->capacity = end + end / 2;
        spool->entries = resize_array(spool->entries, spool->capacity, sizeof(mst_edge));
    }
    bool real = header.real || has_real_weights(spool);
    while (spool->count < end) {
        mst_edge buffer[CHUNK_EDGES];
        mst_edge *entries = spool->file ? buffer : spool->entries + spool->count;
        size_t count = get_chunk_count(end - spool->count);
        receive_bytes(entries, count * sizeof *entries);
        for (size_t i = 0; real && !header.real && i < count; i++)
            entries[i].weight.real = (double)entries[i].weight.integer;
        if (spool->file) write_entries(spool, entries, count);
        spool->count += count;
    }
    if (!real) spool->integer_count = end;
}

void receive_id_map(entry_spool *spool, size_t count) {
    if (count == 0) return;
    spool->id_map = allocate_array(count, sizeof *spool->id_map);
    spool->id_map_count = count;
    receive_bytes(spool->id_map, count * sizeof *spool->id_map);
}

static uint64_t map_id(const entry_spool *spool, uint64_t id) {
    return id < spool->id_map_count ? spool->id_map[id] : id;
}

void read_chunk(const entry_spool *spool, size_t offset, vertex_map *vertices, edge_list *list) {
    mst_edge buffer[CHUNK_EDGES];
    const mst_edge *entries = spool->file ? buffer : spool->entries + offset;
    size_t count = get_chunk_count(spool->count - offset);
    size_t size = count * sizeof *buffer;
    if (spool->file &&
        pread(fileno(spool->file), buffer, size, (off_t)(offset * sizeof *buffer)) != (ssize_t)size)
        exit_with_file_error();
    list->real = has_real_weights(spool);
    indexed_edge *output = list->edges + list->count;
    for (size_t i = 0; i < count; i++) {
        /* The endpoints of a dropped zero remain vertices. */
        uint32_t u = get_vertex_index(vertices, map_id(spool, entries[i].u) + spool->u_offset);
        uint32_t v = get_vertex_index(vertices, map_id(spool, entries[i].v) + spool->v_offset);
        mst_weight weight = entries[i].weight;
        if (list->real && offset + i < spool->integer_count) weight.real = (double)weight.integer;
        if (spool->drop_zeros && (list->real ? weight.real == 0 : weight.integer == 0)) continue;
        *output++ = (indexed_edge){u < v ? u : v, u < v ? v : u, weight};
    }
    list->count = (size_t)(output - list->edges);
}
