#include "context.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "messages.h"

static const char context_capsule_name[] = "mstool.context";
static const char solution_capsule_name[] = "mstool.solution";

struct shared_context {
    mst_context *handle;
    PyObject *capsule;  /* borrowed: it owns this struct */
    pid_t creator_pid;  /* only this process may free the library's handles */
    pid_t verified_pid; /* the last process that found no call interrupted by a fork */
    pthread_mutex_t mutex;
    PyThreadState *thread_state; /* of the thread that holds `mutex` */
    message_buffer messages;     /* the warnings or the error of the call in progress */
    double next_step_seconds;    /* earlier steps are skipped, so the GIL is rarely acquired */
    bool has_raised;             /* a signal handler or the progress callback did, in this call */
    solved_graph *deferred;      /* the solutions that those released during this call */
};

static _Thread_local PyObject *progress_callback;

static double get_seconds() {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Runs Python's signal handlers, which only the main thread can, and the progress callback. */
static bool handle_step(void *state, const char *stage, double fraction) {
    shared_context *context = state;
    if (context->has_raised) return false;
    if (get_seconds() < context->next_step_seconds) return true;
    if (progress_callback || gettid() == getpid()) {
        PyEval_RestoreThread(context->thread_state);
        if (PyErr_CheckSignals() == 0 && progress_callback)
            Py_XDECREF(PyObject_CallFunction(progress_callback, "sd", stage, fraction));
        context->has_raised = PyErr_Occurred();
        PyEval_SaveThread();
    }
    context->next_step_seconds = get_seconds() + 0.05;
    return !context->has_raised;
}

PyObject *set_progress_callback(PyObject *module, PyObject *arguments) {
    PyObject *callback = nullptr;
    if (!PyArg_ParseTuple(arguments, "O", &callback)) return nullptr;
    PyObject *previous = progress_callback ? progress_callback : Py_NewRef(Py_None);
    progress_callback = callback == Py_None ? nullptr : Py_NewRef(callback);
    return previous;
}

mst_context *get_context_handle(const shared_context *context) {
    return context->handle;
}

static void record_message(void *state, const char *message) {
    shared_context *context = state;
    append_message(&context->messages, message, mst_get_hints(context->handle));
}

/* Returns false, with the GIL, if the caller was reached through handle_step of this context. */
static bool lock_context(shared_context *context) {
    PyThreadState *thread_state = PyEval_SaveThread();
    if (pthread_mutex_lock(&context->mutex) == EDEADLK) {
        PyEval_RestoreThread(thread_state);
        return false;
    }
    context->thread_state = thread_state;
    return true;
}

static void unlock_context(shared_context *context) {
    PyThreadState *thread_state = context->thread_state;
    pthread_mutex_unlock(&context->mutex);
    PyEval_RestoreThread(thread_state);
}

/* A child process inherits no CUDA state, and never completes a call that was in progress. */
static bool is_valid_after_fork(shared_context *context, const mst_graph *graph) {
    static pthread_mutex_t check_mutex = PTHREAD_MUTEX_INITIALIZER; /* for free-threaded Python */
    pid_t pid = getpid();
    if (pid == context->creator_pid) return true;
    if (graph && mst_graph_describe(graph)->device == MST_GPU) return false;
    pthread_mutex_lock(&check_mutex);
    if (pid != context->verified_pid && pthread_mutex_trylock(&context->mutex) == 0) {
        pthread_mutex_unlock(&context->mutex);
        context->verified_pid = pid;
    }
    bool is_valid = pid == context->verified_pid;
    pthread_mutex_unlock(&check_mutex);
    return is_valid;
}

bool begin_call(const solved_graph *solution) {
    if (!is_valid_after_fork(solution->context, solution->graph)) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a forest that is on the GPU, or was in use, cannot be used after a fork");
        return false;
    }
    shared_context *context = solution->context;
    if (!lock_context(context)) {
        PyErr_SetString(PyExc_RuntimeError,
                        "a progress callback or a signal handler cannot call mstool");
        return false;
    }
    context->messages.text[0] = '\0';
    context->next_step_seconds = 0;
    context->has_raised = false;
    return true;
}

static void free_solution(solved_graph *solution) {
    shared_context *context = solution->context;
    if (solution->graph && context->creator_pid == getpid()) {
        if (!lock_context(context)) {
            solution->next_deferred = context->deferred;
            context->deferred = solution;
            return;
        }
        mst_forest_free(solution->forest);
        if (solution->owner == context->capsule) mst_graph_free(solution->graph);
        unlock_context(context);
    }
    Py_DECREF(solution->owner);
    free(solution);
}

PyObject *end_call(const solved_graph *solution, mst_status status) {
    shared_context *context = solution->context;
    if (status != MST_OK) {
        context->messages.text[0] = '\0';
        record_message(context, mst_error_message(context->handle));
    }
    message_buffer messages = context->messages; /* the next call overwrites the original */
    int system_errno = mst_get_errno(context->handle);
    bool has_raised = context->has_raised;
    solved_graph *deferred = context->deferred;
    context->deferred = nullptr;
    unlock_context(context);
    while (deferred) {
        solved_graph *next = deferred->next_deferred;
        free_solution(deferred);
        deferred = next;
    }
    return has_raised ? nullptr : report_messages(&messages, status, system_errno);
}

int unwrap_context(PyObject *capsule, void *result) {
    *(shared_context **)result = PyCapsule_GetPointer(capsule, context_capsule_name);
    return !PyErr_Occurred();
}

int unwrap_solution(PyObject *capsule, void *result) {
    *(solved_graph **)result = PyCapsule_GetPointer(capsule, solution_capsule_name);
    return !PyErr_Occurred();
}

static void destroy_context(PyObject *capsule) {
    shared_context *context = PyCapsule_GetPointer(capsule, context_capsule_name);
    if (context->creator_pid == getpid()) mst_context_free(context->handle);
    free(context);
}

PyObject *create_context(PyObject *module, PyObject *arguments) {
    int thread_count = 0;
    long long memory_bytes = 0;
    int gpu_index = 0;
    if (!PyArg_ParseTuple(arguments, "iLi", &thread_count, &memory_bytes, &gpu_index))
        return nullptr;
    shared_context *context = malloc(sizeof *context);
    if (!context) return PyErr_NoMemory();
    *context =
        (shared_context){.creator_pid = getpid(), .mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP};
    context->capsule = PyCapsule_New(context, context_capsule_name, destroy_context);
    if (!context->capsule) {
        free(context);
        return nullptr;
    }
    mst_context_options options = {.size = sizeof options,
                                   .threads = (unsigned)thread_count,
                                   .on_note = record_message,
                                   .note_state = context,
                                   .memory = (uint64_t)memory_bytes,
                                   .has_gpu_index = gpu_index >= 0,
                                   .gpu_index = (unsigned)gpu_index,
                                   .on_step = handle_step,
                                   .step_state = context};
    context->handle = mst_context_create(&options);
    if (context->handle) return context->capsule;
    Py_DECREF(context->capsule);
    return PyErr_NoMemory();
}

static void destroy_solution(PyObject *capsule) {
    free_solution(PyCapsule_GetPointer(capsule, solution_capsule_name));
}

solved_graph *begin_solution(shared_context *context, const solved_graph *parent) {
    solved_graph *solution = malloc(sizeof *solution);
    if (!solution) {
        PyErr_NoMemory();
        return nullptr;
    }
    PyObject *capsule = PyCapsule_New(solution, solution_capsule_name, destroy_solution);
    if (!capsule) {
        free(solution);
        return nullptr;
    }
    *solution = (solved_graph){.context = context,
                               .graph = parent ? parent->graph : nullptr,
                               .capsule = capsule,
                               .owner = Py_NewRef(parent ? parent->capsule : context->capsule)};
    if (begin_call(solution)) return solution;
    Py_DECREF(capsule);
    return nullptr;
}

PyObject *end_solution(solved_graph *solution, mst_status status) {
    PyObject *capsule = solution->capsule;
    Py_XDECREF(end_call(solution, status));
    if (PyErr_Occurred()) Py_CLEAR(capsule);
    return capsule;
}
