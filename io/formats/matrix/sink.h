/* Stands between a matrix reader and its caller's sink. If only the forest is requested and the
 * matrix is large, it sparsifies the entries, so that the memory follows the vertices.
 *
 * Ties are broken by names, so an entry cannot be dropped before both of its labels are known.
 * Where the labels arrive with the rows ("late labels"), that holds only below the diagonal. The
 * entries above it are then left out, and a checksum shows whether they mirror the others. If they
 * do not, the file is read a second time, with the labels of the first. */
#pragma once

#include "graph/build/dense/shape.h"
#include "graph/build/dense/sparsifier.h"
#include "io/formats/labels.h"

typedef struct {
    /* The reader sets these before opening the sink. */
    bool has_late_labels;
    msti_matrix_part part;

    /* The reader adds late labels. It gives row i the id ranks[i] if i < rank_count, and else i. */
    msti_labels labels;
    uint32_t *ranks; /* from malloc; the sink frees it */
    size_t rank_count;
    /* In a square with late labels, the sums of the entries' hashes, below and above the diagonal.
     */
    uint64_t checksums[2];
    bool omits_upper_entries; /* the reader may leave them out */

    msti_reader *reader;
    const msti_sink *output;
    msti_sink input;
    msti_device host;
    msti_sparsifier sparsifier;
    uint64_t max_id;
    size_t max_pending_count;
    bool discards_entries; /* only the labels are needed, for a second pass */
} msti_matrix_sink;

/* Replaces `reader->sink`, unless the entries can go straight to it. */
void msti_open_matrix_sink(msti_matrix_sink *sink, msti_reader *reader);
/* Restores `reader->sink`. If `ok`, the vertices must be declared, and it passes on the stored
 * entries. Returns false if `ok` is false or that fails. */
bool msti_close_matrix_sink(msti_matrix_sink *sink, bool ok);

/* Ranks the labels so far, sets the names, and fails if a label is repeated. */
bool msti_rank_matrix_labels(msti_matrix_sink *sink, msti_reader *reader);
