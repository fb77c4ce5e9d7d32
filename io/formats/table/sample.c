#include "io/formats/table/sample.h"

#include "graph/names.h"
#include "io/formats/table/decimal.h"
#include "io/formats/table/names.h"

/* Returns the separators that are less likely than `separator` to occur within a name. */
static const char *get_rarer_separators(char separator) {
    static const char separators[] = " |,;\t";
    const char *position = separator ? strchr(separators, separator) : nullptr;
    return position ? position + 1 : "";
}

msti_sample_row msti_analyze_row(msti_span text, char separator) {
    msti_sample_row row = {.text = text};
    msti_field_iterator fields = msti_iterate_fields(text, separator);
    for (msti_span field; msti_next_field(&fields, &field);) {
        row.field_count++;
        if (msti_is_empty(field)) continue;
        row.width = row.field_count;
        row.ends_with_number = msti_is_localized_number(field) || msti_is_number(field) ||
                               msti_is_spreadsheet_error(field);
        row.number_count += row.ends_with_number;
        row.text_count += !row.ends_with_number;
        row.starts_with_numbers |= row.number_count == 2 && row.text_count == 0;
        if (row.ends_with_number || *fields.raw_field.begin == '"') continue;
        for (const char *other = get_rarer_separators(separator); *other; other++)
            row.has_other_separator |= msti_find_char(field, *other) != nullptr;
    }
    if (separator == ' ' && row.text_count > 0 && msti_find_char(text, '\t'))
        row.has_other_separator |= msti_find_char(text, ' ') != nullptr;
    row.has_stray_quote = fields.has_stray_quote;
    return row;
}

/* Returns the end of a file's last record, which lacks a newline or a closing quote. */
static const char *find_last_record_end(msti_span text) {
    bool is_in_quotes = false;
    for (const char *next = text.begin; next < text.end; next++)
        is_in_quotes ^= *next == '"';
    const char *newline = msti_find_char(text, '\n');
    return is_in_quotes && newline ? newline : text.end;
}

static void split_rows(msti_span text, bool is_complete, char separator,
                       msti_table_sample *sample) {
    sample->separator = separator;
    sample->row_count = 0;
    while (!msti_is_empty(text) && sample->row_count < MSTI_MAX_SAMPLE_ROWS) {
        bool is_multiline = false;
        msti_span record = {text.begin, msti_find_record_end(text, separator, &is_multiline)};
        if (!record.end && !is_complete) break;
        if (!record.end) record.end = find_last_record_end(text);
        text.begin = record.end + (record.end < text.end);
        if (!msti_is_empty_record(record) && !msti_is_comment_record(record))
            sample->rows[sample->row_count++] = msti_analyze_row(record, separator);
    }
    sample->is_complete = is_complete && msti_is_empty(text);
}

/* Rates how much `row` resembles an edge. Numbers are stronger evidence than names, which may
 * contain anything. */
static size_t score_row(const msti_table_sample *sample, const msti_sample_row *row) {
    bool may_split_names = row->has_other_separator && strchr(" |", sample->separator);
    if (row->starts_with_numbers) return 12;
    if (row->number_count >= 2 && !may_split_names) return 5;
    if (row->width < 2 || (row->number_count == 0 && row->width > 2) ||
        row->field_count != sample->rows[sample->row_count - 1].field_count)
        return 0;
    if (row->has_other_separator) return 2;
    return row->width == 3 && row->ends_with_number ? 5 : 4;
}

/* Returns true if the first row names the endpoints, and has as many fields as the second. */
static bool has_known_header(const msti_table_sample *sample) {
    if (sample->row_count < 2 || sample->rows[0].field_count != sample->rows[1].field_count)
        return false;
    return msti_is_endpoint_header(sample->rows[0].text, sample->separator);
}

/* Rates a separator by the rows that could be edges, and by those as wide as their predecessor. */
static size_t score_sample(const msti_table_sample *sample) {
    size_t score = sample->row_count > 0 && sample->rows[0].field_count >= 2;
    if (!msti_is_whitespace(sample->separator) && has_known_header(sample))
        score += 4 * sample->row_count;
    for (size_t i = 0; i < sample->row_count; i++) {
        const msti_sample_row *row = &sample->rows[i];
        score += score_row(sample, row);
        if (i == 0 || row->field_count < 2) continue;
        /* A TSV row that lacks a field must not be completed by splitting its text at spaces. */
        bool is_short_tsv_row = sample->separator == '\t' && row->text_count > 0 &&
                                row->field_count < row[-1].field_count;
        if (row->field_count == row[-1].field_count || is_short_tsv_row) score += 2;
    }
    return score;
}

static bool has_text_in_data(const msti_table_sample *sample) {
    for (size_t i = 0; i < sample->row_count; i++)
        if (sample->rows[i].number_count >= 2 && sample->rows[i].text_count > 0) return true;
    if (sample->row_count == 0) return false;
    const msti_sample_row *last = &sample->rows[sample->row_count - 1];
    return last->text_count > 0 && last->number_count + last->text_count == last->width;
}

/* Returns true if `candidate` splits names at tabs where `best` splits them at whitespace. A title
 * may then have won `best` its score, by having as many words as the table has columns. */
static bool is_named_tsv(const msti_table_sample *candidate, const msti_table_sample *best) {
    if (candidate->separator != '\t' || best->separator != ' ' || !has_text_in_data(candidate) ||
        best->row_count != candidate->row_count)
        return false;
    const msti_sample_row *last = &candidate->rows[candidate->row_count - 1];
    return last->number_count < 2 && last->width >= 2 &&
           last->width == best->rows[best->row_count - 1].width;
}

/* In a tie, the separator that is less likely to be part of a field wins. A table of numbers that
 * splits equally well at tabs and at whitespace takes the latter, which tolerates alignment. */
void msti_sample_table(msti_span text, bool is_complete, char separator,
                       msti_table_sample *sample) {
    split_rows(text, is_complete, separator ? separator : ' ', sample);
    if (separator) return;
    size_t best_score = score_sample(sample);
    msti_table_sample candidate;
    for (const char *next = ",|\t;"; *next; next++) {
        if (!msti_find_char(text, *next)) continue;
        split_rows(text, is_complete, *next, &candidate);
        size_t score = score_sample(&candidate);
        bool loses_tie = score == 0 || (*next == '\t' && !has_text_in_data(&candidate));
        if (score < best_score + loses_tie && !is_named_tsv(&candidate, sample)) continue;
        best_score = MSTI_MAX(best_score, score);
        *sample = candidate;
    }
}

bool msti_occurs_below(const msti_table_sample *sample, size_t row, size_t column) {
    msti_span cell = msti_get_cell(sample, row, column);
    while (++row < sample->row_count) {
        msti_field_iterator fields = msti_iterate_fields(sample->rows[row].text, sample->separator);
        for (msti_span field; msti_next_field(&fields, &field);)
            if (!msti_is_empty(cell) && msti_compare_names(field, cell) == 0) return true;
    }
    return false;
}

size_t msti_get_table_width(const msti_table_sample *sample, size_t first_row) {
    size_t width = 0;
    for (size_t i = first_row; i < sample->row_count; i++)
        width = MSTI_MAX(width, sample->rows[i].width);
    return width;
}

bool msti_has_default_names(const msti_table_sample *sample, size_t row, size_t first_column) {
    msti_field_iterator fields = msti_iterate_fields(sample->rows[row].text, sample->separator);
    msti_span field;
    uint64_t number = 0;
    size_t column = 0;
    for (; column < sample->rows[row].width && msti_next_field(&fields, &field); column++)
        if (column < first_column
                ? !msti_is_empty(field)
                : !msti_parse_uint64(field, &number) || number != column - first_column)
            return false;
    return column >= first_column + 2;
}
