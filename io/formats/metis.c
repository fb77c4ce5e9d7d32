/* METIS graphs: a line for each vertex, with its neighbors. A blank line is an isolated vertex. */
#include "io/formats/format.h"
#include "io/parse/text.h"
#include "io/parse/tokens.h"

/* In METIS, FMT 100 starts each line with a vertex size. The 10th DIMACS challenge uses it for
 * multigraphs. The two interpretations never give the same number of entries. */
enum { SIZES_OR_MULTIGRAPH = 100 };

static bool consume_neighbor(msti_tokenizer *tokenizer, msti_chunk *chunk, uint64_t *id) {
    const msti_layout *layout = chunk->layout;
    const char *end = msti_scan_uint64(tokenizer->next, id);
    bool is_integer = end && msti_is_token_end(*end);
    if (MSTI_UNLIKELY(!is_integer || *id - layout->syntax.min_id >= layout->row_count)) {
        if (is_integer && *id == 0) msti_set_mark(chunk, MSTI_MARK_ZERO_ID);
        if (is_integer && *id > layout->row_count)
            return msti_set_chunk_error(chunk, MST_HINT_FORMAT_EDGELIST,
                                        "vertex %" PRIu64 " is outside 1..%" PRIu64
                                        ", which the METIS header declares",
                                        *id, layout->row_count);
        return msti_parse_id(chunk, msti_consume_token(tokenizer), layout->syntax.min_id,
                             layout->syntax.max_id, id);
    }
    tokenizer->next = end;
    return true;
}

/* A chunk is either whole lines, of which the first may have started earlier, or part of a line. */
static msti_position measure_chunk(const msti_chunk *chunk) {
    msti_position step = {};
    msti_tokenizer tokenizer = msti_make_tokenizer(chunk);
    bool has_whole_lines = chunk->text.end[-1] == '\n';
    msti_span last_token = {};
    for (msti_token_kind kind; (kind = msti_find_token(&tokenizer)) != MSTI_CHUNK_END;) {
        step.record += kind == MSTI_LINE_END;
        if (kind != MSTI_TOKEN) continue;
        if (has_whole_lines) {
            tokenizer.next = msti_find_char((msti_span){tokenizer.next, tokenizer.end}, '\n');
        } else {
            last_token = msti_consume_token(&tokenizer);
            step.field++;
        }
    }
    if (step.field) {
        msti_chunk discarded = {}; /* parse_chunk reports an invalid neighbor */
        msti_parse_id(&discarded, last_token, 0, UINT64_MAX, &step.last_value);
    }
    return step;
}

static bool parse_chunk(msti_chunk *chunk) {
    const msti_layout *layout = chunk->layout;
    uint64_t vertex_field_count = *(const uint64_t *)layout->format_state;
    uint64_t field = chunk->position.field;
    mst_edge entry = {
        chunk->position.record + layout->syntax.min_id, chunk->position.last_value, {.bits = 1}};
    msti_tokenizer tokenizer = msti_make_tokenizer(chunk);
    for (msti_token_kind kind; (kind = msti_find_token(&tokenizer)) != MSTI_CHUNK_END;) {
        bool expects_weight =
            layout->is_weighted && field > vertex_field_count && (field - vertex_field_count) % 2;
        if (kind != MSTI_TOKEN) {
            if (expects_weight)
                return msti_set_chunk_error(chunk, 0, "the last neighbor has no weight");
            entry.u += kind == MSTI_LINE_END;
            field = 0;
            chunk->stats.line_count++;
        } else if (entry.u > layout->syntax.max_id) {
            return msti_set_chunk_error(chunk, MST_HINT_FORMAT_EDGELIST,
                                        "more lines than the header's %" PRIu64 " vertices",
                                        layout->row_count);
        } else if (field++ < vertex_field_count) {
            msti_consume_token(&tokenizer);
        } else if (expects_weight ? msti_consume_weight(&tokenizer, chunk, &entry.weight.bits)
                                  : consume_neighbor(&tokenizer, chunk, &entry.v)) {
            if (expects_weight == layout->is_weighted) msti_add_entry(chunk, entry);
        } else {
            return false;
        }
    }
    return true;
}

static msti_match probe_metis(const msti_probe *probe, bool is_named) {
    return is_named ? MSTI_MATCH_EXTENSION : MSTI_MATCH_NONE;
}

static bool read_metis(msti_reader *reader) {
    msti_layout *layout = &reader->layout;
    msti_span line;
    if (!msti_peek_line(&reader->cursor, "%#", &line)) return false;
    enum { VERTEX_COUNT, EDGE_COUNT, FMT, NCON, MAX_FIELDS };
    uint64_t header[MAX_FIELDS] = {};
    size_t field_count = msti_count_tokens(line);
    bool is_valid = field_count >= 2 && field_count <= MAX_FIELDS;
    for (size_t i = 0; is_valid && i < field_count; i++)
        is_valid = msti_parse_uint64(msti_next_token(&line), &header[i]) && header[i] <= INT64_MAX;
    uint64_t flags = header[FMT]; /* three decimal digits: sizes, vertex weights, edge weights */
    if (!is_valid || flags > 111 || flags / 10 % 10 > 1 || flags % 10 > 1)
        return msti_set_line_error(&reader->cursor, MST_HINT_FORMAT_EDGELIST,
                                   "expected the METIS header 'VERTICES EDGES [FMT [NCON]]'");
    msti_skip_line(&reader->cursor);
    bool is_multigraph = flags == SIZES_OR_MULTIGRAPH && !reader->is_retry;
    /* The fields before the first neighbor. METIS itself reads NCON 0 as 1. */
    uint64_t vertex_field_count =
        is_multigraph ? 0 : flags / 100 + flags / 10 % 10 * MSTI_MAX(header[NCON], 1);
    *layout = (msti_layout){.measure_chunk = measure_chunk,
                            .parse_chunk = parse_chunk,
                            .format_state = &vertex_field_count,
                            .is_weighted = flags % 10,
                            .may_declare_double_count = is_multigraph};
    msti_declare_graph(reader, header[VERTEX_COUNT], 2 * header[EDGE_COUNT], 0);
    if (reader->is_retry && flags != SIZES_OR_MULTIGRAPH) {
        reader->info->vertices.first_id = layout->syntax.min_id = 0;
        layout->syntax.max_id--;
        msti_add_warning(reader->info, 0, "the ids count from 0, not from 1");
    }
    bool ok = msti_parse_text(reader);
    /* A line's own vertex is implicit, so a late id 0 changes every earlier entry. */
    reader->requests_retry = is_multigraph || reader->stats.marks[MSTI_MARK_ZERO_ID];
    return ok;
}

const msti_format msti_metis_format = {
    .name = "metis", .extensions = "graph metis", .probe = probe_metis, .read = read_metis};
