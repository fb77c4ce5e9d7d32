#include "pipeline/vertex_reader.h"

#include <stdlib.h>

#include "io/formats/read.h"
#include "io/formats/table/sample.h"
#include "io/formats/table/vertex_rows.h"
#include "io/stream/container.h"

#define SECOND_VERTEX_MESSAGE                                                                      \
    "the second field may be a vertex too; list one vertex on each line, or name every column"

typedef struct {
    msti_error *error;
    const mst_names *names;
    uint64_t *ids;
    size_t count;
    size_t capacity;
    size_t member_count;
    size_t header_field_count; /* 0 without a header */
    /* The rows whose second field has no header, and those in which it may be a vertex. */
    size_t unnamed_field_count;
    size_t unnamed_vertex_count;
    msti_error parse_error;
} id_list;

static bool append_id(id_list *list, uint64_t id) {
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 16;
        uint64_t *ids = msti_realloc(list->error, list->ids, capacity, sizeof *ids);
        if (!ids) return false;
        list->ids = ids;
        list->capacity = capacity;
    }
    list->ids[list->count++] = id;
    return true;
}

static bool append_pairs(void *state, const msti_edge_batch *batch) {
    id_list *list = state;
    if (!batch) list->count = 0;
    for (size_t i = 0; batch && i < batch->count; i++)
        if (!append_id(list, batch->entries[i].u) || !append_id(list, batch->entries[i].v))
            return false;
    return true;
}

/* An unnamed first column is the index of pandas or R, which has row numbers or the vertices. */
static bool select_vertex_column(void *state, msti_cursor *cursor, msti_span header, char separator,
                                 size_t *vertex_column) {
    id_list *list = state;
    if (msti_is_empty(header)) return true;
    list->header_field_count = msti_analyze_row(header, separator).field_count;
    if (!msti_is_empty(msti_get_field(header, separator, 0))) return true;
    *vertex_column = 1;
    if (list->header_field_count == 2 &&
        msti_is_one_of(msti_get_field(header, separator, 1), MSTI_VERTEX_COLUMN_NAMES))
        return true;
    return msti_set_line_error(cursor, 0,
                               "the first column has no name, so it may be a row index; name it if "
                               "it has the vertices, or delete it");
}

static bool append_row(void *state, msti_cursor *cursor, uint64_t id, msti_span record,
                       char separator) {
    id_list *list = state;
    uint64_t second_id = 0;
    if (msti_analyze_row(record, separator).width > MSTI_MAX(list->header_field_count, 1)) {
        list->unnamed_field_count++;
        list->unnamed_vertex_count +=
            msti_parse_vertex(list->names, msti_get_field(record, separator, 1), &second_id);
    }
    /* R's write.table has no header field above its row numbers. */
    if (list->unnamed_vertex_count > 0 && list->header_field_count > 0)
        return msti_set_line_error(cursor, 0, SECOND_VERTEX_MESSAGE);
    return append_id(list, id);
}

static void read_member(void *state, const msti_member *member) {
    id_list *list = state;
    msti_cursor cursor = {.input = member->input, .error = &list->parse_error};
    msti_vertex_row_visitor visitor = {.names = list->names,
                                       .visit_header = select_vertex_column,
                                       .visit_row = append_row,
                                       .state = list};
    if (list->member_count++ == 0) msti_visit_vertex_rows(&cursor, &visitor);
}

static bool read_vertex_list(const char *path, id_list *list) {
    msti_visitor visitor = {.visit = read_member, .state = list};
    if (!msti_visit_members(path, &visitor, list->error)) return false;
    if (list->member_count != 1)
        return msti_set_input_error(list->error, 0, "the archive contains %zu files instead of one",
                                    list->member_count);
    if (msti_has_error(&list->parse_error))
        return msti_set_error_code(list->error, msti_get_error_code(&list->parse_error), "%s",
                                   list->parse_error.message);
    if (list->unnamed_vertex_count > 0 && list->unnamed_vertex_count == list->unnamed_field_count)
        return msti_set_input_error(list->error, 0, SECOND_VERTEX_MESSAGE);
    return true;
}

static bool read_known_edges(msti_runtime *runtime, const char *path, msti_read_options options,
                             msti_sink sink) {
    options.has_known_vertices = true;
    msti_file_info file = {};
    options.user.format = "edgelist";
    sink.pool = runtime->pool;
    bool ok = msti_read_graph(path, &options, &sink, &file, &runtime->error);
    for (unsigned i = 0; ok && options.is_pair_list && i < file.warning_count; i++)
        msti_emit_warning(runtime, path, file.warnings[i], file.warning_hints[i]);
    msti_clear_file_info(&file);
    return ok;
}

bool msti_read_vertices(msti_runtime *runtime, const char *path, const mst_names *names,
                        size_t column_count, uint64_t **ids, size_t *row_count) {
    id_list list = {.error = &runtime->error, .names = names};
    msti_read_options options = {
        .user.unweighted = true, .known_names = names, .is_pair_list = true};
    msti_sink sink = {.observe = append_pairs, .state = &list};
    bool ok = column_count == 1 ? read_vertex_list(path, &list)
                                : read_known_edges(runtime, path, options, sink);
    if (!ok) free(list.ids);
    *ids = ok ? list.ids : nullptr;
    *row_count = ok ? list.count / column_count : 0;
    return ok;
}

bool msti_visit_edge_rows(msti_runtime *runtime, const char *path, const mst_read_options *options,
                          const mst_names *names, bool is_real,
                          bool (*observe_row)(void *state, msti_span record, char separator,
                                              const mst_edge *entry),
                          void *state) {
    msti_read_options read_options = {
        .user = *options, .known_names = names, .has_real_weights = is_real};
    return read_known_edges(runtime, path, read_options,
                            (msti_sink){.observe_row = observe_row, .state = state});
}
