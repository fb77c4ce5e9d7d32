/* Writes GraphML. A node's id is the vertex's name or number. A name is also the attribute "name",
 * which igraph and Cytoscape display. */
#include <math.h>

#include "io/write/escape.h"
#include "io/write/properties.h"

static void print_text(msti_block *block, const msti_writer_state *state, msti_span text) {
    if (!msti_append_xml_text(block, text))
        msti_set_input_error(state->host->error, 0,
                             "'%.*s' has a control character, which XML cannot represent",
                             MSTI_SPAN_EXCERPT(text));
}

static void print_vertex(msti_block *block, const msti_writer_state *state, uint64_t id) {
    if (state->attributes.names)
        print_text(block, state, msti_get_name(state->attributes.names, id));
    else
        msti_append_uint64(block, id);
}

/* Prints a <key> from the end of its id. */
static void finish_key(msti_block *block, const msti_writer_state *state, const char *domain,
                       const char *name, msti_property_type type) {
    static const char *const type_names[] = {"string", "double", "long"};
    msti_append_string(block, "\" for=\"");
    msti_append_string(block, domain);
    msti_append_string(block, "\" attr.name=\"");
    print_text(block, state, msti_make_span(name));
    msti_append_string(block, "\" attr.type=\"");
    msti_append_string(block, type_names[type]);
    msti_append_string(block, "\"/>\n");
}

static void print_key(msti_block *block, const msti_writer_state *state, const char *domain,
                      const char *name, msti_property_type type) {
    msti_append_string(block, "<key id=\"");
    msti_append_string(block, name);
    finish_key(block, state, domain, name, type);
}

static void print_header(msti_block *block, const msti_writer_state *state) {
    const msti_property *properties = state->format_state;
    msti_append_string(block, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                              "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
    if (state->attributes.names) print_key(block, state, "node", "name", MSTI_PROPERTY_STRING);
    if (state->attributes.positions) {
        print_key(block, state, "node", "x", MSTI_PROPERTY_REAL);
        print_key(block, state, "node", "y", MSTI_PROPERTY_REAL);
    }
    if (state->source->is_weighted)
        print_key(block, state, "edge", "weight",
                  state->source->is_real ? MSTI_PROPERTY_REAL : MSTI_PROPERTY_INTEGER);
    for (size_t i = 0; properties && i < state->attributes.rows->column_count; i++) {
        if (!properties[i].name) continue;
        msti_append_string(block, "<key id=\"c");
        msti_append_uint64(block, i + 1);
        finish_key(block, state, "edge", properties[i].name, properties[i].type);
    }
    msti_append_string(block, "<graph edgedefault=\"undirected\">\n");
}

static void print_vertices(msti_block *block, const msti_writer_state *state, size_t begin,
                           size_t end) {
    for (size_t i = begin; i < end; i++) {
        uint64_t id = msti_get_output_id(state, i);
        msti_append_string(block, "<node id=\"");
        print_vertex(block, state, id);
        msti_append_string(block, "\">");
        if (state->attributes.names) {
            msti_append_string(block, "<data key=\"name\">");
            print_vertex(block, state, id);
            msti_append_string(block, "</data>");
        }
        msti_point point;
        if (msti_find_position(state, id, &point)) {
            msti_append_string(block, "<data key=\"x\">");
            msti_append_double(block, point.x);
            msti_append_string(block, "</data><data key=\"y\">");
            msti_append_double(block, point.y);
            msti_append_string(block, "</data>");
        }
        msti_append_string(block, "</node>\n");
    }
}

static void print_weight(msti_block *block, mst_weight weight, bool is_real) {
    msti_append_string(block, "<data key=\"weight\">");
    if (is_real && isinf(weight.real))
        msti_append_string(block, weight.real < 0 ? "-INF" : "INF");
    else
        msti_append_weight(block, weight, is_real);
    msti_append_string(block, "</data>");
}

static void print_columns(msti_block *block, const msti_writer_state *state,
                          const msti_source_row *row) {
    const msti_property *properties = state->format_state;
    const char *cursor = row->text;
    for (size_t column = 0; column < state->attributes.rows->column_count; column++) {
        msti_span cell = msti_next_source_cell(&cursor);
        if (!properties[column].name || msti_is_empty(cell)) continue;
        msti_append_string(block, "<data key=\"c");
        msti_append_uint64(block, column + 1);
        msti_append_string(block, "\">");
        print_text(block, state, cell);
        msti_append_string(block, "</data>");
    }
}

static void print_edge(msti_block *block, const msti_writer_state *state, size_t index,
                       mst_edge edge, const msti_source_row *row) {
    msti_append_string(block, "<edge source=\"");
    print_vertex(block, state, edge.u);
    msti_append_string(block, "\" target=\"");
    print_vertex(block, state, edge.v);
    msti_append_string(block, "\">");
    if (state->source->is_weighted) print_weight(block, edge.weight, state->source->is_real);
    if (row) print_columns(block, state, row);
    msti_append_string(block, "</edge>\n");
}

const msti_writer msti_graphml_writer = {.extension = "graphml",
                                         .has_attributes = true,
                                         .has_positions = true,
                                         .prepare = msti_prepare_properties,
                                         .print_header = print_header,
                                         .print_vertices = print_vertices,
                                         .print_edge = print_edge,
                                         .footer = "</graph>\n</graphml>\n",
                                         .release = msti_release_properties};
