/* The host's matrix product. */
#pragma once

#include "mst/spatial/dense/scan.h"

/* Sets products[j][i] to the sum over k of rows[k][i] * columns[k][j], for i and j below
 * MSTI_HOST_TILE_SIZE and k below `dimension`. It runs on the calling thread only. */
void msti_multiply_tiles(float *restrict products, const float *rows, const float *columns,
                         size_t dimension);
