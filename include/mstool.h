/* mstool: exact minimum spanning forests, on the GPU or the CPU.
 *
 * A context owns the threads, the GPU state and cached memory. Graphs and forests belong to a
 * context, and must be freed before it; a forest before its graph. One thread at a time may use a
 * context and what belongs to it. Separate contexts are independent.
 *
 * A function that can fail returns a status, and mst_error_message then gives the cause. The
 * library never prints, exits or aborts. Options structs begin with `size`, which must be set to
 * the size of the struct, so that they can grow. Zero is the default for every other member, and a
 * NULL pointer selects all defaults. Only the functions that free a handle accept NULL for it. */
#ifndef MSTOOL_H
#define MSTOOL_H

#define MST_VERSION "0.1.0"

#include "mstool/analytics.h"
#include "mstool/arrays.h"
#include "mstool/context.h"
#include "mstool/datasets.h"
#include "mstool/distances.h"
#include "mstool/forest.h"
#include "mstool/hdbscan.h"
#include "mstool/names.h"
#include "mstool/plot.h"
#include "mstool/points.h"
#include "mstool/query.h"
#include "mstool/read.h"
#include "mstool/sort.h"
#include "mstool/steiner.h"
#include "mstool/types.h"
#include "mstool/write.h"

#endif
