#include "buffers.h"

#include <string.h>

void release_buffers(buffer_list *buffers) {
    while (buffers->count > 0)
        PyBuffer_Release(&buffers->items[--buffers->count]);
}

size_t get_type_size(mst_type type) {
    return type == MST_INT32 || type == MST_UINT32 || type == MST_FLOAT32 ? 4 : 8;
}

int convert_bool(PyObject *object, void *result) {
    int value = PyObject_IsTrue(object);
    *(bool *)result = value > 0;
    return value >= 0;
}

static int convert_pointer(PyObject *object, void *result) {
    *(void **)result = PyLong_AsVoidPtr(object);
    return !PyErr_Occurred();
}

bool parse_stream(PyObject *object, bool *on_gpu, void **stream) {
    *on_gpu = object != Py_None;
    return !*on_gpu || convert_pointer(object, stream);
}

int convert_location(PyObject *stream, void *result) {
    mst_location *location = result;
    *location = (mst_location){.size = sizeof *location};
    return parse_stream(stream, &location->on_gpu, &location->stream);
}

/* A format may state the native byte order explicitly ("<d"). That changes the size that 'l'
 * denotes, so the size is taken from `itemsize`. */
static bool parse_element_type(const Py_buffer *buffer, mst_type *type) {
    const char *code = buffer->format + strspn(buffer->format, PY_LITTLE_ENDIAN ? "@=<" : "@=>!");
    if (strlen(code) != 1 || !strchr("ilqILQfd", *code)) {
        PyErr_Format(PyExc_TypeError, "unsupported buffer format '%s'", buffer->format);
        return false;
    }
    bool is_64_bit = buffer->itemsize == 8;
    *type = is_64_bit ? MST_FLOAT64 : MST_FLOAT32;
    if (strchr("ilq", *code)) *type = is_64_bit ? MST_INT64 : MST_INT32;
    if (strchr("ILQ", *code)) *type = is_64_bit ? MST_UINT64 : MST_UINT32;
    return true;
}

/* Returns null if it raised. A GPU array has no exporter, so releasing its buffer does nothing. */
static Py_buffer *acquire_buffer(buffer_list *buffers, PyObject *array, int flags) {
    Py_buffer *buffer = &buffers->items[buffers->count];
    if (PyTuple_Check(array)) {
        if (!PyArg_ParseTuple(array, "O&nns", convert_pointer, &buffer->buf, &buffer->len,
                              &buffer->itemsize, &buffer->format))
            return nullptr;
    } else if (PyObject_GetBuffer(array, buffer, PyBUF_C_CONTIGUOUS | flags) < 0) {
        return nullptr;
    }
    buffers->count++;
    return buffer;
}

bool parse_input_array(buffer_list *buffers, PyObject *array, mst_array *column, size_t *length) {
    *column = (mst_array){};
    *length = 0;
    if (array == Py_None) return true;
    const Py_buffer *buffer = acquire_buffer(buffers, array, PyBUF_FORMAT);
    if (!buffer || !parse_element_type(buffer, &column->type)) return false;
    column->data = buffer->buf;
    *length = (size_t)(buffer->len / buffer->itemsize);
    return true;
}

bool parse_column(buffer_list *buffers, PyObject *array, const char *name, size_t expected_length,
                  mst_array *column) {
    size_t length = 0;
    if (!parse_input_array(buffers, array, column, &length)) return false;
    if (array == Py_None || length == expected_length) return true;
    PyErr_Format(PyExc_ValueError, "%s has length %zu, expected %zu", name, length,
                 expected_length);
    return false;
}

bool parse_graph_arrays(buffer_list *buffers, PyObject *descriptor, mst_arrays *arrays) {
    PyObject *sources = nullptr;
    PyObject *offsets = nullptr;
    PyObject *targets = nullptr;
    PyObject *weights = nullptr;
    PyObject *stream = nullptr;
    Py_ssize_t entry_count = 0;
    Py_ssize_t vertex_count = 0;
    *arrays = (mst_arrays){.size = sizeof *arrays};
    if (!PyArg_ParseTuple(descriptor, "OOOOnnO&" FLAGS_FORMAT "O", &sources, &offsets, &targets,
                          &weights, &entry_count, &vertex_count, convert_bool, &arrays->symmetric,
                          FLAGS_ARGUMENTS(arrays), &stream))
        return false;
    arrays->entries = (uint64_t)entry_count;
    arrays->vertices = (uint64_t)vertex_count;
    if (!parse_stream(stream, &arrays->on_gpu, &arrays->stream) ||
        !parse_column(buffers, sources, "sources", arrays->entries, &arrays->sources) ||
        !parse_column(buffers, offsets, "offsets", arrays->vertices + 1, &arrays->offsets) ||
        !parse_column(buffers, targets, "targets", arrays->entries, &arrays->targets))
        return false;
    return parse_column(buffers, weights, "weights", arrays->entries, &arrays->weights);
}

bool get_array_data(buffer_list *buffers, PyObject *array, size_t min_bytes, void *result) {
    *(void **)result = nullptr;
    if (array == Py_None) return true;
    const Py_buffer *buffer = acquire_buffer(buffers, array, PyBUF_WRITABLE);
    if (!buffer) return false;
    *(void **)result = buffer->buf;
    if ((size_t)buffer->len >= min_bytes) return true;
    PyErr_Format(PyExc_ValueError, "an array has %zd bytes, expected %zu", buffer->len, min_bytes);
    return false;
}
