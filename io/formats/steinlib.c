/* SteinLib's STP format, and its subset in the PACE 2018 challenge: the graph and its terminals.
 * A line's keyword identifies it in any section, so the lines can be parsed in parallel. */
#include <stdlib.h>

#include "io/formats/format.h"
#include "io/formats/labels.h"
#include "io/parse/fields.h"
#include "io/parse/text.h"

enum { MARK_END = MSTI_FIRST_FORMAT_MARK, MARK_PRIZE };

typedef struct {
    pthread_mutex_t lock;
    msti_error *error;
    msti_vertex_data *data;
    size_t capacity;
    uint64_t listed_count; /* without a root, and with the vertices that have a prize */
    uint64_t declared_count;
} terminal_list;

static bool add_terminal(terminal_list *list, uint64_t id) {
    msti_vertex_data *data = list->data;
    uint64_t *terminals = msti_grow_array(list->error, data->terminals, &list->capacity,
                                          data->terminal_count + 1, sizeof *terminals);
    if (!terminals) return false;
    data->terminals = terminals;
    terminals[data->terminal_count++] = id;
    return true;
}

static bool parse_terminal_line(msti_chunk *chunk, msti_span keyword, msti_span value) {
    terminal_list *list = *(terminal_list *const *)chunk->layout->format_state;
    uint64_t number = 0;
    bool is_count = msti_is_one_of(keyword, "Terminals");
    if (is_count && !msti_parse_uint64(value, &number))
        return msti_set_chunk_error(chunk, 0, "'Terminals' needs their number");
    if (!is_count && !msti_parse_id(chunk, value, 1, chunk->layout->row_count, &number))
        return false;
    bool ok = true;
    pthread_mutex_lock(&list->lock);
    list->listed_count += msti_is_one_of(keyword, "T TP");
    if (is_count)
        list->declared_count += number;
    else if (msti_is_one_of(keyword, "TP"))
        msti_set_mark(chunk, MARK_PRIZE);
    else
        ok = add_terminal(list, number);
    pthread_mutex_unlock(&list->lock);
    return ok;
}

static bool parse_line(msti_chunk *chunk, msti_span line) {
    msti_span keyword = msti_next_token(&line);
    if (msti_is_one_of(keyword, "E A")) return msti_parse_entry(chunk, line);
    if (msti_is_one_of(keyword, "T TP Root RootP Terminals"))
        return parse_terminal_line(chunk, keyword, msti_next_token(&line));
    if (msti_is_one_of(keyword, "Nodes"))
        return msti_set_chunk_error(chunk, 0, "a second graph section; a file has one graph");
    if (msti_is_one_of(keyword, "END EOF")) msti_set_mark(chunk, MARK_END);
    return true;
}

/* Consumes the lines up to the first edge, or to the end of the graph section. */
static bool read_header(msti_reader *reader) {
    msti_cursor *cursor = &reader->cursor;
    uint64_t vertex_count = UINT64_MAX;
    uint64_t edge_count = 0;
    bool has_edge_count = false;
    bool is_in_graph = false;
    msti_span line;
    for (;; msti_skip_line(cursor)) {
        if (!msti_peek_line(cursor, "#", &line)) return false;
        if (msti_is_empty(line))
            return msti_set_file_error(reader, 0, "the graph has no edge list");
        msti_span rest = line;
        msti_span keyword = msti_next_token(&rest);
        msti_span value = msti_next_token(&rest);
        if (msti_is_one_of(keyword, "SECTION")) {
            if (msti_is_one_of(value, "Terminals"))
                return msti_set_line_error(cursor, 0, "the terminals must follow the graph");
            is_in_graph = msti_is_one_of(value, "Graph");
        }
        if (!is_in_graph) continue;
        if (msti_is_one_of(keyword, "E A END")) break;
        if (!msti_is_one_of(keyword, "Nodes Edges Arcs")) continue;
        uint64_t count = 0;
        if (!msti_parse_uint64(value, &count) || count > INT64_MAX)
            return msti_set_line_error(cursor, 0, "'%.*s' needs their number",
                                       MSTI_SPAN_EXCERPT(keyword));
        has_edge_count |= !msti_is_one_of(keyword, "Nodes");
        if (msti_is_one_of(keyword, "Nodes"))
            vertex_count = count;
        else
            edge_count += count;
    }
    if (vertex_count == UINT64_MAX || !has_edge_count)
        return msti_set_line_error(cursor, 0, "the graph section must start with Nodes and Edges");
    reader->layout.is_weighted = msti_count_tokens(line) != 3;
    msti_declare_graph(reader, vertex_count, edge_count,
                       (char)(msti_starts_with(line, "END") ? 'E' : *line.begin));
    return true;
}

static int compare_ids(const void *left, const void *right) {
    uint64_t left_id = *(const uint64_t *)left;
    uint64_t right_id = *(const uint64_t *)right;
    return (left_id > right_id) - (left_id < right_id);
}

/* Threads add the terminals in any order, and the root may be among them. */
static void sort_terminals(msti_vertex_data *data) {
    if (data->terminal_count == 0) return;
    qsort(data->terminals, data->terminal_count, sizeof *data->terminals, compare_ids);
    size_t count = 1;
    for (size_t i = 1; i < data->terminal_count; i++)
        if (data->terminals[i] != data->terminals[count - 1])
            data->terminals[count++] = data->terminals[i];
    data->terminal_count = count;
}

static bool read_steinlib(msti_reader *reader) {
    if (reader->options->partition_count > 1)
        return msti_set_file_error(reader, 0,
                                   "a SteinLib file cannot be partitioned among ranks; convert it "
                                   "first, with 'mstool convert FILE OUT.mtx'");
    if (!read_header(reader)) return false;
    terminal_list terminals = {.lock = PTHREAD_MUTEX_INITIALIZER,
                               .error = reader->cursor.input->error,
                               .data = &reader->info->vertex_data};
    reader->layout.has_fast_path = true;
    reader->layout.parse_line = parse_line;
    reader->layout.format_state = &(terminal_list *){&terminals};
    bool ok = msti_parse_text(reader);
    reader->layout.format_state = nullptr;
    if (!ok) return false;
    const uint64_t *marks = reader->stats.marks;
    if (!marks[MARK_END])
        return msti_set_file_error(reader, 0, "the graph section has no END; it may be truncated");
    if (terminals.listed_count < terminals.declared_count)
        return msti_set_file_error(reader, 0,
                                   "the file declares %" PRIu64 " terminals, but lists %" PRIu64
                                   "; it may be truncated",
                                   terminals.declared_count, terminals.listed_count);
    if (marks[MARK_PRIZE])
        msti_add_warning(reader->info, 0,
                         "the vertices with a prize (line %" PRIu64 ") are not terminals",
                         marks[MARK_PRIZE]);
    sort_terminals(terminals.data);
    return true;
}

static msti_match probe_steinlib(const msti_probe *probe, bool is_named) {
    msti_span line = probe->first_line;
    msti_span keyword = msti_next_token(&line);
    msti_span name = msti_next_token(&line);
    bool is_section = msti_is_one_of(keyword, "SECTION") && msti_is_empty(msti_trim_span(line)) &&
                      msti_is_one_of(name, "Graph Comment Comments");
    return is_section || msti_is_one_of(keyword, "33D32945") ? MSTI_MATCH_SIGNATURE
                                                             : MSTI_MATCH_NONE;
}

const msti_format msti_steinlib_format = {
    .name = "stp", .probe = probe_steinlib, .read = read_steinlib};
