#include "io/write/properties.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/atomics.h"
#include "core/device/range_loop.h"
#include "io/parse/fields.h"

enum { MAX_PROPERTY_COUNT = 4096, MAX_INTEGER_DIGITS = 18 };

/* Returns the end of the digits at `text`, or null if there are none. */
static const char *skip_digits(const char *text) {
    const char *end = text;
    while (msti_is_digit(*end))
        end++;
    return end > text ? end : nullptr;
}

/* Leading zeros and long integers mark an identifier, which a reader must not round. */
static msti_property_type classify_cell(msti_span cell) {
    const char *digits = cell.begin + (*cell.begin == '-');
    const char *next = skip_digits(digits);
    if (!next || (*digits == '0' && next > digits + 1)) return MSTI_PROPERTY_STRING;
    if (next == cell.end)
        return next - digits <= MAX_INTEGER_DIGITS ? MSTI_PROPERTY_INTEGER : MSTI_PROPERTY_STRING;
    if (*next == '.') next = skip_digits(next + 1);
    double value = 0;
    bool is_real = next && (next == cell.end || *next == 'e' || *next == 'E') &&
                   msti_parse_double(cell, &value) && isfinite(value);
    return is_real ? MSTI_PROPERTY_REAL : MSTI_PROPERTY_STRING;
}

static void infer_types(void *job, size_t begin, size_t end) {
    const msti_writer_state *state = job;
    const msti_source_rows *rows = state->attributes.rows;
    msti_property *properties = state->format_state;
    for (size_t i = begin; i < end; i++) {
        const char *cursor = rows->rows[i].text;
        for (size_t column = 0; column < rows->column_count; column++) {
            msti_span cell = msti_next_source_cell(&cursor);
            uint32_t *type = &properties[column].type;
            if (msti_atomic_load_u32(type) != MSTI_PROPERTY_STRING && !msti_is_empty(cell))
                msti_atomic_min_u32(type, classify_cell(cell));
        }
    }
}

static bool is_name_used(const msti_property *properties, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (properties[i].name && strcmp(properties[i].name, name) == 0) return true;
    return strcmp(name, "u") == 0 || strcmp(name, "v") == 0 || strcmp(name, "weight") == 0;
}

static bool set_property_name(msti_writer_state *state, size_t column, const char *name) {
    const msti_source_rows *rows = state->attributes.rows;
    msti_property *properties = state->format_state;
    const char *role = column == rows->u_column        ? "u"
                       : column == rows->v_column      ? "v"
                       : column == rows->weight_column ? "weight"
                                                       : nullptr;
    if (role && (strcmp(name, role) == 0 || !*name)) return true;
    size_t capacity = strlen(name) + sizeof "column_18446744073709551615";
    char *unique_name = msti_realloc(state->host->error, nullptr, capacity, 1);
    if (!unique_name) return false;
    snprintf(unique_name, capacity, "%s", name);
    for (size_t number = column + 1; !*unique_name || is_name_used(properties, column, unique_name);
         number += rows->column_count)
        snprintf(unique_name, capacity, "%s_%zu", *name ? name : "column", number);
    properties[column].name = unique_name;
    return true;
}

bool msti_prepare_properties(msti_writer_state *state) {
    const msti_source_rows *rows = state->attributes.rows;
    msti_error *error = state->host->error;
    if (!rows) return true;
    if (rows->column_count > MAX_PROPERTY_COUNT)
        return msti_set_input_error(error, 0, "the table has %zu columns, but .%s is limited to %d",
                                    rows->column_count, state->writer->extension,
                                    MAX_PROPERTY_COUNT);
    msti_property *properties = msti_calloc(error, rows->column_count, sizeof *properties);
    state->format_state = properties;
    if (!properties) return false;
    const char *cursor = rows->header.text;
    for (size_t column = 0; column < rows->column_count; column++) {
        if (!set_property_name(state, column, cursor ? msti_next_source_cell(&cursor).begin : ""))
            return false;
        bool has_names =
            state->attributes.names && (column == rows->u_column || column == rows->v_column);
        properties[column].type = has_names ? MSTI_PROPERTY_STRING : MSTI_PROPERTY_INTEGER;
    }
    msti_for_each_range(state->host, rows->row_count, infer_types, state);
    return true;
}

void msti_release_properties(msti_writer_state *state) {
    msti_property *properties = state->format_state;
    for (size_t column = 0; properties && column < state->attributes.rows->column_count; column++)
        free(properties[column].name);
    free(properties);
}
