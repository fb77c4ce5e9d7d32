/* The interface between the readers and their caller: options in, entries and file info out. */
#pragma once

#include "graph/build/builder.h"
#include "graph/interner.h"
#include "graph/vertex_data.h"
#include "io/parse/gpu_parser.h"

typedef struct {
    mst_read_options user; /* the readers ignore its callbacks */
    size_t chunk_bytes;    /* 0 for the default */
    /* If `partition_count` is not 0, only the lines that start in byte range number
     * `partition_index` are read. */
    unsigned partition_index;
    unsigned partition_count;
    /* For an edge list that refers to the vertices of a graph that is already read: every id must
     * be one of `known_names` or, if that is null, a number. */
    bool has_known_vertices;
    const mst_names *known_names;
    bool has_real_weights; /* as an earlier read of the file has found */
    bool is_pair_list;     /* a first row of two known names is then no header */
} msti_read_options;

/* A mark records the first line that has some property, for the checks on the whole file. */
typedef enum {
    MSTI_MARK_ZERO_ID,
    MSTI_MARK_REAL_WEIGHT,
    MSTI_MARK_INEXACT_INTEGER, /* a weight that a double cannot represent */
    MSTI_MARK_EXTRA_FIELD,
    MSTI_MARK_NAME,         /* in a chunk that is parsed as numbers, and therefore has an error */
    MSTI_MARK_IRREGULAR_ID, /* not spelled as its digits and the layout's `id_suffix` */
    MSTI_FIRST_FORMAT_MARK, /* each format defines the meaning of the rest */
} msti_mark;

enum { MSTI_MARK_COUNT = MSTI_FIRST_FORMAT_MARK + 6 };

/* What the checks on the whole file need from a range of its lines. */
typedef struct {
    uint64_t line_count;
    uint64_t entry_count;
    uint64_t marks[MSTI_MARK_COUNT]; /* line numbers within the range; 0 if unset */
    uint64_t max_id;
    uint64_t max_first_side_id; /* this and the next apply to bipartite graphs */
    bool second_side_has_zero;
    bool is_real;
} msti_line_stats;

/* The result of parsing one partition. The line of `error` is relative to the partition. */
typedef struct {
    uint64_t file_bytes;
    msti_line_stats stats;
    msti_error error;
} msti_partition_result;

/* The consumer of the entries. Every member but `pool` may be null. */
typedef struct {
    msti_pool *pool;
    msti_builder *builder;
    /* Receives each batch in file order, one call at a time, always from the host parser. A null
     * `batch` discards all earlier ones: the reader is starting over, or on another member. */
    bool (*observe)(void *state, const msti_edge_batch *batch);
    /* For an edge list that `has_known_vertices`: receives the header with a null `entry`, if there
     * is one, and then each entry with the `record` that it was parsed from, without its newline.
     * The calls are in file order, one at a time. */
    bool (*observe_row)(void *state, msti_span record, char separator, const mst_edge *entry);
    /* Called after the header is read. It may return a parser only if `gpu_can_parse`.
     * `file_bytes` is 0 unless the input is an uncompressed regular file. */
    msti_gpu_parser *(*prepare)(void *state, uint64_t estimated_entries, uint64_t file_bytes,
                                bool gpu_can_parse);
    void *state;

    /* The limit on the parser threads' buffers, read after `prepare` returns; 0 for none. */
    size_t buffer_bytes;
    /* Called after each batch, when about `pending_count` more entries are being parsed. If it
     * returns true, the parser threads store those and pause, and the thread that started the read
     * calls `flush`. */
    bool (*is_full)(void *state, size_t pending_count);
    bool (*flush)(void *state);
    /* Returns false once a flush has removed entries from `builder`. */
    bool (*has_all_entries)(void *state);
    /* Called before `prepare` if a stream must be buffered: `bytes` now, of the `declared_bytes`
     * that its header implies. */
    bool (*reserve_stream_buffer)(void *state, uint64_t bytes, uint64_t declared_bytes);
    /* May remove entries from a batch on the host. Called concurrently, and never if `observe` is
     * set. */
    void (*filter_batch)(void *state, msti_edge_batch *batch);
    /* Called after each batch. `fraction` of the file is done; it is negative if unknown. */
    void (*report_progress)(void *state, uint64_t entry_count, double fraction);
    /* Called after a partition is parsed. Returns the results of all partitions in file order, or
     * null on failure. */
    const msti_partition_result *(*exchange_results)(void *state,
                                                     const msti_partition_result *local_result);
} msti_sink;

enum { MSTI_MAX_WARNINGS = 6, MSTI_WARNING_BYTES = 200, MSTI_COLUMN_BYTES = 64 };

typedef struct {
    const char *format;
    msti_vertex_set vertices;
    uint64_t entry_count;
    uint64_t declared_entry_count; /* 0 if the header has no count */
    bool is_real;
    bool is_weighted;
    char weight_column[MSTI_COLUMN_BYTES]; /* of an edge list */
    unsigned warning_count;
    char warnings[MSTI_MAX_WARNINGS][MSTI_WARNING_BYTES];
    unsigned warning_hints[MSTI_MAX_WARNINGS];
    mst_source_info source;
    bool is_sparsified;         /* the reader has omitted entries that cannot be in the forest */
    uint64_t placeholder_count; /* of the self-loops that the reader added for isolated vertices */
    msti_vertex_data vertex_data;
    /* There are no entries: the graph is the complete one on `vertex_data.points`. */
    bool is_point_set;
    /* If not null, the ids of the entries are its keys, and the caller must rank them. */
    msti_interner *interner;
} msti_file_info;

/* Frees what `info` owns, and zeroes it. */
void msti_clear_file_info(msti_file_info *info);
