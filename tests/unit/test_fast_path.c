/* The fast path's parsers, on the device under test and for each instruction set of the host. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/parse/fast_path.h"
#include "io/parse/host_parser.h"
#include "tests/support/check.h"
#include "tests/support/read_result.h"

enum { MAX_NUMBER_BYTES = 1000 };

#define PICK(choices) (choices)[get_random_below(MSTI_LENGTH(choices))]

typedef struct {
    char *bytes;
    size_t size;
    FILE *stream;
} text_file;

static void open_text(text_file *text) {
    text->stream = open_memstream(&text->bytes, &text->size);
    CHECK(text->stream);
}

/* Reads and frees `text`. */
static read_result read_text(test_fixture *fixture, text_file *text, msti_read_options options) {
    CHECK_EQUAL(fclose(text->stream), 0);
    memory_file file = make_memory_file(text->bytes, text->size);
    CHECK_AT_LEAST(file.descriptor, 0);
    static msti_gpu_parser parser;
    parser.device = &fixture->gpu_device;
    read_config config = {&fixture->host, fixture->on_gpu ? &parser : nullptr, false};
    read_result result = read_and_solve(file.path, &options, config);
    if (MSTI_HAVE_CUDA && fixture->on_gpu) msti_close_parser_streams(&parser);
    close(file.descriptor);
    free(text->bytes);
    return result;
}

/* ---- Decimals ---- */

typedef enum { PRINTED, RANDOM_DIGITS, MIDPOINT, SUBNORMAL, DECIMAL_KIND_COUNT } decimal_kind;

/* Writes a finite number of `kind` to `text`. */
static void make_decimal(decimal_kind kind, char *text) {
    uint64_t exponent = kind == SUBNORMAL     ? get_random_below(2)
                        : get_random_below(2) ? 2 + get_random_below(2043)
                                              : 1000 + get_random_below(100);
    uint64_t fraction = get_random_bits() >> (12 + get_random_below(2) * get_random_below(52));
    if (get_random_below(4) == 0) fraction ^= UINT64_MAX >> 12;
    double value = msti_bits_to_double(exponent << 52 | fraction);
    if (get_random_below(4) == 0) *text++ = '-';
    if (kind == RANDOM_DIGITS) {
        size_t length = 1 + get_random_below(24);
        size_t point = get_random_below(length + 1);
        for (size_t i = 0; i < length; i++) {
            if (i == point) *text++ = '.';
            *text++ = (char)('0' + get_random_below(10));
        }
        sprintf(text, "e%d", (int)get_random_below(630) - 350);
    } else if (kind == MIDPOINT) {
        /* A long double has the midpoint exactly; fewer digits give a number just beside it. */
        long double midpoint = ((long double)value + nextafter(value, INFINITY)) / 2;
        sprintf(text, "%.*Lg", get_random_below(8) ? 16 + (int)get_random_below(8) : 800, midpoint);
    } else {
        /* Shorter forms of large values are often exact midpoints. */
        sprintf(text, get_random_below(2) ? "%.*g" : "%.*E", 17 + (int)get_random_below(5), value);
    }
}

static void test_decimals_match_strtod(test_fixture *fixture) {
    size_t count = fixture->is_small || fixture->on_gpu ? 1000 : 50000;
    for (decimal_kind kind = 0; kind < DECIMAL_KIND_COUNT; kind++) {
        size_t accepted_count = 0;
        for (size_t i = 0; i < count; i++) {
            char text[MAX_NUMBER_BYTES] = {};
            make_decimal(kind, text);
            describe_case("%s", text);
            uint64_t bits;
            const char *integer_end;
            const char *end = msti_scan_decimal(text, '.', &bits, &integer_end);
            if (!end) continue;
            accepted_count++;
            CHECK_EQUAL(end - text, strlen(text));
            CHECK_EQUAL(bits, msti_double_to_bits(strtod(text, nullptr)));
            CHECK_EQUAL(integer_end - text, strcspn(text, ".eE"));
        }
        CHECK_AT_LEAST(accepted_count, kind == PRINTED ? count : count / 4);
    }
}

/* Small chunks, so that some are declined and others are not. */
static void test_weights_match_strtod(test_fixture *fixture) {
    size_t count = fixture->is_small ? 200 : 5000;
    double *expected = alloc_or_fail(count, sizeof *expected);
    for (decimal_kind kind = 0; kind < DECIMAL_KIND_COUNT; kind++) {
        text_file text;
        open_text(&text);
        fprintf(text.stream, "%%%%MatrixMarket matrix coordinate real general\n%zu %zu %zu\n",
                count + 1, count + 1, count);
        for (size_t i = 0; i < count; i++) {
            char number[MAX_NUMBER_BYTES];
            make_decimal(kind, number);
            expected[i] = strtod(number, nullptr);
            char *exponent = strpbrk(number, "eE");
            if (exponent) *exponent = "eEdD"[get_random_below(4)];
            fprintf(text.stream, "%zu %zu %s\n", i + 1, i + 2, number);
        }
        size_t chunk_bytes = kind == PRINTED ? 0 : 200;
        read_result actual =
            read_text(fixture, &text, (msti_read_options){.chunk_bytes = chunk_bytes});
        CHECK_STRING(actual.error.message, "");
        CHECK_EQUAL(actual.edge_count, count);
        for (size_t i = 0; i < count; i++)
            CHECK_EQUAL(actual.edges[i].weight.real, expected[i]);
        if (fixture->on_gpu && kind == PRINTED) CHECK_EQUAL(actual.host_entry_count, 0);
        free_read_result(&actual);
    }
    free(expected);
}

static void test_first_real_weight_is_reported(test_fixture *fixture) {
    enum { ARC_COUNT = 4000, REAL_ARC = 2500 };
    for (size_t chunk_bytes = 0; chunk_bytes <= 4000; chunk_bytes += 2000) {
        text_file text;
        open_text(&text);
        fprintf(text.stream, "p sp %d %d\n", ARC_COUNT + 1, ARC_COUNT);
        for (int i = 1; i <= ARC_COUNT; i++)
            fprintf(text.stream, "a %d %d %d%s\n", i, i + 1, -i, i == REAL_ARC ? ".0" : "");
        read_result actual =
            read_text(fixture, &text, (msti_read_options){.chunk_bytes = chunk_bytes});
        CHECK_CONTAINS(actual.info.warnings[0], "line 2501 has a real weight");
        CHECK_EQUAL(actual.edge_count, ARC_COUNT);
        for (int i = 1; i <= ARC_COUNT; i++)
            CHECK_EQUAL(actual.edges[i - 1].weight.real, -i);
        CHECK_EQUAL(fixture->on_gpu ? actual.host_entry_count : actual.gpu_entry_count, 0);
        free_read_result(&actual);
    }
}

/* ---- Tables ---- */

static void write_unused_field(FILE *stream, char separator) {
    static const char *const fields[] = {"7", "x", "1.5", "\"a, b\t|c\"", "\"\"\"a\"\",\"", "\"\""};
    if (get_random_below(50) == 0)
        fprintf(stream, "\"%*s\"", (int)get_random_below(700), ",");
    else if (separator == ' ' || separator == '\t' || get_random_below(4))
        fputs(PICK(fields), stream);
}

/* Row i is the edge from (i + 2) * id_stride to the next such id, of weight i + 0.25. */
static void test_columns_in_any_order(test_fixture *fixture) {
    enum { ROW_COUNT = 300 };
    static const char *const names[] = {"source", "target", "weight"};
    for (size_t iteration = 0; iteration < (fixture->is_small ? 4 : 60); iteration++) {
        char separator = ",\t |"[iteration % 4];
        uint64_t id_stride = 1 + (get_random_bits() >> (10 + get_random_below(54)));
        size_t column_count = 3 + get_random_below(30);
        size_t roles[33] = {};
        for (size_t i = 0; i < column_count; i++) {
            size_t other = get_random_below(i + 1);
            roles[i] = roles[other];
            roles[other] = i;
        }
        text_file text;
        open_text(&text);
        for (size_t i = 0; i < column_count; i++)
            fprintf(text.stream, "%s%c", roles[i] < 3 ? names[roles[i]] : "note",
                    i + 1 < column_count ? separator : '\n');
        for (uint64_t row = 0; row < ROW_COUNT; row++) {
            for (size_t i = 0; i < column_count; i++) {
                const char *quote = get_random_below(4) ? "" : "\"";
                if (i > 0) fputc(separator, text.stream);
                if (roles[i] > 2)
                    write_unused_field(text.stream, separator);
                else
                    fprintf(text.stream, "%s%" PRIu64 "%s%s", quote,
                            roles[i] == 2 ? row : (row + 2 + roles[i]) * id_stride,
                            roles[i] == 2 ? ".25" : "", quote);
            }
            fputs(iteration % 3 ? "\n" : "\r\n", text.stream);
        }
        fflush(text.stream);
        describe_case("%.1000s", text.bytes);
        read_result actual = read_text(fixture, &text, (msti_read_options){});
        CHECK_STRING(actual.error.message, "");
        CHECK_EQUAL(actual.edge_count, ROW_COUNT);
        for (uint64_t row = 0; row < ROW_COUNT; row++) {
            mst_edge expected = {
                (row + 2) * id_stride, (row + 3) * id_stride, {.real = (double)row + 0.25}};
            CHECK_MEMORY(&actual.edges[row], &expected, sizeof expected);
        }
        CHECK_EQUAL(fixture->on_gpu ? actual.host_entry_count : actual.gpu_entry_count, 0);
        free_read_result(&actual);
    }
}

/* Row 3001 has the only weight that differs from the others. */
static void test_decimal_marks(test_fixture *fixture) {
    static const struct {
        const char *usual;
        const char *other;
        double value;        /* of `other` */
        uint64_t error_line; /* of the first ambiguous weight, if nothing resolves it */
    } cases[] = {
        {"1,250", "-1,25", -1.25, 0},     {"1,250", "0,125", 0.125, 0},
        {"1,250", "1234,500", 1234.5, 0}, {"1,250", "1,2e1", 12, 0},
        {"1,250", "1e1", 0, 1},           {"1,250", "-123,456", 0, 1},
        {"1.250", ".125", 0.125, 0},      {"1.250", "7", 0, 1},
        {"1.5", "1.250", 1.25, 0},        {"1,5", "1.250", 0, 3001},
        {"1.5", "1,250", 0, 3001},        {"1e1", "1.250", 0, 3001},
    };
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        describe_case("%s among %s", cases[i].other, cases[i].usual);
        text_file text;
        open_text(&text);
        for (int row = 1; row <= 4000; row++)
            fprintf(text.stream, "%d;%d;%s\n", row + 4, row + 5,
                    row == 3001 ? cases[i].other : cases[i].usual);
        read_result actual = read_text(fixture, &text, (msti_read_options){.chunk_bytes = 20000});
        CHECK_EQUAL(actual.error.line, cases[i].error_line);
        if (cases[i].error_line) {
            CHECK_CONTAINS(actual.error.message, "may be a decimal mark");
        } else {
            CHECK_STRING(actual.error.message, "");
            CHECK_EQUAL(actual.edges[3000].weight.real, cases[i].value);
            CHECK_EQUAL(fixture->on_gpu ? actual.host_entry_count : actual.gpu_entry_count, 0);
        }
        free_read_result(&actual);
    }
}

/* ---- Instruction sets ---- */

/* Writes a line of `syntax` with numbers of random lengths, and often changes one of its bytes. */
static char *write_random_line(char *line, const msti_line_syntax *syntax) {
    char *end = syntax->tag ? stpcpy(line, "a ") : line;
    for (size_t i = 2 + syntax->has_weight + syntax->columns.trailing_count; i-- > 0;) {
        for (size_t length = 1 + get_random_below(get_random_below(8) ? 9 : 22); length-- > 0;)
            *end++ = (char)('0' + get_random_below(10));
        *end++ = (char)(i ? syntax->separator : get_random_below(4) ? '\n' : '\r');
    }
    if (end[-1] == '\r') *end++ = '\n';
    if (get_random_below(3) == 0)
        line[get_random_below((size_t)(end - line) - 1)] = PICK("0 \t\r\n,.-e\"a/:\xb5");
    return end;
}

static void test_instruction_sets_agree(test_fixture *fixture) {
    enum { LINE_COUNT = 500, TEXT_BYTES = LINE_COUNT * 256 };
    static char text[TEXT_BYTES];
    static mst_edge entries[2][LINE_COUNT];
    const msti_host_parser *parsers[] = {&msti_generic_parser, msti_get_host_parser()};
    for (unsigned flags = 0; flags < 128; flags++) {
        bool is_table = flags & 1;
        bool is_comma_separated = is_table && flags & 2;
        msti_layout layout = {.syntax = {.tag = !is_table && flags & 2 ? 'a' : 0,
                                         .separator = is_comma_separated ? ',' : ' ',
                                         .other_separator = is_comma_separated ? ',' : '\t',
                                         .has_weight = flags & 4,
                                         .is_table = is_table,
                                         .min_id = flags & 8 ? 2 : 0,
                                         .max_id = flags & 16 ? 50000000 : UINT64_MAX,
                                         .columns.trailing_count = flags & 32 ? 7 : 0}};
        memset(text, 0, sizeof text);
        char *end = text;
        for (size_t i = 0; i < LINE_COUNT; i++)
            end = write_random_line(end, &layout.syntax);
        for (const char *line = text; line < end;) {
            msti_chunk chunks[2];
            const char *stops[2];
            const char *quotes[2];
            describe_case("flags %u: %.200s", flags, line);
            for (size_t i = 0; i < 2; i++) {
                chunks[i] = (msti_chunk){.layout = &layout,
                                         .text = {text, end},
                                         .batch = {.entries = entries[i], .is_real = flags & 64}};
                stops[i] = parsers[i]->parse_lines(&chunks[i], line, end);
                quotes[i] = parsers[i]->find_irregular_quote((msti_span){line, end},
                                                             layout.syntax.separator);
            }
            CHECK_EQUAL(stops[1] - line, stops[0] - line);
            CHECK_EQUAL(quotes[1] - line, quotes[0] - line);
            CHECK_EQUAL(chunks[1].batch.count, chunks[0].batch.count);
            CHECK_EQUAL(chunks[1].batch.max_id, chunks[0].batch.max_id);
            CHECK_MEMORY(entries[1], entries[0], chunks[0].batch.count * sizeof(mst_edge));
            line = stops[0] < end ? msti_find_char((msti_span){stops[0], end}, '\n') + 1 : end;
        }
    }
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(test_decimals_match_strtod),
        TEST(test_weights_match_strtod),
        TEST(test_first_real_weight_is_reported),
        TEST(test_columns_in_any_order),
        TEST(test_decimal_marks),
        TEST(test_instruction_sets_agree),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
