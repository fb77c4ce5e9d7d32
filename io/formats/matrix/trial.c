#include "io/formats/matrix/trial.h"

#include "io/formats/table/names.h"
#include "io/formats/table/sample.h"

enum {
    CORNER_SIZE = 16,
    MIN_TRIANGLE_ROWS = 4,
    MAX_TEXT_CELLS = 2, /* a trial continues past these, so that the parser can report them */
};

/* One candidate, and what its rows contain. */
typedef struct {
    msti_matrix_inference result;
    uint64_t row_count; /* that fit, with an unwritten first row */
    bool fits;          /* all rows of the sample */
    bool has_text_label;
    bool has_unordered_labels; /* they are not ascending integers */
    uint64_t last_label;
    bool has_other_label;     /* than the header has in its position */
    bool has_converted_label; /* the header has R's spelling of it */
    size_t known_label_count; /* the header has these in some position */
    size_t text_cell_count;
    double corner[CORNER_SIZE][CORNER_SIZE]; /* NaN where there is no value */
    bool is_symmetric;
    bool has_zero_diagonal; /* or no value on it */
    bool has_constant_diagonal;
} matrix_trial;

static bool is_in_header(msti_span label, msti_field_iterator header) {
    for (msti_span name; msti_next_field(&header, &name);)
        if (msti_equals_ignoring_case(label, name)) return true;
    return false;
}

/* Returns true if the labels so far count from 0 or 1, in a column without a name. */
static bool has_row_numbers(const matrix_trial *trial) {
    const msti_matrix_syntax *syntax = &trial->result.syntax;
    msti_span corner = msti_get_field(trial->result.header, syntax->separator, 0);
    return syntax->shape.part == MSTI_FULL_MATRIX && !trial->has_unordered_labels &&
           trial->last_label - trial->row_count <= 1 &&
           (!syntax->has_corner || msti_is_empty(corner));
}

/* Compares `label` with the next field of `header`. Both keep their doubled quotes. */
static bool check_label(matrix_trial *trial, msti_span label, msti_field_iterator *header) {
    const msti_matrix_syntax *syntax = &trial->result.syntax;
    if (msti_starts_with_any(label, "\"")) label = msti_get_field(label, syntax->separator, 0);
    if (msti_is_empty(label)) return false;
    /* The first 10 bytes of a row of numbers are not text. */
    bool is_text =
        !msti_is_cell_value(syntax->has_fixed_labels ? msti_get_field(label, ' ', 0) : label);
    uint64_t previous = trial->last_label;
    trial->has_text_label |= is_text;
    trial->has_unordered_labels |= !msti_parse_uint64(label, &trial->last_label) ||
                                   (trial->row_count > 0 && trial->last_label <= previous);
    if (!syntax->has_column_labels || trial->result.ignores_header) return true;
    msti_field_iterator start = *header;
    msti_span column_label;
    if (!msti_next_field(header, &column_label)) return false;
    if (syntax->has_row_numbers) {
        trial->result.syntax.has_row_numbers = has_row_numbers(trial);
        trial->has_other_label = !syntax->has_row_numbers;
    } else if (msti_match_labels(label, column_label) ||
               msti_match_labels(label, header->raw_field)) {
        trial->known_label_count++;
        trial->has_converted_label |= !msti_equals_ignoring_case(label, column_label) &&
                                      !msti_equals_ignoring_case(label, header->raw_field);
    } else if (trial->row_count == 0 && msti_is_default_header(start) &&
               (is_text || !msti_is_number(column_label))) {
        trial->result.ignores_header = true;
    } else if (trial->row_count == 0 && has_row_numbers(trial) && !msti_is_number(column_label)) {
        trial->result.syntax.has_row_numbers = true;
    } else {
        trial->has_other_label = true;
        trial->known_label_count +=
            is_text &&
            is_in_header(label, msti_iterate_fields(trial->result.header, syntax->separator));
    }
    return trial->has_text_label || !trial->has_other_label;
}

/* Advances `column` over the cells of one line. Only the first few are examined. */
static bool check_cells(matrix_trial *trial, msti_field_iterator *fields, uint64_t *column) {
    msti_matrix_inference *result = &trial->result;
    uint64_t row = trial->row_count;
    uint64_t end = msti_get_end_column(result->syntax.shape, row);
    for (msti_span field; msti_next_field(fields, &field);) {
        if (*column == end && !msti_is_empty(field)) return false;
        if (*column == end || (*column)++ >= CORNER_SIZE) continue;
        double value = msti_get_cell_value(field);
        if (isnan(value) && !msti_is_cell_value(field) && ++trial->text_cell_count > MAX_TEXT_CELLS)
            return false;
        if (isnan(value)) continue;
        result->has_comma_value |= msti_find_char(field, ',') != nullptr;
        result->has_real_value |= msti_is_real_literal(field);
        if (row < CORNER_SIZE) trial->corner[row][*column - 1] = value;
    }
    return true;
}

static bool check_rows(const msti_matrix_search *search, matrix_trial *trial) {
    const msti_matrix_syntax *syntax = &trial->result.syntax;
    msti_matrix_shape shape = syntax->shape;
    msti_field_iterator header = msti_iterate_fields(trial->result.header, syntax->separator);
    if (syntax->has_corner) msti_next_field(&header, &(msti_span){});
    bool is_mid_row = false;
    uint64_t column = 0;
    trial->row_count = msti_get_first_written_row(syntax);
    for (msti_span text = {trial->result.rows, search->end}; !msti_is_empty(text);) {
        msti_span line = msti_take_line(&text);
        bool is_cut = line.end == search->end && !search->is_complete;
        if (trial->row_count == MSTI_MAX_TRIAL_ROWS || (is_cut && trial->row_count > 1))
            return true;
        if (msti_is_ignored_line(line)) continue;
        if (trial->row_count == shape.size) return false;
        while (is_cut && line.end > line.begin && line.end[-1] != syntax->separator)
            line.end--;
        if (msti_is_empty(line)) return true;
        msti_field_iterator fields = msti_iterate_fields(line, syntax->separator);
        if (!is_mid_row) {
            column = msti_get_first_column(shape, trial->row_count);
            if (syntax->has_row_labels &&
                !check_label(trial, msti_take_label(syntax, &fields), &header))
                return false;
        } else if (msti_starts_with_label(syntax, line)) {
            return false;
        }
        if (!check_cells(trial, &fields, &column)) return false;
        is_mid_row = column < msti_get_end_column(shape, trial->row_count);
        if (is_mid_row && !is_cut && !msti_may_wrap_rows(syntax)) return false;
        trial->row_count += !is_mid_row;
    }
    return !search->is_complete || (!is_mid_row && msti_has_all_rows(syntax, trial->row_count));
}

static bool are_same_values(double left, double right) {
    return left == right || (isnan(left) && isnan(right));
}

/* Returns false if the values contradict the diagonal that a triangle is assumed to have. */
static bool examine_corner(matrix_trial *trial) {
    msti_matrix_syntax *syntax = &trial->result.syntax;
    size_t size = MSTI_MIN(MSTI_MAX(trial->row_count, 1), CORNER_SIZE);
    double diagonal = trial->result.first_diagonal_value = trial->corner[0][0];
    double max_value = -INFINITY;
    trial->is_symmetric = trial->has_constant_diagonal = true;
    for (size_t row = 0; row < size; row++) {
        trial->has_constant_diagonal &= are_same_values(trial->corner[row][row], diagonal);
        for (size_t column = 0; column < row; column++) {
            double lower = trial->corner[row][column];
            double upper = trial->corner[column][row];
            max_value = fmax(max_value, fmax(lower, upper));
            trial->is_symmetric &= !islessgreater(lower, upper);
        }
    }
    trial->has_zero_diagonal = trial->has_constant_diagonal && (diagonal == 0 || isnan(diagonal));
    if (syntax->shape.part == MSTI_FULL_MATRIX) return true;
    if (syntax->shape.omits_diagonal) return true;
    if (syntax->has_row_labels) return trial->has_constant_diagonal;
    /* The diagonal of a similarity matrix is its maximum. */
    syntax->diagonal = diagonal;
    return trial->has_constant_diagonal && (diagonal == 0 || (size > 2 && diagonal > max_value));
}

static msti_matrix_kind classify_trial(const matrix_trial *trial) {
    const msti_matrix_syntax *syntax = &trial->result.syntax;
    msti_matrix_shape shape = syntax->shape;
    bool is_metric = trial->is_symmetric && trial->has_zero_diagonal;
    bool is_full = shape.part == MSTI_FULL_MATRIX;
    bool is_matched = syntax->has_row_labels && syntax->has_column_labels &&
                      !trial->result.ignores_header && !syntax->has_row_numbers;
    /* Vertices may be named u and v, but then the rows have these labels too. */
    if (syntax->has_column_labels && !(is_matched && trial->fits) &&
        msti_is_endpoint_header(trial->result.header, syntax->separator))
        return MSTI_POSSIBLE_MATRIX;
    if (syntax->has_column_labels && !trial->has_text_label &&
        msti_is_comment_record(trial->result.header))
        return MSTI_POSSIBLE_MATRIX;
    /* An error in a later row should be reported as one of the matrix. */
    bool has_enough_cells = shape.size > 2 || (is_full && trial->text_cell_count == 0);
    bool has_sure_start = trial->has_text_label && trial->row_count >= 2 && has_enough_cells &&
                          (trial->known_label_count >= 2 || (syntax->has_count_line && is_metric));
    if (!trial->fits && !has_sure_start) return MSTI_POSSIBLE_MATRIX;
    if (syntax->has_count_line && syntax->has_row_labels)
        return trial->has_text_label || is_metric ? MSTI_DISTANCE_MATRIX : MSTI_POSSIBLE_MATRIX;
    if (is_matched) {
        if (msti_starts_with(msti_get_field(trial->result.header, syntax->separator, 0),
                             "snp-dists"))
            return MSTI_DISTANCE_MATRIX;
        /* The smallest triangle has two lines of two fields, as an edge list may. */
        if (shape.size < (is_full ? 2 : 3)) return MSTI_POSSIBLE_MATRIX;
        bool is_sure =
            trial->has_text_label || is_metric || (trial->is_symmetric && shape.size > 3);
        return is_full && is_sure ? MSTI_LABELED_MATRIX : MSTI_AMBIGUOUS_MATRIX;
    }
    bool has_doubtful_labels = syntax->has_row_labels && !trial->has_text_label &&
                               (!syntax->has_column_labels || trial->has_unordered_labels);
    if (shape.size < 2 || !is_metric || has_doubtful_labels) return MSTI_POSSIBLE_MATRIX;
    if (!is_full)
        return trial->row_count >= MIN_TRIANGLE_ROWS ? MSTI_AMBIGUOUS_MATRIX : MSTI_POSSIBLE_MATRIX;
    if (syntax->has_row_labels) return MSTI_LABELED_MATRIX;
    if (!syntax->has_column_labels || trial->result.ignores_header) return MSTI_AMBIGUOUS_MATRIX;
    return shape.size > 3 ? MSTI_LABELED_MATRIX : MSTI_AMBIGUOUS_MATRIX;
}

/* Rates a candidate that fits. Numbers in the first column may be labels or values. */
static uint64_t rate_values(const matrix_trial *trial) {
    const msti_matrix_syntax *syntax = &trial->result.syntax;
    bool has_doubtful_labels =
        trial->has_unordered_labels && !trial->has_text_label && !syntax->has_column_labels;
    bool has_typical_diagonal = trial->has_zero_diagonal || !isnan(syntax->diagonal);
    bool shows_diagonal = has_typical_diagonal && !isnan(trial->corner[0][0]);
    return 4U * has_typical_diagonal + 2U * trial->is_symmetric + !has_doubtful_labels +
           shows_diagonal;
}

/* The header may abbreviate the labels. A symmetric square with a zero diagonal shows that its rows
 * and columns are in the same order all the same. Returns false for any other matrix. */
static bool ignore_header(matrix_trial *trial) {
    msti_matrix_syntax *syntax = &trial->result.syntax;
    trial->result.ignores_header = syntax->shape.part == MSTI_FULL_MATRIX && trial->row_count > 2 &&
                                   trial->is_symmetric && trial->has_constant_diagonal &&
                                   trial->corner[0][0] == 0;
    if (trial->result.ignores_header) syntax->diagonal = 0;
    return trial->result.ignores_header;
}

void msti_try_matrix_syntax(msti_matrix_search *search, msti_matrix_inference candidate) {
    matrix_trial trial = {.result = candidate};
    memset(trial.corner, 0xff, sizeof trial.corner);
    trial.fits = check_rows(search, &trial);
    uint64_t score = trial.row_count - msti_get_first_written_row(&candidate.syntax);
    /* The sample may end within the first row, which must then have shown a value. */
    if (score == 0 && (!trial.fits || search->is_complete || isnan(trial.corner[0][1]))) return;
    if (!examine_corner(&trial)) return;
    if (trial.has_other_label && trial.fits) trial.fits = ignore_header(&trial);
    if (candidate.syntax.has_fixed_labels && !trial.has_text_label) return;
    if (trial.text_cell_count > 0) trial.fits = false;
    if (trial.fits) score = MSTI_MAX_TRIAL_ROWS + 1 + rate_values(&trial);
    if (score <= search->best_score) return;
    search->best_score = score;
    trial.result.kind = classify_trial(&trial);
    /* The rows have the original names, which R's check.names has changed in the header. */
    if (trial.has_converted_label && trial.fits && !trial.result.ignores_header)
        ignore_header(&trial);
    search->best = trial.result;
}
