#include "mst/spatial/space.h"

#include "mst/spatial/space_kernels.h"

/* Euclidean coordinates are scaled so that the largest has this exponent. Their squares then cannot
 * overflow, and underflow only for differences below 2^-981 times that coordinate. */
enum { SCALED_EXPONENT = 470, MAX_SCALE_EXPONENT = 1000, EXPONENT_BIAS = 1023 };

static bool has_packed_rows(const msti_point_set *points) {
    return points->row_stride == points->dimension &&
           (points->column_stride == 1 || points->dimension == 1);
}

/* Makes the points of `staged` packed, row-major and resident on its device. */
static bool stage_points(msti_staged_space *staged) {
    msti_device *device = staged->device;
    msti_point_set *points = &staged->space.points;
    bool is_packed = has_packed_rows(points);
    bool needs_upload = device->gpu && !points->on_gpu;
    if (is_packed && !needs_upload) return true;
    size_t row_bytes = points->dimension * msti_get_coordinate_width(points);
    staged->point_copy = msti_alloc(device, points->count, row_bytes);
    if (!staged->point_copy) return false;

    bool ok = true;
    if (!needs_upload) {
        msti_pack_points(device, (msti_pack_points_args){*points, staged->point_copy},
                         points->count);
    } else if (is_packed) {
        msti_copy(device, staged->point_copy, points->data, points->count * row_bytes);
    } else {
        msti_device host = msti_make_host_device(device->pool, device->error);
        void *packed = msti_alloc(&host, points->count, row_bytes);
        ok = packed != nullptr;
        if (ok) {
            msti_pack_points(&host, (msti_pack_points_args){*points, packed}, points->count);
            ok =
                msti_transfer(device, staged->point_copy, &host, packed, points->count * row_bytes);
        }
        msti_free(&host, packed);
        msti_close_device(&host);
    }
    points->data = staged->point_copy;
    points->row_stride = points->dimension;
    points->column_stride = 1;
    points->on_gpu = device->gpu != nullptr;
    return ok;
}

static bool reject_point(msti_error *error, uint64_t first_error) {
    static const char *const causes[] = {
        [MSTI_NAN_COORDINATE] = "a coordinate is NaN",
        [MSTI_INFINITE_COORDINATE] = "a coordinate is infinite",
        [MSTI_ZERO_NORM] = "the cosine distance is undefined for a vector of norm 0",
        [MSTI_INVALID_LATITUDE] = "the first coordinate, the latitude, is outside -90..90 degrees",
        [MSTI_INVALID_LONGITUDE] =
            "the second coordinate, the longitude, is outside -360..360 degrees",
    };
    return msti_set_input_error(error, 0, "row %zu (counted from 0): %s",
                                (size_t)(first_error >> 8), causes[first_error & 0xff]);
}

static void set_scale(msti_space *space, int exponent) {
    space->scale = ldexp(1, exponent);
    space->metric.inverse_scale = ldexp(1, -exponent);
    /* Distances that round to one subnormal differ by at most DBL_TRUE_MIN. In lengths, that is
     * within 2^-40 of the length plus 2^42 times its square. */
    double margin_root = ldexp(DBL_TRUE_MIN, exponent + 21);
    space->metric.tie_margin = (margin_root * margin_root) + DBL_MIN;
}

static bool map_points(msti_staged_space *staged, msti_map_points_args args) {
    msti_device *device = staged->device;
    args.summary = msti_alloc(device, 1, sizeof *args.summary);
    if (!args.summary) return false;
    msti_fill(device, args.summary, 0xff, sizeof *args.summary);
    msti_point_summary summary;
    uint64_t invalid_count = 0;
    bool ok = msti_map_points(device, args, args.points.count, &invalid_count);
    if (ok) ok = msti_download(device, &summary, args.summary, sizeof summary);
    msti_free(device, args.summary);
    if (!ok) return false;
    if (invalid_count > 0) return reject_point(device->error, summary.first_error);
    int exponent = SCALED_EXPONENT - ((int)~summary.complemented_exponent - EXPONENT_BIAS);
    set_scale(&staged->space,
              args.metric == MST_EUCLIDEAN ? MSTI_MIN(exponent, MAX_SCALE_EXPONENT) : 0);
    return true;
}

bool msti_stage_space(msti_device *device, const msti_point_set *points, mst_metric metric,
                      msti_staged_space *staged) {
    *staged = (msti_staged_space){.space = {.points = *points, .metric = {.kind = metric}},
                                  .device = device};
    if (points->count == 0) return true;
    if (!stage_points(staged)) return false;
    msti_space *space = &staged->space;
    msti_map_points_args args = {.points = space->points, .metric = metric};
    if (metric == MST_COSINE) {
        staged->row_scales = msti_alloc(device, points->count, sizeof *staged->row_scales);
        if (!staged->row_scales) return false;
        space->row_scales = args.row_scales = staged->row_scales;
    }
    if (metric != MST_HAVERSINE) return map_points(staged, args);

    args.unit_vectors = msti_alloc(device, points->count, 3 * sizeof *args.unit_vectors);
    if (!args.unit_vectors) return false;
    bool ok = map_points(staged, args);
    msti_free(device, staged->point_copy);
    space->points.data = staged->point_copy = args.unit_vectors;
    space->points.type = MST_FLOAT64;
    space->points.dimension = space->points.row_stride = 3;
    space->points.column_stride = 1;
    return ok;
}

void msti_free_staged_space(msti_staged_space *staged) {
    msti_free(staged->device, staged->point_copy);
    msti_free(staged->device, staged->row_scales);
    *staged = (msti_staged_space){.device = staged->device};
}

uint64_t msti_estimate_space_bytes(const msti_point_set *points, mst_metric metric, bool on_gpu) {
    const size_t double_counts[] = {[MST_EUCLIDEAN] = 0, [MST_COSINE] = 1, [MST_HAVERSINE] = 3};
    size_t row_bytes = double_counts[metric] * sizeof(double);
    if (!has_packed_rows(points) || on_gpu != points->on_gpu)
        row_bytes += points->dimension * msti_get_coordinate_width(points);
    return points->count * row_bytes;
}
