#include "plot/plot.h"

#include <inttypes.h>

#include "plot/chart.h"
#include "plot/map.h"
#include "plot/tree.h"

static msti_heading make_heading(const msti_plot_request *request) {
    const mst_forest_info *info = request->info;
    msti_label summary =
        request->is_steiner_tree
            ? msti_format_label("Steiner tree: %" PRIu64 " edge%s, total weight %s", info->edges,
                                msti_get_plural_suffix(info->edges), info->total_text)
            : msti_format_label("%s spanning forest: %" PRIu64 " edge%s, %" PRIu64
                                " component%s, total weight %s",
                                request->forest->graph->encoding.maximum ? "maximum" : "minimum",
                                info->edges, msti_get_plural_suffix(info->edges), info->components,
                                msti_get_plural_suffix(info->components), info->total_text);
    return (msti_heading){
        msti_make_label(msti_make_span(request->options.title), MSTI_MAX_LABEL_CHARACTERS),
        summary};
}

/* Replaces the id `*vertex` by its index. */
static bool index_vertex(const msti_figure *figure, uint64_t *vertex) {
    size_t index = msti_find_listed_id(&figure->vertices, *vertex);
    if (index == figure->vertices.count)
        return msti_set_error(figure->host->error, MST_BAD_ARGUMENT,
                              "vertex %" PRIu64 " is to be highlighted, but is not in the graph",
                              *vertex);
    *vertex = index;
    return true;
}

static bool index_edges(const msti_figure *figure, msti_edge_list *list) {
    for (mst_edge *edge = list->edges; edge < list->edges + list->count; edge++)
        if (!index_vertex(figure, &edge->u) || !index_vertex(figure, &edge->v)) return false;
    return true;
}

static bool allocate_edges(const msti_figure *figure, size_t count, msti_edge_list *list) {
    *list = (msti_edge_list){msti_alloc(figure->host, count, sizeof *list->edges), count};
    return list->edges != nullptr;
}

static bool copy_edges(const msti_figure *figure, const mst_edge *edges, size_t count,
                       msti_edge_list *list) {
    if (!allocate_edges(figure, count, list)) return false;
    if (count > 0) memcpy(list->edges, edges, count * sizeof *edges);
    return index_edges(figure, list);
}

static bool load_forest(msti_figure *figure, msti_forest *forest, size_t top_count) {
    const msti_csr *graph = forest->graph;
    msti_edge_list *top = &figure->highlights[MSTI_HIGHLIGHT_TOP];
    bool lists_rows = figure->vertices.count == graph->row_count;
    if (!msti_sort_forest(forest)) return false;
    if (!allocate_edges(figure, forest->edge_count, &figure->forest)) return false;
    if (!msti_download_edges(graph, forest->edge_indices, forest->edge_count, lists_rows,
                             figure->forest.edges))
        return false;
    if (!lists_rows && !index_edges(figure, &figure->forest)) return false;
    msti_find_weight_bins(figure);
    if (!allocate_edges(figure, MSTI_MIN(top_count, forest->edge_count), top)) return false;
    if (top->count > 0 && !msti_download_heaviest_edges(graph, forest->edge_indices,
                                                        forest->edge_count, top->count, top->edges))
        return false;
    return index_edges(figure, top);
}

/* Terminals without edges belong to the plotted forest, if that is a Steiner tree. */
static bool load_steiner_tree(msti_figure *figure, const mst_plot_options *options) {
    msti_edge_list *tree = &figure->steiner_tree;
    if (!figure->is_steiner_tree || options->terminal_count == 0 || options->steiner_edge_count > 0)
        return copy_edges(figure, options->steiner_edges, options->steiner_edge_count, tree);
    if (!allocate_edges(figure, figure->forest.count, tree)) return false;
    memcpy(tree->edges, figure->forest.edges, tree->count * sizeof *tree->edges);
    return true;
}

static bool load_annotations(msti_figure *figure, const mst_plot_options *options) {
    if (!copy_edges(figure, options->critical_edges, options->critical_count,
                    &figure->highlights[MSTI_HIGHLIGHT_CRITICAL]))
        return false;
    if (!load_steiner_tree(figure, options)) return false;
    figure->terminal_count = options->terminal_count;
    figure->terminals = msti_alloc(figure->host, options->terminal_count, sizeof(uint32_t));
    if (!figure->terminals) return false;
    for (size_t i = 0; i < options->terminal_count; i++) {
        uint64_t vertex = options->terminals[i];
        if (!index_vertex(figure, &vertex)) return false;
        figure->terminals[i] = (uint32_t)vertex;
    }
    return !options->labels ||
           msti_assign_cluster_colors(figure->host, options->labels, figure->vertices.count,
                                      &figure->clusters);
}

static void draw_figure(const msti_figure *figure, msti_plot_request *request) {
    uint64_t vertex_count = request->forest->graph->vertices.count;
    if (request->positions->points) {
        request->lacks_position = !msti_check_positions(figure, request->positions->points);
        if (!request->lacks_position) msti_draw_map(figure, request->positions);
    } else if (vertex_count <= MST_MAX_TREE_VERTICES) {
        msti_draw_tree(figure);
    } else if (msti_is_colored_by_weight(figure)) {
        msti_draw_chart(figure);
    } else {
        msti_set_error_with_hints(figure->host->error, MST_BAD_INPUT, MST_HINT_COORDINATES, 0,
                                  "clusters and Steiner trees can be drawn without coordinates for "
                                  "at most %d vertices, but the graph has %" PRIu64,
                                  MST_MAX_TREE_VERTICES, vertex_count);
    }
}

bool msti_plot_forest(msti_device *host, msti_plot_request *request, msti_canvas *canvas) {
    msti_figure figure = {.host = host,
                          .canvas = canvas,
                          .theme = request->options.theme,
                          .heading = make_heading(request),
                          .vertices = request->positions->vertices,
                          .names = request->names,
                          .is_steiner_tree = request->is_steiner_tree,
                          .encoding = request->forest->graph->encoding};
    if (load_forest(&figure, request->forest, request->options.top) &&
        load_annotations(&figure, &request->options))
        draw_figure(&figure, request);
    msti_free(host, figure.clusters.vertex_colors);
    msti_free(host, figure.terminals);
    msti_free(host, figure.steiner_tree.edges);
    for (msti_highlight_kind kind = 0; kind < MSTI_HIGHLIGHT_KIND_COUNT; kind++)
        msti_free(host, figure.highlights[kind].edges);
    msti_free(host, figure.forest.edges);
    return !msti_has_error(host->error);
}
