/* The formats of the DIMACS and PACE challenges: a problem line, then a line for each edge. */
#include <ctype.h>

#include "io/formats/format.h"
#include "io/parse/fields.h"
#include "io/parse/text.h"
#include "io/stream/container.h"

#define COMMENT_CHARS "cC#%"
#define VERTEX_TAGS "ndvxfNDVXF"
#define ARC_PROBLEMS "sp max"
#define EDGE_PROBLEMS "edge edges col band"
#define PACE_PROBLEMS "tw td tdp tww cep ds"

/* A table's header may also start with c, p or a, so only the lines after the comments decide. */
static msti_match probe_dimacs(const msti_probe *probe, bool is_named) {
    bool has_extension = msti_has_input_extension(probe->path, "gr col clq max");
    msti_span rest = probe->text;
    msti_span line = msti_next_line(&rest, COMMENT_CHARS);
    if (msti_is_empty(rest) && !probe->is_complete) { /* the comments fill the probe */
        line = probe->first_line;
        return msti_is_one_of(msti_next_token(&line), "c") ? MSTI_MATCH_SIGNATURE : MSTI_MATCH_NONE;
    }
    msti_span tag = msti_next_token(&line);
    msti_span second = msti_next_token(&line);
    bool is_dimacs = msti_is_number(msti_next_token(&line));
    if (!msti_is_one_of(tag, "p")) {
        /* The problem line is missing, unless these letters are the names of vertices. */
        msti_span next_line = msti_next_line(&rest, COMMENT_CHARS);
        is_dimacs &=
            msti_is_one_of(tag, "a e n") && msti_is_number(second) &&
            (has_extension || !msti_is_empty(msti_trim_span(line))) &&
            (msti_is_empty(next_line) || msti_is_one_of(msti_next_token(&next_line), "a e n p"));
        return is_dimacs ? MSTI_MATCH_HEURISTIC : MSTI_MATCH_NONE;
    }
    if (msti_is_one_of(second, "aux")) return MSTI_MATCH_AUXILIARY;
    /* An unknown problem type has two counts, where an edge from a vertex p has one weight. */
    is_dimacs &= msti_is_number(msti_next_token(&line));
    is_dimacs |= msti_is_one_of(second, ARC_PROBLEMS " " EDGE_PROBLEMS " " PACE_PROBLEMS);
    return is_dimacs ? MSTI_MATCH_SIGNATURE : MSTI_MATCH_NONE;
}

static msti_span get_token(msti_span line, size_t index) {
    while (index-- > 0)
        msti_next_token(&line);
    return msti_next_token(&line);
}

static bool parse_line(msti_chunk *chunk, msti_span line) {
    const msti_layout *layout = chunk->layout;
    char tag = layout->syntax.tag;
    line = msti_trim_span(line);
    if (msti_starts_with_any(line, COMMENT_CHARS)) return true;
    if (!tag && !isalpha((unsigned char)*line.begin)) return msti_parse_entry(chunk, line);
    msti_span fields = line;
    msti_span first = msti_next_token(&fields);
    if (msti_get_span_length(first) == 1) {
        if (msti_starts_with_any(first, VERTEX_TAGS)) return true;
        if (msti_is_one_of(first, "p"))
            return msti_set_chunk_error(chunk, 0, "a second problem line; a file has one graph");
        if (tag && tolower((unsigned char)*first.begin) == tag) {
            if (tag == 'e' && !layout->is_weight_optional &&
                layout->is_weighted == msti_is_empty(get_token(fields, 2)) &&
                (layout->is_weighted || msti_is_number(get_token(fields, 2))))
                return msti_set_chunk_error(chunk, MST_HINT_UNWEIGHTED,
                                            "this edge has %s weight, unlike the first",
                                            layout->is_weighted ? "no" : "a");
            return msti_parse_entry(chunk, fields);
        }
    }
    const char *expected = tag == 'a' ? "a U V WEIGHT" : tag == 'e' ? "e U V" : "U V";
    return msti_set_chunk_error(chunk, 0, "expected '%s', found '%.*s'", expected,
                                MSTI_SPAN_EXCERPT(line));
}

/* Sets `tag` to the letter that starts the edge lines of `problem`, or to 0. */
static bool parse_problem(msti_reader *reader, msti_span problem, char *tag) {
    *tag = (char)(msti_is_one_of(problem, ARC_PROBLEMS)    ? 'a'
                  : msti_is_one_of(problem, EDGE_PROBLEMS) ? 'e'
                                                           : 0);
    if (*tag || msti_is_one_of(problem, PACE_PROBLEMS)) return true;
    if (msti_is_one_of(problem, "aux"))
        return msti_set_file_error(reader, 0,
                                   "this is a DIMACS coordinates or query file, not a graph; use "
                                   "the matching .gr file");
    if (msti_is_one_of(problem, "min"))
        return msti_set_line_error(&reader->cursor, 0,
                                   "'p min' arcs have bounds and a cost, not a single weight; "
                                   "write them as an edge list");
    return msti_set_line_error(&reader->cursor, 0,
                               "'p %.*s' is not a supported problem type; if its lines are edges, "
                               "change it to 'p tw', 'p edge' or 'p sp'",
                               MSTI_SPAN_EXCERPT(problem));
}

static bool read_dimacs(msti_reader *reader) {
    msti_cursor *cursor = &reader->cursor;
    msti_layout *layout = &reader->layout;
    msti_span line;
    if (!msti_peek_line(cursor, COMMENT_CHARS, &line)) return false;
    if (!msti_is_one_of(msti_next_token(&line), "p"))
        return msti_set_line_error(cursor, 0,
                                   "no problem line ('p sp VERTICES ARCS') precedes the edges");
    char tag = 0;
    if (!parse_problem(reader, msti_next_token(&line), &tag)) return false;
    uint64_t vertex_count = 0;
    uint64_t entry_count = 0;
    if (!msti_parse_uint64(msti_next_token(&line), &vertex_count) || vertex_count > INT64_MAX ||
        !msti_parse_uint64(msti_next_token(&line), &entry_count))
        return msti_set_line_error(cursor, 0,
                                   "the problem line needs the numbers of vertices and edges");
    msti_skip_line(cursor);

    /* The first edge of a 'p edge' file decides whether all have weights. */
    if (!msti_peek_line(cursor, COMMENT_CHARS VERTEX_TAGS, &line)) return false;
    msti_span first_weight = get_token(line, 3);
    layout->is_weighted = tag == 'a' || (tag == 'e' && !msti_is_empty(first_weight));
    msti_declare_graph(reader, vertex_count, entry_count, tag);
    if (tag == 'e' && reader->options->user.unweighted)
        layout->is_weighted = layout->is_weight_optional = true;
    layout->may_declare_double_count = tag == 'e';
    layout->has_fast_path = true;
    layout->parse_line = parse_line;
    return msti_parse_text(reader);
}

const msti_format msti_dimacs_format = {
    .name = "dimacs", .probe = probe_dimacs, .read = read_dimacs};
