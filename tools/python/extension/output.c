#include "output.h"

static_assert(MST_THEME_DARK == 0 && MST_THEME_LIGHT == 1, "must match options.py");

/* `coordinates` is None, a path as bytes, or an array with an x and a y for each vertex. */
static bool parse_coordinates(buffer_list *buffers, const solved_graph *solution,
                              PyObject *coordinates, const char **path, const double **positions) {
    if (PyBytes_Check(coordinates)) return PyArg_Parse(coordinates, "y", path);
    size_t bytes = 2 * get_vertex_count(solution) * sizeof **positions;
    return get_array_data(buffers, coordinates, bytes, (void *)positions);
}

static PyObject *write_forest(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    const char *path = nullptr;
    PyObject *coordinates = nullptr;
    mst_write_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&yzO&O&OO&", unwrap_solution, &solution, &path,
                          &options.format, convert_bool, &options.renumber, convert_bool,
                          &options.drop_isolated, &coordinates, convert_bool,
                          &options.keep_columns) ||
        !parse_coordinates(&buffers, solution, coordinates, &options.coordinates,
                           &options.positions) ||
        !begin_call(solution))
        return nullptr;
    return end_call(solution, mst_forest_write(solution->forest, path, &options));
}

static PyObject *write_linkage(PyObject *module, PyObject *arguments) {
    solved_graph *solution = nullptr;
    const char *path = nullptr;
    mst_write_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&yz", unwrap_solution, &solution, &path, &options.format) ||
        !begin_call(solution))
        return nullptr;
    mst_table *linkage = nullptr;
    mst_status status =
        mst_check_linkage_output(get_context_handle(solution->context), path, &options);
    if (status == MST_OK) status = mst_forest_linkage(solution->forest, &linkage);
    if (status == MST_OK) status = mst_table_write(linkage, path, &options);
    mst_table_free(linkage);
    return end_call(solution, status);
}

/* The PyArg_ParseTuple format and arguments that store a `Style` in mst_plot_options. */
#define STYLE_FORMAT "(zzi)"
#define STYLE_ARGUMENTS(options) &(options).format, &(options).title, &(options).theme

static PyObject *plot_linkage(PyObject *module, PyObject *arguments) {
    solved_graph *solution = nullptr;
    const char *path = nullptr;
    mst_plot_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&y" STYLE_FORMAT, unwrap_solution, &solution, &path,
                          STYLE_ARGUMENTS(options)) ||
        !begin_call(solution))
        return nullptr;
    mst_table *linkage = nullptr;
    mst_status status = mst_forest_linkage(solution->forest, &linkage);
    if (status == MST_OK) status = mst_table_plot(linkage, path, &options);
    mst_table_free(linkage);
    return end_call(solution, status);
}

/* `array` is None, or has `*count` rows of `row_bytes`, as 64-bit integers. */
static bool parse_rows(buffer_list *buffers, PyObject *array, size_t row_bytes, void *rows,
                       size_t *count) {
    mst_array column;
    if (!parse_input_array(buffers, array, &column, count)) return false;
    *(const void **)rows = column.data;
    *count = *count * get_type_size(column.type) / row_bytes;
    return true;
}

static PyObject *plot_forest(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    const char *path = nullptr;
    PyObject *coordinates = nullptr;
    PyObject *labels = nullptr;
    PyObject *critical_edges = nullptr;
    PyObject *steiner_edges = nullptr;
    PyObject *terminals = nullptr;
    mst_plot_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&y" STYLE_FORMAT "OO&kOOOO", unwrap_solution, &solution,
                          &path, STYLE_ARGUMENTS(options), &coordinates, convert_bool,
                          &options.geographic, &options.top, &labels, &critical_edges,
                          &steiner_edges, &terminals))
        return nullptr;
    size_t label_bytes = get_vertex_count(solution) * sizeof *options.labels;
    if (!parse_coordinates(&buffers, solution, coordinates, &options.coordinates,
                           &options.positions) ||
        !get_array_data(&buffers, labels, label_bytes, (void *)&options.labels) ||
        !parse_rows(&buffers, critical_edges, sizeof(mst_edge), (void *)&options.critical_edges,
                    &options.critical_count) ||
        !parse_rows(&buffers, steiner_edges, sizeof(mst_edge), (void *)&options.steiner_edges,
                    &options.steiner_edge_count) ||
        !parse_rows(&buffers, terminals, sizeof(uint64_t), (void *)&options.terminals,
                    &options.terminal_count) ||
        !begin_call(solution))
        return nullptr;
    return end_call(solution, mst_forest_plot(solution->forest, path, &options));
}

PyMethodDef output_methods[] = {
    METHOD(write_forest), METHOD(write_linkage), METHOD(plot_linkage), METHOD(plot_forest), {}};
