/* Entry points that write forests, graphs and generated graphs. */
#include "api/write.h"

#include "api/forest.h"
#include "api/kept_rows.h"
#include "api/positions.h"
#include "datasets/generate.h"
#include "io/stream/path.h"
#include "io/write/csr_source.h"
#include "io/write/registry.h"

bool msti_load_write_request(mst_context *context, const char *path,
                             const msti_format_list *formats, const mst_write_options *options,
                             msti_write_request *request) {
    msti_error *error = &context->runtime.error;
    if (!msti_load_options(error, &request->options, options)) return false;
    if (!msti_check_array(context, path, 1, "the path")) return false;
    request->destination =
        (msti_destination){.path = path, .temp_file = &context->runtime.temp_file};
    return msti_select_output_format(formats, request->options.format, &request->destination,
                                     error);
}

mst_status msti_finish_write(mst_context *context, const char *path) {
    return msti_finish_call(context,
                            path && msti_is_standard_stream(path) ? "(standard output)" : path);
}

mst_status msti_check_write(mst_context *context, const char *path, const msti_format_list *formats,
                            const mst_write_options *options) {
    msti_write_request request;
    msti_load_write_request(context, path, formats, options, &request);
    return msti_finish_write(context, path);
}

const char *mst_get_output_format(size_t index) {
    return msti_graph_formats.get_extension(index);
}

/* Checks the options that not every format supports. */
static bool load_edge_request(mst_context *context, const char *path,
                              const mst_write_options *given, msti_write_request *request) {
    msti_error *error = &context->runtime.error;
    if (!msti_load_write_request(context, path, &msti_graph_formats, given, request)) return false;
    const mst_write_options *options = &request->options;
    const msti_writer *writer = msti_get_writer(request->destination.format_index);
    if ((options->coordinates || options->positions) && !writer->has_positions)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              ".%s cannot store coordinates, unlike .geojson and .graphml",
                              writer->extension);
    if (options->keep_columns && !writer->has_attributes)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              ".%s cannot store the columns of the input table", writer->extension);
    if (options->keep_columns && options->renumber)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "the input table's own rows cannot be renumbered");
    return true;
}

mst_status mst_check_output(mst_context *context, const char *path,
                            const mst_write_options *options) {
    msti_write_request request;
    load_edge_request(context, path, options, &request);
    return msti_finish_write(context, path);
}

/* Writes the edges of `forest`, or all of the graph's if it is null. */
static mst_status write_graph_edges(const mst_graph *graph, const msti_forest *forest,
                                    const char *path, const mst_write_options *given) {
    msti_runtime *runtime = &graph->context->runtime;
    msti_write_request request;
    if (!load_edge_request(graph->context, path, given, &request) ||
        !msti_check_output_is_not_input(path, &graph->file, &runtime->error) ||
        !msti_check_output_is_not_coordinates(path, request.options.coordinates, &runtime->error))
        return msti_finish_write(graph->context, path);

    const mst_write_options *options = &request.options;
    const msti_writer *writer = msti_get_writer(request.destination.format_index);
    msti_position_source source = {.path = options->coordinates, .array = options->positions};
    msti_positions positions = {};
    msti_source_rows rows = {};
    bool is_projected = false;
    const char *input_path = options->coordinates; /* of an error; null for the output */
    if (writer->has_positions && !msti_load_positions(graph, source, &positions)) goto done;
    input_path = options->keep_columns ? graph->path : nullptr;
    if (options->keep_columns && !msti_load_kept_rows(graph, forest, writer->separator, &rows))
        goto done;
    input_path = nullptr;
    if (writer->requires_positions && !positions.points && !options->keep_columns) {
        msti_set_error_with_hints(&runtime->error, MST_BAD_ARGUMENT, MST_HINT_COORDINATES, 0,
                                  ".%s needs the vertices' coordinates", writer->extension);
        goto done;
    }

    msti_csr_edges edges = {.graph = &graph->csr,
                            .is_weighted = graph->info.weighted,
                            .is_forest = forest != nullptr,
                            .edge_indices = forest ? forest->edge_indices : nullptr,
                            .edge_count = forest ? forest->edge_count : graph->csr.edge_count,
                            .attributes = {graph->csr.names,
                                           positions.points ? &positions : nullptr,
                                           options->keep_columns ? &rows : nullptr, &is_projected}};
    if (msti_write_csr_edges(&runtime->host, writer, &edges, options, request.destination) &&
        is_projected)
        msti_emit_warning(runtime, path,
                          "the coordinates are not longitudes and latitudes, so a reader must be "
                          "told their reference system",
                          0);
done:
    msti_free_kept_rows(&rows);
    msti_free_positions(&runtime->host, &positions);
    return input_path ? msti_finish_call(graph->context, input_path)
                      : msti_finish_write(graph->context, path);
}

mst_status mst_forest_write(mst_forest *forest, const char *path,
                            const mst_write_options *options) {
    mst_context *context = forest->graph->context;
    if (path &&
        !msti_check_output_is_not_input(path, &forest->terminals_file, &context->runtime.error))
        return msti_finish_write(context, path);
    if (!msti_sort_forest(&forest->forest)) return msti_finish_write(context, path);
    return write_graph_edges(forest->graph, &forest->forest, path, options);
}

mst_status mst_graph_write(const mst_graph *graph, const char *path,
                           const mst_write_options *options) {
    if (!msti_check_all_edges_stored(graph)) return msti_finish_write(graph->context, path);
    return write_graph_edges(graph, nullptr, path, options);
}

mst_status mst_generate(mst_context *context, const mst_generate_options *graph, const char *path,
                        const mst_write_options *options) {
    msti_runtime *runtime = &context->runtime;
    mst_generate_options generate_options;
    msti_generator generator;
    if (!msti_load_options(&runtime->error, &generate_options, graph) ||
        !msti_init_generator(&generate_options, &generator, &runtime->error))
        return msti_finish_call(context, nullptr);
    msti_write_request request;
    if (!msti_load_write_request(context, path, &msti_graph_formats, options, &request))
        return msti_finish_write(context, path);
    msti_vertex_set vertices = generator.source.vertices;
    msti_writer_state state = {.writer = msti_get_writer(request.destination.format_index),
                               .host = &runtime->host,
                               .source = &generator.source,
                               .vertices = {vertices.count, nullptr, vertices.first_id},
                               .renumber = request.options.renumber};
    if (state.writer->requires_positions)
        msti_set_error(&runtime->error, MST_BAD_ARGUMENT,
                       ".%s needs coordinates, which a generated graph does not have",
                       state.writer->extension);
    else
        msti_write_edges(&state, request.destination);
    return msti_finish_write(context, path);
}
