/* The functions of msti_host_parser, for the instruction set of the including file. */
#pragma once

#include "io/parse/fast_path.h"
#include "io/parse/host_parser.h"
#include "io/parse/naming.h"

/* Counts `count` lines whose entries have been stored after those of the chunk's batch. */
static inline void add_lines(msti_chunk *chunk, size_t count, uint64_t max_id) {
    chunk->batch.max_id = MSTI_MAX(chunk->batch.max_id, max_id);
    chunk->batch.count += count;
    chunk->stats.line_count += count;
}

static inline bool has_plain_columns(const msti_line_syntax *syntax) {
    return memcmp(&syntax->columns, &(msti_column_order){}, sizeof syntax->columns) == 0 &&
           syntax->id_spellings[0] == MSTI_PLAIN_ID && syntax->id_spellings[1] == MSTI_PLAIN_ID;
}

MSTI_HD bool is_declined_name(const msti_layout *layout, msti_span name) {
    msti_span declined = layout->declined_name;
    return msti_get_span_length(name) == msti_get_span_length(declined) &&
           name.end[-1] == declined.end[-1] && msti_compare_names(name, declined) == 0;
}

MSTI_HD bool enqueue_names(msti_chunk *chunk, const msti_name_text names[2], mst_edge *entry) {
    msti_span u = {names[0].begin, names[0].end};
    msti_span v = {names[1].begin, names[1].end};
    if (!chunk->is_ascii && (msti_validate_name(u) || msti_validate_name(v))) return false;
    if (MSTI_UNLIKELY(msti_may_be_missing_name(u) || msti_may_be_missing_name(v) ||
                      is_declined_name(chunk->layout, v)))
        return false;
    msti_enqueue_name(chunk->names, u, &entry->u);
    msti_enqueue_name(chunk->names, v, &entry->v);
    return true;
}

/* Constant flags remove their checks from the loop. */
MSTI_HD const char *run_fast_path(msti_chunk *chunk, const char *text, const char *end,
                                  bool as_real, bool is_plain, bool has_names) {
    msti_line_syntax syntax = chunk->layout->syntax;
    if (is_plain) {
        syntax.columns = (msti_column_order){};
        syntax.id_spellings[0] = syntax.id_spellings[1] = MSTI_PLAIN_ID;
    }
    mst_edge *first = chunk->batch.entries + chunk->batch.count;
    mst_edge *next = first;
    uint64_t max_id = 0;
    while (text < end) {
        mst_edge entry;
        msti_weight_form form = MSTI_FORM_INTEGER;
        msti_name_text names[2] = {};
        const char *newline =
            msti_scan_line(text, &syntax, as_real, &entry, &form, has_names ? names : nullptr);
        if (!newline) break;
        *next = entry;
        if (has_names && !enqueue_names(chunk, names, next)) break;
        /* The slow path has marked the real weight that made the batch real. */
        if (syntax.may_group_digits && form != MSTI_FORM_INTEGER && chunk->layout->form_marks[form])
            msti_set_mark_at(chunk, chunk->layout->form_marks[form],
                             chunk->stats.line_count + (size_t)(next - first) + 1);
        max_id = MSTI_MAX(max_id, MSTI_MAX(entry.u, entry.v));
        next++;
        text = newline + 1;
    }
    add_lines(chunk, (size_t)(next - first), max_id);
    return text;
}

static const char *parse_fast_lines(msti_chunk *chunk, const char *text, const char *end) {
    bool as_real = chunk->batch.is_real;
    if (!has_plain_columns(&chunk->layout->syntax))
        return run_fast_path(chunk, text, end, as_real, false, false);
    return as_real ? run_fast_path(chunk, text, end, true, true, false)
                   : run_fast_path(chunk, text, end, false, true, false);
}

static const char *parse_named_lines(msti_chunk *chunk, const char *text, const char *end) {
    bool as_real = chunk->batch.is_real;
    return has_plain_columns(&chunk->layout->syntax)
               ? run_fast_path(chunk, text, end, as_real, true, true)
               : run_fast_path(chunk, text, end, as_real, false, true);
}

static const char *find_irregular_quote(msti_span text, char separator) {
    msti_delimiter_masks masks = msti_make_initial_masks();
    for (const char *block = text.begin; block < text.end; block += MSTI_BLOCK_BYTES) {
        masks = msti_find_delimiters(block, separator, masks);
        if (masks.irregular)
            return MSTI_MIN(block + msti_count_trailing_zeros(masks.irregular), text.end);
    }
    return text.end;
}
