#include "io/formats/table/attributes.h"

#include "io/parse/fields.h"

/* In order of precedence. */
static const char *const weight_keys[] = {"weight", "length", "distance", "cost", "value"};

char msti_split_attributes(msti_span line, msti_span *endpoints, msti_span *attributes) {
    line = msti_trim_span(line);
    if (msti_is_empty(line) || line.end[-1] != '}') return 0;
    for (msti_span rest = line; (rest.begin = msti_find_char(rest, '{')); rest.begin++) {
        if (rest.begin == line.begin || !msti_find_char(msti_make_span(" \t,;|"), rest.begin[-1]) ||
            (rest.begin[1] != '\'' && rest.begin[1] != '}'))
            continue;
        *endpoints = (msti_span){line.begin, rest.begin - 1};
        *attributes = rest;
        return rest.begin[-1];
    }
    return 0;
}

/* Removes the text up to the next `delimiter` outside strings and brackets, and returns it. */
static msti_span next_item(msti_span *rest, char delimiter) {
    msti_span item = {rest->begin, rest->begin};
    size_t depth = 0;
    for (char quote = 0; item.end < rest->end; item.end++) {
        char character = *item.end;
        if (quote) {
            if (character == quote) quote = 0;
            if (character == '\\' && item.end + 1 < rest->end) item.end++;
        } else if (character == '\'' || character == '"') {
            quote = character;
        } else if (character == '(' || character == '[' || character == '{') {
            depth++;
        } else if (character == ')' || character == ']' || character == '}') {
            depth -= depth > 0;
        } else if (character == delimiter && depth == 0) {
            break;
        }
    }
    rest->begin = item.end + (item.end < rest->end);
    return msti_trim_span(item);
}

/* Removes the next pair from the text `rest` between the braces. Returns false after the last. */
static bool next_attribute(msti_span *rest, msti_span *key, msti_span *value) {
    if (msti_is_empty(*rest)) return false;
    *key = msti_unquote_field(next_item(rest, ':'));
    *value = next_item(rest, ',');
    const char *parenthesis = msti_find_char(*value, '(');
    if (msti_starts_with(*value, "np.") && parenthesis && value->end[-1] == ')')
        *value = (msti_span){parenthesis + 1, value->end - 1};
    *value = msti_unquote_field(*value);
    return true;
}

static msti_span strip_braces(msti_span attributes) {
    return (msti_span){attributes.begin + 1, attributes.end - 1};
}

msti_span msti_find_attribute(msti_span attributes, const char *key) {
    msti_span rest = strip_braces(attributes);
    for (msti_span name, value; next_attribute(&rest, &name, &value);)
        if (msti_equals_ignoring_case(name, msti_make_span(key))) return value;
    return (msti_span){attributes.end, attributes.end};
}

/* Returns the index in `weight_keys` of the first that `attributes` has, or their number. */
static size_t find_weight_key(msti_span attributes) {
    size_t index = 0;
    while (index < MSTI_LENGTH(weight_keys) &&
           msti_is_empty(msti_find_attribute(attributes, weight_keys[index])))
        index++;
    return index;
}

/* Sets `key` to that of the first attribute that is a number, if there is one. */
static void find_numeric_key(msti_span attributes, msti_span *key) {
    msti_span rest = strip_braces(attributes);
    for (msti_span name, value; msti_is_empty(*key) && next_attribute(&rest, &name, &value);)
        if (msti_is_number(value)) *key = name;
}

bool msti_sample_attributes(msti_reader *reader, msti_span text, msti_table_sample *sample,
                            const char **key) {
    const mst_read_options *options = &reader->options->user;
    size_t key_index = MSTI_LENGTH(weight_keys);
    msti_span numeric_key = {};
    sample->row_count = 0;
    sample->is_complete = false;
    while (!msti_is_empty(text) && sample->row_count < MSTI_MAX_SAMPLE_ROWS) {
        msti_span endpoints;
        msti_span attributes;
        char separator =
            msti_split_attributes(msti_next_line(&text, "#%"), &endpoints, &attributes);
        if (!separator) continue;
        if (sample->row_count == 0) sample->separator = separator;
        sample->rows[sample->row_count++] = msti_analyze_row(endpoints, sample->separator);
        key_index = MSTI_MIN(key_index, find_weight_key(attributes));
        find_numeric_key(attributes, &numeric_key);
    }
    *key = key_index < MSTI_LENGTH(weight_keys) ? weight_keys[key_index] : nullptr;
    if (options->weight_attribute) *key = options->weight_attribute;
    if (*key || options->unweighted || msti_is_empty(numeric_key)) return true;
    return msti_set_line_error(&reader->cursor, MST_HINT_WEIGHT_ATTRIBUTE | MST_HINT_UNWEIGHTED,
                               "no attribute is named as a weight, but '%.*s' is a number",
                               MSTI_SPAN_EXCERPT(numeric_key));
}

bool msti_check_no_weight(msti_chunk *chunk, msti_span attributes) {
    size_t key_index = find_weight_key(attributes);
    if (key_index == MSTI_LENGTH(weight_keys)) return true;
    return msti_set_chunk_error(chunk, MST_HINT_UNWEIGHTED,
                                "the row has the attribute '%s', but the first has none",
                                weight_keys[key_index]);
}
