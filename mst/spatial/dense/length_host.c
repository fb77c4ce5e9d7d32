/* A length adds its axes in order, so one sum is bound by the latency of the additions. Here the
 * squares are computed by vectors, and the sums of a group of rows are interleaved. */
#include "mst/spatial/dense/length_host.h"

enum { GROUP_SIZE = 8, BLOCK_AXES = 128 };

/* Writes the coordinates of `row` on `axis_count` axes from `first_axis`. */
MSTI_HD void load_block(const msti_space *space, size_t row, size_t first_axis, size_t axis_count,
                        double *restrict coordinates) {
    double scale = space->row_scales ? space->row_scales[row] : space->scale;
    size_t offset = row * space->points.dimension + first_axis;
    const float *floats = space->points.data;
    const double *doubles = space->points.data;
    bool is_float = space->points.type == MST_FLOAT32;
    for (size_t i = 0; i < axis_count; i++)
        coordinates[i] = (is_float ? floats[offset + i] : doubles[offset + i]) * scale;
}

/* `count` is at most GROUP_SIZE. */
MSTI_CLONE_FOR_AVX2
static void measure_group(const msti_space *space, size_t row, msti_neighbor *neighbors,
                          size_t count) {
    double lengths[GROUP_SIZE] = {};
    double origin[BLOCK_AXES];
    double squares[GROUP_SIZE][BLOCK_AXES];
    memset(squares + count, 0, (GROUP_SIZE - count) * sizeof *squares);
    for (size_t axis = 0; axis < space->points.dimension; axis += BLOCK_AXES) {
        size_t axis_count = MSTI_MIN(space->points.dimension - axis, BLOCK_AXES);
        load_block(space, row, axis, axis_count, origin);
        for (size_t lane = 0; lane < count; lane++) {
            double *values = squares[lane];
            load_block(space, neighbors[lane].point, axis, axis_count, values);
            for (size_t i = 0; i < axis_count; i++)
                values[i] = (origin[i] - values[i]) * (origin[i] - values[i]);
        }
        for (size_t i = 0; i < axis_count; i++) {
            MSTI_UNROLL
            for (size_t lane = 0; lane < GROUP_SIZE; lane++)
                lengths[lane] += squares[lane][i];
        }
    }
    for (size_t lane = 0; lane < count; lane++)
        neighbors[lane].length = lengths[lane];
}

void msti_measure_neighbors(const msti_space *space, size_t row, msti_neighbor *neighbors,
                            size_t count) {
    for (size_t i = 0; i < count; i += GROUP_SIZE)
        measure_group(space, row, neighbors + i, MSTI_MIN(count - i, GROUP_SIZE));
}
