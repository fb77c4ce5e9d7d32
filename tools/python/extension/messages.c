#include "messages.h"

#include <stdio.h>
#include <string.h>

static const struct {
    mst_hint hint;
    const char *advice;
} advice_table[] = {
    {MST_HINT_HEADER, "header=True reads the first row as a header"},
    {MST_HINT_NO_HEADER, "header=False reads the first row as data"},
    {MST_HINT_COLUMNS, "columns='U,V[,W]' selects columns by name or number"},
    {MST_HINT_FORMAT_EDGELIST, "format='edgelist' reads it as an edge list"},
    {MST_HINT_FORMAT_METIS, "format='metis' reads it as a METIS graph"},
    {MST_HINT_FORMAT_EGR, "format='egr' reads it as an ECL graph"},
    {MST_HINT_FORMAT_DISTANCE, "format='distance' reads a matrix in which 0 is an edge"},
    {MST_HINT_FORMAT_ADJACENCY, "format='adjacency' reads a matrix in which 0 is no edge"},
    {MST_HINT_POINTS, "solve_points, or points=True for a file, reads each row as a point"},
    {MST_HINT_POINT_COLUMNS, "columns= selects the coordinates, as in 'x,y' or '3-10'"},
    {MST_HINT_NAMES, "names=True reads the ids as names"},
    {MST_HINT_WEIGHT_ATTRIBUTE, "weight= selects the edge attribute"},
    {MST_HINT_COORDINATES, "coordinates= gives the positions of the vertices"},
    {MST_HINT_BIPARTITE, "bipartite=True numbers the second side after the first"},
    {MST_HINT_WEIGHT_TYPE, "weight_type= sets the type of the weights"},
    {MST_HINT_DECIMAL_MARK, "decimal='.' or decimal=',' sets the decimal mark"},
    {MST_HINT_UNWEIGHTED, "unweighted=True ignores the weights"},
    {MST_HINT_MAGNITUDES, "magnitudes=True takes absolute values"},
    {MST_HINT_RENUMBER, "renumber=True assigns consecutive ids"},
    {MST_HINT_DROP_ISOLATED, "drop_isolated=True omits the vertices without edges"},
    {MST_HINT_MEMORY, "memory= sets the limit in bytes"},
};

static void append_text(message_buffer *buffer, const char *separator, const char *text) {
    size_t length = strlen(buffer->text);
    snprintf(buffer->text + length, sizeof buffer->text - length, "%s%s", separator, text);
}

void append_message(message_buffer *buffer, const char *message, unsigned hints) {
    append_text(buffer, "", message);
    for (size_t i = 0; i < sizeof advice_table / sizeof *advice_table; i++)
        if (hints & advice_table[i].hint) append_text(buffer, "; ", advice_table[i].advice);
    append_text(buffer, "\n", "");
}

static PyObject *raise_error(mst_status status, int system_errno, const char *message) {
    PyObject *type = PyExc_ValueError;
    if (status == MST_SYSTEM_ERROR) type = PyExc_OSError;
    if (status == MST_NO_MEMORY) type = PyExc_MemoryError;
    if (status == MST_GPU_ERROR) type = PyExc_RuntimeError;
    if (status != MST_SYSTEM_ERROR || system_errno == 0) return PyErr_Format(type, "%s", message);
    /* OSError's constructor returns an instance of the subclass for the errno. */
    PyObject *exception = PyObject_CallFunction(type, "is", system_errno, message);
    if (exception) PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return nullptr;
}

PyObject *report_messages(message_buffer *buffer, mst_status status, int system_errno) {
    char *remainder = buffer->text;
    if (status != MST_OK) return raise_error(status, system_errno, strsep(&remainder, "\n"));
    while (remainder && *remainder)
        if (PyErr_WarnFormat(PyExc_UserWarning, 2, "%s", strsep(&remainder, "\n")) < 0)
            return nullptr;
    return Py_NewRef(Py_None);
}
