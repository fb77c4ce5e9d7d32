#include "io/formats/npy/array.h"

#include <stdlib.h>

#include "io/formats/labels.h"
#include "io/parse/fields.h"
#include "io/parse/record.h"

enum { MAX_HEADER_BYTES = 1 << 16, READ_BYTES = 4 << 20 };

/* Returns what follows "'key':" in the Python dictionary `header`, which is empty without it. */
static msti_span find_value(msti_span header, const char *key) {
    const char *name = memmem(header.begin, msti_get_span_length(header), key, strlen(key));
    const char *colon = name ? msti_find_char((msti_span){name, header.end}, ':') : nullptr;
    return msti_trim_span((msti_span){colon ? colon + 1 : header.end, header.end});
}

/* `type` starts like '<f8'. */
static bool parse_type(msti_span type, msti_npy_array *array) {
    const char *text = type.begin;
    if (msti_get_span_length(type) < 5 || !msti_starts_with_any(type, "'\"") || text[4] != text[0])
        return false;
    array->is_swapped = text[1] == '>';
    array->kind = text[2];
    array->width = (unsigned)(text[3] - '0');
    const char *widths = text[2] == 'f' ? "248" : text[2] == 'b' ? "1" : "1248";
    return msti_starts_with_any((msti_span){text + 2, type.end}, "fiub") &&
           msti_starts_with_any((msti_span){text + 3, type.end}, widths);
}

/* `shape` starts like (3, 2) or (3,). */
static bool parse_shape(msti_span shape, msti_npy_array *array) {
    const char *end = msti_find_char(shape, ')');
    if (!end || *shape.begin != '(') return false;
    uint64_t counts[2] = {0, 1};
    size_t rank = 0;
    msti_field_iterator fields = msti_iterate_fields((msti_span){shape.begin + 1, end}, ',');
    for (msti_span field; msti_next_field(&fields, &field) && !msti_is_empty(field); rank++) {
        field.end -= msti_ends_with(field, "L"); /* from Python 2 */
        if (rank == MSTI_LENGTH(counts) || !msti_parse_uint64(field, &counts[rank])) return false;
    }
    array->row_count = counts[0];
    array->column_count = counts[1];
    array->is_vector = rank == 1;
    return rank > 0;
}

static bool peek_header(msti_reader *reader, size_t *prefix_bytes, msti_span *header) {
    enum { VERSION_OFFSET = 6, LENGTH_OFFSET = 8, MAX_PREFIX_BYTES = 12 };
    msti_span text;
    if (!msti_peek_input(reader->cursor.input, MAX_HEADER_BYTES, &text)) return false;
    size_t size = MSTI_MIN(msti_get_span_length(text), MAX_HEADER_BYTES);
    if (size < MAX_PREFIX_BYTES || !msti_starts_with(text, MSTI_NPY_MAGIC))
        return msti_set_file_error(reader, 0, "the file does not start with NumPy's header");
    uint32_t length = 0;
    size_t length_bytes = text.begin[VERSION_OFFSET] == 1 ? 2 : 4;
    memcpy(&length, text.begin + LENGTH_OFFSET, length_bytes);
    *prefix_bytes = LENGTH_OFFSET + length_bytes;
    if (*prefix_bytes + length > size)
        return msti_set_file_error(reader, 0, "the array's header is truncated or too long");
    *header = (msti_span){text.begin + *prefix_bytes, text.begin + *prefix_bytes + length};
    return true;
}

bool msti_read_npy_header(msti_reader *reader, msti_npy_array *array) {
    msti_input *input = reader->cursor.input;
    size_t prefix_bytes = 0;
    msti_span header;
    if (!peek_header(reader, &prefix_bytes, &header)) return false;
    *array = (msti_npy_array){.is_fortran_order =
                                  msti_starts_with(find_value(header, "fortran_order"), "True")};
    if (!parse_type(find_value(header, "descr"), array))
        return msti_set_file_error(reader, 0,
                                   "the array's type must be a float of up to 64 bits, an integer "
                                   "or a boolean");
    if (!parse_shape(find_value(header, "shape"), array))
        return msti_set_file_error(reader, 0, "the array must have one or two dimensions");
    __uint128_t count = (__uint128_t)array->row_count * array->column_count;
    if (count >> 56 || (array->row_count | array->column_count) >> 56)
        return msti_set_file_error(reader, 0, "the array's shape exceeds the limit of 2^56 values");
    msti_skip_input(input, prefix_bytes + msti_get_span_length(header));
    if (!input->is_seekable) return true;
    array->offset = msti_get_position(input);
    if (count * array->width <= input->size - array->offset) return true;
    return msti_set_file_error(reader, 0, MSTI_TRUNCATED_ARRAY_MESSAGE);
}

typedef struct {
    const msti_input *input;
    uint64_t offset;
    char *values;
    size_t byte_count;
} read_job;

static void read_part(void *state, size_t index, unsigned worker) {
    const read_job *job = state;
    size_t begin = index * READ_BYTES;
    msti_read_at(job->input, job->values + begin, MSTI_MIN(job->byte_count - begin, READ_BYTES),
                 job->offset + begin);
}

/* The buffer grows with the data, since a stream's header may be wrong. */
static bool read_stream(msti_reader *reader, read_job *job) {
    msti_input *input = reader->cursor.input;
    size_t capacity = 0;
    size_t length = 0;
    do {
        size_t step = MSTI_MIN(job->byte_count - length, READ_BYTES);
        char *values = msti_grow_array(input->error, job->values, &capacity, length + step + 1, 1);
        if (!values) return false;
        job->values = values;
        ssize_t count = msti_read_bytes(input, values + length, step);
        if (count < 0) return false;
        if ((size_t)count < step)
            return msti_set_file_error(reader, 0, MSTI_TRUNCATED_ARRAY_MESSAGE);
        length += step;
    } while (length < job->byte_count);
    return true;
}

char *msti_read_npy_values(msti_reader *reader, msti_npy_array array) {
    msti_input *input = reader->cursor.input;
    read_job job = {input, array.offset, nullptr,
                    array.row_count * array.column_count * array.width};
    bool ok = false;
    if (input->is_seekable) {
        job.values = msti_realloc(input->error, nullptr, job.byte_count + 1, 1);
        if (job.values)
            msti_pool_run(reader->sink->pool, msti_divide_up(job.byte_count, READ_BYTES), read_part,
                          &job);
        ok = !msti_has_error(input->error);
    } else {
        ok = read_stream(reader, &job);
    }
    if (ok) return job.values;
    free(job.values);
    return nullptr;
}
