/* Edge lists: SNAP, KONECT, CSV and TSV. A sample of the first rows determines the separator, the
 * header and the columns (io/formats/table/), and every row must then conform. */
#include <stdio.h>

#include "io/formats/format.h"
#include "io/formats/table/attributes.h"
#include "io/formats/table/edge_rows.h"
#include "io/formats/table/preamble.h"
#include "io/parse/naming.h"
#include "io/parse/text.h"
#include "io/stream/container.h"

enum { PROBE_LINES = 20 };

/* KONECT's first line is "% sym|asym|bip WEIGHT_TYPE". */
static bool is_konect_header(msti_span line) {
    msti_span text = msti_strip_comment_chars(line);
    return msti_starts_with(line, "%") && msti_is_one_of(msti_next_token(&text), "sym asym bip");
}

/* Reads the header `line`, and the optional "% ENTRIES ROWS COLUMNS" below it. */
static bool read_konect_header(msti_reader *reader, msti_span line) {
    msti_cursor *cursor = &reader->cursor;
    line = msti_strip_comment_chars(line);
    if (msti_is_one_of(msti_next_token(&line), "bip") && !reader->options->user.bipartite)
        return msti_set_file_error(reader, MST_HINT_BIPARTITE,
                                   "the graph's two sides are both numbered from 1");
    if (msti_is_one_of(msti_next_token(&line), "dynamic"))
        return msti_set_line_error(cursor, 0,
                                   "the rows of a dynamic KONECT network add and remove edges; "
                                   "save the edges that exist at one time");
    msti_skip_line(cursor);
    if (!msti_peek_line(cursor, "", &line)) return false;
    msti_span counts = msti_strip_comment_chars(line);
    if (msti_starts_with(line, "%") && msti_count_tokens(counts) == 3 &&
        msti_analyze_row(counts, ' ').number_count == 3)
        reader->layout.has_declared_count =
            msti_parse_uint64(msti_next_token(&counts), &reader->layout.declared_count);
    return true;
}

/* Checks the rows down to the first of the data, whose errors would otherwise be misleading. */
static bool check_leading_rows(msti_reader *reader, const msti_table_sample *sample,
                               const msti_table_header *header) {
    msti_cursor *cursor = &reader->cursor;
    for (size_t i = 0; i <= header->data_row && i < sample->row_count; i++) {
        msti_span text = msti_trim_span(sample->rows[i].text);
        if (msti_find_char(text, '\r') && !msti_find_char(text, '"'))
            return msti_set_line_error(cursor, 0,
                                       "some lines end in CR and others in LF; use one of them");
        if (i < header->data_row && sample->rows[i].has_stray_quote)
            return msti_set_line_error(cursor, 0, "a quoted field is not closed");
    }
    const msti_sample_row *first = &sample->rows[0];
    const msti_sample_row *last = &sample->rows[sample->row_count - 1];
    unsigned hints = header->data_row == 0 && sample->row_count > 1 ? MST_HINT_HEADER : 0;
    bool fits_table = first->width >= 2 && (sample->row_count == 1 || first->number_count >= 2 ||
                                            first->field_count == first[1].field_count ||
                                            first->field_count == last->field_count);
    if (header->data_row == 0 && first->text_count > 0 && !fits_table)
        return msti_set_line_error(cursor, hints,
                                   "'%.*s' is neither an edge nor a header that fits the rows "
                                   "below it",
                                   MSTI_SPAN_EXCERPT(msti_trim_span(first->text)));
    if (header->field_count < 2 || (header->data_row == 0 && first->width < 2))
        return msti_set_line_error(cursor, hints, "a row needs two vertices");
    return true;
}

/* Sets the decimal mode of `table`. Returns true if the fast path should expect a comma. */
static bool select_decimal_mode(const msti_reader *reader, const msti_table_sample *sample,
                                size_t data_row, msti_edge_table *table) {
    bool has_tab = false;
    bool has_point = false;
    bool has_comma = false;
    for (size_t row = data_row; row < sample->row_count; row++) {
        msti_span weight = msti_get_cell(sample, row, table->columns.indices[MSTI_ROLE_WEIGHT]);
        has_tab |= msti_find_char(sample->rows[row].text, '\t') != nullptr;
        has_point |= msti_find_char(weight, '.') != nullptr;
        has_comma |= msti_find_char(weight, ',') != nullptr;
    }
    char mark = reader->options->user.decimal_mark;
    if (mark)
        table->endpoints.decimal_mode = mark == ',' ? MSTI_DECIMAL_COMMA : MSTI_DECIMAL_POINT;
    else if (sample->separator == ';')
        table->endpoints.decimal_mode = MSTI_DECIMAL_EITHER;
    else if (msti_is_whitespace(sample->separator) && has_tab && (has_comma || !has_point))
        table->endpoints.decimal_mode = MSTI_DECIMAL_PREFER_POINT;
    else
        table->endpoints.decimal_mode = MSTI_DECIMAL_PLAIN;
    return mark == ',' || (table->endpoints.decimal_mode > MSTI_DECIMAL_COMMA && has_comma);
}

/* Returns false unless the columns with a role are exactly those that the fast path parses. */
static bool set_syntax_columns(msti_line_syntax *syntax, const msti_edge_table *table) {
    const size_t *indices = table->columns.indices;
    msti_column_order *order = &syntax->columns;
    size_t parsed_count = 2 + syntax->has_weight;
    size_t next_column = 0;
    for (size_t role = parsed_count; role < MSTI_ROLE_COUNT; role++)
        if (indices[role] != MSTI_NO_COLUMN) return false;
    for (size_t i = 0; i < parsed_count; i++) {
        size_t column = table->field_count;
        for (size_t role = 0; role < parsed_count; role++)
            if (indices[role] >= next_column) column = MSTI_MIN(column, indices[role]);
        if (column == table->field_count) return false;
        if (column == indices[MSTI_ROLE_WEIGHT]) order->ids_after_weight = (unsigned)(2 - i);
        for (size_t role = MSTI_ROLE_U; role <= MSTI_ROLE_V; role++)
            if (column == indices[role]) syntax->id_spellings[i] = table->endpoints.spellings[role];
        order->skipped_counts[i] = column - next_column;
        next_column = column + 1;
    }
    order->u_position = indices[MSTI_ROLE_V] < indices[MSTI_ROLE_U];
    order->trailing_count = table->field_count - next_column;
    return true;
}

static void set_layout(msti_layout *layout, const msti_edge_table *table, bool expects_comma) {
    const size_t *indices = table->columns.indices;
    char separator = table->endpoints.separator;
    layout->parse_line = msti_parse_edge_record;
    if (*table->first_row.names[0] && !table->first_row.is_multiline)
        layout->inspect_names = msti_mark_first_row_names;
    layout->format_state = table;
    layout->record_separator = separator;
    layout->is_weighted =
        indices[MSTI_ROLE_WEIGHT] != MSTI_NO_COLUMN && !table->columns.is_weight_blank;
    layout->syntax =
        (msti_line_syntax){.separator = separator,
                           .other_separator = (char)(separator == ' ' ? '\t' : separator),
                           .has_weight = layout->is_weighted,
                           .has_decimal_comma = expects_comma,
                           .may_group_digits = table->endpoints.decimal_mode > MSTI_DECIMAL_POINT,
                           .is_table = true,
                           .max_id = UINT64_MAX};
    if (table->endpoints.decimal_mode > MSTI_DECIMAL_COMMA) {
        layout->form_marks[MSTI_FORM_DECIMAL] =
            expects_comma ? MSTI_MARK_DECIMAL_COMMA : MSTI_MARK_DECIMAL_POINT;
        layout->form_marks[MSTI_FORM_AMBIGUOUS] =
            expects_comma ? MSTI_MARK_AMBIGUOUS_COMMA : MSTI_MARK_AMBIGUOUS_POINT;
    }
    /* The slow path marks the ids that equal a column's index. */
    if (table->first_row.may_be_default_names)
        layout->syntax.min_id = MSTI_MAX(indices[MSTI_ROLE_U], indices[MSTI_ROLE_V]) + 1;
    layout->has_fast_path = set_syntax_columns(&layout->syntax, table) && !layout->is_bipartite &&
                            !table->columns.is_negative_closed && !table->endpoints.known_names &&
                            strchr(expects_comma ? " \t;|:" : " \t,;|:", separator);
}

/* Returns true if the first row of a table of pairs is two of the graph's names. */
static bool starts_with_known_pair(const msti_read_options *options,
                                   const msti_table_sample *sample) {
    uint64_t id = 0;
    return options->is_pair_list && options->known_names && sample->rows[0].width == 2 &&
           msti_find_name(options->known_names, msti_get_cell(sample, 0, 0), &id) &&
           msti_find_name(options->known_names, msti_get_cell(sample, 0, 1), &id);
}

static msti_table_header select_header(const msti_read_options *options,
                                       const msti_table_sample *sample,
                                       const msti_preamble *above) {
    msti_span comment = msti_make_span(above->last_comment);
    mst_header setting = options->user.header;
    if (starts_with_known_pair(options, sample)) setting = MST_HEADER_ABSENT;
    msti_table_header header = msti_find_header(sample, comment, setting);
    const char *columns = options->user.columns;
    if (setting == MST_HEADER_AUTO && !header.has_names && columns &&
        msti_analyze_row(msti_make_span(columns), ',').text_count > 0)
        return msti_find_header(sample, comment, MST_HEADER_PRESENT);
    return header;
}

/* Infers `table` from `sample`, and sets the layout. It consumes the header from `text`. */
static bool plan_table(msti_reader *reader, const msti_preamble *above, bool is_konect,
                       const msti_table_sample *sample, msti_span *text, msti_edge_table *table) {
    const mst_read_options *options = &reader->options->user;
    const msti_sink *sink = reader->sink;
    msti_table_header header = select_header(reader->options, sample, above);
    size_t data_row = header.data_row;
    msti_span first_row = sample->rows[data_row ? data_row - 1 : 0].text; /* or the header */
    msti_skip_to(&reader->cursor, text, first_row.begin);
    table->field_count = header.field_count;
    table->has_only_header = data_row == sample->row_count;
    msti_span header_row = msti_trim_span(first_row);
    if (data_row && msti_get_span_length(header_row) < sizeof table->header_row)
        memcpy(table->header_row, header_row.begin, msti_get_span_length(header_row));
    const size_t *indices = table->columns.indices;
    /* A format that the user or the file names leaves no doubt that numeric rows are edges. */
    bool is_inferred = !options->format && !is_konect;
    if (options->weight_attribute)
        return msti_set_file_error(reader, MST_HINT_COLUMNS,
                                   "a weight attribute is selected, but the table has columns");
    if (!check_leading_rows(reader, sample, &header)) return false;
    if (is_inferred && !options->columns && !msti_check_not_matrix(reader, sample, &header))
        return false;
    if (!msti_select_columns(reader, sample, &header, is_konect, &table->columns)) return false;
    if (options->unweighted && table->columns.is_weight_blank) {
        table->columns.indices[MSTI_ROLE_WEIGHT] = MSTI_NO_COLUMN;
        table->columns.is_weight_blank = false;
    }
    table->starts_with_text = !msti_is_empty(msti_get_column_name(&header, 0)) &&
                              indices[MSTI_ROLE_U] && indices[MSTI_ROLE_V] &&
                              indices[MSTI_ROLE_WEIGHT];
    table->endpoints.separator = sample->separator;
    bool expects_comma = select_decimal_mode(reader, sample, data_row, table);
    if (!msti_examine_endpoints(reader, sample, data_row, &table->columns, &table->endpoints))
        return false;
    if (options->header == MST_HEADER_AUTO && !header.has_names && !is_konect &&
        !reader->options->has_known_vertices)
        table->first_row = msti_examine_first_row(reader, sample, &table->columns, is_inferred);
    if (reader->has_names && !header.has_names &&
        msti_may_be_edge(table, true, msti_make_span(above->last_comment_line)))
        return msti_set_input_error(reader->cursor.error, above->last_comment_line_number,
                                    MSTI_COMMENT_OR_EDGE_MESSAGE);
    if (reader->has_names && options->header == MST_HEADER_AUTO && data_row == 1 &&
        !msti_check_letter_header(reader, sample))
        return false;
    set_layout(&reader->layout, table, expects_comma);
    if (!reader->layout.is_weighted) /* otherwise the weight of a repeated header is declined */
        reader->layout.declined_name = msti_get_field(msti_make_span(table->header_row),
                                                      sample->separator, indices[MSTI_ROLE_V]);
    if (sink->observe_row && header.has_names &&
        !sink->observe_row(sink->state, header.text, header.separator, nullptr))
        return false;
    if (data_row) msti_skip_to(&reader->cursor, text, first_row.end + (first_row.end < text->end));
    return true;
}

/* Like plan_table, for a list with NetworkX's attributes. It overwrites `sample`. */
static bool plan_attribute_list(msti_reader *reader, msti_table_sample *sample, msti_span text,
                                msti_edge_table *table) {
    if (!msti_sample_attributes(reader, text, sample, &table->weight_key)) return false;
    table->field_count = 2;
    table->columns = (msti_edge_columns){.indices = {0, 1, MSTI_NO_COLUMN, MSTI_NO_COLUMN}};
    table->ignores_attributes = reader->options->user.unweighted;
    table->endpoints.separator = sample->separator;
    msti_layout *layout = &reader->layout;
    layout->parse_line = msti_parse_attribute_line;
    layout->format_state = table;
    layout->is_weighted = table->weight_key != nullptr;
    msti_file_info *info = reader->info;
    strcpy(info->source.u_column, "1");
    strcpy(info->source.v_column, "2");
    if (table->weight_key)
        snprintf(info->weight_column, sizeof info->weight_column, "%s", table->weight_key);
    return msti_examine_endpoints(reader, sample, 0, &table->columns, &table->endpoints);
}

static bool has_attributes(msti_span text) {
    msti_span endpoints;
    msti_span attributes;
    char separator = msti_split_attributes(msti_next_line(&text, "#%"), &endpoints, &attributes);
    return separator && msti_analyze_row(endpoints, separator).field_count == 2;
}

static bool read_edge_list(msti_reader *reader) {
    const mst_read_options *options = &reader->options->user;
    msti_cursor *cursor = &reader->cursor;
    msti_preamble above;
    msti_span text;
    msti_table_sample sample;
    if (!msti_peek_line(cursor, "", &text)) return false;
    bool is_konect = is_konect_header(text);
    if (is_konect && !read_konect_header(reader, text)) return false;
    if (!msti_read_preamble(cursor, &above)) return false;
    if (!msti_peek_sample(cursor, above.separator, &text, &sample)) return false;

    msti_edge_table table = {.includes_first_row = reader->options->partition_index == 0};
    reader->layout.is_bipartite = options->bipartite;
    reader->layout.is_real = reader->options->has_real_weights;
    bool ok = !options->columns && has_attributes(text)
                  ? plan_attribute_list(reader, &sample, text, &table)
                  : plan_table(reader, &above, is_konect, &sample, &text, &table);
    if (!ok) return false;
    if (reader->sink->observe_row) reader->layout.has_fast_path = false;
    if (!msti_parse_text(reader)) {
        reader->requests_retry = reader->reports_retry_error = reader->stats.marks[MSTI_MARK_NAME];
        return false;
    }
    if (!msti_check_first_row(reader, &table.first_row)) return false;
    if (reader->stats.marks[MSTI_MARK_MISSING_NAME])
        msti_add_warning(reader->info, MST_HINT_NAMES,
                         "NA or \\N in line %" PRIu64 " is read as a name, not as a missing value",
                         reader->stats.marks[MSTI_MARK_MISSING_NAME]);
    return msti_check_decimal_marks(reader, table.endpoints.decimal_mode);
}

/* Returns true if every row of `sample` from `data_row` is two names and a number. */
static bool has_named_edges(const msti_table_sample *sample, size_t data_row) {
    for (const msti_sample_row *row = sample->rows + data_row;
         row < sample->rows + sample->row_count; row++)
        if (row->width != 3 || !row->ends_with_number) return false;
    return sample->row_count >= data_row + 2;
}

/* Any text could be an edge list with errors, but a README should not count as an archive's graph.
 */
static msti_match probe_edge_list(const msti_probe *probe, bool is_named) {
    if (msti_find_char(probe->first_line, '\0')) return MSTI_MATCH_NONE;
    msti_table_sample sample;
    msti_span rest = {probe->first_line.begin, probe->text.end};
    for (size_t i = 0; i < PROBE_LINES; i++)
        msti_next_line(&rest, "#%");
    msti_sample_table((msti_span){probe->first_line.begin, rest.begin},
                      probe->is_complete && msti_is_empty(rest), 0, &sample);
    if (sample.row_count == 0) return MSTI_MATCH_FALLBACK;
    msti_table_header header = msti_find_header(&sample, msti_make_span(""), MST_HEADER_AUTO);
    if ((msti_has_endpoint_names(&header.names) && sample.separator != ' ') ||
        has_named_edges(&sample, header.data_row) || has_attributes(probe->first_line))
        return MSTI_MATCH_HEURISTIC;
    for (size_t i = 0; i < sample.row_count && i <= MSTI_MAX(header.data_row, 1); i++)
        if (sample.rows[i].number_count >= 2) return MSTI_MATCH_HEURISTIC;
    return MSTI_MATCH_FALLBACK;
}

/* KONECT's out.*. */
static bool is_main_member(const msti_probe *probe) {
    msti_span text = probe->text;
    return msti_starts_with(msti_get_base_name(probe->path), "out.") &&
           is_konect_header(msti_next_line(&text, ""));
}

const msti_format msti_edge_list_format = {.name = "edgelist",
                                           .capabilities = MSTI_HAS_COLUMNS | MSTI_HAS_BIPARTITE |
                                                           MSTI_HAS_ATTRIBUTES,
                                           .probe = probe_edge_list,
                                           .is_main_member = is_main_member,
                                           .read = read_edge_list};
