#include "io/formats/points/selection.h"

#include "io/formats/labels.h"
#include "io/parse/fields.h"
#include "io/parse/record.h"

/* Sets `first` and `last` to the columns of `item`, counted from 1. */
static bool resolve_item(msti_reader *reader, const msti_column_names *table, msti_span item,
                         uint64_t *first, uint64_t *last) {
    const char *dash = msti_find_char(item, '-');
    bool is_range = dash && msti_parse_uint64((msti_span){item.begin, dash}, first) &&
                    msti_parse_uint64((msti_span){dash + 1, item.end}, last);
    if (!is_range && !msti_parse_uint64(item, first)) {
        *first = 0;
        for (size_t column = 0; table->names && column < table->count; column++) {
            if (!msti_equals_ignoring_case(table->names[column], item)) continue;
            if (*first)
                return msti_set_file_error(reader, 0,
                                           "several columns are named '%.*s'; select one by number",
                                           MSTI_SPAN_EXCERPT(item));
            *first = column + 1;
        }
    }
    if (!is_range) *last = *first;
    if (*first > 0 && *first <= *last && *last <= table->count) return true;
    return msti_set_file_error(reader, 0, "'%.*s' is not among the %zu columns",
                               MSTI_SPAN_EXCERPT(item), table->count);
}

bool msti_resolve_coordinates(msti_reader *reader, const msti_column_names *table, size_t **columns,
                              size_t *dimension) {
    msti_field_iterator items =
        msti_iterate_fields(msti_make_span(reader->options->user.columns), ',');
    size_t capacity = 0;
    *columns = nullptr;
    *dimension = 0;
    for (msti_span item; msti_next_field(&items, &item);) {
        uint64_t first = 0;
        uint64_t last = 0;
        if (!resolve_item(reader, table, item, &first, &last)) return false;
        for (size_t axis = 0; axis < *dimension; axis++)
            if ((*columns)[axis] + 1 >= first && (*columns)[axis] < last)
                return msti_set_file_error(reader, 0, "column %zu is selected twice",
                                           (*columns)[axis] + 1);
        size_t *grown = msti_grow_array(reader->cursor.input->error, *columns, &capacity,
                                        *dimension + last - first + 1, sizeof *grown);
        if (!grown) return false;
        *columns = grown;
        for (uint64_t number = first; number <= last; number++)
            grown[(*dimension)++] = number - 1;
    }
    return true;
}
