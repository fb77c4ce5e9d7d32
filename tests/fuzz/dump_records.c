/* Usage: dump_records FILE SEPARATOR
 *
 * Parses FILE on several threads, once for every chunk size up to the file's, and prints a line for
 * each size: the records, separated by ';', with their fields in hexadecimal, each followed by ','.
 * The line ends in '!' if the file ends inside a quoted field. */
#include <stdio.h>
#include <stdlib.h>

#include "io/parse/chunker.h"
#include "io/parse/record.h"

enum { THREAD_COUNT = 3, MAX_FILE_BYTES = 4096 };

typedef struct {
    msti_chunker chunker;
    size_t print_ticket;
} dump_job;

static void print_records(msti_span text, char separator) {
    while (!msti_is_empty(text)) {
        bool is_multiline = false;
        msti_span record = {text.begin, msti_find_record_end(text, separator, &is_multiline)};
        if (!record.end) abort();
        text.begin = record.end + 1;
        msti_field_iterator fields = msti_iterate_fields(record, separator);
        for (msti_span field; msti_next_field(&fields, &field); putchar(','))
            for (const char *next = field.begin; next < field.end; next++)
                printf("%02x", (unsigned char)*next);
        putchar(';');
    }
}

static void run_thread(void *state, size_t index, unsigned worker) {
    dump_job *job = state;
    char text[MAX_FILE_BYTES + MSTI_CHUNK_PADDING];
    msti_chunk_buffer buffer = {.fixed = text};
    for (msti_chunk chunk = {}; msti_next_chunk(&job->chunker, &buffer, &chunk);) {
        msti_wait_for_ticket(&job->print_ticket, chunk.ticket);
        print_records(chunk.text, job->chunker.record_separator);
        msti_advance_ticket(&job->print_ticket);
    }
    free(buffer.overflow);
}

int main(int argc, char **argv) {
    msti_error error = {};
    msti_pool *pool = argc == 3 ? msti_pool_create(THREAD_COUNT, &error) : nullptr;
    if (!pool) return EXIT_FAILURE;
    for (size_t chunk_bytes = 1, file_bytes = 1; chunk_bytes <= file_bytes; chunk_bytes++) {
        msti_input *input = msti_open_file(argv[1], &error);
        if (!input) break;
        file_bytes = MSTI_MIN(input->size, MAX_FILE_BYTES);
        dump_job job = {.chunker = {.input = input,
                                    .file = input,
                                    .chunk_bytes = chunk_bytes,
                                    .record_separator = argv[2][0],
                                    .lock = PTHREAD_MUTEX_INITIALIZER}};
        msti_pool_run(pool, THREAD_COUNT, run_thread, &job);
        puts(job.chunker.carry_bytes ? "!" : "");
        free(job.chunker.carry);
        msti_close_input(input);
    }
    msti_pool_destroy(pool);
    return msti_has_error(&error) ? EXIT_FAILURE : EXIT_SUCCESS;
}
