/* Writes GeoJSON (RFC 7946): a FeatureCollection with a line for each edge. */
#include <math.h>

#include "io/write/escape.h"
#include "io/write/properties.h"
#include "io/write/wkt.h"

static bool is_geometry_column(const msti_property *property) {
    return property->name && property->type == MSTI_PROPERTY_STRING &&
           msti_is_one_of(msti_make_span(property->name), "geometry geom the_geom wkt");
}

static void print_header(msti_block *block, const msti_writer_state *state) {
    msti_append_string(block, "{\"type\":\"FeatureCollection\",\"features\":[");
}

static void print_vertex(msti_block *block, const msti_writer_state *state, uint64_t id) {
    if (state->attributes.names)
        msti_append_json_string(block, msti_get_name(state->attributes.names, id));
    else
        msti_append_uint64(block, id);
}

/* JSON has no infinity, so that is a string, as in every other JSON output. */
static void print_weight(msti_block *block, mst_weight weight, bool is_real) {
    if (is_real && isinf(weight.real))
        msti_append_string(block, weight.real < 0 ? "\"-inf\"" : "\"inf\"");
    else
        msti_append_weight(block, weight, is_real);
}

/* Prints the columns of `row` as properties, apart from its first line in WKT, which it returns. */
static msti_span print_columns(msti_block *block, const msti_writer_state *state,
                               const msti_source_row *row) {
    const msti_property *properties = state->format_state;
    const char *cursor = row->text;
    msti_span geometry = {};
    for (size_t column = 0; column < state->attributes.rows->column_count; column++) {
        const msti_property *property = &properties[column];
        msti_span cell = msti_next_source_cell(&cursor);
        if (!property->name) continue;
        if (!geometry.begin && is_geometry_column(property)) {
            if (msti_is_wkt_line(cell)) geometry = cell;
            if (geometry.begin || msti_is_empty(cell)) continue;
        }
        msti_append_char(block, ',');
        msti_append_json_string(block, msti_make_span(property->name));
        msti_append_char(block, ':');
        if (msti_is_empty(cell))
            msti_append_string(block, "null");
        else if (property->type == MSTI_PROPERTY_STRING)
            msti_append_json_string(block, cell);
        else
            msti_append_span(block, cell);
    }
    return geometry;
}

/* Returns true if the position of `id` is not a valid longitude and latitude. */
static bool print_position(msti_block *block, const msti_writer_state *state, uint64_t id) {
    msti_point point = {};
    if (!msti_find_position(state, id, &point)) {
        char vertex[MSTI_VERTEX_TEXT_BYTES];
        msti_set_error_with_hints(
            state->host->error, MST_BAD_INPUT,
            state->attributes.positions ? 0 : MST_HINT_COORDINATES, 0,
            "there are no coordinates for vertex %s%s",
            msti_format_vertex(state->attributes.names, msti_get_input_id(state, id), vertex),
            state->attributes.rows ? ", and its edge has no LINESTRING in a column 'geometry'"
                                   : "");
    }
    msti_append_char(block, '[');
    msti_append_double(block, point.x);
    msti_append_char(block, ',');
    msti_append_double(block, point.y);
    msti_append_char(block, ']');
    return !msti_is_valid_longitude_latitude(point);
}

static void print_geometry(msti_block *block, const msti_writer_state *state, mst_edge edge,
                           msti_span wkt) {
    bool is_projected = false;
    if (!wkt.begin) {
        msti_append_string(block, "{\"type\":\"LineString\",\"coordinates\":[");
        is_projected = print_position(block, state, edge.u);
        msti_append_char(block, ',');
        is_projected |= print_position(block, state, edge.v);
        msti_append_string(block, "]}");
    } else if (!msti_append_wkt_as_geojson(block, wkt, &is_projected)) {
        msti_set_input_error(state->host->error, 0, "the geometry '%.*s' is not valid WKT",
                             MSTI_SPAN_EXCERPT(wkt));
    }
    bool *flag = state->attributes.is_projected;
    if (is_projected && !__atomic_load_n(flag, __ATOMIC_RELAXED))
        __atomic_store_n(flag, true, __ATOMIC_RELAXED);
}

static void print_edge(msti_block *block, const msti_writer_state *state, size_t index,
                       mst_edge edge, const msti_source_row *row) {
    if (index > 0) msti_append_char(block, ',');
    msti_append_string(block, "\n{\"type\":\"Feature\",\"properties\":{\"u\":");
    print_vertex(block, state, edge.u);
    msti_append_string(block, ",\"v\":");
    print_vertex(block, state, edge.v);
    msti_append_string(block, ",\"weight\":");
    print_weight(block, edge.weight, state->source->is_real);
    msti_span wkt = row ? print_columns(block, state, row) : (msti_span){};
    msti_append_string(block, "},\"geometry\":");
    print_geometry(block, state, edge, wkt);
    msti_append_char(block, '}');
}

const msti_writer msti_geojson_writer = {.extension = "geojson",
                                         .has_attributes = true,
                                         .has_positions = true,
                                         .requires_positions = true,
                                         .prepare = msti_prepare_properties,
                                         .print_header = print_header,
                                         .print_edge = print_edge,
                                         .footer = "\n]}\n",
                                         .release = msti_release_properties};
