/* A page of a PNG, SVG or PDF file. Lengths are in points, and y runs downward from the top left
 * corner. A drawing error is reported when the canvas is closed. */
#pragma once

#include <math.h>

#include "graph/positions.h"
#include "io/write/destination.h"
#include "plot/theme.h"

extern const msti_format_list msti_image_formats;

/* The default resolution of PNG, and that of embedded images. */
enum { MSTI_PIXELS_PER_POINT = 2 };

typedef struct msti_canvas msti_canvas;

typedef struct {
    msti_point min;
    msti_point max;
} msti_box;

/* The value is the part of the text that is left of its anchor, in half widths. */
typedef enum { MSTI_ALIGN_LEFT, MSTI_ALIGN_CENTER, MSTI_ALIGN_RIGHT } msti_alignment;

typedef struct {
    double size;
    msti_color color;
    msti_alignment alignment;
    bool is_bold;
} msti_text_style;

/* Returns a canvas without a page, or null. It measures text, and discards what is drawn. */
msti_canvas *msti_open_canvas(msti_destination destination, mst_theme theme, msti_error *error);
/* Opens the output, and starts its only page. A PNG gets `pixels_per_point`, within a size limit.
 */
bool msti_begin_page(msti_canvas *canvas, msti_point size, double pixels_per_point);
/* Completes the file, unless the error is set, and frees `canvas`. */
void msti_close_canvas(msti_canvas *canvas);

/* These add to the current path, which msti_paint_path paints and clears. */
void msti_add_polyline(msti_canvas *canvas, const msti_point *points, size_t count);
void msti_add_rounded_box(msti_canvas *canvas, msti_box box, double radius);
/* A `line_width` of 0 fills the path. Lines have round caps. */
void msti_paint_path(msti_canvas *canvas, msti_color color, double line_width);

/* `text` must be valid UTF-8. It is centered vertically on `anchor`. */
void msti_draw_text(msti_canvas *canvas, const char *text, msti_point anchor,
                    msti_text_style style);
double msti_measure_text(msti_canvas *canvas, const char *text, msti_text_style style);

/* Draws rows of premultiplied 0xAARRGGBB at MSTI_PIXELS_PER_POINT, from `origin`. */
void msti_draw_image(msti_canvas *canvas, uint32_t *pixels, unsigned width, unsigned height,
                     msti_point origin);

static inline msti_box msti_make_box(msti_point center, double width, double height) {
    return (msti_box){{center.x - width / 2, center.y - height / 2},
                      {center.x + width / 2, center.y + height / 2}};
}

static inline bool msti_boxes_overlap(msti_box a, msti_box b) {
    return a.min.x < b.max.x && b.min.x < a.max.x && a.min.y < b.max.y && b.min.y < a.max.y;
}

#define MSTI_EMPTY_BOX ((msti_box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})

/* A NaN in `other` compares false, and so has no effect. */
static inline msti_box msti_extend_box(msti_box box, msti_box other) {
    return (msti_box){{MSTI_MIN(other.min.x, box.min.x), MSTI_MIN(other.min.y, box.min.y)},
                      {MSTI_MAX(other.max.x, box.max.x), MSTI_MAX(other.max.y, box.max.y)}};
}

static inline void msti_draw_line(msti_canvas *canvas, msti_point start, msti_point end,
                                  msti_color color, double line_width) {
    msti_add_polyline(canvas, (msti_point[]){start, end}, 2);
    msti_paint_path(canvas, color, line_width);
}

static inline void msti_draw_circle(msti_canvas *canvas, msti_point center, double radius,
                                    msti_color color, double line_width) {
    msti_add_rounded_box(canvas, msti_make_box(center, 2 * radius, 2 * radius), radius);
    msti_paint_path(canvas, color, line_width);
}
