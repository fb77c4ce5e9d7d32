/* Inflates a gzip file on many threads, even if it has only one member. */
#pragma once

#include "io/stream/inflater.h"

typedef struct msti_parallel_gzip msti_parallel_gzip;

/* A thread's memory, apart from twice `chunk_bytes`. */
enum { MSTI_GZIP_THREAD_BYTES = 320 << 10 };

/* Takes over from `inflater`, whose input is seekable, with up to `thread_count` new threads that
 * each inflate at most `chunk_bytes` at a time. Returns null, without an error, if no thread can
 * be started. */
msti_parallel_gzip *msti_start_parallel_gzip(msti_inflater *inflater, size_t thread_count,
                                             size_t chunk_bytes);
/* Yields the same bytes and errors as msti_inflate. It must not be called after a failure. */
ssize_t msti_read_parallel_gzip(msti_parallel_gzip *gzip, char *buffer, size_t size);
/* Returns true if a worker, and not the reader, inflated the bytes that were read last. */
bool msti_is_worker_output(const msti_parallel_gzip *gzip);
/* Accepts null. */
void msti_stop_parallel_gzip(msti_parallel_gzip *gzip);
