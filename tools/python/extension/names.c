#include "names.h"

#include <string.h>

static const char names_capsule_name[] = "mstool.names";

int unwrap_names(PyObject *capsule, void *result) {
    *(mst_names **)result =
        capsule == Py_None ? nullptr : PyCapsule_GetPointer(capsule, names_capsule_name);
    return !PyErr_Occurred();
}

static void destroy_names(PyObject *capsule) {
    mst_names_free(PyCapsule_GetPointer(capsule, names_capsule_name));
}

/* Returns a capsule with a new reference to `names`, and their count. */
static PyObject *wrap_names(const mst_names *names) {
    mst_names *reference = mst_names_retain(names);
    PyObject *capsule = PyCapsule_New(reference, names_capsule_name, destroy_names);
    if (!capsule) mst_names_free(reference);
    return Py_BuildValue("Nk", capsule, mst_names_get_strings(names)->count);
}

static PyObject *get_graph_names(PyObject *module, PyObject *arguments) {
    solved_graph *solution = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&", unwrap_solution, &solution)) return nullptr;
    const mst_names *names = mst_graph_get_names(solution->graph);
    return names ? wrap_names(names) : Py_NewRef(Py_None);
}

static PyObject *rank_names(PyObject *module, PyObject *arguments) {
    static_assert(sizeof(mst_strings) == 24 && offsetof(mst_strings, offsets) == 8,
                  "must match names.py");
    SCOPED_BUFFER_LIST(buffers);
    solved_graph caller = {};
    PyObject *arrays[2];
    size_t chunk_count = 0;
    size_t string_count = 0;
    mst_strings *chunks = nullptr;
    uint32_t *ids = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&OkOk", unwrap_context, &caller.context, &arrays[0],
                          &chunk_count, &arrays[1], &string_count) ||
        !get_array_data(&buffers, arrays[0], chunk_count * sizeof *chunks, &chunks) ||
        !get_array_data(&buffers, arrays[1], string_count * sizeof *ids, &ids) ||
        !begin_call(&caller))
        return nullptr;
    mst_names *names = nullptr;
    Py_XDECREF(end_call(&caller, mst_rank_names(get_context_handle(caller.context), chunks,
                                                chunk_count, ids, &names)));
    PyObject *result = PyErr_Occurred() ? nullptr : wrap_names(names);
    mst_names_free(names);
    return result;
}

/* Returns the index of the first item that is not a string, or the number of items. */
static PyObject *locate_strings(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    PyObject *items = nullptr;
    PyObject *outputs[2];
    if (!PyArg_ParseTuple(arguments, "O!OO", &PyList_Type, &items, &outputs[0], &outputs[1]))
        return nullptr;
    Py_ssize_t count = PyList_Size(items);
    const char **addresses = nullptr;
    Py_ssize_t *lengths = nullptr;
    if (!get_array_data(&buffers, outputs[0], (size_t)count * sizeof *addresses,
                        (void *)&addresses) ||
        !get_array_data(&buffers, outputs[1], (size_t)count * sizeof *lengths, &lengths))
        return nullptr;
    Py_ssize_t index = 0;
    for (; index < count; index++) {
        PyObject *item = PyList_GetItem(items, index);
        if (!PyUnicode_Check(item)) break;
        addresses[index] = PyUnicode_AsUTF8AndSize(item, &lengths[index]);
        if (!addresses[index]) return nullptr;
    }
    return PyLong_FromSsize_t(index);
}

static PyObject *gather_strings(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    size_t count = 0;
    PyObject *arrays[3];
    const char **addresses = nullptr;
    uint64_t *offsets = nullptr;
    char *bytes = nullptr;
    if (!PyArg_ParseTuple(arguments, "kOOO", &count, &arrays[0], &arrays[1], &arrays[2]) ||
        !get_array_data(&buffers, arrays[0], count * sizeof *addresses, (void *)&addresses) ||
        !get_array_data(&buffers, arrays[1], (count + 1) * sizeof *offsets, &offsets) ||
        !get_array_data(&buffers, arrays[2], offsets[count], &bytes))
        return nullptr;
    for (size_t i = 0; i < count; i++)
        if (offsets[i + 1] > offsets[i])
            memcpy(bytes + offsets[i], addresses[i], offsets[i + 1] - offsets[i]);
    return Py_NewRef(Py_None);
}

static PyObject *decode_names(PyObject *module, PyObject *arguments) {
    SCOPED_BUFFER_LIST(buffers);
    mst_names *names = nullptr;
    PyObject *array = nullptr;
    size_t count = 0;
    uint64_t *ids = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&Ok", unwrap_names, &names, &array, &count) ||
        !get_array_data(&buffers, array, count * sizeof *ids, &ids))
        return nullptr;
    PyObject *result = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; result && i < count; i++) {
        size_t length = 0;
        const char *name = mst_names_get_name(names, ids[i], &length);
        PyObject *item =
            name ? PyUnicode_DecodeUTF8(name, (Py_ssize_t)length, "replace") : Py_NewRef(Py_None);
        if (!item || PyList_SetItem(result, (Py_ssize_t)i, item) < 0) Py_CLEAR(result);
    }
    return result;
}

static PyObject *find_name(PyObject *module, PyObject *arguments) {
    mst_names *names = nullptr;
    PyObject *item = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&O", unwrap_names, &names, &item)) return nullptr;
    if (!PyUnicode_Check(item)) return PyLong_FromLong(-1);
    Py_ssize_t length = 0;
    const char *name = PyUnicode_AsUTF8AndSize(item, &length);
    if (!name) return nullptr;
    uint64_t id = 0;
    return PyLong_FromLong(mst_names_find_id(names, name, (size_t)length, &id) ? (long)id : -1);
}

PyMethodDef names_methods[] = {METHOD(get_graph_names),
                               METHOD(rank_names),
                               METHOD(locate_strings),
                               METHOD(gather_strings),
                               METHOD(decode_names),
                               METHOD(find_name),
                               {}};
