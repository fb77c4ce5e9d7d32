/* Reads, builds and solves each input in the format FORMAT_NAME, or with format detection if that
 * is not defined. Besides crashes, it detects a failure without a message, and a result or an error
 * that depends on the chunk boundaries or on the sparsification of a matrix. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/bits.h"
#include "io/formats/registry.h"
#include "tests/support/read_result.h"

#ifndef FORMAT_NAME
#define FORMAT_NAME nullptr
#endif

enum { MAX_SMALL_CHUNK_BYTES = 24 };

/* Extracts a number below `bound` from `entropy`. */
static unsigned draw_below(unsigned bound, uint64_t *entropy) {
    unsigned number = (unsigned)(*entropy % bound);
    *entropy /= bound;
    return number;
}

/* The size selects the options, so that every input is just a graph file. */
static mst_read_options derive_options(size_t size) {
    static const char *const columns[] = {"2,1", "1,2,4", "u,v,cost"};
    static const char *const weight_types[] = {"int32", "uint32", "float32",
                                               "int64", "uint64", "float64"};
    uint64_t entropy = msti_hash_u64(size);
    mst_read_options options = {.format = FORMAT_NAME};
    unsigned capabilities = options.format ? msti_find_format(options.format)->capabilities : ~0U;
    /* Naming the format disables some checks for ambiguous tables. */
    options.points =
        options.format ? capabilities & MSTI_HAS_POINTS : draw_below(16, &entropy) == 0;
    if (capabilities & MSTI_HAS_TABLE_SYNTAX && draw_below(2, &entropy)) options.format = nullptr;
    if (capabilities & MSTI_HAS_MATRIX && draw_below(options.format ? 2 : 8, &entropy) == 0) {
        options.format = draw_below(2, &entropy) ? "distance" : "adjacency";
        options.points = false;
    }
    if (options.points && draw_below(4, &entropy) == 0) options.metric = MST_HAVERSINE;
    if (capabilities & MSTI_HAS_MATRIX && draw_below(2, &entropy)) options.points = false;
    options.maximum = draw_below(3, &entropy) == 0;
    options.magnitudes = draw_below(4, &entropy) == 0;
    options.drop_zeros = draw_below(4, &entropy) == 0;
    options.unweighted = draw_below(6, &entropy) == 0;
    options.bipartite = capabilities & MSTI_HAS_BIPARTITE && draw_below(7, &entropy) == 0;
    if (capabilities & MSTI_HAS_COLUMN_SELECTION && draw_below(9, &entropy) == 0)
        options.columns = columns[draw_below(MSTI_LENGTH(columns), &entropy)];
    if (capabilities & MSTI_HAS_TABLE_SYNTAX) {
        if (draw_below(6, &entropy) == 0) options.header = 1 + draw_below(2, &entropy);
        if (draw_below(8, &entropy) == 0) options.decimal_mark = ".,"[draw_below(2, &entropy)];
    }
    if (capabilities & MSTI_HAS_WEIGHT_TYPE && draw_below(options.format ? 2 : 16, &entropy) == 0)
        options.weight_type = weight_types[draw_below(MSTI_LENGTH(weight_types), &entropy)];
    return options;
}

static bool is_valid_result(const read_result *result) {
    if (msti_has_error(&result->error))
        return (result->error.status == MST_BAD_INPUT && result->error.message[0]) ||
               strstr(result->error.message, "cannot start mstool-igraph");
    return result->forest && result->edge_count <= result->info.entry_count &&
           result->forest_edge_count <= MSTI_MIN(result->edge_count, result->vertex_count);
}

static bool are_points_equal(msti_point_set first, msti_point_set second) {
    size_t bytes = first.count * first.dimension * msti_get_coordinate_width(&first);
    return first.count == second.count && first.dimension == second.dimension &&
           (bytes == 0 || memcmp(first.data, second.data, bytes) == 0);
}

static bool are_consistent(read_result whole, read_result chunked) {
    if (!msti_has_error(&whole.error) && !msti_has_error(&chunked.error) &&
        !are_points_equal(whole.info.vertex_data.points, chunked.info.vertex_data.points))
        return false;
    if (chunked.info.is_sparsified) {
        /* The labels so far are checked for repeats whenever the entries are sparsified. */
        if (strstr(chunked.error.message, "is repeated")) return msti_has_error(&whole.error);
        chunked.edge_count = whole.edge_count = 0;
    }
    return are_results_equal(&whole, &chunked);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    msti_error error = {};
    msti_device host = msti_make_host_device(msti_pool_create(1, &error), &error);
    host.arena.is_caching_disabled = true;
    memory_file file = make_memory_file(data, size);
    if (!host.pool || file.descriptor < 0) abort();

    msti_read_options options = {.user = derive_options(size)};
    read_result whole = read_and_solve(file.path, &options, (read_config){.host = &host});
    options.chunk_bytes = 1 + size % MAX_SMALL_CHUNK_BYTES;
    options.user.forest_only = size % 5 != 0;
    read_result chunked = read_and_solve(
        file.path, &options, (read_config){.host = &host, .observes_entries = size % 7 < 3});
    if (!is_valid_result(&whole) || !are_consistent(whole, chunked)) {
        fprintf(stderr, "whole: line %" PRIu64 ": %s\nchunked: line %" PRIu64 ": %s\n",
                whole.error.line, whole.error.message, chunked.error.line, chunked.error.message);
        abort();
    }
    msti_clear_file_info(&whole.info);
    msti_clear_file_info(&chunked.info);
    free_read_result(&whole);
    free_read_result(&chunked);
    close(file.descriptor);
    msti_close_device(&host);
    msti_pool_destroy(host.pool);
    return 0;
}
