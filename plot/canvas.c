#include "plot/canvas.h"

#include <stdlib.h>

#include "plot/cairo_library.h"

enum { FORMAT_PNG, FORMAT_SVG, FORMAT_PDF, FORMAT_COUNT };

static const char *get_extension(size_t index) {
    return index < FORMAT_COUNT ? (const char *[]){"png", "svg", "pdf"}[index] : nullptr;
}

const msti_format_list msti_image_formats = {.get_extension = get_extension};

#if MSTI_HAVE_CAIRO
/* Fontconfig links its cached data by offsets, so LeakSanitizer would report it as unreachable. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define WITHOUT_LEAK_CHECK(call) (__lsan_disable(), call, __lsan_enable())
#else
#define WITHOUT_LEAK_CHECK(call) call
#endif

enum { MAX_PIXEL_COUNT = 24 << 20, MAX_SIDE_PIXELS = 32000 };

struct msti_canvas {
    msti_destination destination;
    mst_theme theme;
    msti_error *error;
    cairo_surface_t *surface;
    cairo_t *cairo;
    bool has_page;
    msti_output output;
};

/* Without hinting, text has the same width at every resolution and in every format. */
static void set_surface(msti_canvas *canvas, cairo_surface_t *surface) {
    msti_cairo.destroy(canvas->cairo);
    msti_cairo.surface_destroy(canvas->surface);
    canvas->surface = surface;
    canvas->cairo = msti_cairo.create(surface);
    cairo_font_options_t *options = msti_cairo.font_options_create();
    msti_cairo.font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    msti_cairo.font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    msti_cairo.font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    msti_cairo.set_font_options(canvas->cairo, options);
    msti_cairo.font_options_destroy(options);
    msti_cairo.set_line_cap(canvas->cairo, CAIRO_LINE_CAP_ROUND);
    msti_cairo.set_line_join(canvas->cairo, CAIRO_LINE_JOIN_ROUND);
}

static bool check_status(const msti_canvas *canvas, cairo_status_t status) {
    if (status == CAIRO_STATUS_SUCCESS) return true;
    return msti_set_error(canvas->error,
                          status == CAIRO_STATUS_NO_MEMORY ? MST_NO_MEMORY : MST_SYSTEM_ERROR,
                          "cannot draw the picture: %s", msti_cairo.status_to_string(status));
}

static cairo_status_t write_bytes(void *output, const unsigned char *bytes, unsigned size) {
    return msti_write_bytes(output, bytes, size) ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static void set_color(msti_canvas *canvas, msti_color color) {
    uint32_t rgb = msti_get_rgb(canvas->theme, color);
    msti_cairo.set_source_rgb(canvas->cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0,
                              (rgb & 0xff) / 255.0);
}

msti_canvas *msti_open_canvas(msti_destination destination, mst_theme theme, msti_error *error) {
    msti_canvas *canvas = msti_load_cairo(error) ? msti_calloc(error, 1, sizeof *canvas) : nullptr;
    if (!canvas) return nullptr;
    *canvas = (msti_canvas){.destination = destination, .theme = theme, .error = error};
    set_surface(canvas, msti_cairo.image_surface_create(CAIRO_FORMAT_RGB24, 1, 1));
    return canvas;
}

bool msti_begin_page(msti_canvas *canvas, msti_point size, double pixels_per_point) {
    msti_destination destination = canvas->destination;
    msti_output *output = &canvas->output;
    if (!check_status(canvas, msti_cairo.status(canvas->cairo))) return false;
    if (!msti_open_output(destination.path, destination.temp_file, canvas->error, output))
        return false;
    canvas->has_page = true;
    size = (msti_point){ceil(size.x), ceil(size.y)};
    if (destination.format_index == FORMAT_PNG) {
        double scale = fmin(pixels_per_point, fmin(sqrt(MAX_PIXEL_COUNT / (size.x * size.y)),
                                                   MAX_SIDE_PIXELS / fmax(size.x, size.y)));
        set_surface(canvas, msti_cairo.image_surface_create(
                                CAIRO_FORMAT_RGB24, (int)(size.x * scale), (int)(size.y * scale)));
        msti_cairo.scale(canvas->cairo, scale, scale);
    } else if (destination.format_index == FORMAT_SVG) {
        set_surface(canvas,
                    msti_cairo.svg_surface_create_for_stream(write_bytes, output, size.x, size.y));
    } else {
        set_surface(canvas,
                    msti_cairo.pdf_surface_create_for_stream(write_bytes, output, size.x, size.y));
        msti_cairo.pdf_surface_set_metadata(canvas->surface, CAIRO_PDF_METADATA_CREATOR,
                                            "mstool " MST_VERSION);
    }
    set_color(canvas, MSTI_COLOR_BACKGROUND);
    msti_cairo.paint(canvas->cairo);
    return check_status(canvas, msti_cairo.status(canvas->cairo));
}

void msti_close_canvas(msti_canvas *canvas) {
    check_status(canvas, msti_cairo.status(canvas->cairo));
    if (canvas->has_page && canvas->destination.format_index == FORMAT_PNG &&
        !msti_has_error(canvas->error))
        check_status(canvas, msti_cairo.surface_write_to_png_stream(canvas->surface, write_bytes,
                                                                    &canvas->output));
    msti_cairo.destroy(canvas->cairo);
    msti_cairo.surface_finish(canvas->surface);
    check_status(canvas, msti_cairo.surface_status(canvas->surface));
    msti_cairo.surface_destroy(canvas->surface);
    if (canvas->has_page) msti_close_output(&canvas->output);
    free(canvas);
}

void msti_add_polyline(msti_canvas *canvas, const msti_point *points, size_t count) {
    for (size_t i = 0; i < count; i++)
        (i ? msti_cairo.line_to : msti_cairo.move_to)(canvas->cairo, points[i].x, points[i].y);
}

void msti_add_rounded_box(msti_canvas *canvas, msti_box box, double radius) {
    msti_cairo.new_sub_path(canvas->cairo);
    for (int corner = 0; corner < 4; corner++) /* clockwise from the bottom right */
        msti_cairo.arc(canvas->cairo, corner % 3 == 0 ? box.max.x - radius : box.min.x + radius,
                       corner < 2 ? box.max.y - radius : box.min.y + radius, radius,
                       corner * M_PI_2, (corner + 1) * M_PI_2);
    msti_cairo.close_path(canvas->cairo);
}

void msti_paint_path(msti_canvas *canvas, msti_color color, double line_width) {
    set_color(canvas, color);
    msti_cairo.set_line_width(canvas->cairo, line_width);
    (line_width > 0 ? msti_cairo.stroke : msti_cairo.fill)(canvas->cairo);
}

/* This also selects the font. */
double msti_measure_text(msti_canvas *canvas, const char *text, msti_text_style style) {
    cairo_font_weight_t weight = style.is_bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL;
    WITHOUT_LEAK_CHECK(
        msti_cairo.select_font_face(canvas->cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, weight));
    msti_cairo.set_font_size(canvas->cairo, style.size);
    cairo_text_extents_t extents;
    WITHOUT_LEAK_CHECK(msti_cairo.text_extents(canvas->cairo, text, &extents));
    return extents.x_advance;
}

void msti_draw_text(msti_canvas *canvas, const char *text, msti_point anchor,
                    msti_text_style style) {
    const double half_cap_height = 0.35;
    double width = msti_measure_text(canvas, text, style);
    set_color(canvas, style.color);
    msti_cairo.move_to(canvas->cairo, anchor.x - width * style.alignment / 2,
                       anchor.y + half_cap_height * style.size);
    msti_cairo.show_text(canvas->cairo, text);
    msti_cairo.new_path(canvas->cairo);
}

void msti_draw_image(msti_canvas *canvas, uint32_t *pixels, unsigned width, unsigned height,
                     msti_point origin) {
    cairo_surface_t *image = msti_cairo.image_surface_create_for_data(
        (unsigned char *)pixels, CAIRO_FORMAT_ARGB32, (int)width, (int)height,
        (int)(width * sizeof *pixels));
    msti_cairo.save(canvas->cairo);
    msti_cairo.translate(canvas->cairo, origin.x, origin.y);
    msti_cairo.scale(canvas->cairo, 1.0 / MSTI_PIXELS_PER_POINT, 1.0 / MSTI_PIXELS_PER_POINT);
    msti_cairo.set_source_surface(canvas->cairo, image, 0, 0);
    msti_cairo.paint(canvas->cairo);
    msti_cairo.restore(canvas->cairo);
    msti_cairo.surface_finish(image); /* a vector page takes a copy, so `pixels` can be freed */
    msti_cairo.surface_destroy(image);
}
#else

/* No canvas can be opened, so the other functions are never called. */

msti_canvas *msti_open_canvas(msti_destination destination, mst_theme theme, msti_error *error) {
    msti_load_cairo(error);
    return nullptr;
}

bool msti_begin_page(msti_canvas *canvas, msti_point size, double pixels_per_point) {
    return false;
}

double msti_measure_text(msti_canvas *canvas, const char *text, msti_text_style style) {
    return 0;
}

/* clang-format off */
void msti_close_canvas(msti_canvas *) {}
void msti_add_polyline(msti_canvas *, const msti_point *, size_t) {}
void msti_add_rounded_box(msti_canvas *, msti_box, double) {}
void msti_paint_path(msti_canvas *, msti_color, double) {}
void msti_draw_text(msti_canvas *, const char *, msti_point, msti_text_style) {}
void msti_draw_image(msti_canvas *, uint32_t *, unsigned, unsigned, msti_point) {}
/* clang-format on */
#endif
