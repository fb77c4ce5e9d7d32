/* An mst_context that Python threads can share: calls hold its mutex, and run without the GIL. */
#pragma once

#include <Python.h>
#include <mstool.h>

typedef struct shared_context shared_context;

/* A graph and its forest. For a call that needs no graph, only `context` is set. */
typedef struct solved_graph {
    shared_context *context;
    mst_graph *graph;
    mst_forest *forest;
    PyObject *capsule; /* borrowed: it owns this struct */
    /* A reference to the capsule of `context`, or to that of the solution that owns `graph`. */
    PyObject *owner;
    struct solved_graph *next_deferred;
} solved_graph;

static inline size_t get_vertex_count(const solved_graph *solution) {
    return mst_graph_describe(solution->graph)->vertices;
}

/* _core.create_context: returns a capsule that owns a shared_context. */
PyObject *create_context(PyObject *module, PyObject *arguments);

/* "O&" converters from a capsule to a `shared_context *` and to a `solved_graph *`. */
int unwrap_context(PyObject *capsule, void *result);
int unwrap_solution(PyObject *capsule, void *result);

/* _core.set_progress_callback: replaces the calling thread's callback, and returns the old one. */
PyObject *set_progress_callback(PyObject *module, PyObject *arguments);

/* The handle may be used between begin_call and end_call. */
mst_context *get_context_handle(const shared_context *context);

/* Creates a solution, which shares the graph of `parent` unless that is null, and begins a call on
 * it. Returns null if it raised. */
solved_graph *begin_solution(shared_context *context, const solved_graph *parent);
/* Ends that call. Returns the capsule of `solution`, or frees it and returns null if it raised. */
PyObject *end_solution(solved_graph *solution, mst_status status);

/* Releases the GIL and locks the context of `solution`. Raises and returns false if a fork has
 * invalidated the context or the graph, or if this thread is already in a call on it. */
bool begin_call(const solved_graph *solution);

/* Unlocks the context, acquires the GIL, and reports the call's warnings, or its error unless
 * `status` is MST_OK. Returns None, or null if it raised. */
PyObject *end_call(const solved_graph *solution, mst_status status);
