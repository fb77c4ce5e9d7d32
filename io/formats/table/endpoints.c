#include "io/formats/table/endpoints.h"

#include "io/formats/table/ambiguity.h"
#include "io/formats/table/vertex_rows.h"
#include "io/parse/naming.h"

/* The first three are those of msti_id_spelling. */
typedef enum {
    ID_PLAIN = MSTI_PLAIN_ID,
    ID_POINT_ZERO,
    ID_REAL,
    ID_SHORT_EXPONENT, /* such as 1e+05 or 1.2e+07, which R writes wherever it is shorter */
    ID_FRACTION,       /* a number that is no integer */
    ID_MISSING,
    ID_NAME,
} id_kind;
static_assert((int)ID_POINT_ZERO == MSTI_POINT_ZERO_ID && (int)ID_REAL == MSTI_REAL_ID);

static id_kind classify_id(msti_span field) {
    if (msti_is_empty(field) || msti_is_missing_value(field) || msti_is_spreadsheet_error(field))
        return ID_MISSING;
    msti_span rest = field;
    while (!msti_is_empty(rest) && msti_is_digit(*rest.begin))
        rest.begin++;
    size_t digit_count = (size_t)(rest.begin - field.begin);
    uint64_t integer = 0;
    double value = 0;
    if (digit_count > 1 && *field.begin == '0') return ID_NAME;
    if (msti_is_empty(rest)) return msti_parse_uint64(field, &integer) ? ID_PLAIN : ID_NAME;
    const char *sign = msti_find_char(rest, '+') ?: msti_find_char(rest, '-');
    bool has_point = msti_find_char(rest, '.');
    if ((!has_point && !sign) || !msti_parse_double(field, &value)) return ID_NAME;
    if (value != trunc(value)) return ID_FRACTION;
    if (digit_count == 0 || !isfinite(value)) return ID_NAME;
    if (sign && (!has_point || sign[-2] != '0')) return ID_SHORT_EXPONENT;
    return msti_is_one_of(rest, ".0") ? ID_POINT_ZERO : ID_REAL;
}

static bool is_number_of_column(id_kind kind, msti_id_spelling spelling) {
    return kind == ID_SHORT_EXPONENT ||
           (kind <= ID_REAL && (kind == ID_PLAIN) == (spelling == MSTI_PLAIN_ID));
}

static bool may_group_digits(const msti_endpoint_syntax *syntax, msti_span field) {
    return (syntax->decimal_mode == MSTI_DECIMAL_COMMA ||
            syntax->decimal_mode == MSTI_DECIMAL_EITHER) &&
           msti_has_thousands_separator(field, '.');
}

/* ---- The sample ---- */

static const char *get_name_rejection(const msti_read_options *options) {
    if (options->partition_count)
        return "and names cannot be partitioned among ranks; use one process, or number the "
               "vertices with 'mstool convert FILE OUT.mtx'";
    if (options->has_known_vertices) return "but the graph's vertices are numbers";
    if (options->user.bipartite)
        return "and bipartite numbering applies only to numbers; without it, two vertices differ "
               "if their names do";
    if (options->user.on_entries && !options->user.on_names)
        return "but on_entries is set without on_names";
    return nullptr;
}

/* Returns true if every endpoint but a missing one has quotes, and one of them needs none. */
static bool has_quoted_names(const msti_table_sample *sample, size_t data_row,
                             const msti_edge_columns *columns) {
    bool has_optional_quotes = false;
    for (size_t row = data_row; row < sample->row_count; row++) {
        for (size_t role = MSTI_ROLE_U; role <= MSTI_ROLE_V; role++) {
            msti_span field = msti_get_raw_field(sample->rows[row].text, sample->separator,
                                                 columns->indices[role]);
            if (msti_may_be_missing_name(field)) continue;
            if (!msti_starts_with(field, "\"")) return false;
            msti_span name = msti_unquote_field(field);
            has_optional_quotes |= !msti_find_char(name, sample->separator) &&
                                   !msti_find_char(name, '"') && !msti_find_char(name, '\n');
        }
    }
    return has_optional_quotes;
}

bool msti_examine_endpoints(msti_reader *reader, const msti_table_sample *sample, size_t data_row,
                            const msti_edge_columns *columns, msti_endpoint_syntax *syntax) {
    const msti_read_options *options = reader->options;
    size_t name_count = 0;
    size_t fraction_count = 0;
    for (size_t role = MSTI_ROLE_U; role <= MSTI_ROLE_V; role++) {
        bool has_spelling = false;
        for (size_t row = data_row; row < sample->row_count; row++) {
            if (data_row > 0 &&
                msti_equals_ignoring_case(sample->rows[row].text, sample->rows[data_row - 1].text))
                continue; /* a repeated header, which the parser reports */
            msti_span field = msti_get_cell(sample, row, columns->indices[role]);
            id_kind kind = may_group_digits(syntax, field) ? ID_MISSING : classify_id(field);
            if (!has_spelling && kind <= ID_REAL) syntax->spellings[role] = (msti_id_spelling)kind;
            has_spelling |= kind <= ID_REAL;
            fraction_count += kind == ID_FRACTION;
            name_count += kind != ID_MISSING && !is_number_of_column(kind, syntax->spellings[role]);
        }
    }
    if (syntax->spellings[0] == syntax->spellings[1] && syntax->spellings[0] != MSTI_REAL_ID)
        reader->layout.id_suffix = syntax->spellings[0] == MSTI_PLAIN_ID ? "" : ".0";
    syntax->known_names = options->known_names;
    syntax->name_rejection = get_name_rejection(options);
    syntax->accepts_any_name = options->user.names || options->known_names;
    if (options->has_known_vertices) return true;
    syntax->has_quoted_names = has_quoted_names(sample, data_row, columns);

    bool is_forced = options->user.names || reader->is_retry;
    if (!is_forced && !options->user.columns && !options->user.format &&
        2 * fraction_count >= sample->row_count - data_row && fraction_count > 0)
        return msti_set_line_error(&reader->cursor, MST_HINT_POINTS | MST_HINT_NAMES,
                                   "the ids are not integers, so they may be coordinates or names");
    if (syntax->name_rejection && is_forced)
        return msti_set_file_error(reader, 0, "the ids are names, %s", syntax->name_rejection);
    if (syntax->name_rejection) return true;
    reader->layout.may_become_named = !reader->file->is_seekable;
    return is_forced || name_count > 0 ? msti_begin_names(reader) : true;
}

/* ---- Rows ---- */

static bool parse_name(msti_chunk *chunk, const msti_endpoint_syntax *syntax, msti_span raw_field,
                       msti_endpoint *endpoint) {
    char buffer[MSTI_NAME_BUFFER_BYTES];
    msti_span name = msti_decode_name(raw_field, syntax->separator, buffer);
    const char *defect = msti_validate_name(name);
    if (msti_is_spreadsheet_error(raw_field))
        defect = "is a spreadsheet error; correct it, or quote it if it is a name";
    if (!defect && syntax->known_names && !msti_find_name(syntax->known_names, name, &endpoint->id))
        defect = msti_describe_unknown_vertex(syntax->known_names);
    if (defect)
        return msti_set_chunk_error(chunk, 0, "vertex '%.*s' %s", MSTI_SPAN_EXCERPT(name), defect);
    if (!syntax->accepts_any_name && msti_may_be_missing_name(raw_field)) {
        if (syntax->has_quoted_names)
            return msti_set_chunk_error(chunk, MST_HINT_NAMES,
                                        "vertex %.*s has no quotes, unlike the other names, so it "
                                        "may be a missing value",
                                        MSTI_SPAN_EXCERPT(name));
        msti_set_mark(chunk, MSTI_MARK_MISSING_NAME);
    }
    if (syntax->known_names) return true;
    if (name.begin == buffer) return msti_intern_name(chunk->interner, name, &endpoint->id);
    endpoint->name = name;
    return true;
}

[[gnu::noinline]] static bool parse_irregular_id(msti_chunk *chunk,
                                                 const msti_endpoint_syntax *syntax, size_t role,
                                                 msti_span raw_field, uint64_t max_id,
                                                 uint64_t *id) {
    msti_span field = msti_unquote_field(raw_field);
    id_kind kind = classify_id(field);
    unsigned hints = syntax->name_rejection ? 0 : MST_HINT_NAMES;
    if (may_group_digits(syntax, field))
        return msti_set_chunk_error(chunk, hints,
                                    "vertex %.*s may have a thousands separator; write the ids as "
                                    "plain integers",
                                    MSTI_SPAN_EXCERPT(field));
    if (msti_is_empty(field)) return msti_set_chunk_error(chunk, 0, "vertex '' is empty");
    if (kind == ID_MISSING)
        return msti_set_chunk_error(chunk, msti_is_spreadsheet_error(raw_field) ? 0 : hints,
                                    "vertex '%.*s' is not a number, and may be a missing value",
                                    MSTI_SPAN_EXCERPT(field));
    if (is_number_of_column(kind, syntax->spellings[role])) {
        size_t quote_count = msti_get_span_length(raw_field) - msti_get_span_length(field);
        if ((int)kind != (int)syntax->spellings[role] ||
            quote_count != (*raw_field.begin == '"' ? 2 : 0))
            msti_set_mark(chunk, MSTI_MARK_IRREGULAR_ID);
        return msti_parse_id(chunk, field, 0, max_id, id);
    }
    if (syntax->name_rejection)
        return msti_set_chunk_error(chunk, 0, "vertex '%.*s' is a name, %s",
                                    MSTI_SPAN_EXCERPT(field), syntax->name_rejection);
    msti_set_mark(chunk, MSTI_MARK_NAME);
    return msti_set_chunk_error(chunk, hints, "vertex '%.*s' is a name", MSTI_SPAN_EXCERPT(field));
}

bool msti_parse_endpoint(msti_chunk *chunk, const msti_endpoint_syntax *syntax, size_t role,
                         msti_span raw_field, msti_endpoint *endpoint) {
    *endpoint = (msti_endpoint){};
    if (chunk->names || syntax->known_names) return parse_name(chunk, syntax, raw_field, endpoint);
    const msti_line_syntax id_syntax = {.is_table = true, .may_group_digits = true};
    uint64_t max_id = chunk->layout->is_bipartite ? MSTI_SECOND_SIDE_FLAG - 1 : UINT64_MAX;
    bool is_quoted = *raw_field.begin == '"' && raw_field.end[-1] == '"';
    const char *end = msti_scan_id(raw_field.begin + is_quoted, &id_syntax, syntax->spellings[role],
                                   &endpoint->id);
    if (end && end + is_quoted == raw_field.end && endpoint->id <= max_id) return true;
    return parse_irregular_id(chunk, syntax, role, raw_field, max_id, &endpoint->id);
}
