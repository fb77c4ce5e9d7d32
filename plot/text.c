#include "plot/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/utf8.h"

/* Cairo rejects the noncharacters of Unicode. */
static bool is_drawable(uint32_t code_point) {
    return !msti_is_control(code_point) && (code_point & 0xfffe) != 0xfffe &&
           (code_point < 0xfdd0 || code_point > 0xfdef);
}

/* Removes the first character of `text`, and returns it, or "?" if it cannot be drawn. */
static msti_span consume_character(msti_span *text) {
    uint32_t code_point = 0;
    size_t length = msti_decode_utf8(text->begin, &code_point);
    msti_span character = {text->begin, text->begin + MSTI_MAX(length, 1)};
    text->begin = character.end;
    return length && is_drawable(code_point) ? character : msti_make_span("?");
}

msti_label msti_make_label(msti_span text, size_t max_characters) {
    size_t count = 0;
    for (msti_span rest = text; !msti_is_empty(rest); count++)
        consume_character(&rest);
    size_t head_count = count > max_characters ? max_characters / 2 : count;
    size_t tail_count = (max_characters - 1) / 2;
    msti_label label = {};
    char *cursor = label.text;
    for (size_t i = 0; i < count; i++) {
        msti_span character = consume_character(&text);
        if (i == head_count) character = msti_make_span("\u2026");
        if (i <= head_count || i >= count - tail_count)
            cursor = mempcpy(cursor, character.begin, msti_get_span_length(character));
    }
    return label;
}

msti_label msti_make_vertex_label(const mst_names *names, uint64_t id, size_t max_characters) {
    return names ? msti_make_label(msti_get_name(names, id), max_characters)
                 : msti_format_label("%" PRIu64, id);
}

msti_label msti_make_weight_label(long double weight) {
    return fabsl(weight) >= 1000 && fabsl(weight) < 1e7L ? msti_format_label("%.0Lf", weight)
                                                         : msti_format_label("%.4Lg", weight);
}

msti_label msti_format_label(const char *format, ...) {
    msti_label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

/* Reduces the font size if the text would not fit between the margins. */
static void draw_heading_line(msti_canvas *canvas, const char *text, double y, double page_width,
                              msti_text_style style) {
    double max_width = page_width - 2 * MSTI_MARGIN;
    style.size *= max_width / fmax(msti_measure_text(canvas, text, style), max_width);
    msti_draw_text(canvas, text, (msti_point){MSTI_MARGIN, y}, style);
}

void msti_draw_heading(msti_canvas *canvas, const msti_heading *heading, double page_width) {
    draw_heading_line(canvas, heading->title.text, MSTI_MARGIN + 6, page_width,
                      (msti_text_style){.size = 20, .color = MSTI_COLOR_TITLE, .is_bold = true});
    draw_heading_line(canvas, heading->subtitle.text, MSTI_MARGIN + 31, page_width,
                      msti_get_label_style(MSTI_ALIGN_LEFT));
}
