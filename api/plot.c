/* Entry points that plot a forest or a linkage. */
#include "plot/plot.h"

#include "api/linkage_output.h"
#include "api/positions.h"
#include "api/table.h"
#include "api/write.h"

mst_status mst_check_plot_output(mst_context *context, const char *path) {
    return msti_check_write(context, path, &msti_image_formats, nullptr);
}

static bool load_request(const mst_graph *graph, const char *path, const mst_plot_options *given,
                         mst_plot_options *options, msti_destination *destination) {
    msti_error *error = &graph->context->runtime.error;
    if (!msti_load_options(error, options, given)) return false;
    if ((unsigned)options->theme > MST_THEME_LIGHT)
        return msti_set_error(error, MST_BAD_ARGUMENT, "theme is %d, which is no mst_theme",
                              (int)options->theme);
    mst_write_options write_options = {.size = sizeof write_options, .format = options->format};
    msti_write_request request;
    if (!msti_load_write_request(graph->context, path, &msti_image_formats, &write_options,
                                 &request))
        return false;
    *destination = request.destination;
    if (!msti_check_output_is_not_input(path, &graph->file, error)) return false;
    return msti_check_output_is_not_coordinates(path, options->coordinates, error);
}

static bool check_arrays(mst_context *context, const mst_plot_options *options) {
    if (!msti_check_array(context, options->critical_edges, options->critical_count,
                          "critical_edges"))
        return false;
    if (!msti_check_array(context, options->steiner_edges, options->steiner_edge_count,
                          "steiner_edges"))
        return false;
    return msti_check_array(context, options->terminals, options->terminal_count, "terminals");
}

mst_status mst_forest_plot(mst_forest *forest, const char *path, const mst_plot_options *options) {
    const mst_graph *graph = forest->graph;
    msti_device *host = &graph->context->runtime.host;
    msti_positions positions = {};
    msti_plot_request plot = {.forest = &forest->forest,
                              .info = &forest->info,
                              .is_steiner_tree = mst_forest_describe_steiner(forest) != nullptr,
                              .names = graph->csr.names,
                              .positions = &positions};
    mst_plot_options *loaded = &plot.options;
    msti_destination destination;
    if (!load_request(graph, path, options, loaded, &destination) ||
        !check_arrays(graph->context, loaded))
        return msti_finish_write(graph->context, path);
    msti_canvas *canvas = msti_open_canvas(destination, loaded->theme, host->error);
    if (!canvas) return msti_finish_write(graph->context, path);

    loaded->title = msti_get_plot_title(graph, loaded->title);
    msti_position_source source = {loaded->coordinates, loaded->positions, loaded->geographic,
                                   .lists_all_vertices = loaded->labels != nullptr};
    bool is_loaded = msti_load_positions(graph, source, &positions);
    if (is_loaded) msti_plot_forest(host, &plot, canvas);
    msti_close_canvas(canvas);
    msti_free_positions(host, &positions);
    if (!is_loaded || plot.lacks_position)
        return msti_finish_call(graph->context, loaded->coordinates);
    return msti_finish_write(graph->context, path);
}

mst_status mst_table_plot(const mst_table *linkage, const char *path,
                          const mst_plot_options *options) {
    const mst_graph *graph = linkage->graph;
    mst_plot_options loaded;
    msti_destination destination;
    if (!linkage->info.merges)
        msti_set_error(&graph->context->runtime.error, MST_BAD_ARGUMENT,
                       "only a linkage table has a dendrogram");
    else if (load_request(graph, path, options, &loaded, &destination))
        msti_plot_linkage(graph, &linkage->info, loaded.title, loaded.theme, destination);
    return msti_finish_write(graph->context, path);
}
