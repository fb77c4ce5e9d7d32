/* Contexts and errors. */
#ifndef MSTOOL_CONTEXT_H
#define MSTOOL_CONTEXT_H

#include "types.h"

MST_BEGIN_DECLARATIONS

typedef struct {
    size_t size;
    unsigned threads; /* 0 for one on each usable core */
    /* Called with each warning, such as for an off-spec file, as one printable line. */
    void (*on_note)(void *state, const char *note);
    void *note_state;
    /* The memory limit in bytes, on the host and on the GPU each; 0 for none. The memory that is
     * available at the time is always a limit too. */
    uint64_t memory;
    /* The number of processes like this one that share the host's cores and memory, and the GPU's
     * memory. */
    unsigned host_sharers;
    unsigned gpu_sharers;
    /* The CUDA device to use. Without `has_gpu_index`, it is the calling thread's current device
     * when the context first needs a GPU. No call changes the caller's current device. */
    bool has_gpu_index;
    unsigned gpu_index;
    /* Called between the steps of a long computation, on the thread that called the library.
     * `stage` names the computation, and `fraction` runs from 0 to 1. Returning false stops the
     * call with MST_INTERRUPTED. */
    bool (*on_step)(void *state, const char *stage, double fraction);
    void *step_state;
} mst_context_options;

/* Returns NULL, with errno set, if memory runs out (ENOMEM) or `options` is invalid (EINVAL).
 * Threads and CUDA start only when they are needed. */
mst_context *mst_context_create(const mst_context_options *options);
void mst_context_free(mst_context *context);

/* Returns the bytes of host memory available to this process, within its cgroup and resource
 * limits. */
uint64_t mst_free_memory(void);

/* Returns the last error as one printable line, such as "roads.gr:17: vertex 0 is outside
 * 1..264346". It is valid until the next call on `context`. */
const char *mst_error_message(const mst_context *context);

/* An option that may resolve an error or a warning. Messages describe only the cause, so that each
 * front end can word the advice in terms of its own interface. */
typedef enum {
    MST_HINT_COLUMNS = 1 << 0,           /* set mst_read_options.columns */
    MST_HINT_HEADER = 1 << 1,            /* set `header` to MST_HEADER_PRESENT */
    MST_HINT_NO_HEADER = 1 << 2,         /* set `header` to MST_HEADER_ABSENT */
    MST_HINT_FORMAT_EDGELIST = 1 << 3,   /* set `format` to "edgelist" */
    MST_HINT_FORMAT_METIS = 1 << 4,      /* set `format` to "metis" */
    MST_HINT_FORMAT_EGR = 1 << 5,        /* set `format` to "egr" */
    MST_HINT_BIPARTITE = 1 << 6,         /* set `bipartite` */
    MST_HINT_UNWEIGHTED = 1 << 7,        /* set `unweighted` */
    MST_HINT_MAGNITUDES = 1 << 8,        /* set `magnitudes` */
    MST_HINT_WEIGHT_TYPE = 1 << 9,       /* set `weight_type` */
    MST_HINT_DECIMAL_MARK = 1 << 10,     /* set `decimal_mark` */
    MST_HINT_RENUMBER = 1 << 11,         /* set mst_write_options.renumber */
    MST_HINT_DROP_ISOLATED = 1 << 12,    /* set mst_write_options.drop_isolated */
    MST_HINT_MEMORY = 1 << 13,           /* raise mst_context_options.memory */
    MST_HINT_NAMES = 1 << 14,            /* set `names` */
    MST_HINT_FORMAT_DISTANCE = 1 << 15,  /* set `format` to "distance" */
    MST_HINT_FORMAT_ADJACENCY = 1 << 16, /* set `format` to "adjacency" */
    MST_HINT_POINTS = 1 << 17,           /* set `points` */
    MST_HINT_WEIGHT_ATTRIBUTE = 1 << 18, /* set `weight_attribute` */
    MST_HINT_COORDINATES = 1 << 19,      /* set `coordinates` */
    MST_HINT_POINT_COLUMNS = 1 << 20,    /* set `columns` to those of the points' coordinates */
} mst_hint;

/* The mst_hint flags of the last error or, during `on_note`, of that warning. */
unsigned mst_get_hints(const mst_context *context);

/* The errno of the last error if a system call caused it, and otherwise 0. */
int mst_get_errno(const mst_context *context);

MST_END_DECLARATIONS
#endif
