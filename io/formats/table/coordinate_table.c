#include "io/formats/table/coordinate_table.h"

#include "io/formats/table/decimal.h"
#include "io/formats/table/names.h"
#include "io/formats/table/vertex_rows.h"

typedef enum { ROLE_X, ROLE_Y, ROLE_LONGITUDE, ROLE_LATITUDE, ROLE_VERTEX, ROLE_COUNT } column_role;
#define NO_COLUMN SIZE_MAX

typedef struct {
    msti_positions *positions;
    size_t columns[2];  /* of x and y */
    size_t field_count; /* of every row; 0 before the first, if there is no header */
} coordinate_table;

static const char *const role_names[ROLE_COUNT] = {
    "x", "y", "lon lng long longitude longitude_deg stop_lon", "lat latitude latitude_deg stop_lat",
    "osmid id node node_id vertex name"};

static bool select_columns(void *state, msti_cursor *cursor, msti_span header, char separator,
                           size_t *vertex_column) {
    coordinate_table *table = state;
    size_t columns[ROLE_COUNT] = {NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN};
    size_t count = 0;
    if (msti_is_empty(header)) return true;
    msti_field_iterator fields = msti_iterate_fields(header, separator);
    for (msti_span name; msti_next_field(&fields, &name); count++)
        for (column_role role = 0; role < ROLE_COUNT; role++)
            if (columns[role] == NO_COLUMN && msti_is_one_of(name, role_names[role]))
                columns[role] = count;
    table->field_count = count;

    bool has_degrees = columns[ROLE_LONGITUDE] != NO_COLUMN && columns[ROLE_LATITUDE] != NO_COLUMN;
    const size_t *axes = columns + (has_degrees ? ROLE_LONGITUDE : ROLE_X);
    size_t first_axis = MSTI_MIN(MSTI_MIN(columns[ROLE_X], columns[ROLE_Y]),
                                 MSTI_MIN(columns[ROLE_LONGITUDE], columns[ROLE_LATITUDE]));
    if (first_axis == NO_COLUMN && count == 3) {
        if (msti_are_axes_reversed(msti_get_field(header, separator, 1),
                                   msti_get_field(header, separator, 2))) {
            table->columns[0] = 2;
            table->columns[1] = 1;
        }
        return true;
    }
    if (axes[0] == NO_COLUMN || axes[1] == NO_COLUMN)
        return msti_set_line_error(cursor, 0,
                                   "the header must name the columns x and y, or lon and lat");
    memcpy(table->columns, axes, sizeof table->columns);

    /* An unnamed first column has the vertices, unless it is a row counter before them. */
    msti_span first_name = msti_get_field(header, separator, 0);
    if ((first_axis == 0 || msti_is_empty(first_name)) && columns[ROLE_VERTEX] != NO_COLUMN)
        *vertex_column = columns[ROLE_VERTEX];
    else if (first_axis == 0)
        return msti_set_line_error(cursor, 0, "the table needs a first column with the vertices");
    /* OSMnx calls its degrees x and y. */
    table->positions->is_geographic =
        has_degrees || msti_is_one_of(msti_get_field(header, separator, *vertex_column), "osmid");
    return true;
}

static bool parse_coordinate(msti_cursor *cursor, msti_span field, char separator, double *value) {
    char text[MSTI_DOUBLE_TEXT_BYTES];
    size_t length = msti_get_span_length(field);
    const char *comma = msti_find_char(field, ',');
    msti_span number = field;
    if (comma && separator != ',' && length <= sizeof text && msti_is_localized_number(field)) {
        number = (msti_span){text, mempcpy(text, field.begin, length)};
        text[comma - field.begin] = '.';
    }
    if (msti_parse_double(number, value) && isfinite(*value)) return true;
    return msti_set_line_error(cursor, 0, "coordinate '%.*s' is not a finite number",
                               MSTI_SPAN_EXCERPT(field));
}

static bool is_missing(msti_span field) {
    return msti_is_empty(field) || msti_is_one_of(field, "NA NaN NULL");
}

static bool store_row(void *state, msti_cursor *cursor, uint64_t id, msti_span record,
                      char separator) {
    coordinate_table *table = state;
    msti_span axes[2] = {};
    size_t count = 0;
    msti_field_iterator fields = msti_iterate_fields(record, separator);
    for (msti_span field; msti_next_field(&fields, &field); count++)
        for (size_t axis = 0; axis < 2; axis++)
            if (table->columns[axis] == count) axes[axis] = field;
    if (table->field_count == 0) table->field_count = count;
    if (!axes[0].begin || !axes[1].begin)
        return msti_set_line_error(cursor, 0, "a row needs a vertex, an x and a y");
    if (count != table->field_count)
        return msti_set_line_error(cursor, 0, "the row has %zu fields, but the first has %zu",
                                   count, table->field_count);

    msti_positions *positions = table->positions;
    size_t vertex = msti_find_listed_id(&positions->vertices, id);
    if (vertex == positions->vertices.count || is_missing(axes[0]) || is_missing(axes[1]))
        return true;
    msti_point point = {};
    if (!parse_coordinate(cursor, axes[0], separator, &point.x)) return false;
    if (!parse_coordinate(cursor, axes[1], separator, &point.y)) return false;
    msti_point *stored = &positions->points[vertex];
    if (!isnan(stored->y) && (stored->x != point.x || stored->y != point.y))
        return msti_set_line_error(cursor, 0, "an earlier row gives this vertex other coordinates");
    *stored = point;
    return true;
}

bool msti_read_coordinate_table(msti_cursor *cursor, const mst_names *names,
                                msti_positions *positions) {
    coordinate_table table = {.positions = positions, .columns = {1, 2}};
    return msti_visit_vertex_rows(cursor, &(msti_vertex_row_visitor){.names = names,
                                                                     .skips_unknown_names = true,
                                                                     .visit_header = select_columns,
                                                                     .visit_row = store_row,
                                                                     .state = &table});
}
