#include "io/write/wkt.h"

#include <ctype.h>
#include <math.h>

#include "graph/positions.h"
#include "io/parse/fields.h"
#include "io/write/escape.h"

typedef struct {
    msti_block *block;
    msti_span rest;
    bool is_multi;
    bool has_measure; /* the last number of a point is not a coordinate */
    bool is_projected;
} wkt_parser;

/* Skips whitespace, and then `token` if it is next. */
static bool accept_token(wkt_parser *parser, const char *token) {
    while (!msti_is_empty(parser->rest) && isspace((unsigned char)*parser->rest.begin))
        parser->rest.begin++;
    if (!msti_starts_with(parser->rest, token)) return false;
    parser->rest.begin += strlen(token);
    return true;
}

/* Consumes the text up to the first parenthesis, including that. PostGIS prefixes an SRID. */
static bool parse_type(wkt_parser *parser) {
    if (accept_token(parser, "SRID=")) {
        const char *semicolon = msti_find_char(parser->rest, ';');
        if (semicolon) parser->rest.begin = semicolon + 1;
    }
    parser->is_multi = accept_token(parser, "MULTI");
    if (!accept_token(parser, "LINESTRING")) return false;
    accept_token(parser, "Z");
    parser->has_measure = accept_token(parser, "M");
    return accept_token(parser, "(");
}

static bool convert_point(wkt_parser *parser) {
    double values[4] = {};
    size_t count = 0;
    for (; count < MSTI_LENGTH(values); count++) {
        accept_token(parser, "");
        const char *begin = parser->rest.begin;
        parser->rest.begin += strcspn(begin, " \t\r\n,)");
        if (parser->rest.begin == begin) break;
        if (!msti_parse_double((msti_span){begin, parser->rest.begin}, &values[count]) ||
            !isfinite(values[count]))
            return false;
    }
    if (count < 2U + parser->has_measure) return false;
    for (size_t i = 0; i < MSTI_MIN(count - parser->has_measure, 3); i++) {
        msti_append_char(parser->block, i ? ',' : '[');
        msti_append_double(parser->block, values[i]);
    }
    msti_append_char(parser->block, ']');
    parser->is_projected |= !msti_is_valid_longitude_latitude((msti_point){values[0], values[1]});
    return true;
}

/* Converts a list of lines or of points, whose opening parenthesis has been consumed. */
static bool convert_list(wkt_parser *parser, bool has_lines) {
    size_t count = 0;
    do {
        msti_append_char(parser->block, count++ ? ',' : '[');
        if (has_lines ? !accept_token(parser, "(") || !convert_list(parser, false)
                      : !convert_point(parser))
            return false;
    } while (accept_token(parser, ","));
    msti_append_char(parser->block, ']');
    return accept_token(parser, ")") && (has_lines || count >= 2);
}

bool msti_is_wkt_line(msti_span text) {
    return parse_type(&(wkt_parser){.rest = text});
}

bool msti_append_wkt_as_geojson(msti_block *block, msti_span text, bool *is_projected) {
    wkt_parser parser = {.block = block, .rest = text};
    parse_type(&parser);
    msti_append_string(block, parser.is_multi ? "{\"type\":\"MultiLineString\",\"coordinates\":"
                                              : "{\"type\":\"LineString\",\"coordinates\":");
    if (!convert_list(&parser, parser.is_multi)) return false;
    msti_append_char(block, '}');
    *is_projected = parser.is_projected;
    accept_token(&parser, "");
    return msti_is_empty(parser.rest);
}
