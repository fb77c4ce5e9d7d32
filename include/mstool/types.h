/* Statuses, handles, weights and edges. */
#ifndef MSTOOL_TYPES_H
#define MSTOOL_TYPES_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The shared library exports what is declared between these two, and nothing else. */
#ifdef __cplusplus
#define MST_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)") extern "C" {
#define MST_END_DECLARATIONS                                                                       \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define MST_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)")
#define MST_END_DECLARATIONS _Pragma("GCC visibility pop")
#endif

MST_BEGIN_DECLARATIONS

typedef enum {
    MST_OK,
    MST_BAD_INPUT,    /* invalid file content, or a graph that the output cannot represent */
    MST_BAD_ARGUMENT, /* an invalid argument */
    MST_SYSTEM_ERROR, /* a file cannot be opened, read or written, or a library is missing */
    MST_NO_MEMORY,    /* on the host */
    MST_GPU_ERROR,    /* there is no usable GPU, it failed, or its memory ran out */
    MST_INTERRUPTED,  /* mst_context_options.on_step returned false */
} mst_status;

typedef enum { MST_AUTO, MST_CPU, MST_GPU } mst_device;

typedef enum { MST_INT32, MST_UINT32, MST_FLOAT32, MST_INT64, MST_UINT64, MST_FLOAT64 } mst_type;

/* The distance between two points. For MST_HAVERSINE they are a latitude and a longitude in
 * degrees, and the distance is in kilometers. */
typedef enum { MST_EUCLIDEAN, MST_COSINE, MST_HAVERSINE } mst_metric;

typedef struct mst_context mst_context;
typedef struct mst_graph mst_graph;
typedef struct mst_forest mst_forest;

/* The weights of a graph are all integers or all doubles, as mst_graph_info.real says. */
typedef union {
    int64_t integer;
    double real;
    uint64_t bits; /* the representation of either */
} mst_weight;

/* Vertex ids are those of the input. In the edges of a graph or a forest, u < v. */
typedef struct {
    uint64_t u;
    uint64_t v;
    mst_weight weight;
} mst_edge;

enum { MST_NUMBER_TEXT = 48 };

/* Writes the shortest text that parses back to `weight`. */
void mst_weight_text(mst_weight weight, bool real, char text[MST_NUMBER_TEXT]);
/* Replaces each byte of a control character, and each that is not UTF-8, by '?'. */
void mst_make_printable(char *text);

MST_END_DECLARATIONS
#endif
