/* GraphML, GML and Pajek. The program mstool-igraph parses them, which keeps igraph and its license
 * out of the library. tools/verifier/graph_file.h describes its reply. */
#include <stdio.h>
#include <stdlib.h>

#include "io/formats/blocks.h"
#include "io/formats/format.h"
#include "io/formats/labels.h"
#include "io/parse/fields.h"
#include "io/parse/partition.h"
#include "io/parse/record.h"
#include "io/stream/filter_program.h"

#define PROGRAM_NAME "mstool-igraph"

typedef struct {
    msti_span rest; /* of the reply; after the names, the edges */
    uint64_t vertex_count;
    uint64_t edge_count;
    uint64_t *ids; /* of each vertex; null if they count from 1 */
    /* The ids that get a self-loop, so that they are vertices although none are declared. */
    uint64_t *isolated_ids;
    size_t isolated_count;
} graph_reply;

static bool set_reply_error(msti_reader *reader) {
    return msti_set_error(reader->cursor.error, MST_SYSTEM_ERROR,
                          PROGRAM_NAME " sent no valid reply; it may be from another version");
}

/* Past the last string, returns an empty one. */
static msti_span take_string(msti_span *rest) {
    const char *end = msti_find_char(*rest, '\0');
    msti_span string = {rest->begin, end ? end : rest->begin};
    rest->begin = end ? end + 1 : rest->end;
    return string;
}

static mst_edge get_edge(const graph_reply *reply, size_t index) {
    mst_edge edge;
    memcpy(&edge, reply->rest.begin + index * sizeof edge, sizeof edge);
    return edge;
}

static bool parse_summary(msti_reader *reader, graph_reply *reply) {
    if (!msti_equals_ignoring_case(take_string(&reply->rest),
                                   msti_make_span(PROGRAM_NAME " graph 1")))
        return set_reply_error(reader);
    msti_span kind = take_string(&reply->rest);
    msti_span attribute = take_string(&reply->rest);
    uint64_t hints = 0;
    if (msti_is_one_of(kind, "error") && msti_parse_uint64(attribute, &hints)) {
        msti_span message = take_string(&reply->rest);
        return msti_set_file_error(reader, (unsigned)hints, "%.*s",
                                   (int)msti_get_span_length(message), message.begin);
    }
    if (!msti_parse_uint64(take_string(&reply->rest), &reply->vertex_count) ||
        !msti_parse_uint64(take_string(&reply->rest), &reply->edge_count))
        return set_reply_error(reader);
    reader->layout.is_real = msti_is_one_of(kind, "real");
    reader->layout.is_weighted = !msti_is_one_of(kind, "unweighted");
    snprintf(reader->info->weight_column, MSTI_COLUMN_BYTES, "%.*s", MSTI_SPAN_EXCERPT(attribute));
    if (!reader->layout.is_weighted && !msti_is_empty(attribute) &&
        !reader->options->user.unweighted)
        msti_add_warning(reader->info, MST_HINT_WEIGHT_ATTRIBUTE,
                         "every edge weighs 1, and the attribute '%.*s' is ignored",
                         MSTI_SPAN_EXCERPT(attribute));
    return true;
}

/* As in an edge list, the ids are numbers if all are plain integers. */
static bool parse_numeric_ids(msti_span names, graph_reply *reply) {
    for (size_t i = 0; i < reply->vertex_count; i++) {
        msti_span name = take_string(&names);
        if (!msti_parse_uint64(name, &reply->ids[i]) || *name.begin == '+' ||
            (*name.begin == '0' && msti_get_span_length(name) > 1))
            return false;
    }
    return true;
}

/* In a GraphML id, igraph leaves each ampersand as libxml2 passes it, which is "&#38;". */
static msti_span restore_ampersands(msti_span name, char buffer[MSTI_NAME_BUFFER_BYTES]) {
    if (!msti_find_char(name, '&')) return name;
    size_t length = 0;
    while (!msti_is_empty(name) && length < MSTI_NAME_BUFFER_BYTES) {
        buffer[length++] = *name.begin;
        name.begin += msti_starts_with(name, "&#38;") ? strlen("&#38;") : 1;
    }
    return (msti_span){buffer, buffer + length};
}

static bool rank_names(msti_reader *reader, msti_span names, graph_reply *reply) {
    msti_error *error = reader->cursor.input->error;
    msti_labels labels = {.lock = PTHREAD_MUTEX_INITIALIZER};
    msti_label_run run = {};
    uint32_t *ranks = nullptr;
    bool ok = true;
    bool is_graphml = strcmp(reader->info->format, "graphml") == 0;
    char buffer[MSTI_NAME_BUFFER_BYTES];
    while (ok && run.count < reply->vertex_count) {
        msti_span name = take_string(&names);
        ok = msti_append_label(error, &run, is_graphml ? restore_ampersands(name, buffer) : name);
    }
    if (!msti_add_label_run(error, &labels, &run)) ok = false;
    if (ok) ok = msti_rank_labels(reader, &labels, &ranks);
    if (ok && reader->info->vertex_data.names->strings.count != reply->vertex_count)
        ok = set_reply_error(reader);
    for (size_t i = 0; ok && i < reply->vertex_count; i++)
        reply->ids[i] = ranks[i];
    free(ranks);
    msti_free_labels(&labels);
    return ok;
}

static bool find_isolated_vertices(msti_reader *reader, graph_reply *reply) {
    uint64_t *marks =
        msti_calloc(reader->cursor.input->error, reply->vertex_count, sizeof *reply->isolated_ids);
    if (!marks) return false;
    for (size_t i = 0; i < reply->edge_count; i++)
        marks[get_edge(reply, i).u] = marks[get_edge(reply, i).v] = true;
    reply->isolated_ids = marks;
    for (size_t i = 0; i < reply->vertex_count; i++)
        if (!marks[i]) reply->isolated_ids[reply->isolated_count++] = reply->ids[i];
    reader->info->placeholder_count = reply->isolated_count;
    return true;
}

static bool parse_vertices(msti_reader *reader, graph_reply *reply) {
    msti_span names = reply->rest;
    bool has_names = !msti_is_empty(take_string(&reply->rest));
    for (size_t i = 1; has_names && i < reply->vertex_count; i++)
        if (msti_is_empty(take_string(&reply->rest))) return set_reply_error(reader);
    if (msti_get_span_length(reply->rest) / sizeof(mst_edge) != reply->edge_count ||
        reply->vertex_count > INT64_MAX)
        return set_reply_error(reader);
    for (size_t i = 0; i < reply->edge_count; i++)
        if (MSTI_MAX(get_edge(reply, i).u, get_edge(reply, i).v) >= reply->vertex_count)
            return set_reply_error(reader);
    msti_vertex_set *vertices = &reader->info->vertices;
    *vertices = (msti_vertex_set){true, !has_names, reply->vertex_count, 0};
    if (!has_names || reply->vertex_count == 0) return true;
    reply->ids = msti_calloc(reader->cursor.input->error, reply->vertex_count, sizeof *reply->ids);
    if (!reply->ids) return false;
    if (reader->options->user.names || !parse_numeric_ids(names, reply))
        return rank_names(reader, names, reply);
    uint64_t min_id = UINT64_MAX;
    uint64_t max_id = 0;
    for (size_t i = 0; i < reply->vertex_count; i++) {
        min_id = MSTI_MIN(min_id, reply->ids[i]);
        max_id = MSTI_MAX(max_id, reply->ids[i]);
    }
    vertices->first_id = min_id;
    if (min_id <= 1 && max_id - min_id + 1 == reply->vertex_count) return true;
    *vertices = (msti_vertex_set){};
    return find_isolated_vertices(reader, reply);
}

static void fill_block(void *state, msti_chunk *chunk, uint64_t begin, uint64_t end) {
    const graph_reply *reply = state;
    for (uint64_t i = begin; i < MSTI_MIN(end, reply->edge_count); i++) {
        mst_edge edge = get_edge(reply, i);
        edge.u = reply->ids ? reply->ids[edge.u] : edge.u + 1;
        edge.v = reply->ids ? reply->ids[edge.v] : edge.v + 1;
        msti_add_entry(chunk, edge);
    }
    for (uint64_t i = MSTI_MAX(begin, reply->edge_count); i < end; i++) {
        uint64_t id = reply->isolated_ids[i - reply->edge_count];
        msti_add_entry(chunk, (mst_edge){id, id, {.bits = 1}});
    }
}

/* The text is UTF-8 by now, so a declaration of UTF-16 would mislead the XML parser. */
static bool skip_wide_declaration(msti_input *input) {
    enum { MAX_DECLARATION_BYTES = 256 };
    msti_span text;
    if (!msti_peek_input(input, MAX_DECLARATION_BYTES, &text)) return false;
    const char *end = msti_starts_with(text, "<?xml") ? msti_find_char(text, '>') : nullptr;
    for (msti_span rest = {text.begin, end ? end : text.begin}; !msti_is_empty(rest); rest.begin++)
        if (msti_starts_with(rest, "UTF-16"))
            msti_skip_input(input, (size_t)(end + 1 - text.begin));
    return true;
}

static bool read_with_igraph(msti_reader *reader) {
    const mst_read_options *options = &reader->options->user;
    const char *attribute =
        options->unweighted && !options->drop_zeros ? "" : options->weight_attribute;
    const char *argv[] = {PROGRAM_NAME, "read", reader->info->format, attribute, nullptr};
    if (!msti_check_partitionable(reader) || !skip_wide_declaration(reader->cursor.input))
        return false;
    msti_input *output = msti_run_filter_program(
        reader->cursor.input, (char *const *)argv,
        "GraphML, GML and Pajek need it beside mstool or on PATH, from a build with igraph "
        "(Debian: libigraph-dev)");
    if (!output) return false;
    graph_reply reply = {};
    bool ok = msti_peek_input(output, output->size + 1, &reply.rest);
    if (ok) ok = parse_summary(reader, &reply);
    if (ok) ok = parse_vertices(reader, &reply);
    if (ok)
        ok = msti_generate_entries(reader, reply.edge_count + reply.isolated_count, fill_block,
                                   &reply);
    free(reply.ids);
    free(reply.isolated_ids);
    msti_close_input(output);
    return ok;
}

static msti_match probe_graphml(const msti_probe *probe, bool is_named) {
    const char *begin = probe->first_line.begin;
    bool has_tag = msti_starts_with(probe->first_line, "<") &&
                   memmem(begin, (size_t)(probe->text.end - begin), "<graphml", strlen("<graphml"));
    return has_tag ? MSTI_MATCH_SIGNATURE : MSTI_MATCH_NONE;
}

/* Keys such as Creator and Version may precede "graph [". */
static msti_match probe_gml(const msti_probe *probe, bool is_named) {
    enum { MAX_HEADER_LINES = 8 };
    msti_span rest = {probe->first_line.begin, probe->text.end};
    for (size_t i = 0; i < MAX_HEADER_LINES; i++) {
        msti_span line = msti_next_line(&rest, "#");
        if (!msti_starts_with(line, "graph")) continue;
        line = msti_trim_span((msti_span){line.begin + strlen("graph"), line.end});
        if (msti_starts_with(msti_is_empty(line) ? msti_next_line(&rest, "#") : line, "["))
            return MSTI_MATCH_SIGNATURE;
    }
    return MSTI_MATCH_NONE;
}

static msti_match probe_pajek(const msti_probe *probe, bool is_named) {
    msti_span line = probe->first_line;
    return msti_is_one_of(msti_next_token(&line), "*Vertices *Network") ? MSTI_MATCH_SIGNATURE
                                                                        : MSTI_MATCH_NONE;
}

#define DEFINE_IGRAPH_FORMAT(format)                                                               \
    const msti_format msti_##format##_format = {.name = #format,                                   \
                                                .capabilities = MSTI_HAS_ATTRIBUTES,               \
                                                .probe = probe_##format,                           \
                                                .read = read_with_igraph};
DEFINE_IGRAPH_FORMAT(graphml)
DEFINE_IGRAPH_FORMAT(gml)
DEFINE_IGRAPH_FORMAT(pajek)
