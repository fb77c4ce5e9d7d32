#include "solve.h"

#include "names.h"

static_assert(MST_AUTO == 0 && MST_CPU == 1 && MST_GPU == 2 && MST_EUCLIDEAN == 0 &&
                  MST_COSINE == 1 && MST_HAVERSINE == 2,
              "must match options.py");

/* Ends the call that built the graph of `solution` with `status`, after naming and solving it. */
static PyObject *solve_graph(solved_graph *solution, mst_status status, const mst_names *names) {
    if (status == MST_OK && names) status = mst_graph_set_names(solution->graph, names);
    if (status == MST_OK) status = mst_solve(solution->graph, &solution->forest);
    return end_solution(solution, status);
}

static PyObject *solve_file(PyObject *module, PyObject *arguments) {
    shared_context *context = nullptr;
    const char *path = nullptr;
    PyObject *header = nullptr;
    mst_read_options options = {.size = sizeof options, .forest_only = true};
    if (!PyArg_ParseTuple(arguments, "O&y(zzO&ObzzO&O&ik)" FLAGS_FORMAT, unwrap_context, &context,
                          &path, &options.format, &options.columns, convert_bool,
                          &options.bipartite, &header, &options.decimal_mark, &options.weight_type,
                          &options.weight_attribute, convert_bool, &options.names, convert_bool,
                          &options.points, &options.metric, &options.min_samples,
                          FLAGS_ARGUMENTS(&options)))
        return nullptr;
    if (header == Py_True) options.header = MST_HEADER_PRESENT;
    if (header == Py_False) options.header = MST_HEADER_ABSENT;
    solved_graph *solution = begin_solution(context, nullptr);
    if (!solution) return nullptr;
    mst_status status =
        mst_graph_read(get_context_handle(context), path, &options, &solution->graph);
    return solve_graph(solution, status, nullptr);
}

static PyObject *solve_arrays(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    shared_context *context = nullptr;
    PyObject *descriptor = nullptr;
    mst_names *names = nullptr;
    mst_arrays arrays;
    if (!PyArg_ParseTuple(arguments, "O&O|O&", unwrap_context, &context, &descriptor, unwrap_names,
                          &names) ||
        !parse_graph_arrays(&buffers, descriptor, &arrays))
        return nullptr;
    solved_graph *solution = begin_solution(context, nullptr);
    if (!solution) return nullptr;
    mst_status status =
        mst_graph_from_arrays(get_context_handle(context), &arrays, &solution->graph);
    return solve_graph(solution, status, names);
}

static PyObject *solve_distances(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    shared_context *context = nullptr;
    PyObject *values = nullptr;
    PyObject *ids = nullptr;
    mst_names *names = nullptr;
    mst_distances matrix = {.size = sizeof matrix};
    if (!PyArg_ParseTuple(arguments, "O&OkO&O&OO&(iO&O&O&)", unwrap_context, &context, &values,
                          &matrix.vertices, convert_bool, &matrix.condensed, convert_bool,
                          &matrix.symmetric, &ids, unwrap_names, &names, &matrix.device,
                          convert_bool, &matrix.maximum, convert_bool, &matrix.magnitudes,
                          convert_bool, &matrix.drop_zeros))
        return nullptr;
    size_t count = matrix.vertices;
    size_t value_count = matrix.condensed ? count * (count - 1) / 2 : count * count;
    if (!parse_column(&buffers, values, "matrix", value_count, &matrix.values) ||
        !get_array_data(&buffers, ids, count * sizeof *matrix.ids, &matrix.ids))
        return nullptr;
    solved_graph *solution = begin_solution(context, nullptr);
    if (!solution) return nullptr;
    mst_status status =
        mst_graph_from_distances(get_context_handle(context), &matrix, &solution->graph);
    return solve_graph(solution, status, names);
}

static PyObject *solve_points(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    shared_context *context = nullptr;
    PyObject *array = nullptr;
    PyObject *stream = nullptr;
    mst_array coordinates;
    mst_points points = {.size = sizeof points};
    if (!PyArg_ParseTuple(arguments, "O&OkkikiO", unwrap_context, &context, &array, &points.count,
                          &points.dimension, &points.metric, &points.min_samples, &points.device,
                          &stream) ||
        !parse_stream(stream, &points.on_gpu, &points.stream) ||
        !parse_column(&buffers, array, "points", points.count * points.dimension, &coordinates))
        return nullptr;
    points.data = coordinates.data;
    points.type = coordinates.type;
    solved_graph *solution = begin_solution(context, nullptr);
    if (!solution) return nullptr;
    mst_status status =
        mst_graph_from_points(get_context_handle(context), &points, &solution->graph);
    return solve_graph(solution, status, nullptr);
}

static PyObject *solve_steiner(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *parent = nullptr;
    PyObject *terminals = nullptr;
    mst_steiner_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&OO&k", unwrap_solution, &parent, &terminals, convert_bool,
                          &options.has_iterations, &options.iterations))
        return nullptr;
    const char *path = nullptr;
    mst_array ids = {};
    size_t count = 0;
    bool ok = PyBytes_Check(terminals) ? PyArg_Parse(terminals, "y", &path)
                                       : parse_input_array(&buffers, terminals, &ids, &count);
    solved_graph *tree = ok ? begin_solution(parent->context, parent) : nullptr;
    if (!tree) return nullptr;
    mst_status status =
        path || terminals == Py_None
            ? mst_solve_steiner_from_file(tree->graph, path, &options, &tree->forest)
            : mst_solve_steiner(tree->graph, ids.data, count, &options, &tree->forest);
    return end_solution(tree, status);
}

static PyObject *get_terminals(PyObject *module, PyObject *arguments) {
    solved_graph *solution = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&", unwrap_solution, &solution)) return nullptr;
    const mst_steiner_info *info = mst_forest_describe_steiner(solution->forest);
    if (!info) return Py_NewRef(Py_None);
    size_t bytes = info->terminal_count * sizeof *info->terminals;
    return PyByteArray_FromStringAndSize((const char *)info->terminals, (Py_ssize_t)bytes);
}

/* A column that does not exist is -1. */
static PyObject *select_columns(PyObject *module, PyObject *arguments) {
    solved_graph caller = {};
    PyObject *columns = nullptr;
    mst_read_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&O!zO&", unwrap_context, &caller.context, &PyTuple_Type,
                          &columns, &options.columns, convert_bool, &options.unweighted))
        return nullptr;
    size_t count = (size_t)PyTuple_Size(columns);
    const char **names = (const char **)PyMem_Calloc(count, sizeof *names);
    bool *is_numeric = PyMem_Calloc(count, sizeof *is_numeric);
    mst_column_roles roles = {};
    if (!names || !is_numeric) {
        PyErr_NoMemory();
        goto done;
    }
    for (size_t i = 0; i < count; i++)
        if (!PyArg_ParseTuple(PyTuple_GetItem(columns, (Py_ssize_t)i), "sO&", &names[i],
                              convert_bool, &is_numeric[i]))
            goto done;
    if (!begin_call(&caller)) goto done;
    Py_XDECREF(end_call(&caller, mst_select_columns(get_context_handle(caller.context), names,
                                                    is_numeric, count, &options, &roles)));
done:
    PyMem_Free((void *)names);
    PyMem_Free(is_numeric);
    if (PyErr_Occurred()) return nullptr;
    static_assert(MST_NO_COLUMN == (size_t)-1);
    return Py_BuildValue("nnnni", roles.u, roles.v, roles.weight, roles.reverse_weight,
                         roles.is_negative_closed);
}

static PyObject *get_summary(PyObject *module, PyObject *arguments) {
    solved_graph *solution = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&", unwrap_solution, &solution)) return nullptr;
    const mst_graph_info *graph = mst_graph_describe(solution->graph);
    const mst_forest_info *forest = mst_forest_describe(solution->forest);
    PyObject *total = graph->real ? PyFloat_FromDouble(forest->total)
                                  : PyLong_FromString(forest->total_text, nullptr, 10);
    uint64_t max_id = mst_graph_describe_source(solution->graph)->max_id;
    return Py_BuildValue("KKKKKsN", forest->edges, graph->vertices, graph->edges, max_id,
                         forest->components, graph->device == MST_GPU ? "gpu" : "cpu", total);
}

static PyObject *get_source(PyObject *module, PyObject *arguments) {
    solved_graph *solution = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&", unwrap_solution, &solution)) return nullptr;
    const mst_graph_info *graph = mst_graph_describe(solution->graph);
    const mst_source_info *source = mst_graph_describe_source(solution->graph);
    return Py_BuildValue("(yyyyy)i", graph->format, source->archive_member, source->u_column,
                         source->v_column, graph->weight_column, graph->batched);
}

PyMethodDef solve_methods[] = {METHOD(solve_file),      METHOD(solve_arrays),
                               METHOD(solve_distances), METHOD(solve_points),
                               METHOD(solve_steiner),   METHOD(get_terminals),
                               METHOD(select_columns),  METHOD(get_summary),
                               METHOD(get_source),      {}};
