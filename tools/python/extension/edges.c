#include "edges.h"

static PyObject *fill_columns(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    PyObject *descriptor = nullptr;
    PyObject *outputs[4];
    PyObject *stream = nullptr;
    mst_arrays arrays = {.size = sizeof arrays};
    mst_columns columns = {.size = sizeof columns, .input = &arrays};
    if (!PyArg_ParseTuple(arguments, "O&OOOOOO&O", unwrap_solution, &solution, &descriptor,
                          &outputs[0], &outputs[1], &outputs[2], &outputs[3], convert_bool,
                          &columns.unsorted, &stream))
        return nullptr;
    size_t bytes = mst_forest_describe(solution->forest)->edges * sizeof(uint64_t);
    if (descriptor != Py_None && !parse_graph_arrays(&buffers, descriptor, &arrays)) return nullptr;
    if (!parse_stream(stream, &columns.on_gpu, &columns.stream) ||
        !get_array_data(&buffers, outputs[0], bytes, &columns.u) ||
        !get_array_data(&buffers, outputs[1], bytes, &columns.v) ||
        !get_array_data(&buffers, outputs[2], bytes, &columns.weights) ||
        !get_array_data(&buffers, outputs[3], bytes, &columns.indices) || !begin_call(solution))
        return nullptr;
    return end_call(solution, mst_forest_columns(solution->forest, &columns));
}

static PyObject *extract_csr(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    PyObject *descriptor = nullptr;
    PyObject *outputs[3];
    mst_arrays csr;
    if (!PyArg_ParseTuple(arguments, "O&OOOO", unwrap_solution, &solution, &descriptor, &outputs[0],
                          &outputs[1], &outputs[2]) ||
        !parse_graph_arrays(&buffers, descriptor, &csr))
        return nullptr;
    size_t edge_count = mst_forest_describe(solution->forest)->edges;
    size_t bytes[] = {(csr.vertices + 1) * get_type_size(csr.offsets.type),
                      edge_count * get_type_size(csr.targets.type),
                      edge_count * get_type_size(csr.weights.type)};
    void *data[3];
    for (size_t i = 0; i < 3; i++)
        if (!get_array_data(&buffers, outputs[i], bytes[i], &data[i])) return nullptr;
    if (!begin_call(solution)) return nullptr;
    void *offsets = csr.offsets.data ? data[0] : nullptr;
    return end_call(solution,
                    mst_forest_extract(solution->forest, &csr, offsets, data[1], data[2]));
}

static PyObject *fill_top_edges(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    solved_graph *solution = nullptr;
    int among_graph = 0;
    size_t k = 0;
    PyObject *output = nullptr;
    mst_edge *edges = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&pkO", unwrap_solution, &solution, &among_graph, &k,
                          &output) ||
        !get_array_data(&buffers, output, k * sizeof *edges, &edges) || !begin_call(solution))
        return nullptr;
    return end_call(solution, among_graph ? mst_graph_top(solution->graph, k, edges)
                                          : mst_forest_top(solution->forest, k, edges));
}

PyMethodDef edges_methods[] = {
    METHOD(fill_columns), METHOD(extract_csr), METHOD(fill_top_edges), {}};
