/* Several ranks read one file. Each reads the header, and then the lines that start in its byte
 * range. Their stats are merged in file order, as those of chunks are, so the checks, the warnings
 * and the first error are those of a single reader. */
#pragma once

#include "io/parse/reader.h"

/* Fails if a partition is requested, but the layout or the input cannot be split at any line. */
bool msti_check_partitionable(msti_reader *reader);
/* Narrows the input, which is positioned after the header, to this rank's lines, and initializes
 * `partition` as their reader, with its parse errors in `error`. */
void msti_begin_partition(const msti_reader *reader, msti_reader *partition, msti_error *error);
/* Exchanges results with the other ranks, and updates `reader` as if it had parsed every line. */
bool msti_merge_partitions(msti_reader *reader, const msti_reader *partition);
