/* The state of reading one file. A format initializes it from the header; the parsers use it. */
#pragma once

#include <inttypes.h>

#include "graph/weight_rule.h"
#include "io/parse/cursor.h"
#include "io/parse/sink.h"

typedef struct msti_chunk msti_chunk;

/* A position in a format where the meaning of a token depends on how many precede it. */
typedef struct {
    uint64_t record;
    uint64_t field;
    uint64_t last_value; /* of the previous token, if a chunk starts within a record */
} msti_position;

/* How to parse the data after the header. */
typedef struct {
    /* Parses a `line`, without its newline, that is not blank and not on the fast path. */
    bool (*parse_line)(msti_chunk *chunk, msti_span line);
    /* A position-dependent format sets these two instead. `measure_chunk` returns how far `chunk`
     * advances the position. */
    msti_position (*measure_chunk)(const msti_chunk *chunk);
    bool (*parse_chunk)(msti_chunk *chunk);
    bool has_whole_lines;     /* `parse_chunk` needs chunks that end at line ends */
    const void *format_state; /* for the functions above */
    /* If not 0, a "line" is a record with this separator, and may contain quoted line breaks. */
    char record_separator;

    /* See io/parse/naming.h. */
    bool may_become_named; /* a name is handled without a second pass */
    const char *id_suffix; /* follows the digits of every numeric id; null if it is not the same */
    void (*inspect_names)(msti_chunk *chunk); /* may set marks, once the entries have their keys */
    msti_span declined_name; /* the fast path declines a line whose vertex V has this name */

    msti_line_syntax syntax;
    bool has_fast_path;
    unsigned form_marks[MSTI_FORM_INTEGER]; /* that a weight of each form sets; 0 for none */

    bool is_weighted;
    bool is_weight_optional;
    bool is_real; /* the header declares real weights */
    bool is_skew_symmetric;
    bool is_matrix;               /* no entry is near its reverse, so none is searched for */
    msti_weight_rule weight_rule; /* set by msti_begin_entries */

    bool has_declared_count;
    bool may_declare_double_count; /* the declared count may be twice the number of entries */
    uint64_t declared_count;
    uint64_t row_count;    /* the largest first id of an entry */
    uint64_t column_count; /* the largest second id */
    bool is_bipartite;     /* the second ids are numbered after the first */
} msti_layout;

typedef struct {
    msti_span text;
    char separator;
} msti_record;

/* A piece of the input that one thread parses. Its line numbers are relative to its start. */
struct msti_chunk {
    const msti_layout *layout;
    size_t ticket; /* its index in file order, for the ticket locks */
    /* Ends in a newline, or in whitespace within a long line. 64 zero bytes follow it. */
    msti_span text;
    bool starts_mid_line;
    bool has_quotes;      /* set only if the chunk consists of records */
    bool is_ascii;        /* set only with `names` */
    char last_separator;  /* that the slow path split the last record at */
    uint64_t file_offset; /* approximate bytes read from the file, before decompression */
    msti_position position;
    /* These are null unless the ids are names, which the entries then store as keys. */
    msti_interner *interner;
    msti_name_queue *names;
    msti_record *records; /* of each entry, if the sink observes rows */
    msti_edge_batch batch;
    msti_line_stats stats; /* parsers count an entry here only if they omit it from `batch` */
    msti_error error;
};

typedef struct {
    msti_cursor cursor;
    const msti_input *file; /* the raw input, before decompression and transcoding */
    const msti_read_options *options;
    const msti_sink *sink;
    msti_file_info *info;
    msti_layout layout;
    msti_line_stats stats; /* of the committed chunks; `cursor` has the line count */
    size_t thread_count;
    bool is_double_buffered; /* each thread has two chunks in flight */
    bool is_paused;
    bool has_names; /* `info->interner` exists */
    /* The size of the whole file if this reader parses only a partition of it, and otherwise 0. */
    uint64_t partitioned_file_bytes;
    /* A format that rejects a file may request a second pass, to try another variant. */
    bool requests_retry;
    bool reports_retry_error; /* if the second pass fails, its error replaces that of the first */
    bool is_retry;
    /* An array from malloc that a format passes to its second pass. The caller frees it. */
    uint32_t **retry_ranks;
} msti_reader;

/* These record an input error and evaluate to false: one without a line number, and one on the
 * current line of `chunk`. */
#define msti_set_file_error(reader, hints, ...)                                                    \
    msti_set_error_with_hints((reader)->cursor.error, MST_BAD_INPUT, hints, 0, __VA_ARGS__)
#define msti_set_chunk_error(chunk, hints, ...)                                                    \
    msti_set_error_with_hints(&(chunk)->error, MST_BAD_INPUT, hints,                               \
                              (chunk)->stats.line_count + 1, __VA_ARGS__)

[[gnu::format(printf, 3, 4)]]
void msti_add_warning(msti_file_info *info, unsigned hints, const char *format, ...);

/* Declares the ids 1 to `vertex_count` and `entry_count` entries, in whitespace-separated lines
 * that start with `tag` unless it is 0. `layout.is_weighted` must be set. */
void msti_declare_graph(msti_reader *reader, uint64_t vertex_count, uint64_t entry_count, char tag);

/* `line` counts from 1 within `chunk`. */
static inline void msti_set_mark_at(msti_chunk *chunk, unsigned mark, uint64_t line) {
    uint64_t *first_line = &chunk->stats.marks[mark];
    if (!*first_line || line < *first_line) *first_line = line;
}

/* Marks the current line of `chunk`. */
static inline void msti_set_mark(msti_chunk *chunk, unsigned mark) {
    msti_set_mark_at(chunk, mark, chunk->stats.line_count + 1);
}

static inline void msti_add_entry(msti_chunk *chunk, mst_edge entry) {
    chunk->batch.entries[chunk->batch.count++] = entry;
    chunk->batch.max_id = MSTI_MAX(chunk->batch.max_id, MSTI_MAX(entry.u, entry.v));
}
