#include "api/linkage_output.h"

#include "api/write.h"
#include "io/stream/path.h"
#include "io/write/newick.h"
#include "io/write/table.h"
#include "plot/dendrogram.h"

enum { NEWICK_FORMAT = MSTI_TABLE_FORMAT_COUNT, FIRST_IMAGE_FORMAT };

static const char *get_extension(size_t index) {
    if (index < NEWICK_FORMAT) return msti_table_formats.get_extension(index);
    if (index == NEWICK_FORMAT) return "nwk";
    return msti_image_formats.get_extension(index - FIRST_IMAGE_FORMAT);
}

const msti_format_list msti_linkage_formats = {.get_extension = get_extension,
                                               .supports_gzip = true};

static bool check_compression(msti_destination destination, msti_error *error) {
    if (!destination.is_gzip || destination.format_index < FIRST_IMAGE_FORMAT) return true;
    return msti_set_error(error, MST_BAD_ARGUMENT, "a picture cannot be written with .gz");
}

mst_status mst_check_linkage_output(mst_context *context, const char *path,
                                    const mst_write_options *options) {
    msti_write_request request;
    if (msti_load_write_request(context, path, &msti_linkage_formats, options, &request))
        check_compression(request.destination, &context->runtime.error);
    return msti_finish_write(context, path);
}

/* The caller frees `view->leaves.ids`, also after a failure. */
static bool load_view(const mst_graph *graph, const mst_table_info *linkage,
                      msti_linkage_view *view) {
    *view = (msti_linkage_view){.names = graph->csr.names,
                                .merges = linkage->merges,
                                .disconnected_height = linkage->disconnected_height};
    return msti_list_vertices(&graph->context->runtime.host, &graph->csr, false, &view->leaves);
}

const char *msti_get_plot_title(const mst_graph *graph, const char *title) {
    if (title) return title;
    if (!graph->path) return "graph from arrays";
    return msti_is_standard_stream(graph->path) ? "standard input" : basename(graph->path);
}

bool msti_plot_linkage(const mst_graph *graph, const mst_table_info *linkage, const char *title,
                       mst_theme theme, msti_destination destination) {
    msti_device *host = &graph->context->runtime.host;
    msti_canvas *canvas = msti_open_canvas(destination, theme, host->error);
    if (!canvas) return false;
    msti_linkage_view view;
    if (load_view(graph, linkage, &view))
        msti_draw_dendrogram(canvas, &view, msti_get_plot_title(graph, title), !graph->info.real);
    msti_close_canvas(canvas);
    msti_free(host, view.leaves.ids);
    return !msti_has_error(host->error);
}

bool msti_write_linkage(const mst_graph *graph, const mst_table_info *linkage,
                        msti_destination destination) {
    msti_device *host = &graph->context->runtime.host;
    if (!check_compression(destination, host->error)) return false;
    if (destination.format_index != NEWICK_FORMAT) {
        destination.format_index -= FIRST_IMAGE_FORMAT;
        return msti_plot_linkage(graph, linkage, nullptr, MST_THEME_DARK, destination);
    }
    msti_linkage_view view;
    if (load_view(graph, linkage, &view)) msti_write_newick(host, &view, destination);
    msti_free(host, view.leaves.ids);
    return !msti_has_error(host->error);
}
