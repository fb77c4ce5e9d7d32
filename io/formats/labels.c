#include "io/formats/labels.h"

#include <stdlib.h>

#include "graph/name_ranks.h"

void *msti_grow_array(msti_error *error, void *array, size_t *capacity, size_t count,
                      size_t item_bytes) {
    if (count <= *capacity) return array;
    size_t new_capacity = count + count / 2;
    array = msti_realloc(error, array, new_capacity, item_bytes);
    if (array) *capacity = new_capacity;
    return array;
}

bool msti_append_label(msti_error *error, msti_label_run *run, msti_span label) {
    uint64_t *offsets = msti_grow_array(error, run->offsets, &run->offset_capacity, run->count + 2,
                                        sizeof *offsets);
    if (!offsets) return false;
    run->offsets = offsets;
    offsets[0] = 0;
    size_t length = msti_get_span_length(label);
    char *bytes = msti_grow_array(error, run->bytes, &run->byte_capacity,
                                  offsets[run->count] + length + 1, 1);
    if (!bytes) return false;
    run->bytes = bytes;
    memcpy(bytes + offsets[run->count], label.begin, length);
    offsets[run->count + 1] = offsets[run->count] + length;
    run->count++;
    return true;
}

static void free_run(msti_label_run *run) {
    free(run->offsets);
    free(run->bytes);
}

bool msti_add_label_run(msti_error *error, msti_labels *labels, msti_label_run *run) {
    if (run->count == 0) {
        free_run(run);
        return true;
    }
    pthread_mutex_lock(&labels->lock);
    msti_label_run *runs = msti_grow_array(error, labels->runs, &labels->run_capacity,
                                           labels->run_count + 1, sizeof *runs);
    if (runs) {
        labels->runs = runs;
        runs[labels->run_count++] = *run;
        labels->label_count += run->count;
    }
    pthread_mutex_unlock(&labels->lock);
    if (!runs) free_run(run);
    return runs != nullptr;
}

void msti_free_labels(msti_labels *labels) {
    for (size_t i = 0; i < labels->run_count; i++)
        free_run(&labels->runs[i]);
    free(labels->runs);
    labels->runs = nullptr;
    labels->run_count = labels->run_capacity = labels->label_count = 0;
}

static int compare_first_rows(const void *left, const void *right) {
    uint64_t left_row = ((const msti_label_run *)left)->first_row;
    uint64_t right_row = ((const msti_label_run *)right)->first_row;
    return (left_row > right_row) - (left_row < right_row);
}

bool msti_rank_labels(msti_reader *reader, msti_labels *labels, uint32_t **ranks) {
    msti_error *error = reader->cursor.input->error;
    mst_names **names = &reader->info->vertex_data.names;
    msti_free_names(*names);
    *names = nullptr;
    free(*ranks);
    *ranks = msti_calloc(error, labels->label_count + 1, sizeof **ranks);
    mst_strings *chunks = msti_calloc(error, labels->run_count + 1, sizeof *chunks);
    if (*ranks && chunks) {
        if (labels->runs)
            qsort(labels->runs, labels->run_count, sizeof *labels->runs, compare_first_rows);
        for (size_t i = 0; labels->runs && i < labels->run_count; i++) {
            const msti_label_run *run = &labels->runs[i];
            chunks[i] = (mst_strings){run->count, run->offsets, run->bytes};
        }
        msti_device host = msti_make_host_device(reader->sink->pool, error);
        *names = msti_rank_strings(&host, chunks, labels->run_count, *ranks);
        msti_close_device(&host);
    }
    free(chunks);
    return *names != nullptr;
}

bool msti_find_repeated_label(const msti_reader *reader, const msti_labels *labels,
                              const uint32_t *ranks, msti_span *label) {
    const mst_names *names = reader->info->vertex_data.names;
    if (names->strings.count == labels->label_count) return false;
    /* Bisects the ranks: some range always has more rows than ranks. */
    size_t begin = 0;
    for (size_t end = names->strings.count; end - begin > 1;) {
        size_t middle = begin + (end - begin) / 2;
        size_t row_count = 0;
        for (size_t row = 0; row < labels->label_count; row++)
            row_count += ranks[row] >= begin && ranks[row] < middle;
        *(row_count > middle - begin ? &end : &begin) = middle;
    }
    *label = msti_get_name(names, begin);
    return true;
}
