#include "adjacency.h"

static PyObject *flatten_rows(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    PyObject *rows = nullptr;
    PyObject *node_indices = nullptr;
    int is_directed = 0;
    PyObject *output = nullptr;
    size_t capacity = 0;
    int64_t (*endpoints)[2] = nullptr;
    if (!PyArg_ParseTuple(arguments, "O!O!pOk", &PyList_Type, &rows, &PyDict_Type, &node_indices,
                          &is_directed, &output, &capacity) ||
        !get_array_data(&buffers, output, capacity * sizeof *endpoints, (void *)&endpoints))
        return nullptr;
    PyObject *values = PyList_New(0);
    size_t count = 0;
    for (Py_ssize_t source = 0; values && source < PyList_Size(rows); source++) {
        PyObject *row = PyList_GetItem(rows, source);
        PyObject *neighbor = nullptr;
        PyObject *value = nullptr;
        for (Py_ssize_t cursor = 0; values && PyDict_Next(row, &cursor, &neighbor, &value);) {
            PyObject *index = PyDict_GetItemWithError(node_indices, neighbor);
            Py_ssize_t target = index ? PyLong_AsSsize_t(index) : -1;
            if (index && target < source && !is_directed) continue;
            if ((!index || count == capacity) && !PyErr_Occurred())
                PyErr_SetString(PyExc_RuntimeError, "the graph changed while it was read");
            if (!index || count == capacity || PyList_Append(values, value) < 0) {
                Py_CLEAR(values);
            } else {
                endpoints[count][0] = source;
                endpoints[count++][1] = target;
            }
        }
    }
    return values;
}

static PyObject *fill_rows(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    PyObject *rows = nullptr;
    PyObject *nodes = nullptr;
    PyObject *values = nullptr;
    PyObject *input = nullptr;
    size_t count = 0;
    int64_t (*entries)[3] = nullptr;
    if (!PyArg_ParseTuple(arguments, "O!O!O!Ok", &PyList_Type, &rows, &PyList_Type, &nodes,
                          &PyList_Type, &values, &input, &count) ||
        !get_array_data(&buffers, input, count * sizeof *entries, (void *)&entries))
        return nullptr;
    for (size_t i = 0; i < count; i++) {
        PyObject *row = PyList_GetItem(rows, entries[i][0]);
        PyObject *neighbor = PyList_GetItem(nodes, entries[i][1]);
        PyObject *value = PyList_GetItem(values, entries[i][2]);
        if (!row || !neighbor || !value || PyDict_SetItem(row, neighbor, value) < 0) return nullptr;
    }
    return Py_NewRef(Py_None);
}

PyMethodDef adjacency_methods[] = {METHOD(flatten_rows), METHOD(fill_rows), {}};
