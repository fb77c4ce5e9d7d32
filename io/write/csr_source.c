#include "io/write/csr_source.h"

#include <inttypes.h>

#include "core/atomics.h"
#include "core/device/range_loop.h"
#include "core/device/staging.h"
#include "graph/csr_kernels.h"

/* The vertices of the output, as a subset of the graph's. */
typedef struct {
    uint64_t count;
    uint32_t first_row;
    uint32_t last_row;
    /* Each row's index in the subset, or OMITTED_ROW; null unless vertices were counted. */
    uint32_t *row_ranks;
} vertex_subset;

#define OMITTED_ROW UINT32_MAX

typedef struct {
    const uint32_t *endpoints;
    uint32_t *flags;
} flag_job;

static void flag_endpoints(void *argument, size_t begin, size_t end) {
    const flag_job *job = argument;
    for (size_t i = begin; i < end; i++) {
        uint32_t *flag = &job->flags[job->endpoints[i]];
        if (!msti_atomic_load_u32(flag)) msti_atomic_store_u32(flag, 1);
    }
}

/* `endpoints` is the graph's sources or targets, on its device. */
static bool flag_rows(msti_device *host, const msti_csr *graph, const uint32_t *endpoints,
                      uint32_t *flags) {
    uint32_t *copy = nullptr;
    if (graph->device->gpu) {
        copy = msti_alloc(host, graph->edge_count, sizeof *copy);
        if (!copy) return false;
        msti_download(graph->device, copy, endpoints, graph->edge_count * sizeof *copy);
    }
    if (!msti_has_error(host->error))
        msti_for_each_range(host, graph->edge_count, flag_endpoints,
                            &(flag_job){copy ? copy : endpoints, flags});
    msti_free(host, copy);
    return !msti_has_error(host->error);
}

/* A Steiner tree, unlike a spanning forest, may lack vertices that have an edge in the graph. */
static bool flag_forest_rows(msti_device *host, const msti_csr_edges *forest, uint32_t *flags) {
    mst_edge *edges = msti_alloc(host, forest->edge_count, sizeof *edges);
    if (!edges) return false;
    if (msti_download_edges(forest->graph, forest->edge_indices, forest->edge_count, true, edges))
        for (size_t i = 0; i < forest->edge_count; i++)
            flags[edges[i].u] = flags[edges[i].v] = 1;
    msti_free(host, edges);
    return !msti_has_error(host->error);
}

/* Selects the vertices that have one of the edges of `input`. */
static bool select_non_isolated(msti_device *host, const msti_csr_edges *input,
                                vertex_subset *subset) {
    const msti_csr *graph = input->graph;
    uint32_t *ranks = msti_alloc(host, graph->row_count, sizeof *ranks);
    *subset = (vertex_subset){.row_ranks = ranks};
    if (!ranks) return false;
    msti_fill(host, ranks, 0, graph->row_count * sizeof *ranks);
    if (input->is_forest) {
        if (!flag_forest_rows(host, input, ranks)) return false;
    } else {
        if (!flag_rows(host, graph, graph->sources, ranks)) return false;
        if (!flag_rows(host, graph, graph->targets, ranks)) return false;
    }
    for (uint32_t row = 0; row < graph->row_count; row++) {
        if (!ranks[row]) {
            ranks[row] = OMITTED_ROW;
            continue;
        }
        if (subset->count == 0) subset->first_row = row;
        subset->last_row = row;
        ranks[row] = (uint32_t)subset->count++;
    }
    return true;
}

/* The caller frees `list->ids`, also after a failure. */
static bool list_subset(msti_device *host, const msti_csr *graph, const vertex_subset *subset,
                        msti_vertex_list *list) {
    if (!subset->row_ranks) return msti_list_vertices(host, graph, false, list);
    *list =
        (msti_vertex_list){subset->count, msti_alloc(host, subset->count, sizeof *list->ids), 0};
    msti_vertex_list rows = {};
    if (list->ids && msti_list_vertices(host, graph, true, &rows))
        for (size_t row = 0; row < rows.count; row++)
            if (subset->row_ranks[row] != OMITTED_ROW)
                list->ids[subset->row_ranks[row]] = msti_get_listed_id(&rows, row);
    msti_free(host, rows.ids);
    return !msti_has_error(host->error);
}

static bool download_row_id(const msti_csr *graph, uint32_t row, uint64_t *id) {
    msti_csr host_view = *graph;
    if (graph->ids) {
        if (!msti_download(graph->device, id, graph->ids + row, sizeof *id)) return false;
        host_view.ids = id;
        row = 0;
    }
    *id = msti_get_row_id(&host_view, row);
    return true;
}

/* Checks that the ids of `subset` are a range that `writer` can declare, and sets `*first_id` to
 * its start. An edge list with the ids 1..n counts as 1-based, like a file that declares them. */
static bool check_consecutive_ids(const msti_csr *graph, const vertex_subset *subset,
                                  const msti_writer *writer, uint64_t *first_id) {
    if (subset->count == 0) return true;
    uint64_t min_id = 0;
    uint64_t max_id = 0;
    if (!download_row_id(graph, subset->first_row, &min_id)) return false;
    if (!download_row_id(graph, subset->last_row, &max_id)) return false;
    if (!graph->vertices.is_declared) *first_id = min_id == 1 ? 1 : writer->first_id;
    if (min_id == *first_id && max_id - min_id == subset->count - 1) return true;
    return msti_set_error_with_hints(
        graph->device->error, MST_BAD_INPUT, MST_HINT_RENUMBER, 0,
        "unlike an edge list, .%s has consecutive ids from %" PRIu64 ", so with %" PRIu64
        " vertices it cannot represent vertex %" PRIu64,
        writer->extension, writer->first_id, subset->count, min_id < *first_id ? min_id : max_id);
}

typedef struct {
    msti_decode_edges_args decoder; /* on the GPU, its `edges` has all edges, decoded beforehand */
    size_t count;
    const uint32_t *row_ranks; /* if not null, maps the endpoints */
} edge_array;

static void decode_block(msti_decode_edges_args decoder, size_t begin, size_t count,
                         mst_edge *edges) {
    msti_csr *graph = &decoder.graph;
    if (msti_is_gpu(graph->device)) {
        static_assert(MSTI_SOURCE_BLOCK_SIZE * sizeof *edges <= MSTI_STAGING_BYTES);
        msti_copy_staged(graph->device->gpu, MSTI_STAGED_DOWNLOAD, edges, decoder.edges + begin,
                         count * sizeof *edges);
        if (msti_has_error(graph->device->error)) memset(edges, 0, count * sizeof *edges);
        return;
    }
    decoder.edges = edges;
    if (decoder.edge_indices) {
        decoder.edge_indices += begin;
    } else {
        graph->sources += begin;
        graph->targets += begin;
        graph->keys = (char *)graph->keys + begin * msti_get_key_width(graph->encoding);
    }
    for (size_t i = 0; i < count; i++)
        msti_decode_edges_item(&decoder, i);
}

static size_t fill_block(const msti_edge_source *source, size_t block_index, mst_edge *edges) {
    const edge_array *array = source->state;
    size_t begin = block_index * MSTI_SOURCE_BLOCK_SIZE;
    size_t count = MSTI_MIN(array->count - begin, MSTI_SOURCE_BLOCK_SIZE);
    decode_block(array->decoder, begin, count, edges);
    for (size_t i = 0; array->row_ranks && i < count; i++) {
        edges[i].u = array->row_ranks[edges[i].u];
        edges[i].v = array->row_ranks[edges[i].v];
    }
    return count;
}

bool msti_write_csr_edges(msti_device *host, const msti_writer *writer, const msti_csr_edges *input,
                          const mst_write_options *options, msti_destination destination) {
    const msti_csr *graph = input->graph;
    vertex_subset subset = {.count = graph->vertices.count, .last_row = graph->row_count - 1};
    edge_array array = {.decoder = {*graph, input->edge_indices, nullptr},
                        .count = input->edge_count};
    msti_edge_source source = {.fill_block = fill_block,
                               .state = &array,
                               .block_count = msti_divide_up(array.count, MSTI_SOURCE_BLOCK_SIZE),
                               .vertices = graph->vertices,
                               .is_real = graph->encoding.is_real,
                               .is_weighted = input->is_weighted};
    msti_writer_state state = {.writer = writer,
                               .host = host,
                               .source = &source,
                               .attributes = input->attributes,
                               .renumber = options->renumber};
    if (options->renumber) state.attributes.names = nullptr;
    if (state.attributes.names && !writer->has_attributes)
        return msti_set_error_with_hints(host->error, MST_BAD_INPUT, MST_HINT_RENUMBER, 0,
                                         "the vertices have names, but .%s stores only numbers",
                                         writer->extension);

    bool stores_isolated = writer->declares_vertices || writer->print_vertices;
    bool omits_isolated = options->drop_isolated || (!input->is_forest && !stores_isolated);
    if (omits_isolated && !select_non_isolated(host, input, &subset)) goto done;
    uint64_t omitted_count = graph->vertices.count - subset.count;
    if (omitted_count > 0 && !options->drop_isolated) {
        msti_set_error_with_hints(
            host->error, MST_BAD_INPUT, MST_HINT_DROP_ISOLATED, 0,
            "the graph has %" PRIu64
            " isolated %s, which .%s cannot represent, unlike a format with a vertex count",
            omitted_count, omitted_count == 1 ? "vertex" : "vertices", writer->extension);
        goto done;
    }

    bool is_declared_range = graph->vertices.is_declared && omitted_count == 0;
    bool use_row_indices = options->renumber && !is_declared_range;
    source.vertices.count = subset.count;
    if (use_row_indices) {
        source.vertices.first_id = array.decoder.graph.vertices.first_id = 0;
        array.decoder.graph.ids = nullptr;
        if (omitted_count > 0) array.row_ranks = subset.row_ranks;
    } else if (writer->declares_vertices && !is_declared_range) {
        if (!check_consecutive_ids(graph, &subset, writer, &source.vertices.first_id)) goto done;
    }

    if (writer->has_positions && !list_subset(host, graph, &subset, &state.vertices)) goto done;
    if (graph->device->gpu) {
        array.decoder.edges = msti_alloc(graph->device, array.count, sizeof(mst_edge));
        if (!array.decoder.edges) goto done;
        msti_decode_edges(graph->device, array.decoder, array.count);
    }
    msti_write_edges(&state, destination);
done:
    msti_free(host, state.vertices.ids);
    msti_free(graph->device, array.decoder.edges);
    msti_free(host, subset.row_ranks);
    return !msti_has_error(host->error);
}
