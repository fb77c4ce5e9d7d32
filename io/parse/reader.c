#include "io/parse/reader.h"

#include <stdarg.h>
#include <stdio.h>

void msti_clear_file_info(msti_file_info *info) {
    msti_free_vertex_data(&info->vertex_data);
    msti_free_interner(info->interner);
    *info = (msti_file_info){};
}

void msti_add_warning(msti_file_info *info, unsigned hints, const char *format, ...) {
    if (info->warning_count == MSTI_MAX_WARNINGS) return;
    info->warning_hints[info->warning_count] = hints;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(info->warnings[info->warning_count++], MSTI_WARNING_BYTES, format, arguments);
    va_end(arguments);
}

void msti_declare_graph(msti_reader *reader, uint64_t vertex_count, uint64_t entry_count,
                        char tag) {
    msti_layout *layout = &reader->layout;
    reader->info->vertices = (msti_vertex_set){true, 1, vertex_count, 0};
    layout->row_count = layout->column_count = vertex_count;
    layout->has_declared_count = true;
    layout->declared_count = entry_count;
    layout->syntax = (msti_line_syntax){.tag = tag,
                                        .separator = ' ',
                                        .other_separator = '\t',
                                        .has_weight = layout->is_weighted,
                                        .is_real = layout->is_real,
                                        .min_id = 1,
                                        .max_id = vertex_count};
}
