/* The functions of Cairo that the canvas calls. The library is loaded on first use, so that no
 * other command depends on it or waits for it. */
#pragma once

#include "core/error.h"

#if MSTI_HAVE_CAIRO
#include <cairo-pdf.h>
#include <cairo-svg.h>

/* clang-format off */
#define MSTI_CAIRO_FUNCTIONS(X)                                                                    \
    X(create) X(destroy) X(status) X(status_to_string) X(save) X(restore) X(scale) X(paint)        \
    X(image_surface_create) X(image_surface_create_for_data) X(svg_surface_create_for_stream)      \
    X(pdf_surface_create_for_stream) X(pdf_surface_set_metadata) X(surface_write_to_png_stream)    \
    X(surface_finish) X(surface_status) X(surface_destroy) X(set_source_rgb) X(set_source_surface) \
    X(set_line_width) X(set_line_cap) X(set_line_join) X(new_path) X(new_sub_path) X(move_to)      \
    X(line_to) X(arc) X(close_path) X(stroke) X(fill) X(translate) X(select_font_face)             \
    X(set_font_size) X(set_font_options) X(font_options_create) X(font_options_destroy)            \
    X(font_options_set_hint_metrics) X(font_options_set_hint_style) X(font_options_set_antialias)  \
    X(text_extents) X(show_text)
/* clang-format on */

#define MSTI_DECLARE_CAIRO_FUNCTION(name) typeof(cairo_##name) *name;

typedef struct {
    MSTI_CAIRO_FUNCTIONS(MSTI_DECLARE_CAIRO_FUNCTION)
} msti_cairo_functions;

/* Valid after msti_load_cairo has succeeded. */
extern msti_cairo_functions msti_cairo;
#endif

/* If Cairo is missing, the error names the package. */
bool msti_load_cairo(msti_error *error);
