#include "io/formats/table/edge_rows.h"

#include "io/formats/table/attributes.h"
#include "io/formats/table/preamble.h"

static bool is_negative(msti_span field) {
    if (!msti_starts_with(field, "-")) return false;
    double value = 0;
    if (msti_parse_double(field, &value)) return value < 0;
    for (const char *next = field.begin; next < field.end; next++)
        if (*next >= '1' && *next <= '9') return msti_is_localized_number(field);
    return false;
}

/* Sets `selected` to the raw fields that have a role. Returns true if the row has the expected
 * number of fields. */
MSTI_HD bool split_row(const msti_edge_table *table, msti_field_iterator *fields,
                       msti_span selected[MSTI_ROLE_COUNT]) {
    size_t count = 0;
    for (msti_span field; msti_next_field(fields, &field); count++)
        for (size_t role = 0; role < MSTI_ROLE_COUNT; role++)
            if (table->columns.indices[role] == count) selected[role] = fields->raw_field;
    return count == table->field_count;
}

static bool select_fields(msti_chunk *chunk, msti_span record,
                          msti_span selected[MSTI_ROLE_COUNT]) {
    const msti_edge_table *table = chunk->layout->format_state;
    char separator = table->endpoints.separator;
    msti_field_iterator fields = msti_iterate_fields(record, separator);
    bool is_valid = split_row(table, &fields, selected);
    if (!is_valid && msti_is_whitespace(separator)) {
        /* A tab may be padding, or may delimit a field that is empty or contains spaces. */
        fields = msti_iterate_fields(separator == '\t' ? msti_trim_span(record) : record, '\t');
        is_valid = split_row(table, &fields, selected);
    }
    chunk->last_separator = fields.separator;
    if (fields.has_stray_quote)
        return msti_set_chunk_error(chunk, 0, "a quoted field is not closed");
    if (is_valid) return true;
    size_t count = msti_analyze_row(record, separator).field_count;
    bool may_follow_counts = table->first_row.row_count > 0 && table->field_count == 2;
    return msti_set_chunk_error(chunk,
                                may_follow_counts ? MST_HINT_HEADER | MST_HINT_FORMAT_METIS : 0,
                                "the row has %zu field%s, but the first has %zu", count,
                                count == 1 ? "" : "s", table->field_count);
}

bool msti_may_be_edge(const msti_edge_table *table, bool has_names, msti_span record) {
    const size_t *indices = table->columns.indices;
    msti_span selected[MSTI_ROLE_COUNT] = {record, record, record};
    msti_field_iterator fields = msti_iterate_fields(record, table->endpoints.separator);
    if ((!has_names && !table->starts_with_text) || !split_row(table, &fields, selected))
        return false;
    if (!has_names)
        return msti_is_number(msti_unquote_field(selected[MSTI_ROLE_U])) &&
               msti_is_number(msti_unquote_field(selected[MSTI_ROLE_V]));
    msti_span text = msti_strip_comment_chars(msti_trim_span(record));
    if (msti_is_empty(text) || msti_is_whitespace(*text.begin) ||
        msti_is_empty(selected[MSTI_ROLE_U]) || msti_is_empty(selected[MSTI_ROLE_V]))
        return false;
    msti_span weight = msti_unquote_field(selected[MSTI_ROLE_WEIGHT]);
    return indices[MSTI_ROLE_WEIGHT] == MSTI_NO_COLUMN || table->columns.is_weight_blank ||
           msti_is_number(weight) || msti_is_localized_number(weight);
}

static bool is_first_row(const msti_chunk *chunk) {
    const msti_edge_table *table = chunk->layout->format_state;
    return table->includes_first_row && chunk->ticket == 0 && chunk->stats.line_count == 0;
}

static bool parse_endpoints(msti_chunk *chunk, const msti_span fields[MSTI_ROLE_COUNT],
                            msti_endpoint endpoints[2]) {
    const msti_edge_table *table = chunk->layout->format_state;
    const size_t *indices = table->columns.indices;
    for (size_t role = MSTI_ROLE_U; role <= MSTI_ROLE_V; role++) {
        if (!msti_parse_endpoint(chunk, &table->endpoints, role, fields[role], &endpoints[role]))
            return false;
        uint64_t id = endpoints[role].id;
        if (table->first_row.may_be_default_names && !chunk->names && !is_first_row(chunk) &&
            (id == indices[MSTI_ROLE_U] || id == indices[MSTI_ROLE_V]))
            msti_set_mark(chunk, MSTI_MARK_REPEATED_VERTEX);
    }
    if (chunk->layout->is_bipartite && !table->endpoints.known_names) {
        chunk->stats.max_first_side_id = MSTI_MAX(chunk->stats.max_first_side_id, endpoints[0].id);
        chunk->stats.second_side_has_zero |= endpoints[1].id == 0;
        endpoints[1].id += MSTI_SECOND_SIDE_FLAG;
    }
    return true;
}

static bool parse_weight(msti_chunk *chunk, msti_span field, msti_weight_bits *weight) {
    const msti_edge_table *table = chunk->layout->format_state;
    bool needs_marks = chunk->layout->syntax.may_group_digits && chunk->batch.is_real;
    const char *end = needs_marks ? nullptr : msti_scan_weight(field.begin, chunk, weight);
    if (end && end == field.end) return true;
    return msti_parse_localized_weight(chunk, table->endpoints.decimal_mode, field, weight);
}

bool msti_parse_edge_record(msti_chunk *chunk, msti_span record) {
    const msti_edge_table *table = chunk->layout->format_state;
    const msti_edge_columns *columns = &table->columns;
    if (!msti_is_digit(*record.begin)) {
        if (msti_is_empty_record(record)) return true;
        if (msti_is_comment_record(record)) {
            bool may_have_names =
                chunk->names || table->endpoints.known_names || table->has_only_header;
            if (!msti_may_be_edge(table, may_have_names, record)) return true;
            return msti_set_chunk_error(chunk, 0, MSTI_COMMENT_OR_EDGE_MESSAGE);
        }
        /* As an edge, the header of a concatenated file would add two vertices. */
        if (!table->endpoints.accepts_any_name &&
            msti_equals_ignoring_case(msti_trim_span(record), msti_make_span(table->header_row)))
            return msti_set_chunk_error(chunk, chunk->names ? MST_HINT_NAMES : 0,
                                        "the row repeats the header; delete it");
    }
    msti_span fields[MSTI_ROLE_COUNT] = {record, record, record, record};
    msti_endpoint endpoints[2];
    if (!select_fields(chunk, record, fields)) return false;
    if (!parse_endpoints(chunk, fields, endpoints)) return false;
    if (!chunk->layout->is_weighted) {
        msti_span field = msti_unquote_field(fields[MSTI_ROLE_WEIGHT]);
        if (columns->is_weight_blank && (msti_is_localized_number(field) || msti_is_number(field)))
            return msti_set_chunk_error(chunk, MST_HINT_COLUMNS,
                                        "the row has a weight, but the first has none");
        msti_add_endpoints(chunk, endpoints, 1);
        return true;
    }
    for (size_t role = MSTI_ROLE_WEIGHT; role < MSTI_ROLE_COUNT; role++) {
        if (columns->indices[role] == MSTI_NO_COLUMN) break;
        msti_span field = msti_unquote_field(fields[role]);
        msti_weight_bits weight = 0;
        if (columns->is_negative_closed && is_negative(field)) continue;
        if (!parse_weight(chunk, field, &weight)) return false;
        msti_add_endpoints(chunk, endpoints, weight);
    }
    return true;
}

bool msti_parse_attribute_line(msti_chunk *chunk, msti_span line) {
    const msti_edge_table *table = chunk->layout->format_state;
    msti_span record;
    msti_span attributes;
    bool has_attributes = msti_split_attributes(line, &record, &attributes);
    if (msti_is_comment_record(line)) {
        if (!has_attributes || !msti_may_be_edge(table, chunk->names, record)) return true;
        return msti_set_chunk_error(chunk, 0, MSTI_COMMENT_OR_EDGE_MESSAGE);
    }
    if (!has_attributes)
        return msti_set_chunk_error(chunk, 0, "the row has no attributes, but the first has");
    msti_span fields[MSTI_ROLE_COUNT] = {record, record, record, record};
    msti_endpoint endpoints[2];
    msti_weight_bits weight = 1;
    if (!select_fields(chunk, record, fields)) return false;
    if (!parse_endpoints(chunk, fields, endpoints)) return false;
    if (table->weight_key) {
        msti_span value = msti_find_attribute(attributes, table->weight_key);
        if (msti_is_empty(value) && !table->ignores_attributes)
            return msti_set_chunk_error(chunk, MST_HINT_UNWEIGHTED,
                                        "the row has no attribute '%.40s'", table->weight_key);
        if (!parse_weight(chunk, value, &weight)) return false;
    } else if (!table->ignores_attributes && !msti_check_no_weight(chunk, attributes)) {
        return false;
    }
    msti_add_endpoints(chunk, endpoints, weight);
    return true;
}

void msti_mark_first_row_names(msti_chunk *chunk) {
    const msti_edge_table *table = chunk->layout->format_state;
    uint64_t keys[2];
    for (size_t i = 0; i < 2; i++)
        if (!msti_intern_name(chunk->interner, msti_make_span(table->first_row.names[i]), &keys[i]))
            return;
    bool is_repeated = false;
    for (size_t i = chunk->ticket == 0; i < chunk->batch.count; i++) {
        mst_edge entry = chunk->batch.entries[i];
        is_repeated |= (entry.u == keys[0]) | (entry.u == keys[1]) | (entry.v == keys[0]) |
                       (entry.v == keys[1]);
    }
    if (is_repeated) msti_set_mark_at(chunk, MSTI_MARK_REPEATED_VERTEX, 1);
}
