#include "arrow.h"

#include <stdint.h>
#include <stdlib.h>

/* The layouts are fixed by the Arrow C data interface and C stream interface. */
typedef struct arrow_schema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t child_count;
    struct arrow_schema **children;
    struct arrow_schema *dictionary;
    void (*release)(struct arrow_schema *);
    void *private_data;
} arrow_schema;

typedef struct arrow_array {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t buffer_count;
    int64_t child_count;
    void **buffers;
    struct arrow_array **children;
    struct arrow_array *dictionary;
    void (*release)(struct arrow_array *);
    void *private_data;
} arrow_array;

typedef struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, arrow_schema *);
    int (*get_next)(struct arrow_stream *, arrow_array *);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *private_data;
} arrow_stream;

static int unwrap_stream(PyObject *capsule, void *result) {
    arrow_stream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    *(arrow_stream **)result = stream;
    if (stream && !stream->release)
        PyErr_SetString(PyExc_ValueError, "the Arrow stream has already been consumed");
    return !PyErr_Occurred();
}

static PyObject *raise_stream_error(arrow_stream *stream) {
    const char *message = stream->get_last_error(stream);
    return PyErr_Format(PyExc_OSError, "the Arrow stream failed: %s", message ? message : "");
}

/* Steals `item`. Clears `*tuple` if `item` is null. */
static void set_tuple_item(PyObject **tuple, int64_t index, PyObject *item) {
    if (!item || PyTuple_SetItem(*tuple, index, item) < 0) Py_CLEAR(*tuple);
}

static PyObject *describe_schema(const arrow_schema *schema) { /* NOLINT(misc-no-recursion) */
    if (!schema) return Py_NewRef(Py_None);
    PyObject *children = PyTuple_New(schema->child_count);
    for (int64_t i = 0; children && i < schema->child_count; i++)
        set_tuple_item(&children, i, describe_schema(schema->children[i]));
    if (!children) return nullptr;
    return Py_BuildValue("ssNN", schema->format, schema->name ? schema->name : "", children,
                         describe_schema(schema->dictionary));
}

static PyObject *get_arrow_schema(PyObject *module, PyObject *arguments) {
    arrow_stream *stream = nullptr;
    arrow_schema schema;
    if (!PyArg_ParseTuple(arguments, "O&", unwrap_stream, &stream)) return nullptr;
    if (stream->get_schema(stream, &schema) != 0) return raise_stream_error(stream);
    PyObject *result = describe_schema(&schema);
    schema.release(&schema);
    return result;
}

static void destroy_array(PyObject *capsule) {
    arrow_array *array = PyCapsule_GetPointer(capsule, nullptr);
    if (array->release) array->release(array);
    free(array);
}

/* Moves `array` into a new capsule. */
static PyObject *move_array(arrow_array *array) {
    arrow_array *copy = malloc(sizeof *copy);
    if (!copy) return PyErr_NoMemory();
    PyObject *owner = PyCapsule_New(copy, nullptr, destroy_array);
    if (!owner) {
        free(copy);
        return nullptr;
    }
    *copy = *array;
    array->release = nullptr;
    return owner;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static PyObject *describe_array(const arrow_array *array, PyObject *owner) {
    if (!array) return Py_NewRef(Py_None);
    PyObject *addresses = PyTuple_New(array->buffer_count);
    for (int64_t i = 0; addresses && i < array->buffer_count; i++)
        set_tuple_item(&addresses, i, PyLong_FromVoidPtr(array->buffers[i]));
    if (!addresses) return nullptr;
    return Py_BuildValue("LLLNNO", array->length, array->offset, array->null_count, addresses,
                         describe_array(array->dictionary, owner), owner);
}

/* Each column gets its own capsule, so that the unused ones are freed at once. */
static PyObject *move_column(arrow_array *array, int64_t offset, int64_t length) {
    arrow_array slice = *array;
    slice.offset += offset;
    slice.length = length;
    PyObject *owner = move_array(array);
    PyObject *result = owner ? describe_array(&slice, owner) : nullptr;
    Py_XDECREF(owner);
    return result;
}

static PyObject *read_arrow_batch(PyObject *module, PyObject *arguments) {
    arrow_stream *stream = nullptr;
    int is_table = 0;
    arrow_array batch;
    if (!PyArg_ParseTuple(arguments, "O&p", unwrap_stream, &stream, &is_table)) return nullptr;
    PyThreadState *thread_state = PyEval_SaveThread(); /* a producer's threads may need the GIL */
    int status = stream->get_next(stream, &batch);
    PyEval_RestoreThread(thread_state);
    if (status != 0) return raise_stream_error(stream);
    if (!batch.release) return Py_NewRef(Py_None);
    int64_t column_count = is_table ? batch.child_count : 1;
    PyObject *columns = PyTuple_New(column_count);
    if (is_table && batch.null_count > 0) {
        PyErr_SetString(PyExc_ValueError, "the Arrow stream has a null row");
        Py_CLEAR(columns);
    }
    for (int64_t i = 0; columns && i < column_count; i++) {
        arrow_array *column = is_table ? batch.children[i] : &batch;
        set_tuple_item(&columns, i, move_column(column, is_table ? batch.offset : 0, batch.length));
    }
    if (batch.release) batch.release(&batch);
    return columns;
}

PyMethodDef arrow_methods[] = {METHOD(get_arrow_schema), METHOD(read_arrow_batch), {}};
