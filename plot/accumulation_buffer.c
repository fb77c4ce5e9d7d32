#include "plot/accumulation_buffer.h"

#include "core/atomics.h"
#include "core/device/range_loop.h"

enum {
    INTENSITY_PER_PIXEL = 1 << 16, /* of edge length; fixed-point sums are order-independent */
    MAX_SAMPLE_COUNT = 1 << 25,    /* over all edges, which bounds the time for long ones */
    OPACITY_LEVELS = 5,            /* finer steps are invisible and double the file size */
    PADDING = 2,                   /* in points, around the bounds */
    PREFETCH_DISTANCE = 8,
};

typedef struct {
    uint64_t intensity;
    /* For a colormap, the sum of the samples' colors, weighted by their intensities. Otherwise the
     * lowest color. */
    uint64_t color;
} accumulator;

typedef struct {
    const msti_edge_layer *layer;
    msti_point origin; /* on the page */
    unsigned width;
    accumulator *accumulators;
    uint32_t *pixels;
    bool is_colormap;
    bool is_antialiased; /* it has no visible effect with more edges than pixels */
    double mean_intensity;
} accumulation_buffer;

static void add_intensity(const accumulation_buffer *buffer, size_t x, size_t y, double intensity,
                          msti_color color) {
    accumulator *pixel = &buffer->accumulators[y * buffer->width + x];
    msti_atomic_add_u64(&pixel->intensity, (uint64_t)intensity);
    if (buffer->is_colormap)
        msti_atomic_add_u64(&pixel->color, (uint64_t)intensity * color);
    else
        msti_atomic_min_u64(&pixel->color, color);
}

/* Distributes `intensity` bilinearly over the four pixels around `point`. */
static void splat_sample(const accumulation_buffer *buffer, msti_point point, double intensity,
                         msti_color color) {
    if (!buffer->is_antialiased) {
        add_intensity(buffer, (size_t)point.x, (size_t)point.y, intensity, color);
        return;
    }
    size_t x = (size_t)(point.x - 0.5);
    size_t y = (size_t)(point.y - 0.5);
    double x_fraction = point.x - 0.5 - (double)x;
    double y_fraction = point.y - 0.5 - (double)y;
    for (size_t corner = 0; corner < 4; corner++) {
        double x_factor = corner % 2 ? x_fraction : 1 - x_fraction;
        double y_factor = corner / 2 ? y_fraction : 1 - y_fraction;
        add_intensity(buffer, x + corner % 2, y + corner / 2, intensity * x_factor * y_factor,
                      color);
    }
}

static msti_point get_pixel_position(const accumulation_buffer *buffer, size_t vertex) {
    msti_point point = buffer->layer->positions[vertex];
    return (msti_point){(point.x - buffer->origin.x) * MSTI_PIXELS_PER_POINT,
                        (point.y - buffer->origin.y) * MSTI_PIXELS_PER_POINT};
}

static void accumulate_edges(void *job, size_t begin, size_t end) {
    const accumulation_buffer *buffer = job;
    const msti_edge_layer *layer = buffer->layer;
    const mst_edge *edges = layer->list.edges;
    size_t max_sample_count = MAX_SAMPLE_COUNT / layer->list.count + 1;
    for (size_t i = begin; i < end; i++) {
        mst_edge prefetched = edges[MSTI_MIN(i + PREFETCH_DISTANCE, end - 1)];
        __builtin_prefetch(&layer->positions[prefetched.u]);
        __builtin_prefetch(&layer->positions[prefetched.v]);
        msti_point start = get_pixel_position(buffer, edges[i].u);
        msti_point delta = get_pixel_position(buffer, edges[i].v);
        delta = (msti_point){delta.x - start.x, delta.y - start.y};
        double length = sqrt(delta.x * delta.x + delta.y * delta.y);
        size_t sample_count = MSTI_MIN((size_t)length + 1, max_sample_count);
        /* Coincident points must leave a trace too. */
        double intensity = INTENSITY_PER_PIXEL * length / (double)sample_count + 1024;
        msti_color color = msti_get_layer_color(layer, edges[i]);
        for (size_t sample = 0; sample < sample_count; sample++) {
            double fraction = ((double)sample + 0.5) / (double)sample_count;
            msti_point point = {start.x + fraction * delta.x, start.y + fraction * delta.y};
            splat_sample(buffer, point, intensity, color);
        }
    }
}

static void clear_accumulators(void *job, size_t begin, size_t end) {
    const accumulation_buffer *buffer = job;
    for (size_t i = begin; i < end; i++)
        buffer->accumulators[i] = (accumulator){0, buffer->is_colormap ? 0 : MSTI_COLOR_MUTED};
}

/* Over the pixels whose intensity is not 0. */
static double compute_mean_intensity(const accumulator *accumulators, size_t pixel_count) {
    double sum = 0;
    double nonzero_count = 0;
    for (size_t i = 0; i < pixel_count; i++) {
        sum += (double)accumulators[i].intensity;
        nonzero_count += accumulators[i].intensity > 0;
    }
    return sum / fmax(nonzero_count, 1);
}

static uint32_t premultiply_color(uint32_t rgb, uint32_t alpha) {
    uint32_t pixel = alpha << 24;
    for (unsigned shift = 0; shift < 24; shift += 8)
        pixel |= (rgb >> shift & 0xff) * alpha / 255 << shift;
    return pixel;
}

static void tone_map(void *job, size_t begin, size_t end) {
    const accumulation_buffer *buffer = job;
    for (size_t i = begin; i < end; i++) {
        accumulator pixel = buffer->accumulators[i];
        buffer->pixels[i] = 0;
        if (pixel.intensity == 0) continue;
        double opacity = 1 - exp(-1.1 * (double)pixel.intensity / buffer->mean_intensity);
        uint32_t alpha = (uint32_t)lround(opacity * OPACITY_LEVELS) * 255 / OPACITY_LEVELS;
        if (buffer->is_colormap)
            pixel.color = (pixel.color + pixel.intensity / 2) / pixel.intensity;
        uint32_t rgb = msti_get_rgb(buffer->layer->figure->theme, (msti_color)pixel.color);
        buffer->pixels[i] = premultiply_color(rgb, alpha);
    }
}

bool msti_rasterize_edges(const msti_edge_layer *layer) {
    const msti_figure *figure = layer->figure;
    msti_device *host = figure->host;
    msti_box bounds = layer->bounds;
    msti_point origin = {floor(bounds.min.x) - PADDING, floor(bounds.min.y) - PADDING};
    unsigned width = MSTI_PIXELS_PER_POINT * (unsigned)ceil(bounds.max.x + PADDING - origin.x);
    unsigned height = MSTI_PIXELS_PER_POINT * (unsigned)ceil(bounds.max.y + PADDING - origin.y);
    size_t pixel_count = (size_t)width * height;
    accumulation_buffer buffer = {
        .layer = layer,
        .origin = origin,
        .width = width,
        .accumulators = msti_alloc(host, pixel_count, sizeof *buffer.accumulators),
        .pixels = msti_alloc(host, pixel_count, sizeof *buffer.pixels),
        .is_colormap = layer->color == MSTI_COLOR_BY_EDGE && msti_is_colored_by_weight(figure),
        .is_antialiased = layer->list.count <= pixel_count};
    if (buffer.accumulators && buffer.pixels) {
        msti_for_each_range(host, pixel_count, clear_accumulators, &buffer);
        msti_for_each_range(host, layer->list.count, accumulate_edges, &buffer);
        buffer.mean_intensity = compute_mean_intensity(buffer.accumulators, pixel_count);
        msti_for_each_range(host, pixel_count, tone_map, &buffer);
        msti_draw_image(figure->canvas, buffer.pixels, width, height, origin);
    }
    msti_free(host, buffer.pixels);
    msti_free(host, buffer.accumulators);
    return !msti_has_error(host->error);
}
