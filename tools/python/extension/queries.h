/* Vertex ids, clusters, HDBSCAN, linkage, bottlenecks, paths, replacements and statistics. */
#pragma once

#include "buffers.h"

extern PyMethodDef queries_methods[];
