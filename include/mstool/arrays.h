/* Graphs from the caller's arrays. */
#ifndef MSTOOL_ARRAYS_H
#define MSTOOL_ARRAYS_H

#include "types.h"

MST_BEGIN_DECLARATIONS

typedef struct {
    const void *data; /* aligned for its type; NULL if there is no such array */
    mst_type type;
    size_t stride; /* in bytes, from one item to the next; 0 if they are packed */
} mst_array;

/* Entry i is the edge from sources[i] to targets[i]. In a CSR, `offsets` replaces `sources`: the
 * entries in [offsets[r], offsets[r + 1]) have the source r. Ids are integers from 0 to 2^63 - 1.
 * Entries may be in any order, and may include self-loops and parallel edges. */
typedef struct { /* NOLINT(*.Padding): the order of the members is released */
    size_t size;
    uint64_t entries;
    /* Ids run from 0 to one below this, and a CSR has one more offset. For edge arrays it may be 0,
     * and the vertices are then the ids that occur. */
    uint64_t vertices;
    mst_array sources;
    mst_array offsets;
    mst_array targets;
    mst_array weights; /* without them, every edge weighs 1 */

    /* The arrays are in the memory of the context's GPU, and are never copied to the host. A call
     * first synchronizes `stream`, a cudaStream_t, and its own work is complete on return. */
    bool on_gpu;
    void *stream;

    /* As in mst_read_options. Arrays on the GPU are solved there, and MST_CPU is an error for
     * them. */
    mst_device device;
    bool maximum;
    bool magnitudes;
    bool drop_zeros;
    bool unweighted;

    /* The caller declares that each edge is stored in both directions, with the same weight. This
     * is not checked: entries whose target is less than their source are ignored. */
    bool symmetric;
} mst_arrays;

/* The graph keeps no pointer to the arrays. An invalid entry or offset is MST_BAD_INPUT, and the
 * message names the first. Arrays are not solved in batches, so the graph must fit in the context's
 * memory. On failure, *graph is NULL. */
mst_status mst_graph_from_arrays(mst_context *context, const mst_arrays *arrays, mst_graph **graph);

MST_END_DECLARATIONS
#endif
