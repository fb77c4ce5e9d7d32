#include "queries.h"

#include <stdlib.h>
#include <string.h>

static_assert(sizeof(mst_edge) == 24 && sizeof(mst_merge) == 32 && sizeof(mst_bottleneck) == 48 &&
                  offsetof(mst_bottleneck, edge) == 16 &&
                  offsetof(mst_bottleneck, connected) == 40 &&
                  offsetof(mst_bottleneck, has_edge) == 41 && sizeof(mst_replacement) == 64 &&
                  offsetof(mst_replacement, increase) == 48 &&
                  offsetof(mst_replacement, is_bridge) == 56,
              "must match the row layouts in forest.py");

static bool parse_threshold(PyObject *threshold, mst_cluster_options *options) {
    options->has_threshold = threshold != Py_None;
    options->real_threshold = PyFloat_Check(threshold);
    if (options->real_threshold)
        options->threshold.real = PyFloat_AsDouble(threshold);
    else if (options->has_threshold)
        options->threshold.integer = PyLong_AsLongLong(threshold);
    return !PyErr_Occurred();
}

static PyObject *fill_ids(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    PyObject *output = nullptr;
    mst_location location;
    uint64_t *ids = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&OO&", unwrap_solution, &solution, &output, convert_location,
                          &location) ||
        !get_array_data(&buffers, output, get_vertex_count(solution) * sizeof *ids, &ids) ||
        !begin_call(solution))
        return nullptr;
    return end_call(solution, mst_graph_fill_ids(solution->graph, ids, &location));
}

static PyObject *fill_labels(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    Py_ssize_t cluster_count = 0;
    PyObject *threshold = nullptr;
    PyObject *output = nullptr;
    mst_location location;
    if (!PyArg_ParseTuple(arguments, "O&nOOO&", unwrap_solution, &solution, &cluster_count,
                          &threshold, &output, convert_location, &location))
        return nullptr;
    mst_cluster_options options = {.size = sizeof options, .count = (uint64_t)cluster_count};
    uint32_t *labels = nullptr;
    if (!parse_threshold(threshold, &options) ||
        !get_array_data(&buffers, output, get_vertex_count(solution) * sizeof *labels, &labels) ||
        !begin_call(solution))
        return nullptr;
    return end_call(solution,
                    mst_forest_fill_labels(solution->forest, &options, labels, nullptr, &location));
}

static PyObject *fill_linkage(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    PyObject *output = nullptr;
    mst_location location;
    if (!PyArg_ParseTuple(arguments, "O&OO&", unwrap_solution, &solution, &output, convert_location,
                          &location))
        return nullptr;
    size_t row_count = get_vertex_count(solution) ? get_vertex_count(solution) - 1 : 0;
    mst_merge *merges = nullptr;
    if (!get_array_data(&buffers, output, row_count * sizeof *merges, &merges) ||
        !begin_call(solution))
        return nullptr;
    double disconnected_height = 0;
    Py_XDECREF(end_call(solution, mst_forest_fill_linkage(solution->forest, merges,
                                                          &disconnected_height, &location)));
    return PyErr_Occurred() ? nullptr : PyFloat_FromDouble(disconnected_height);
}

static PyObject *fill_bottlenecks(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    size_t pair_count = 0;
    PyObject *input = nullptr;
    PyObject *output = nullptr;
    mst_location location;
    mst_pair *pairs = nullptr;
    mst_bottleneck *rows = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&kOOO&", unwrap_solution, &solution, &pair_count, &input,
                          &output, convert_location, &location) ||
        !get_array_data(&buffers, input, pair_count * sizeof *pairs, &pairs) ||
        !get_array_data(&buffers, output, pair_count * sizeof *rows, &rows) ||
        !begin_call(solution))
        return nullptr;
    return end_call(solution, mst_forest_fill_bottlenecks(solution->forest, pairs, pair_count, rows,
                                                          &location));
}

static PyObject *fill_hdbscan(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    PyObject *outputs[2];
    mst_location location;
    mst_hdbscan_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&(kkdO&O&)OOO&", unwrap_solution, &solution,
                          &options.min_cluster_size, &options.max_cluster_size,
                          &options.selection_epsilon, convert_bool, &options.selects_leaves,
                          convert_bool, &options.allow_single_cluster, &outputs[0], &outputs[1],
                          convert_location, &location))
        return nullptr;
    size_t count = get_vertex_count(solution);
    uint32_t *labels = nullptr;
    double *probabilities = nullptr;
    if (!get_array_data(&buffers, outputs[0], count * sizeof *labels, &labels) ||
        !get_array_data(&buffers, outputs[1], count * sizeof *probabilities, &probabilities) ||
        !begin_call(solution))
        return nullptr;
    return end_call(solution, mst_forest_fill_hdbscan(solution->forest, &options, labels,
                                                      probabilities, nullptr, &location));
}

static PyObject *fill_replacements(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    PyObject *output = nullptr;
    mst_location location;
    mst_replacement_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&O&kOO&", unwrap_solution, &solution, convert_bool,
                          &options.has_top, &options.top_count, &output, convert_location,
                          &location))
        return nullptr;
    size_t count =
        options.has_top ? options.top_count : mst_forest_describe(solution->forest)->edges;
    mst_replacement *rows = nullptr;
    if (!get_array_data(&buffers, output, count * sizeof *rows, &rows) || !begin_call(solution))
        return nullptr;
    uint64_t bridge_count = 0;
    Py_XDECREF(end_call(solution, mst_forest_fill_replacements(solution->forest, &options, rows,
                                                               &bridge_count, &location)));
    return PyErr_Occurred() ? nullptr : PyLong_FromUnsignedLongLong(bridge_count);
}

/* The table is freed while the context is locked, so its rows are copied twice. */
static PyObject *find_path(PyObject *module, PyObject *arguments) {
    solved_graph *solution = nullptr;
    mst_pair pair;
    if (!PyArg_ParseTuple(arguments, "O&kk", unwrap_solution, &solution, &pair.u, &pair.v) ||
        !begin_call(solution))
        return nullptr;
    mst_table *table = nullptr;
    mst_status status = mst_forest_path(solution->forest, pair, &table);
    size_t bytes = table ? mst_table_describe(table)->rows * sizeof(mst_edge) : 0;
    char *copy = malloc(bytes + 1);
    if (copy && bytes > 0) memcpy(copy, mst_table_describe(table)->path_edges, bytes);
    mst_table_free(table);
    PyObject *result = end_call(solution, status);
    if (result) {
        Py_DECREF(result);
        result = copy ? PyByteArray_FromStringAndSize(copy, (Py_ssize_t)bytes) : PyErr_NoMemory();
    }
    free(copy);
    return result;
}

static PyObject *convert_distribution(void *argument) {
    const mst_distribution *distribution = argument;
    static_assert(MST_QUANTILE_COUNT == 7, "must match Distribution in results.py");
    return Py_BuildValue("KdN", distribution->count, distribution->mean,
                         PyBytes_FromStringAndSize((const char *)distribution->quantiles,
                                                   sizeof distribution->quantiles));
}

static PyObject *compute_statistics(PyObject *module, PyObject *arguments) {
    solved_graph *solution = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&", unwrap_solution, &solution) || !begin_call(solution))
        return nullptr;
    mst_statistics result = {.size = sizeof result};
    Py_XDECREF(end_call(solution, mst_forest_statistics(solution->forest, &result)));
    if (PyErr_Occurred()) return nullptr;
    return Py_BuildValue("(O&O&O&O&O&)KK", convert_distribution, &result.graph_degrees,
                         convert_distribution, &result.forest_degrees, convert_distribution,
                         &result.component_sizes, convert_distribution, &result.graph_weights,
                         convert_distribution, &result.forest_weights, result.isolated_vertices,
                         result.forest_leaves);
}

PyMethodDef queries_methods[] = {
    METHOD(fill_ids),         METHOD(fill_labels),        METHOD(fill_linkage),
    METHOD(fill_bottlenecks), METHOD(fill_hdbscan),       METHOD(fill_replacements),
    METHOD(find_path),        METHOD(compute_statistics), {}};
