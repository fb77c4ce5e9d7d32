#include "mst/spatial/dense/encoding.h"

#include <stdlib.h>

#include "mst/spatial/dense/encoding_kernels.h"

enum {
    MIN_SAMPLE_SIZE = 32,
    MAX_SAMPLE_SIZE = 1024,
    /* The sample points that a cluster needs for a center of its own. Each stands for at least a
     * tile of points, which limits the padding between the centers' tiles. */
    MIN_CLUSTER_SIZE = 3,
    /* A cluster gets a center if the scan's error exceeds this fraction of its squared diameter. */
    ERROR_DIVISOR = 100,
    MIN_UNIT_EXPONENT = -480,
    MAX_UNIT_EXPONENT = 400,
};

msti_scan_format msti_get_scan_format(bool on_gpu, size_t dimension) {
    size_t padded_dimension = msti_round_up(dimension, on_gpu ? MSTI_GPU_DIMENSION_MULTIPLE : 1);
    return (msti_scan_format){
        .is_half = on_gpu,
        .tile_size = on_gpu ? MSTI_GPU_TILE_SIZE : MSTI_HOST_TILE_SIZE,
        .padded_dimension = (uint32_t)padded_dimension,
        .fraction_bits = on_gpu ? 10 : 23,
        .dot_error = (double)padded_dimension * (on_gpu ? 0x1p-22 : 0x1p-23),
        .shrink_factor = on_gpu ? 1 - 0x1p-10 : 1 - 0x1p-20,
    };
}

static size_t get_sample_size(msti_scan_format format, size_t point_count) {
    size_t size = MSTI_MAX(point_count / format.tile_size, MIN_SAMPLE_SIZE);
    return MSTI_MIN(size, MSTI_MIN(point_count, MAX_SAMPLE_SIZE));
}

size_t msti_get_max_center_count(msti_scan_format format, size_t point_count) {
    size_t count = 1 + point_count / format.tile_size / MIN_CLUSTER_SIZE;
    return MSTI_MIN(MSTI_MAX(count, 3), MSTI_MAX_CENTER_COUNT);
}

/* On the host. */
typedef struct {
    size_t size;
    size_t dimension;
    double *points;  /* [index][axis]; the mean follows them, at index `size` */
    double *lengths; /* from each point to its nearest center */
    size_t center_count;
    size_t centers[MSTI_MAX_CENTER_COUNT]; /* indices in `points` */
} point_sample;

/* Returns the length between two of the sample's points, or any value from `limit` on if the length
 * is at least that. */
static double compute_limited_length(const point_sample *sample, size_t first, size_t second,
                                     double limit) {
    const double *left = sample->points + first * sample->dimension;
    const double *right = sample->points + second * sample->dimension;
    double length = 0;
    for (size_t axis = 0; axis < sample->dimension && length < limit; axis++)
        length = msti_add_square(length, left[axis] - right[axis]);
    return length;
}

static void add_center(point_sample *sample, size_t center) {
    sample->centers[sample->center_count++] = center;
    for (size_t i = 0; i < sample->size; i++) {
        double length = compute_limited_length(sample, i, center, sample->lengths[i]);
        sample->lengths[i] = MSTI_MIN(sample->lengths[i], length);
    }
}

static void choose_centers(point_sample *sample, msti_scan_format format, size_t max_count) {
    double *mean = sample->points + sample->size * sample->dimension;
    memset(mean, 0, sample->dimension * sizeof *mean);
    for (size_t i = 0; i < sample->size; i++) {
        sample->lengths[i] = INFINITY;
        for (size_t axis = 0; axis < sample->dimension; axis++)
            mean[axis] += sample->points[i * sample->dimension + axis] / (double)sample->size;
    }
    add_center(sample, sample->size);

    /* The error of a pair's score, relative to the squared distance from the center. The second
     * term estimates that of the rounded coordinates. */
    double rounding = ldexp(1, -2 * (int)format.fraction_bits - 4) / (1 - format.shrink_factor);
    double error = 2 * (format.dot_error + rounding + 0x1p-20);
    double ratio = MSTI_MIN(error * ERROR_DIVISOR, 0.25);
    for (size_t i = 0; i < sample->size && sample->center_count < max_count; i++) {
        double limit = sample->lengths[i] * ratio;
        size_t cluster_size = 1;
        for (size_t j = i + 1; j < sample->size && cluster_size < MIN_CLUSTER_SIZE; j++)
            cluster_size += compute_limited_length(sample, i, j, limit) < limit;
        if (cluster_size == MIN_CLUSTER_SIZE) add_center(sample, i);
    }
}

static int compare_lengths(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* Returns the power of two that scales the median nonzero distance from a center to about 1. */
static double choose_unit(point_sample *sample) {
    qsort(sample->lengths, sample->size, sizeof *sample->lengths, compare_lengths);
    size_t zero_count = 0;
    while (zero_count < sample->size && sample->lengths[zero_count] == 0)
        zero_count++;
    if (zero_count == sample->size) return 1;
    int exponent = -ilogb(sqrt(sample->lengths[(zero_count + sample->size) / 2]));
    return ldexp(1, MSTI_MIN(MSTI_MAX(exponent, MIN_UNIT_EXPONENT), MAX_UNIT_EXPONENT));
}

static bool download_sample(msti_device *device, msti_sample_points_args args,
                            point_sample *sample) {
    size_t value_count = sample->size * sample->dimension;
    args.sample = msti_alloc(device, value_count, sizeof *args.sample);
    msti_selection selection;
    bool ok = false;
    if (!args.sample) goto done;
    if (!msti_sample_points_count(device, args, args.space.points.count, &selection)) goto done;
    if (!msti_sample_points_emit(device, args, &selection)) goto done;
    ok = msti_download(device, sample->points, args.sample, value_count * sizeof *args.sample);
done:
    msti_free(device, args.sample);
    return ok;
}

static bool upload_centers(msti_device *device, msti_device *host, const point_sample *sample,
                           msti_encoding *encoding) {
    size_t count = sample->center_count;
    double *centers = msti_alloc(host, count * sample->dimension, sizeof *centers);
    encoding->center_count = (uint32_t)count;
    encoding->centers = msti_alloc(device, count * sample->dimension, sizeof *centers);
    bool ok = centers && encoding->centers;
    if (ok) {
        for (size_t center = 0; center < count; center++)
            for (size_t axis = 0; axis < sample->dimension; axis++)
                centers[axis * count + center] =
                    sample->points[sample->centers[center] * sample->dimension + axis];
        ok = msti_transfer(device, encoding->centers, host, centers,
                           count * sample->dimension * sizeof *centers);
    }
    msti_free(host, centers);
    return ok;
}

bool msti_choose_encoding(msti_executor *executor, const msti_space *space,
                          const uint32_t *multiplicities, size_t distinct_count,
                          msti_encoding *encoding) {
    msti_device *device = executor->device;
    msti_device host = msti_make_host_device(device->pool, device->error);
    size_t dimension = space->points.dimension;
    msti_scan_format format = msti_get_scan_format(msti_is_gpu(device), dimension);
    *encoding = (msti_encoding){.space = *space,
                                .format = format,
                                .point_centers = msti_alloc(device, space->points.count, 1)};
    size_t size = get_sample_size(format, distinct_count);
    point_sample sample = {.size = size,
                           .dimension = dimension,
                           .points = msti_alloc(&host, (size + 1) * dimension, sizeof(double)),
                           .lengths = msti_alloc(&host, size, sizeof(double))};
    msti_sample_points_args args = {*space, multiplicities, distinct_count / size, size, nullptr};
    bool ok = false;
    if (!encoding->point_centers || !sample.points || !sample.lengths) goto done;
    if (!download_sample(device, args, &sample)) goto done;
    choose_centers(&sample, format, msti_get_max_center_count(format, distinct_count));
    encoding->unit = choose_unit(&sample);
    encoding->length_per_score = 1 / (encoding->unit * encoding->unit);
    if (!upload_centers(device, &host, &sample, encoding)) goto done;
    if (sample.center_count == 1)
        msti_fill(device, encoding->point_centers, 0, space->points.count);
    else
        MSTI_EXECUTE(executor, msti_assign_centers, *encoding, space->points.count);
    ok = !msti_has_error(device->error);
done:
    msti_free(&host, sample.lengths);
    msti_free(&host, sample.points);
    msti_close_device(&host);
    return ok;
}

void msti_free_encoding(msti_device *device, msti_encoding *encoding) {
    msti_free(device, encoding->point_centers);
    msti_free(device, encoding->centers);
    *encoding = (msti_encoding){};
}
