/* mst_select_columns, which presents the caller's columns to the reader's rules as a CSV header and
 * one row. */
#include <stdlib.h>

#include "api/context.h"
#include "io/formats/read.h"
#include "io/formats/table/columns.h"

/* Writes the header and the row to `text`, and returns their end. */
static char *format_table(char *text, const char *const *names, const bool *is_numeric,
                          size_t column_count) {
    for (size_t column = 0; column < column_count; column++) {
        *text++ = '"';
        for (const char *next = names[column]; *next; next++) {
            if (*next == '"') *text++ = '"';
            *text++ = *next;
        }
        text = stpcpy(text, column + 1 < column_count ? "\"," : "\"\n");
    }
    for (size_t column = 0; column < column_count; column++) {
        *text++ = is_numeric[column] ? '1' : 'a';
        *text++ = column + 1 < column_count ? ',' : '\n';
    }
    return text;
}

static void select_roles(msti_runtime *runtime, msti_span text, size_t column_count,
                         const msti_read_options *options, mst_column_roles *roles) {
    msti_table_sample sample;
    msti_sample_table(text, true, ',', &sample);
    msti_table_header header = {.data_row = 1,
                                .field_count = column_count,
                                .has_names = true,
                                .text = sample.rows[0].text,
                                .separator = ',',
                                .names = msti_index_names(sample.rows[0].text, ',', 0)};
    msti_error error = {};
    msti_file_info info = {};
    msti_reader reader = {.cursor.error = &error, .options = options, .info = &info};
    msti_edge_columns columns;
    if (!msti_select_columns(&reader, &sample, &header, false, &columns)) {
        msti_set_error_with_hints(&runtime->error, error.status, error.hints, 0, "%s",
                                  error.message);
        return;
    }
    for (unsigned i = 0; i < info.warning_count; i++)
        msti_emit_warning(runtime, nullptr, info.warnings[i], info.warning_hints[i]);
    const size_t *indices = columns.indices;
    *roles = (mst_column_roles){indices[MSTI_ROLE_U], indices[MSTI_ROLE_V],
                                columns.is_weight_blank ? MST_NO_COLUMN : indices[MSTI_ROLE_WEIGHT],
                                indices[MSTI_ROLE_REVERSE_WEIGHT], columns.is_negative_closed};
}

mst_status mst_select_columns(mst_context *context, const char *const *names,
                              const bool *is_numeric, size_t column_count,
                              const mst_read_options *options, mst_column_roles *roles) {
    enum { SYNTAX_BYTES_PER_COLUMN = 5 };
    msti_error *error = &context->runtime.error;
    msti_read_options loaded = {};
    char *text = nullptr;
    size_t bytes = 1;
    if (!msti_load_options(error, &loaded.user, options) ||
        !msti_validate_read_options(&loaded.user, error) ||
        !msti_check_array(context, names, column_count, "names") ||
        !msti_check_array(context, is_numeric, column_count, "is_numeric"))
        goto done;
    bool has_name = false;
    for (size_t column = 0; column < column_count; column++) {
        if (!msti_check_array(context, names[column], 1, "the name of a column")) goto done;
        bytes += 2 * strlen(names[column]) + SYNTAX_BYTES_PER_COLUMN;
        has_name |= !msti_is_empty_record(msti_make_span(names[column]));
    }
    if (column_count < 2 || !has_name) {
        msti_set_input_error(error, 0, "an edge list needs at least two columns, with names");
        goto done;
    }
    text = msti_calloc(error, bytes, 1);
    if (!text) goto done;
    select_roles(&context->runtime,
                 (msti_span){text, format_table(text, names, is_numeric, column_count)},
                 column_count, &loaded, roles);
done:
    free(text);
    return msti_finish_call(context, nullptr);
}
