#include "tests/support/sample.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/check.h"

typedef struct {
    sample *graph;
    sample_spec spec;
    FILE *stream;
    size_t valid_count; /* the number of entries before the next corrupt one */
} sample_writer;

static bool should_vary(const sample_writer *writer) {
    return writer->spec.variation_period && get_random_below(writer->spec.variation_period) == 0;
}

static bool has_weights(const sample_writer *writer) {
    return writer->spec.weights != NO_WEIGHTS;
}

/* ---- Syntax variations ---- */

static void write_whitespace(sample_writer *writer) {
    static const char *const variants[] = {"\t", "  ", " \t ", "\t\t"};
    fputs(should_vary(writer) ? variants[get_random_below(MSTI_LENGTH(variants))] : " ",
          writer->stream);
}

static void write_separator(sample_writer *writer) {
    sample_format format = writer->spec.format;
    if (!is_edge_list(format) || format == WHITESPACE_LIST)
        write_whitespace(writer);
    else
        fprintf(writer->stream, should_vary(writer) ? " %c " : "%c",
                format == SEMICOLON_LIST ? ';' : ',');
}

/* Comments, blank lines and indentation. */
static void write_ignored_lines(sample_writer *writer) {
    sample_format format = writer->spec.format;
    const char *comment_start = format <= DIMACS_EDGES ? "c " : is_edge_list(format) ? "#" : "%";
    if (should_vary(writer))
        fprintf(writer->stream, "%s1 2 \"3,;\xff\xc3\xa9%c\n", comment_start, 0);
    if (should_vary(writer) && format != METIS)
        fputs(get_random_below(2) ? "\n" : " \t\r\n", writer->stream);
    if (should_vary(writer)) write_whitespace(writer);
}

static void write_line_end(sample_writer *writer) {
    if (should_vary(writer)) write_whitespace(writer);
    fputs(should_vary(writer) ? "\r\n" : "\n", writer->stream);
    write_ignored_lines(writer);
}

/* In an edge list, a leading zero or a sign makes an id a name. */
static void write_number(sample_writer *writer, const char *text, bool is_id) {
    bool is_list = is_edge_list(writer->spec.format);
    bool is_quoted = is_list && should_vary(writer);
    const char *prefix = *text == '-' || (is_list && is_id) || !should_vary(writer) ? ""
                         : is_list || get_random_below(2)                           ? "+"
                                                                                    : "00";
    fprintf(writer->stream, is_quoted ? "\"%s%s\"" : "%s%s", prefix, text);
}

static void write_uint64(sample_writer *writer, uint64_t value) {
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64, value);
    write_number(writer, text, true);
}

static void write_weight(sample_writer *writer, msti_weight_bits weight) {
    char text[64];
    if (writer->spec.weights != REAL_WEIGHTS) {
        snprintf(text, sizeof text, "%" PRId64, (int64_t)weight);
    } else {
        snprintf(text, sizeof text, should_vary(writer) ? "%.16E" : "%.17g",
                 msti_bits_to_double(weight));
        char *exponent = strchr(text, 'E');
        char *point = strchr(text, '.');
        if (exponent && should_vary(writer)) *exponent = 'D';
        if (point && writer->spec.format == SEMICOLON_LIST) *point = ',';
    }
    write_number(writer, text, false);
}

/* Must directly follow the final number of an entry. */
static void maybe_corrupt_entry(sample_writer *writer) {
    if (!writer->spec.is_corrupt || writer->valid_count-- > 0) return;
    writer->valid_count = get_random_below(writer->spec.entry_count);
    /* A corrupt id would be a name, so an unweighted list gets an extra field instead. */
    if (is_edge_list(writer->spec.format) && !has_weights(writer)) write_separator(writer);
    fputc('?', writer->stream);
    fflush(writer->stream);
    sample *graph = writer->graph;
    if (graph->first_error_line) return;
    graph->first_error_line = 1;
    for (size_t i = 0; i < graph->size; i++)
        graph->first_error_line += graph->bytes[i] == '\n';
}

/* ---- Formats ---- */

static void write_entry_lines(sample_writer *writer, const char *tag) {
    for (size_t i = 0; i < writer->spec.entry_count; i++) {
        mst_edge entry = writer->graph->entries[i];
        if (tag) {
            fputc(tag[should_vary(writer)], writer->stream);
            write_whitespace(writer);
        }
        write_uint64(writer, entry.u);
        write_separator(writer);
        write_uint64(writer, entry.v);
        if (has_weights(writer)) {
            write_separator(writer);
            write_weight(writer, entry.weight.bits);
        }
        maybe_corrupt_entry(writer);
        if (writer->spec.format == MULTILINE_LIST)
            fputs(should_vary(writer) ? ",\"a \"\"b\"\"\n1,2,3\n1,2,3,4\n# c,\"" : ",7",
                  writer->stream);
        write_line_end(writer);
    }
}

static void write_dimacs(sample_writer *writer) {
    bool is_edge_problem = writer->spec.format == DIMACS_EDGES;
    const char *problem = is_edge_problem ? "edge" : has_weights(writer) ? "sp" : "tw";
    write_ignored_lines(writer);
    fprintf(writer->stream, "%c %s %zu %zu", should_vary(writer) ? 'P' : 'p', problem,
            writer->spec.vertex_count, writer->spec.entry_count);
    write_line_end(writer);
    write_entry_lines(writer, is_edge_problem ? "eE" : has_weights(writer) ? "aA" : nullptr);
}

static void write_edge_list(sample_writer *writer) {
    static const char *const names[] = {"source", "To", "WEIGHT"};
    write_ignored_lines(writer);
    /* A first row that is corrupt, or resembles counts, needs a header above it. */
    mst_edge first = writer->graph->entries[0];
    size_t count = writer->spec.entry_count - 1;
    bool is_multiline = writer->spec.format == MULTILINE_LIST;
    if (writer->spec.is_corrupt || is_multiline || first.u == first.v || first.v == count ||
        2 * first.v == count || get_random_below(2)) {
        for (size_t i = 0; i < 2U + has_weights(writer); i++) {
            if (i > 0) write_separator(writer);
            fputs(names[i], writer->stream);
        }
        if (is_multiline) fputs(",label", writer->stream);
        write_line_end(writer);
    }
    write_entry_lines(writer, nullptr);
}

static void write_banner_and_size(sample_writer *writer, const char *storage) {
    static const char *const fields[] = {"pattern", "integer", "real"};
    fprintf(writer->stream, "%%%%MatrixMarket %s %s %s general",
            should_vary(writer) ? "MATRIX" : "matrix", storage, fields[writer->spec.weights]);
    write_line_end(writer);
    fprintf(writer->stream, "%zu %zu", writer->spec.vertex_count, writer->spec.vertex_count);
}

static void write_coordinates(sample_writer *writer) {
    write_banner_and_size(writer, "coordinate");
    fprintf(writer->stream, " %zu", writer->spec.entry_count);
    write_line_end(writer);
    write_entry_lines(writer, nullptr);
}

/* An array has one weight for each pair, so all duplicates take that of the final entry. */
static void write_array(sample_writer *writer) {
    size_t size = writer->spec.vertex_count;
    msti_weight_bits *cells = alloc_or_fail(size * size, sizeof *cells);
    for (size_t i = writer->spec.entry_count; i-- > 0;) {
        mst_edge *entry = &writer->graph->entries[i];
        msti_weight_bits *cell = &cells[(entry->v - 1) * size + entry->u - 1];
        entry->weight.bits = *cell = *cell ? *cell : entry->weight.bits;
    }
    write_banner_and_size(writer, "array");
    write_line_end(writer);
    if (writer->valid_count >= size * size) writer->valid_count = 0;
    for (size_t i = 0; i < size * size; i++) {
        write_weight(writer, cells[i]);
        maybe_corrupt_entry(writer);
        (should_vary(writer) ? write_whitespace : write_line_end)(writer);
    }
    free(cells);
}

static void write_neighbor(sample_writer *writer, uint64_t id, msti_weight_bits weight) {
    write_uint64(writer, id);
    if (has_weights(writer)) {
        write_whitespace(writer);
        write_weight(writer, weight);
    }
    maybe_corrupt_entry(writer);
    write_whitespace(writer);
}

static void write_metis(sample_writer *writer) {
    size_t vertex_weight_count = get_random_below(3);
    write_ignored_lines(writer);
    fprintf(writer->stream, "%zu %zu %d%d", writer->spec.vertex_count, writer->spec.entry_count,
            vertex_weight_count > 0, has_weights(writer));
    if (vertex_weight_count > 1) fprintf(writer->stream, " %zu", vertex_weight_count);
    write_line_end(writer);
    for (uint64_t id = 1; id <= writer->spec.vertex_count; id++) {
        for (size_t i = 0; i < vertex_weight_count; i++)
            fprintf(writer->stream, "%" PRIu64 " ", get_random_below(1000));
        for (size_t i = 0; i < writer->spec.entry_count; i++) {
            mst_edge entry = writer->graph->entries[i];
            if (entry.u == id) write_neighbor(writer, entry.v, entry.weight.bits);
            if (entry.v == id) write_neighbor(writer, entry.u, entry.weight.bits);
        }
        write_line_end(writer);
    }
}

static void write_word(sample_writer *writer, uint64_t word, size_t width) {
    fwrite(&word, width, 1, writer->stream);
}

static int compare_sources(const void *a, const void *b) {
    return (int)((const mst_edge *)a)->u - (int)((const mst_edge *)b)->u;
}

static void write_binary(sample_writer *writer) {
    bool is_galois = writer->spec.format == GALOIS;
    size_t width = is_galois ? 8 : 4;
    size_t count = writer->spec.entry_count;
    mst_edge *entries = writer->graph->entries;
    qsort(entries, count, sizeof *entries, compare_sources);
    if (is_galois) write_word(writer, 1, width);
    if (is_galois) write_word(writer, has_weights(writer) ? width : 0, width);
    write_word(writer, writer->spec.vertex_count, width);
    write_word(writer, count, width);
    if (!is_galois) write_word(writer, 0, width);
    for (size_t row = 0, end = 0; row < writer->spec.vertex_count; row++) {
        while (end < count && entries[end].u == row)
            end++;
        write_word(writer, end, width);
    }
    for (size_t i = 0; i < count; i++)
        write_word(writer, entries[i].v, 4);
    if (is_galois && count % 2) write_word(writer, 0, 4);
    for (size_t i = 0; has_weights(writer) && i < count; i++)
        write_word(writer, entries[i].weight.bits, width);
}

/* ---- Graphs ---- */

static msti_weight_bits make_random_weight(const sample_spec *spec, bool is_last) {
    if (spec->weights == NO_WEIGHTS) return 1;
    int64_t bound = (int64_t)1 << get_random_below(spec->format == ECL ? 31 : 45);
    int64_t integer = (int64_t)get_random_below(2 * (uint64_t)bound) - bound;
    if (integer == 0 && spec->format == MATRIX_ARRAY) integer = 1;
    if (spec->weights == INTEGER_WEIGHTS) return (msti_weight_bits)integer;
    /* Most reals are integral, so that the reader switches to reals late. */
    return msti_double_to_bits((double)integer +
                               (is_last || get_random_below(20) == 0 ? 1.0 / 3 : 0));
}

static mst_edge *make_random_entries(const sample_spec *spec, uint64_t id_stride) {
    uint64_t first_id = spec->format < ECL;
    mst_edge *entries = alloc_or_fail(spec->entry_count, sizeof *entries);
    for (size_t i = 0; i < spec->entry_count; i++) {
        mst_edge *entry = &entries[i];
        bool is_last = i + 1 == spec->entry_count;
        entry->u = id_stride * (first_id + get_random_below(spec->vertex_count));
        entry->v = id_stride * (first_id + get_random_below(spec->vertex_count));
        entry->weight.bits = make_random_weight(spec, is_last);
        if (i > 0 && !is_last &&
            get_random_below(4) == 0) /* the reverse arc, as in road networks */
            *entry = (mst_edge){entry[-1].v, entry[-1].u, entry[-1].weight};
    }
    return entries;
}

sample make_sample(sample_spec spec) {
    static void (*const writers[SAMPLE_FORMAT_COUNT])(sample_writer *) = {
        write_dimacs,    write_dimacs,    write_coordinates, write_edge_list,
        write_edge_list, write_edge_list, write_metis,       write_array,
        write_edge_list, write_binary,    write_binary};
    if (spec.format >= ECL ? spec.weights == REAL_WEIGHTS
                           : spec.format == MATRIX_ARRAY && spec.weights == NO_WEIGHTS)
        spec.weights = INTEGER_WEIGHTS;
    uint64_t id_stride =
        is_edge_list(spec.format) ? 1 + (get_random_bits() >> (20 + get_random_below(44))) : 1;
    sample graph = {
        .spec = spec, .entries = make_random_entries(&spec, id_stride), .id_stride = id_stride};
    if (spec.format == METIS) graph.format_option = "metis";
    if (spec.format == ECL) graph.format_option = "egr";
    sample_writer writer = {&graph, spec, open_memstream(&graph.bytes, &graph.size),
                            get_random_below(spec.entry_count)};
    CHECK(writer.stream);
    bool is_text = spec.format < ECL;
    if (is_text && should_vary(&writer)) fputs("\xef\xbb\xbf", writer.stream);
    writers[spec.format](&writer);
    CHECK(fclose(writer.stream) == 0);
    if (is_text && graph.bytes[graph.size - 1] == '\n' && should_vary(&writer)) graph.size--;
    return graph;
}

void free_sample(sample *graph) {
    free(graph->entries);
    free(graph->bytes);
}
