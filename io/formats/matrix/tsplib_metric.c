#include "io/formats/matrix/tsplib_metric.h"

#include <math.h>
#include <stdlib.h>

#include "graph/build/dense/shape.h"
#include "io/formats/blocks.h"

typedef enum { EUCLIDEAN, CEILING, PSEUDO_EUCLIDEAN, MANHATTAN, MAXIMUM, GEOGRAPHIC } formula;

struct msti_tsplib_metric {
    const char *name;
    formula formula;
    size_t dimension;
};

static const msti_tsplib_metric metrics[] = {
    {"EUC_2D", EUCLIDEAN, 2}, {"EUC_3D", EUCLIDEAN, 3},     {"CEIL_2D", CEILING, 2},
    {"MAN_2D", MANHATTAN, 2}, {"MAN_3D", MANHATTAN, 3},     {"MAX_2D", MAXIMUM, 2},
    {"MAX_3D", MAXIMUM, 3},   {"ATT", PSEUDO_EUCLIDEAN, 2}, {"GEO", GEOGRAPHIC, 2},
};

/* The published tour lengths depend on these two values. */
static const double tsplib_pi = 3.141592;
static const double earth_radius_km = 6378.388;

typedef struct {
    double x;
    double y;
    double z;
    uint64_t id;
} city;

typedef struct {
    formula formula;
    msti_matrix_shape shape;
    const city *cities;
} distance_job;

const msti_tsplib_metric *msti_find_tsplib_metric(msti_span name) {
    for (size_t i = 0; i < MSTI_LENGTH(metrics); i++)
        if (msti_is_one_of(name, metrics[i].name)) return &metrics[i];
    return nullptr;
}

size_t msti_get_tsplib_dimension(const msti_tsplib_metric *metric) {
    return metric->dimension;
}

static inline int64_t round_up(double value) {
    int64_t integer = (int64_t)value;
    return integer + ((double)integer < value);
}

static int64_t compute_geographic_distance(city from, city to) {
    double q1 = cos(from.x - to.x);
    double q2 = cos(from.y - to.y);
    double q3 = cos(from.y + to.y);
    double cosine = 0.5 * ((1 + q1) * q2 - (1 - q1) * q3);
    return (int64_t)(earth_radius_km * acos(fmax(fmin(cosine, 1), -1)) + 1);
}

static inline int64_t compute_distance(formula kind, city from, city to) {
    double x = fabs(from.x - to.x);
    double y = fabs(from.y - to.y);
    double z = fabs(from.z - to.z);
    double square = x * x + y * y + z * z;
    switch (kind) {
    case EUCLIDEAN:
        return (int64_t)(sqrt(square) + 0.5);
    case CEILING:
        return round_up(sqrt(square));
    case PSEUDO_EUCLIDEAN:
        return round_up(sqrt(square / 10));
    case MANHATTAN:
        return (int64_t)(x + y + z + 0.5);
    case MAXIMUM:
        return (int64_t)(MSTI_MAX(MSTI_MAX(x, y), z) + 0.5);
    default:
        return compute_geographic_distance(from, to);
    }
}

static void fill_block(void *state, msti_chunk *chunk, uint64_t begin, uint64_t end) {
    const distance_job job = *(const distance_job *)state;
    mst_edge *entries = chunk->batch.entries;
    msti_cell cell = msti_locate_cell(job.shape, begin);
    for (uint64_t i = 0; i < end - begin; i++, msti_advance_cell(job.shape, &cell)) {
        city from = job.cities[cell.row];
        city to = job.cities[cell.column];
        entries[i] = (mst_edge){from.id, to.id, {compute_distance(job.formula, from, to)}};
    }
    chunk->batch.count = end - begin;
    chunk->batch.max_id = chunk->layout->row_count;
}

/* `value` has the form DEGREES.MINUTES. */
static double convert_to_degrees(double value) {
    return trunc(value) + 5 * (value - trunc(value)) / 3;
}

bool msti_generate_tsplib_entries(msti_reader *reader, const msti_tsplib_metric *metric,
                                  double *points) {
    msti_vertex_set vertices = reader->info->vertices;
    city *cities = msti_calloc(reader->cursor.input->error, vertices.count, sizeof *cities);
    if (!cities) return false;
    /* Instances are often sorted by position, and each row would then replace the forest. */
    for (uint64_t i = 0; i < vertices.count; i++) {
        uint64_t row = msti_permute_row(i, vertices.count);
        double *point = points + row * metric->dimension;
        cities[i] = (city){point[0], point[1], metric->dimension > 2 ? point[2] : 0,
                           vertices.first_id + row};
        if (metric->formula != GEOGRAPHIC) continue;
        point[0] = convert_to_degrees(cities[i].y);
        point[1] = convert_to_degrees(cities[i].x);
        cities[i].x = tsplib_pi * point[0] / 180;
        cities[i].y = tsplib_pi * point[1] / 180;
    }
    reader->layout.row_count = vertices.first_id + vertices.count - 1;
    distance_job job = {metric->formula, {vertices.count, MSTI_UPPER_TRIANGLE, true}, cities};
    bool ok = msti_generate_entries(reader, msti_count_cells(job.shape), fill_block, &job);
    free(cities);
    return ok;
}
