/* Generated graphs, and the catalog of public ones. */
#ifndef MSTOOL_DATASETS_H
#define MSTOOL_DATASETS_H

#include "write.h"

MST_BEGIN_DECLARATIONS

typedef struct {
    size_t size;
    /* road, grid, mesh, kron, random, dense, scattered, ties, path, star or planted */
    const char *family;
    uint64_t vertices;
    uint64_t seed;
    bool real;
    uint64_t density; /* random pairs for each vertex, in kron, random, dense and planted */
} mst_generate_options;

mst_status mst_generate(mst_context *context, const mst_generate_options *graph, const char *path,
                        const mst_write_options *options);

typedef struct {
    const char *name;
    const char *site; /* the publisher's base URL, to which `path` is appended */
    const char *path;
    const char *description;
    const char *forest_weight; /* NULL if none is published */
} mst_dataset;

/* Sets *dataset to catalog entry number `index`. Returns false past the last one. */
bool mst_dataset_at(size_t index, mst_dataset *dataset);

MST_END_DECLARATIONS
#endif
