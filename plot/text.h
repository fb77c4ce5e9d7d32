/* The text of pictures: labels that are safe to draw, and the heading. */
#pragma once

#include "graph/names.h"
#include "plot/canvas.h"

/* In points. */
enum { MSTI_MARGIN = 28, MSTI_CONTENT_WIDTH = 800, MSTI_HEADING_HEIGHT = 84, MSTI_LABEL_SIZE = 12 };
enum { MSTI_MAX_LABEL_CHARACTERS = 120 };

/* Valid UTF-8 without control characters. */
typedef struct {
    char text[4 * MSTI_MAX_LABEL_CHARACTERS + 1];
} msti_label;

/* Replaces the middle of `text` by an ellipsis if it has more than `max_characters`. */
msti_label msti_make_label(msti_span text, size_t max_characters);
/* `names` may be null. */
msti_label msti_make_vertex_label(const mst_names *names, uint64_t id, size_t max_characters);
/* An integer of up to 7 digits is exact; other values have 4 significant digits. */
msti_label msti_make_weight_label(long double weight);
[[gnu::format(printf, 1, 2)]] msti_label msti_format_label(const char *format, ...);

static inline const char *msti_get_plural_suffix(uint64_t count) {
    return count == 1 ? "" : "s";
}

static inline msti_text_style msti_get_label_style(msti_alignment alignment) {
    return (msti_text_style){
        .size = MSTI_LABEL_SIZE, .color = MSTI_COLOR_LABEL, .alignment = alignment};
}

typedef struct {
    msti_label title;
    msti_label subtitle;
} msti_heading;

/* Draws within the margins of a page that is `page_width` wide. */
void msti_draw_heading(msti_canvas *canvas, const msti_heading *heading, double page_width);
