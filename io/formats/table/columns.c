#include "io/formats/table/columns.h"

#include <ctype.h>
#include <stdio.h>

#include "graph/names.h"
#include "io/parse/fields.h"

enum { U = MSTI_ROLE_U, V = MSTI_ROLE_V, W = MSTI_ROLE_WEIGHT };

typedef struct {
    msti_reader *reader;
    const msti_table_sample *sample;
    const msti_table_header *header;
    msti_edge_columns *columns;
    size_t first_column; /* after any index column */
    size_t used_count;   /* the columns from there to the last that has a name or a value */
} column_selector;

bool msti_validate_columns(const char *selection, msti_error *error) {
    msti_span items[3];
    uint64_t numbers[3];
    size_t count = 0;
    msti_field_iterator fields = msti_iterate_fields(msti_make_span(selection), ',');
    for (; count < MSTI_LENGTH(items) && msti_next_field(&fields, &items[count]); count++) {
        bool is_number = msti_parse_uint64(items[count], &numbers[count]);
        if (msti_is_empty(items[count]) || (is_number && numbers[count] == 0))
            return msti_set_error(error, MST_BAD_ARGUMENT,
                                  "each column in '%s' must be a name, or a number from 1",
                                  selection);
        if (!is_number) numbers[count] = 0;
        for (size_t i = 0; i < count; i++)
            if (is_number ? numbers[i] == numbers[count]
                          : msti_equals_ignoring_case(items[i], items[count]))
                return msti_set_error(error, MST_BAD_ARGUMENT, "column '%.*s' is selected twice",
                                      MSTI_SPAN_EXCERPT(items[count]));
    }
    if (count < 2 || !fields.is_done)
        return msti_set_error(error, MST_BAD_ARGUMENT, "columns are given as U,V or U,V,W");
    return true;
}

/* Returns the number of columns that are named `name`, and sets `column` to the last. */
static size_t find_named_column(const msti_table_header *header, msti_span name, size_t *column) {
    if (!header->has_names) return 0;
    size_t match_count = 0;
    msti_field_iterator fields = msti_iterate_fields(header->text, header->separator);
    msti_span field;
    for (size_t i = header->first_column; msti_next_field(&fields, &field); i++) {
        if (!msti_equals_ignoring_case(field, name)) continue;
        match_count++;
        *column = i;
    }
    return match_count;
}

static bool resolve_selection(const column_selector *selector, const char *selection) {
    msti_cursor *cursor = &selector->reader->cursor;
    const msti_table_header *header = selector->header;
    size_t *indices = selector->columns->indices;
    msti_field_iterator items = msti_iterate_fields(msti_make_span(selection), ',');
    msti_span item;
    for (size_t role = U; role <= W && msti_next_field(&items, &item); role++) {
        uint64_t number = 0;
        indices[role] = MSTI_NO_COLUMN;
        if (msti_parse_uint64(item, &number))
            indices[role] = number - 1;
        else if (find_named_column(header, item, &indices[role]) > 1)
            return msti_set_line_error(cursor, 0,
                                       "several columns are named '%.*s'; select one by number",
                                       MSTI_SPAN_EXCERPT(item));
        if (indices[role] >= header->field_count)
            return msti_set_line_error(cursor, 0, "'%.*s' is not one of the table's %zu columns",
                                       MSTI_SPAN_EXCERPT(item), header->field_count);
        for (size_t other = U; other < role; other++)
            if (indices[other] == indices[role])
                return msti_set_line_error(cursor, 0, "column '%.*s' is selected twice",
                                           MSTI_SPAN_EXCERPT(item));
    }
    return true;
}

/* Returns true if the third column has only text, and one of its cells is also in the first. */
static bool has_vertices_in_third_column(const msti_table_sample *sample) {
    bool has_vertex = false;
    for (size_t row = 0; row < sample->row_count; row++) {
        msti_span cell = msti_get_cell(sample, row, W);
        if (sample->rows[row].ends_with_number || msti_is_empty(cell)) return false;
        for (size_t other = 0; !has_vertex && other < sample->row_count; other++)
            has_vertex = msti_compare_names(cell, msti_get_cell(sample, other, U)) == 0;
    }
    return has_vertex;
}

static bool select_without_names(const column_selector *selector, bool has_fixed_order) {
    msti_reader *reader = selector->reader;
    size_t width = selector->used_count;
    if (selector->header->field_count > W) selector->columns->indices[W] = W;
    selector->columns->is_weight_blank = selector->header->field_count > W && width <= W;
    if (width == 3 && has_vertices_in_third_column(selector->sample))
        return msti_set_line_error(&reader->cursor, MST_HINT_COLUMNS,
                                   "the third column has names, so the endpoints may be the "
                                   "columns 1,3");
    if (width <= 3) return true;
    if (has_fixed_order) {
        msti_add_warning(reader->info, 0, "the columns after the third are ignored");
        return true;
    }
    return msti_set_line_error(&reader->cursor,
                               MST_HINT_COLUMNS | MST_HINT_POINTS | MST_HINT_FORMAT_DISTANCE |
                                   MST_HINT_FORMAT_ADJACENCY,
                               "the table has %zu columns and no header, so its endpoints are "
                               "unknown",
                               width);
}

/* pandas.read_csv gives an empty header cell the name "Unnamed: N", which to_csv then writes. */
static bool is_unnamed(msti_span name) {
    return msti_is_empty(name) || msti_starts_with(name, "Unnamed: ");
}

/* Returns 1 if the first column has no name and contains row names or a row counter, and else 0. */
static size_t count_index_columns(const msti_table_sample *sample,
                                  const msti_table_header *header) {
    if (!header->has_names || !is_unnamed(msti_get_column_name(header, 0))) return 0;
    uint64_t first_number = 0;
    for (size_t row = header->data_row; row < sample->row_count; row++) {
        msti_span cell = msti_get_cell(sample, row, 0);
        uint64_t number = 0;
        if (*msti_trim_span(sample->rows[row].text).begin == '"' || !msti_is_number(cell)) continue;
        if (!msti_parse_uint64(cell, &number)) return 0;
        if (row == header->data_row) first_number = number;
        if (first_number > 1 || number != first_number + row - header->data_row) return 0;
    }
    return 1;
}

/* Returns true if a third column with this `name`, which is no standard one, is the weight. */
static bool may_name_weight(msti_span name) {
    msti_name_kind kind = msti_classify_name(name);
    if (msti_is_id_name(name)) return false;
    return kind == MSTI_NAME_QUANTITY || (kind == MSTI_NAME_UNKNOWN && !msti_is_empty(name));
}

/* Two or three columns under unknown names are U, V and W, unless a name contradicts that. */
static bool infer_endpoints(const column_selector *selector) {
    const msti_table_header *header = selector->header;
    const size_t *counts = header->names.counts;
    size_t *indices = selector->columns->indices;
    if (selector->used_count < 2 || selector->used_count > 3 || counts[MSTI_NAME_COORDINATE])
        return false;
    size_t third = selector->first_column + 2;
    size_t weight = third;
    /* A title such as "Road length survey" must not move the weight. */
    bool may_be_title =
        header->separator == ' ' && msti_find_char(msti_trim_span(header->text), ' ');
    for (size_t column = third; !may_be_title && column-- > selector->first_column;) {
        msti_name_kind kind = msti_classify_name(msti_get_column_name(header, column));
        if (kind >= MSTI_NAME_WEIGHT && kind <= MSTI_NAME_QUANTITY && selector->used_count == 3)
            weight = column;
    }
    indices[U] = selector->first_column + (weight == selector->first_column);
    indices[V] = weight == third ? third - 1 : third;
    msti_name_kind weight_kind = msti_classify_name(msti_get_column_name(header, weight));
    if (weight_kind >= MSTI_NAME_SOURCE && weight_kind <= MSTI_NAME_TARGET_ID) return false;
    bool is_weight_named = weight_kind >= MSTI_NAME_WEIGHT && weight_kind <= MSTI_NAME_QUANTITY;
    for (size_t role = U; role <= V; role++) {
        msti_span name = msti_get_column_name(header, indices[role]);
        msti_name_kind kind = msti_classify_name(name);
        bool may_be_endpoint =
            kind <= MSTI_NAME_TARGET_ID || msti_is_one_of(name, "t") || /* as in s,t */
            (kind >= MSTI_NAME_ID && (is_weight_named || selector->used_count == 2));
        if (is_unnamed(name) || !may_be_endpoint) return false;
    }
    if (weight_kind == MSTI_NAME_TIMESTAMP && !selector->reader->options->user.unweighted)
        return false;
    if (selector->used_count == 3 && may_name_weight(msti_get_column_name(header, weight)))
        indices[W] = weight;
    return true;
}

/* Returns true for a number, also with a currency sign or a unit. */
static bool may_be_quantity(msti_span cell) {
    if (msti_is_number(cell)) return true;
    while (!msti_is_empty(cell) && *cell.begin != '#' && !isalnum((unsigned char)*cell.begin))
        cell.begin++;
    return !msti_is_empty(cell) && msti_is_digit(*cell.begin);
}

/* Returns the first unused column that has numbers and may be a weight, or MSTI_NO_COLUMN. */
static size_t find_numeric_column(const column_selector *selector) {
    const msti_table_sample *sample = selector->sample;
    const msti_table_header *header = selector->header;
    const size_t *indices = selector->columns->indices;
    size_t result = MSTI_NO_COLUMN;
    for (size_t row = header->data_row; row < sample->row_count; row++) {
        msti_field_iterator names = msti_iterate_fields(header->text, header->separator);
        msti_field_iterator cells = msti_iterate_fields(sample->rows[row].text, sample->separator);
        msti_span cell;
        for (size_t column = 0; column < result && msti_next_field(&cells, &cell); column++) {
            msti_span name = msti_make_span("");
            if (column >= header->first_column) msti_next_field(&names, &name);
            if (column >= selector->first_column && column != indices[U] && column != indices[V] &&
                may_be_quantity(cell) && msti_classify_name(name) < MSTI_NAME_TIMESTAMP)
                result = column;
        }
    }
    return result;
}

/* Without a named weight, the graph is unweighted only if no column could be one. */
static bool infer_weight(const column_selector *selector) {
    msti_reader *reader = selector->reader;
    const msti_table_header *header = selector->header;
    msti_edge_columns *columns = selector->columns;
    size_t column = find_numeric_column(selector);
    if (column == MSTI_NO_COLUMN) {
        if (reader->options->user.unweighted) return true;
        if (selector->used_count > 2)
            msti_add_warning(reader->info, MST_HINT_COLUMNS, "no column is named as a weight");
        column = msti_get_table_width(selector->sample, header->data_row);
        columns->is_weight_blank =
            column < header->field_count &&
            column > MSTI_MAX(columns->indices[U], columns->indices[V]) &&
            msti_classify_name(msti_get_column_name(header, column)) < MSTI_NAME_TIMESTAMP;
        if (columns->is_weight_blank) columns->indices[W] = column;
        return true;
    }
    msti_span name = msti_get_column_name(header, column);
    if (selector->used_count == 3 && may_name_weight(name))
        columns->indices[W] = column;
    else if (!reader->options->user.unweighted)
        return msti_set_line_error(&reader->cursor, MST_HINT_COLUMNS | MST_HINT_UNWEIGHTED,
                                   "no column is named as a weight, but column %zu ('%.*s') has "
                                   "numbers",
                                   column + 1, MSTI_SPAN_EXCERPT(name));
    return true;
}

static bool select_weight(const column_selector *selector) {
    const size_t *counts = selector->header->names.counts;
    const size_t *named = selector->header->names.columns;
    size_t *indices = selector->columns->indices;
    msti_name_kind kind = counts[MSTI_NAME_WEIGHT] ? MSTI_NAME_WEIGHT
                          : counts[MSTI_NAME_COST] ? MSTI_NAME_COST
                                                   : MSTI_NAME_LENGTH;
    size_t candidate_count = counts[kind];
    if (kind == MSTI_NAME_COST && counts[MSTI_NAME_REVERSE_COST])
        indices[MSTI_ROLE_REVERSE_WEIGHT] = named[MSTI_NAME_REVERSE_COST];
    else if (kind == MSTI_NAME_COST)
        candidate_count += counts[MSTI_NAME_LENGTH];
    if (candidate_count == 0) return indices[W] != MSTI_NO_COLUMN || infer_weight(selector);
    indices[W] = named[kind];
    if (candidate_count == 1 || selector->reader->options->user.unweighted) return true;
    return msti_set_line_error(&selector->reader->cursor, MST_HINT_COLUMNS,
                               "several columns could be the weight");
}

static bool select_by_names(const column_selector *selector) {
    const msti_table_header *header = selector->header;
    const msti_name_index *names = &header->names;
    msti_reader *reader = selector->reader;
    if (header->first_column > selector->first_column)
        return msti_set_line_error(&reader->cursor, MST_HINT_COLUMNS,
                                   "the header has one field fewer than the rows, but their first "
                                   "field is not a row name");
    if (header->first_column && !msti_find_char(header->text, '"'))
        msti_add_warning(reader->info, MST_HINT_COLUMNS,
                         "the header is one field short, so the first column is read as row names");
    if (names->counts[MSTI_NAME_SOURCE] == 1 && names->counts[MSTI_NAME_TARGET] == 1) {
        selector->columns->indices[U] = names->columns[MSTI_NAME_SOURCE];
        selector->columns->indices[V] = names->columns[MSTI_NAME_TARGET];
    } else if (!infer_endpoints(selector)) {
        return msti_set_line_error(
            &reader->cursor,
            MST_HINT_COLUMNS | (msti_has_endpoint_names(names) ? 0 : MST_HINT_POINTS),
            "the header '%.*s' %s", MSTI_SPAN_EXCERPT(msti_trim_span(header->text)),
            names->counts[MSTI_NAME_COORDINATE] && !msti_has_endpoint_names(names)
                ? "names coordinates"
                : "does not identify the endpoints and the weight; name them source, target and "
                  "weight");
    }
    return select_weight(selector);
}

static void describe_column(const msti_table_header *header, size_t column,
                            char name[MSTI_COLUMN_BYTES]) {
    if (column == MSTI_NO_COLUMN) return;
    msti_span text = msti_get_column_name(header, column);
    if (msti_is_empty(text) || msti_is_number(text))
        snprintf(name, MSTI_COLUMN_BYTES, "%zu", column + 1);
    else
        snprintf(name, MSTI_COLUMN_BYTES, "%.*s", MSTI_SPAN_EXCERPT(text));
}

bool msti_select_columns(msti_reader *reader, const msti_table_sample *sample,
                         const msti_table_header *header, bool has_fixed_order,
                         msti_edge_columns *columns) {
    *columns = (msti_edge_columns){.indices = {0, 1, MSTI_NO_COLUMN, MSTI_NO_COLUMN}};
    size_t width = msti_get_table_width(sample, header->data_row);
    if (header->has_names) {
        size_t name_count = msti_analyze_row(header->text, header->separator).width;
        width = MSTI_MAX(width, header->first_column + name_count);
    }
    width = MSTI_MIN(width, header->field_count);
    size_t first_column = count_index_columns(sample, header);
    column_selector selector = {reader,  sample,       header,
                                columns, first_column, width - first_column};
    const char *selection = reader->options->user.columns;
    bool ok = selection           ? resolve_selection(&selector, selection)
              : header->has_names ? select_by_names(&selector)
                                  : select_without_names(&selector, has_fixed_order);
    if (!ok) return false;

    const size_t *indices = columns->indices;
    const msti_name_index *names = &header->names;
    columns->is_negative_closed = names->counts[MSTI_NAME_COST] &&
                                  names->counts[MSTI_NAME_REVERSE_COST] &&
                                  (indices[W] == names->columns[MSTI_NAME_COST] ||
                                   indices[W] == names->columns[MSTI_NAME_REVERSE_COST]);
    msti_file_info *info = reader->info;
    describe_column(header, indices[U], info->source.u_column);
    describe_column(header, indices[V], info->source.v_column);
    describe_column(header, indices[W], info->weight_column);
    if (indices[MSTI_ROLE_REVERSE_WEIGHT] != MSTI_NO_COLUMN)
        snprintf(info->weight_column, sizeof info->weight_column, "cost and reverse_cost");
    return true;
}
