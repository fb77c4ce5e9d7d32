#include "io/parse/gpu_parser.h"

#include "core/atomics.h"
#include "core/bits.h"
#include "core/device/gpu.cuh"
#include "io/parse/batch_kernels.h"
#include "io/parse/fast_path.h"

constexpr unsigned BLOCK_THREADS = 256;
constexpr unsigned BYTES_PER_THREAD = 32;
constexpr unsigned TILE_BYTES = BLOCK_THREADS * BYTES_PER_THREAD;
constexpr unsigned MAX_TILES = MSTI_GPU_CHUNK_BYTES / TILE_BYTES;
/* A tile parses the lines that start after its newlines. It loads the rest of its last line in
 * steps of HALO_STEP_BYTES, and is declined if that is longer than a tile. */
constexpr unsigned HALO_STEP_BYTES = 256;
constexpr size_t TEXT_BYTES = MSTI_GPU_CHUNK_BYTES + TILE_BYTES;
constexpr size_t MAX_ENTRIES = MSTI_GPU_CHUNK_BYTES / 4 + 1;

struct tile_result {
    unsigned long long max_id;
    uint32_t form_offsets[MSTI_FORM_INTEGER];
    uint16_t line_count;
    uint16_t is_declined;
};

/* Copies the bytes from `begin` to `end` of `text`, which has `bytes`, to the same offsets of
 * `tile`. Returns true if the calling thread has copied a newline at or after TILE_BYTES. */
static __device__ bool load_text(uint4 *tile, const char *text, unsigned bytes, unsigned begin,
                                 unsigned end) {
    bool has_newline = false;
    for (unsigned i = begin / sizeof(uint4) + threadIdx.x; i < end / sizeof(uint4);
         i += BLOCK_THREADS) {
        uint4 words = tile[i] = i * sizeof(uint4) < bytes ? ((const uint4 *)text)[i] : uint4{};
        constexpr unsigned NEWLINES = 0x01010101 * '\n';
        if (i >= TILE_BYTES / sizeof(uint4))
            has_newline |= __vcmpeq4(words.x, NEWLINES) | __vcmpeq4(words.y, NEWLINES) |
                           __vcmpeq4(words.z, NEWLINES) | __vcmpeq4(words.w, NEWLINES);
    }
    return has_newline;
}

static __global__ __launch_bounds__(BLOCK_THREADS, 4) void parse_tile(
    const char *text, unsigned bytes, const __grid_constant__ msti_line_syntax syntax, bool as_real,
    mst_edge *entries, uint64_t *total_line_count, uint64_t previous_line_count,
    tile_result *results) {
    __shared__ uint4 tile[(2 * TILE_BYTES + MSTI_BLOCK_BYTES) / sizeof(uint4)];
    __shared__ tile_result result;
    __shared__ size_t first_entry;
    /* The last term is block_exclusive_scan's. */
    static_assert(sizeof tile + sizeof result + sizeof first_entry + WARP * sizeof(uint64_t) <=
                  MSTI_MAX_SHARED_BYTES);
    if (threadIdx.x == 0) result = {.form_offsets = {UINT32_MAX, UINT32_MAX, UINT32_MAX}};
    unsigned begin = blockIdx.x * TILE_BYTES;
    bool is_declined = true;
    for (unsigned loaded = 0, end = TILE_BYTES + HALO_STEP_BYTES;
         is_declined && end <= 2 * TILE_BYTES; loaded = end, end += HALO_STEP_BYTES)
        is_declined = !__syncthreads_or(load_text(tile, text + begin, bytes - begin, loaded, end) ||
                                        begin + end >= bytes);

    const char *thread_text = (const char *)tile + threadIdx.x * BYTES_PER_THREAD;
    unsigned offset = begin + threadIdx.x * BYTES_PER_THREAD;
    uint64_t line_starts = offset == 0;
    for (unsigned i = 1; i <= BYTES_PER_THREAD; i++)
        line_starts |= (uint64_t)(thread_text[i - 1] == '\n' && offset + i < bytes) << i;
    unsigned line_offset = block_exclusive_scan((unsigned)__popcll(line_starts));
    if (threadIdx.x == BLOCK_THREADS - 1) {
        result.line_count = line_offset + __popcll(line_starts);
        first_entry =
            msti_atomic_add_u64(total_line_count, result.line_count) - previous_line_count;
    }
    __syncthreads();

    uint64_t max_id = 0;
    for (size_t index = first_entry + line_offset; line_starts && !is_declined;
         line_starts &= line_starts - 1, index++) {
        mst_edge entry = {};
        msti_weight_form form = MSTI_FORM_INTEGER;
        unsigned start = msti_count_trailing_zeros(line_starts);
        is_declined = index >= MAX_ENTRIES ||
                      !msti_scan_line(thread_text + start, &syntax, true, &entry, &form, nullptr);
        if (form != MSTI_FORM_INTEGER) atomicMin(&result.form_offsets[form], offset + start);
        if (!as_real) entry.weight.integer = (int64_t)entry.weight.real;
        if (!is_declined) entries[index] = entry;
        max_id = MSTI_MAX(max_id, MSTI_MAX(entry.u, entry.v));
    }
    max_id = warp_max(max_id);
    if (get_lane_index() == 0) atomicMax(&result.max_id, max_id);
    is_declined = __syncthreads_or(is_declined);
    if (threadIdx.x != 0) return;
    result.is_declined = is_declined;
    results[blockIdx.x] = result;
}

void msti_launch_gpu_parser(msti_parser_stream *stream, size_t bytes,
                            const msti_line_syntax *syntax) {
    msti_launch(&stream->gpu, parse_tile, msti_divide_up(bytes, TILE_BYTES), BLOCK_THREADS,
                stream->text, (unsigned)bytes, *syntax, syntax->is_real || stream->has_real_weight,
                stream->d_entries, stream->d_line_count, stream->line_count,
                (tile_result *)(stream->text + TEXT_BYTES));
}

bool msti_finish_gpu_parser(msti_parser_stream *stream, size_t bytes,
                            const msti_line_syntax *syntax, msti_edge_batch *batch,
                            uint32_t form_offsets[MSTI_FORM_INTEGER]) {
    auto *results = (tile_result *)(stream->text + TEXT_BYTES);
    size_t tile_count = msti_divide_up(bytes, TILE_BYTES);
    bool as_real = syntax->is_real || stream->has_real_weight;
    if (!msti_gpu_synchronize(&stream->gpu)) return false;
    *batch = {stream->d_entries, 0, 0, as_real, true};
    memset(form_offsets, 0xff, MSTI_FORM_INTEGER * sizeof *form_offsets);
    bool is_declined = false;
    bool has_real_weight = false;
    for (size_t tile = 0; tile < tile_count; tile++) {
        batch->count += results[tile].line_count;
        batch->max_id = MSTI_MAX(batch->max_id, results[tile].max_id);
        is_declined |= results[tile].is_declined != 0;
        for (size_t form = 0; form < MSTI_FORM_INTEGER; form++) {
            form_offsets[form] = MSTI_MIN(form_offsets[form], results[tile].form_offsets[form]);
            has_real_weight |= form_offsets[form] != UINT32_MAX;
        }
    }
    stream->line_count += batch->count;
    if (is_declined) return false;
    if (as_real || !has_real_weight) return true;
    stream->has_real_weight = true;
    msti_launch_gpu_parser(stream, bytes, syntax);
    return msti_finish_gpu_parser(stream, bytes, syntax, batch, form_offsets);
}

/* The first stream owns the memory of all, since each allocation has a high fixed cost. */
static bool create_streams(msti_gpu_parser *parser, size_t count) {
    constexpr size_t HOST_BYTES = TEXT_BYTES + 2 * MAX_TILES * sizeof(tile_result);
    constexpr size_t DEVICE_ENTRIES = MAX_ENTRIES + 1;
    msti_device *device = parser->device;
    /* The buffers are long-lived, and would otherwise pin a large cached slab. */
    msti_arena_trim(&device->arena);
    auto *pinned = parser->streams[0].text =
        (char *)msti_gpu_alloc_pinned(device->gpu, count * HOST_BYTES);
    auto *d_entries = parser->streams[0].d_entries =
        (mst_edge *)msti_alloc(device, count * DEVICE_ENTRIES, sizeof(mst_edge));
    for (; pinned && d_entries && parser->stream_count < count; parser->stream_count++) {
        msti_parser_stream *stream = &parser->streams[parser->stream_count];
        if (!msti_gpu_create_stream(device->gpu, &stream->gpu)) break;
        stream->device = msti_make_gpu_device(&stream->gpu, nullptr);
        stream->text = pinned + parser->stream_count * HOST_BYTES;
        stream->d_entries = d_entries + parser->stream_count * DEVICE_ENTRIES;
        stream->d_line_count = (uint64_t *)(stream->d_entries + MAX_ENTRIES);
    }
    return parser->stream_count == count;
}

size_t msti_open_parser_streams(msti_gpu_parser *parser, size_t requested_count) {
    size_t count = MSTI_MIN(requested_count, MSTI_MAX_PARSER_STREAMS);
    if (parser->stream_count < count) {
        msti_close_parser_streams(parser);
        if (!create_streams(parser, count)) return 0;
    }
    for (size_t i = 0; i < count; i++) {
        msti_parser_stream *stream = &parser->streams[i];
        msti_gpu_fill(&stream->gpu, stream->d_line_count, 0, sizeof *stream->d_line_count);
        stream->line_count = 0;
        stream->has_real_weight = false;
    }
    return count;
}

void msti_close_parser_streams(msti_gpu_parser *parser) {
    for (size_t i = 0; i < parser->stream_count; i++)
        msti_gpu_close(&parser->streams[i].gpu);
    if (parser->streams[0].text) msti_gpu_free_pinned(parser->device->gpu, parser->streams[0].text);
    msti_free(parser->device, parser->streams[0].d_entries);
    *parser = {parser->device, 0, {}};
}
