/* The labels of a file's rows, which threads collect in any order, and which become the names. */
#pragma once

#include <pthread.h>

#include "io/parse/reader.h"

/* The labels of consecutive rows. One thread fills it. */
typedef struct {
    uint64_t first_row;
    size_t count;
    uint64_t *offsets;
    size_t offset_capacity;
    char *bytes;
    size_t byte_capacity;
} msti_label_run;

typedef struct {
    pthread_mutex_t lock;
    msti_label_run *runs;
    size_t run_count;
    size_t run_capacity;
    size_t label_count;
} msti_labels;

/* Returns `array`, or a replacement with a `*capacity` of at least `count` items, which is not 0.
 * On failure it returns null, and `array` stays valid. */
void *msti_grow_array(msti_error *error, void *array, size_t *capacity, size_t count,
                      size_t item_bytes);

bool msti_append_label(msti_error *error, msti_label_run *run, msti_span label);
/* Moves `run` into `labels`, or frees it on failure. It is thread-safe. */
bool msti_add_label_run(msti_error *error, msti_labels *labels, msti_label_run *run);
void msti_free_labels(msti_labels *labels);

/* The runs must cover the rows from 0. Replaces `*ranks`, which is null or from malloc, by the rank
 * of each row's label, and the names in `reader->info` by the distinct labels. */
bool msti_rank_labels(msti_reader *reader, msti_labels *labels, uint32_t **ranks);
/* Sets `label` to one that two rows have, and returns false if there is none. `ranks` is that of
 * the last msti_rank_labels. */
bool msti_find_repeated_label(const msti_reader *reader, const msti_labels *labels,
                              const uint32_t *ranks, msti_span *label);
