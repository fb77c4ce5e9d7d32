/* Converts Python arguments to the library's arrays. mstool/_core.pyi defines their representation.
 * A function that returns false has raised an exception. */
#pragma once

#include "context.h"

/* An entry of a method table. mstool/_core.pyi declares the signatures. */
#define METHOD(name) {#name, name, METH_VARARGS, nullptr}

/* The buffers that one call has acquired. */
typedef struct {
    Py_buffer items[8];
    size_t count;
} buffer_list;

void release_buffers(buffer_list *buffers);

/* Declares an empty buffer_list that is released at the end of its scope. */
#define SCOPED_BUFFER_LIST(name) [[gnu::cleanup(release_buffers)]] buffer_list name = {}

/* An "O&" converter from any object to a `bool`. */
int convert_bool(PyObject *object, void *result);

/* The PyArg_ParseTuple format and arguments that store `Flags` in the struct at `options`. */
#define FLAGS_FORMAT "(iO&O&O&O&)"
#define FLAGS_ARGUMENTS(options)                                                                   \
    &(options)->device, convert_bool, &(options)->maximum, convert_bool, &(options)->magnitudes,   \
        convert_bool, &(options)->drop_zeros, convert_bool, &(options)->unweighted

/* `object` is the address of a cudaStream_t for GPU arrays, and None for host arrays. */
bool parse_stream(PyObject *object, bool *on_gpu, void **stream);

/* Fills `arrays` from `descriptor`, a `GraphDescriptor`, and checks the arrays' lengths. */
bool parse_graph_arrays(buffer_list *buffers, PyObject *descriptor, mst_arrays *arrays);

/* Stores the data pointer of `array`, or null for None, in the pointer at `result`. The array must
 * be writable and have at least `min_bytes`; its element type is not checked. */
bool get_array_data(buffer_list *buffers, PyObject *array, size_t min_bytes, void *result);

/* An "O&" converter from a `Stream` to an mst_location. */
int convert_location(PyObject *stream, void *result);

/* Sets `column`, and `*length` in elements, from an input array. For None, the data is null. */
bool parse_input_array(buffer_list *buffers, PyObject *array, mst_array *column, size_t *length);

/* Like parse_input_array, but requires `expected_length`. `name` is for the error message. */
bool parse_column(buffer_list *buffers, PyObject *array, const char *name, size_t expected_length,
                  mst_array *column);

size_t get_type_size(mst_type type);
