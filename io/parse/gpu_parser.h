/* Parses chunks of fast-path lines on the GPU.
 *
 * Each parser thread has one or two CUDA streams, with pinned buffers into which it reads the file.
 * The kernel reads that buffer directly (zero-copy), so a chunk costs one launch and no transfer.
 * Pinning is slow, so the buffers are small, and are reused from file to file. */
#pragma once

#include "core/device/device.h"
#include "graph/entry.h"
#include "io/parse/line_syntax.h"

enum {
    MSTI_GPU_CHUNK_BYTES = 1 << 20,
    MSTI_MAX_PARSER_STREAMS = 16,
    MSTI_PARSER_STREAM_BYTES = MSTI_GPU_CHUNK_BYTES / 4 * sizeof(mst_edge), /* of device memory */
};

typedef struct {
    msti_gpu gpu;
    msti_device device; /* for kernels on this stream; it allocates nothing */
    char *text;
    mst_edge *d_entries;
    uint64_t *d_line_count; /* over all chunks of a file */
    uint64_t line_count;    /* its copy on the host */
    bool has_real_weight;   /* in an earlier chunk, so all weights of the file are reals */
} msti_parser_stream;

/* The caller zeroes it and sets `device`. */
typedef struct {
    msti_device *device;
    size_t stream_count;
    msti_parser_stream streams[MSTI_MAX_PARSER_STREAMS];
} msti_gpu_parser;

/* Prepares up to `requested_count` streams, and returns their number, or 0 on failure. */
MSTI_EXTERN size_t msti_open_parser_streams(msti_gpu_parser *parser, size_t requested_count);
MSTI_EXTERN void msti_close_parser_streams(msti_gpu_parser *parser);

/* Starts to parse `bytes` of `stream->text`. */
MSTI_EXTERN void msti_launch_gpu_parser(msti_parser_stream *stream, size_t bytes,
                                        const msti_line_syntax *syntax);
/* Waits for the launch with the same arguments, and sets `batch` to its entries, in any order.
 * Returns false if the fast path declines a line; the host must then parse the chunk. Sets
 * `form_offsets` to the start of the first line with each form of a real, or to UINT32_MAX. */
MSTI_EXTERN bool msti_finish_gpu_parser(msti_parser_stream *stream, size_t bytes,
                                        const msti_line_syntax *syntax, msti_edge_batch *batch,
                                        uint32_t form_offsets[MSTI_FORM_INTEGER]);
