#include "io/parse/partition.h"

#include "io/parse/commit.h"

enum { SCAN_BYTES = 4096 };

bool msti_check_partitionable(msti_reader *reader) {
    if (!reader->options->partition_count) return true;
    if (!reader->layout.parse_line)
        return msti_set_file_error(reader, 0,
                                   "only text with an entry on each line can be partitioned among "
                                   "ranks; convert it first, with 'mstool convert FILE OUT.mtx'");
    if (!reader->cursor.input->is_seekable)
        return msti_set_file_error(reader, 0,
                                   "only uncompressed text can be partitioned among ranks; extract "
                                   "it, or convert it with 'mstool convert FILE OUT.tsv'");
    return true;
}

/* Returns the offset of the first line that starts in byte range number `index`, or after it. */
static uint64_t find_partition_start(const msti_reader *reader, unsigned index) {
    const msti_input *input = reader->cursor.input;
    __uint128_t bytes = input->size - input->offset;
    uint64_t start = input->offset + (uint64_t)(bytes * index / reader->options->partition_count);
    if (start == input->offset) return start;
    for (start--; start < input->size;) {
        char text[SCAN_BYTES];
        size_t length = MSTI_MIN(SCAN_BYTES, input->size - start);
        if (!msti_read_at(input, text, length, start)) break;
        const char *newline = memchr(text, '\n', length);
        if (newline) return start + (size_t)(newline + 1 - text);
        start += length;
    }
    return start;
}

void msti_begin_partition(const msti_reader *reader, msti_reader *partition, msti_error *error) {
    msti_input *input = reader->cursor.input;
    *partition = *reader;
    partition->cursor = (msti_cursor){.input = input, .error = error};
    partition->partitioned_file_bytes = input->size;
    msti_discard_lookahead(input);
    uint64_t begin = find_partition_start(reader, reader->options->partition_index);
    uint64_t end = find_partition_start(reader, reader->options->partition_index + 1);
    input->offset = begin;
    input->size = MSTI_MAX(begin, end);
    input->estimated_size = input->size - begin;
}

bool msti_merge_partitions(msti_reader *reader, const msti_reader *partition) {
    msti_error *input_error = reader->cursor.input->error;
    const msti_error *parse_error = partition->cursor.error;
    msti_partition_result local_result = {.file_bytes = partition->partitioned_file_bytes,
                                          .stats = partition->stats,
                                          .error = msti_has_error(parse_error) ? *parse_error
                                                                               : *input_error};
    local_result.stats.line_count = partition->cursor.line_count;
    const msti_partition_result *results =
        reader->sink->exchange_results(reader->sink->state, &local_result);
    if (!results) return false;
    reader->layout = partition->layout;
    for (unsigned rank = 0; rank < reader->options->partition_count; rank++)
        if (results[rank].file_bytes && results[rank].file_bytes != results[0].file_bytes)
            return msti_set_file_error(reader, 0, "ranks 0 and %u see files of different sizes",
                                       rank);
    for (unsigned rank = 0; rank < reader->options->partition_count; rank++) {
        const msti_error *error = &results[rank].error;
        if (msti_has_error(error) && error->status != MST_BAD_INPUT)
            return msti_set_error_code(input_error, msti_get_error_code(error), "rank %u: %s", rank,
                                       error->message);
        if (!msti_merge_stats(reader, &results[rank].stats, error)) return false;
    }
    return true;
}
