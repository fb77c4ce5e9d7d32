/* Names are ranked as qsort ranks them, and a named graph has the forest of its ranks. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/read_result.h"

enum { THREAD_COUNT = 3, MAX_NAME_BYTES = 96 };

typedef struct {
    char text[MAX_NAME_BYTES];
} name;

static mst_context *open_context(uint64_t memory) {
    mst_context *context = mst_context_create(&(mst_context_options){
        .size = sizeof(mst_context_options), .threads = THREAD_COUNT, .memory = memory});
    CHECK(context);
    return context;
}

/* Each style makes the sort take another route: one round, ties within the window, or several
 * rounds through long common prefixes. */
enum { DIGITS, FIXED_WIDTH, LETTERS, SHARED_PREFIXES, TWO_LETTERS, STYLE_COUNT };

static name make_name(unsigned style) {
    static const char *const letters[] = {"a", "b", "Z", "-", "é", "語", "q", "x", "y", "7", "_"};
    name result = {};
    unsigned number = (unsigned)get_random_below(1000000);
    if (style == DIGITS) sprintf(result.text, "%u", number >> get_random_below(12));
    if (style == FIXED_WIDTH) sprintf(result.text, "ENSG%011u", number);
    if (style == SHARED_PREFIXES)
        sprintf(result.text, "%u/%040d/%u/%030d/%u", number % 7 / 6, 0, number % 5, 0, number / 35);
    if (style != LETTERS && style != TWO_LETTERS) return result;
    char *end = stpcpy(result.text, "n");
    for (size_t count = get_random_below(style == LETTERS ? 24 : 90); count > 0; count--)
        end = stpcpy(end, letters[style == LETTERS ? get_random_below(MSTI_LENGTH(letters))
                                                   : get_random_below(20) == 0]);
    return result;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(left, right);
}

/* Sorts `names` and removes duplicates. Returns their new number. */
static size_t sort_distinct(name *names, size_t count) {
    qsort(names, count, sizeof *names, compare_names);
    size_t distinct_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || compare_names(&names[i], &names[distinct_count - 1]) != 0)
            names[distinct_count++] = names[i];
    return distinct_count;
}

static void check_name(const mst_names *names, uint64_t id, const char *expected) {
    size_t length = 0;
    const char *actual = mst_names_get_name(names, id, &length);
    CHECK_EQUAL(length, strlen(expected));
    CHECK_MEMORY(actual, expected, length);
}

static void check_ranks(mst_context *context, unsigned style, size_t count) {
    describe_case("%zu names of style %u", count, style);
    name *texts = alloc_or_fail(count, sizeof *texts);
    uint64_t *offsets = alloc_or_fail(count + 1, sizeof *offsets);
    char *bytes = alloc_or_fail(count, MAX_NAME_BYTES);
    uint32_t *ids = alloc_or_fail(count, sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        texts[i] = make_name(style);
        offsets[i + 1] = (uint64_t)(stpcpy(bytes + offsets[i], texts[i].text) - bytes);
    }
    mst_strings chunks[] = {{count / 3, offsets, bytes},
                            {count - count / 3, offsets + count / 3, bytes}};
    mst_names *names = nullptr;
    CHECK_EQUAL(mst_rank_names(context, chunks, 2, ids, &names), MST_OK);
    for (size_t i = 0; i < count; i++)
        check_name(names, ids[i], texts[i].text);
    size_t distinct_count = sort_distinct(texts, count);
    CHECK_EQUAL(mst_names_get_strings(names)->count, distinct_count);
    uint64_t id = 0;
    for (size_t i = 0; i < distinct_count; i++) {
        check_name(names, i, texts[i].text);
        if (i % 64) continue;
        CHECK(mst_names_find_id(names, texts[i].text, strlen(texts[i].text), &id));
        CHECK_EQUAL(id, i);
    }
    CHECK(!mst_names_find_id(names, "~", 1, &id));
    mst_names_free(names);
    free(ids);
    free(bytes);
    free(offsets);
    free(texts);
}

static void ranks_follow_byte_order(test_fixture *fixture) {
    static const size_t counts[] = {0, 1, 255, 3000, 90000};
    mst_context *context = open_context(0);
    for (size_t i = 0; i < MSTI_LENGTH(counts) - fixture->is_small; i++)
        for (unsigned style = 0; style < STYLE_COUNT; style++)
            check_ranks(context, style, counts[i]);
    mst_context_free(context);
}

static void invalid_names_are_rejected(test_fixture *fixture) {
    static const struct {
        uint64_t offsets[3];
        const char *cause;
    } cases[] = {{{0, 1, 1}, "index 1 is empty"},
                 {{0, 1, 2}, "index 1 is not valid UTF-8"},
                 {{1, 3, 5}, "index 1 contains a NUL"},
                 {{0, 3, 1}, "index 0 has offsets that do not ascend"}};
    mst_context *context = open_context(0);
    for (size_t i = 0; i < MSTI_LENGTH(cases); i++) {
        uint32_t ids[2];
        mst_names *names = nullptr;
        mst_strings strings = {2, cases[i].offsets, "aéb\0"};
        CHECK_EQUAL(mst_rank_names(context, &strings, 1, ids, &names), MST_BAD_INPUT);
        CHECK_CONTAINS(mst_error_message(context), cases[i].cause);
        CHECK(!names);
    }
    mst_context_free(context);
}

/* ---- Forests ---- */

typedef struct {
    char *text;
    size_t size;
    int descriptor;
} edge_text;

/* With null `names`, it writes the ids. */
static edge_text format_edges(const mst_edge *edges, size_t count, const name *names) {
    edge_text result = {};
    FILE *stream = open_memstream(&result.text, &result.size);
    CHECK(stream);
    fputs("source,target,weight\n", stream);
    for (const mst_edge *edge = edges; edge < edges + count; edge++) {
        if (names)
            fprintf(stream, "%s,%s", names[edge->u].text, names[edge->v].text);
        else
            fprintf(stream, "%" PRIu64 ",%" PRIu64, edge->u, edge->v);
        fprintf(stream, ",%" PRId64 "\n", edge->weight.integer);
    }
    CHECK_EQUAL(fclose(stream), 0);
    return result;
}

static void *write_pipe(void *state) {
    const edge_text *input = state;
    CHECK_EQUAL(write(input->descriptor, input->text, input->size), input->size);
    close(input->descriptor);
    return nullptr;
}

static mst_graph *read_text(mst_context *context, edge_text input, bool uses_pipe,
                            const mst_read_options *options) {
    memory_file file = {};
    pthread_t writer = {};
    if (uses_pipe) {
        int descriptors[2];
        CHECK_EQUAL(pipe(descriptors), 0);
        file.descriptor = descriptors[0];
        input.descriptor = descriptors[1];
        snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
        CHECK_EQUAL(pthread_create(&writer, nullptr, write_pipe, &input), 0);
    } else {
        file = make_memory_file(input.text, input.size);
    }
    mst_graph *graph = nullptr;
    if (mst_graph_read(context, file.path, options, &graph) != MST_OK)
        CHECK_STRING(mst_error_message(context), "");
    if (uses_pipe) CHECK_EQUAL(pthread_join(writer, nullptr), 0);
    close(file.descriptor);
    free(input.text);
    return graph;
}

/* Frees `graph`, and returns its forest's edges. */
static mst_edge *solve_graph(mst_graph *graph, size_t *edge_count) {
    mst_forest *forest = nullptr;
    CHECK_EQUAL(mst_solve(graph, &forest), MST_OK);
    *edge_count = mst_forest_describe(forest)->edges;
    mst_edge *edges = alloc_or_fail(*edge_count, sizeof *edges);
    CHECK_EQUAL(mst_forest_edges(forest, edges), MST_OK);
    mst_forest_free(forest);
    mst_graph_free(graph);
    return edges;
}

static void shuffle_edges(mst_edge *edges, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t other = i + get_random_below(count - i);
        mst_edge edge = edges[other];
        edges[other] = edges[i];
        edges[i] = get_random_below(2) ? edge : (mst_edge){edge.v, edge.u, edge.weight};
    }
}

/* The first read has the edges in an order in which new vertices keep arriving until the end. */
static void check_named_forest(const test_fixture *fixture, unsigned style, size_t vertex_count,
                               size_t edge_count, uint64_t memory) {
    name *names = alloc_or_fail(vertex_count, sizeof *names);
    for (size_t i = 0; i < vertex_count; i++)
        names[i] = make_name(i ? style : LETTERS);
    vertex_count = sort_distinct(names, vertex_count);
    mst_edge *edges = alloc_or_fail(edge_count, sizeof *edges);
    for (size_t i = 0; i < edge_count; i++) {
        size_t position = i * vertex_count / edge_count;
        size_t other = position % 9 == 8 ? position : get_random_below(position + 1) / 9 * 9;
        edges[i] = (mst_edge){position * 1000003 % vertex_count,
                              other * 1000003 % vertex_count,
                              {(int64_t)get_random_below(3)}};
    }
    mst_read_options options = {sizeof options, fixture->on_gpu ? MST_GPU : MST_CPU,
                                .maximum = style % 2, .forest_only = true};
    mst_context *contexts[] = {open_context(0), open_context(memory)};
    mst_graph *graph =
        read_text(contexts[0], format_edges(edges, edge_count, nullptr), false, &options);
    mst_graph_info expected_info = *mst_graph_describe(graph);
    CHECK(!mst_graph_get_names(graph));
    size_t expected_count = 0;
    mst_edge *expected = solve_graph(graph, &expected_count);
    for (unsigned variant = 0; variant < 4; variant++) {
        bool is_batched = variant % 3 == 0;
        bool uses_pipe = variant >= 2;
        describe_case("style %u, %zu edges, variant %u", style, edge_count, variant);
        options.names = is_batched && uses_pipe;
        graph = read_text(contexts[is_batched], format_edges(edges, edge_count, names), uses_pipe,
                          &options);
        const mst_graph_info *info = mst_graph_describe(graph);
        CHECK_EQUAL(info->batched, is_batched);
        CHECK_EQUAL(info->vertices, vertex_count);
        CHECK_EQUAL(info->loops, expected_info.loops);
        for (size_t i = 0; i < vertex_count; i++)
            check_name(mst_graph_get_names(graph), i, names[i].text);
        size_t actual_count = 0;
        mst_edge *actual = solve_graph(graph, &actual_count);
        CHECK_EQUAL(actual_count, expected_count);
        CHECK_MEMORY(actual, expected, expected_count * sizeof *actual);
        free(actual);
        shuffle_edges(edges, edge_count);
    }
    mst_context_free(contexts[0]);
    mst_context_free(contexts[1]);
    free(expected);
    free(edges);
    free(names);
}

static void names_give_the_forest_of_their_ranks(test_fixture *fixture) {
    for (unsigned style = 0; style < STYLE_COUNT; style++)
        check_named_forest(fixture, style, 300 + 200 * style, 40000, 1 << 20);
    if (!fixture->is_small) check_named_forest(fixture, DIGITS, 20000, 300000, 6 << 20);
}

/* ---- Other files and graphs ---- */

static mst_status read_vertices(const mst_graph *graph, const char *text, size_t column_count,
                                const uint64_t *expected, size_t expected_row_count) {
    describe_case("%s", text);
    memory_file file = make_memory_file(text, strlen(text));
    uint64_t *ids = nullptr;
    size_t row_count = 0;
    mst_status status = mst_graph_read_vertices(graph, file.path, column_count, &ids, &row_count);
    CHECK_EQUAL(row_count, expected_row_count);
    if (row_count) CHECK_MEMORY(ids, expected, row_count * column_count * sizeof *ids);
    free(ids);
    close(file.descriptor);
    return status;
}

static mst_graph *read_literal(mst_context *context, const char *text) {
    return read_text(context, (edge_text){strdup(text), strlen(text), 0}, false, nullptr);
}

static void other_files_refer_to_the_graph(test_fixture *fixture) {
    mst_context *context = open_context(0);
    mst_graph *named = read_literal(context, "7,10,1\n10,New York,2\nu,v,3\n");
    mst_graph *numeric = read_literal(context, "7,10,1\n");
    const uint64_t ids[] = {1, 0, 2, 1, 7, 10, 3, 4};
    CHECK_EQUAL(read_vertices(named, "7 10\n\"New York\" 7\n", 2, ids, 2), MST_OK);
    CHECK_EQUAL(read_vertices(named, "to,from\n10,7\n", 2, ids, 1), MST_OK);
    CHECK_EQUAL(read_vertices(named, "u,v\n", 2, ids + 6, 1), MST_OK);
    CHECK_EQUAL(read_vertices(named, "terminal\r\n7\r\n# a\r\n10\r\nNew York", 1, ids, 3), MST_OK);
    CHECK_EQUAL(read_vertices(named, "New York\n7\n", 1, ids + 2, 2), MST_OK);
    CHECK_EQUAL(read_vertices(numeric, "stop,note\n7,a\n10,b\n", 1, ids + 4, 2), MST_OK);
    CHECK_EQUAL(read_vertices(named, "Boston\n7\n", 1, nullptr, 0), MST_BAD_INPUT);
    CHECK_CONTAINS(mst_error_message(context), ":1: vertex 'Boston' is not in the graph");
    CHECK_EQUAL(read_vertices(named, "7 10\n7 8\n", 2, nullptr, 0), MST_BAD_INPUT);
    CHECK_CONTAINS(mst_error_message(context), ":2: vertex '8' is not in the graph");
    CHECK_EQUAL(read_vertices(numeric, "7 10\n7 x\n", 2, nullptr, 0), MST_BAD_INPUT);
    CHECK_CONTAINS(mst_error_message(context), ":2: vertex 'x' is a name, but the graph's");

    uint64_t id = 0;
    CHECK_EQUAL(mst_graph_parse_vertex(named, "7", &id), MST_OK);
    CHECK_EQUAL(id, 1);
    CHECK_EQUAL(mst_graph_parse_vertex(numeric, "7", &id), MST_OK);
    CHECK_EQUAL(id, 7);
    CHECK_EQUAL(mst_graph_parse_vertex(named, "8", &id), MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_graph_parse_vertex(numeric, "u", &id), MST_BAD_ARGUMENT);

    mst_names *names = mst_names_retain(mst_graph_get_names(named));
    CHECK_EQUAL(mst_graph_set_names(named, names), MST_BAD_ARGUMENT);
    CHECK_EQUAL(mst_graph_set_names(numeric, names), MST_BAD_ARGUMENT);
    mst_graph_free(numeric);
    mst_graph_free(named);
    numeric = read_literal(context, "2,4,1\n");
    CHECK_EQUAL(mst_graph_set_names(numeric, names), MST_OK);
    CHECK_EQUAL(mst_graph_parse_vertex(numeric, "v", &id), MST_OK);
    CHECK_EQUAL(id, 4);
    mst_graph_free(numeric);
    mst_context_free(context);
    check_name(names, 2, "New York");
    mst_names_free(names);
}

static bool ignore_entries(void *state, const mst_edge *entries, size_t count, bool real) {
    return true;
}

static void entries_with_names_need_on_names(test_fixture *fixture) {
    mst_context *context = open_context(0);
    memory_file file = make_memory_file("a b 1\n", 6);
    mst_read_options options = {sizeof options, .on_entries = ignore_entries};
    CHECK_EQUAL(mst_read_entries(context, file.path, &options, &(mst_graph_info){}), MST_BAD_INPUT);
    CHECK_CONTAINS(mst_error_message(context), "without on_names");
    close(file.descriptor);
    mst_context_free(context);
}

static void columns_are_selected_as_in_files(test_fixture *fixture) {
    mst_context *context = open_context(0);
    const char *const names[] = {"a \"note\"", "To", "From", "length"};
    const bool is_numeric[] = {false, false, false, true};
    mst_column_roles roles;
    CHECK_EQUAL(mst_select_columns(context, names, is_numeric, 4, nullptr, &roles), MST_OK);
    const size_t expected[] = {2, 1, 3, MST_NO_COLUMN};
    CHECK_MEMORY(&roles, expected, sizeof expected);
    CHECK_EQUAL(mst_select_columns(context, (const char *const[]){"x", "y"}, is_numeric, 2, nullptr,
                                   &roles),
                MST_BAD_INPUT);
    CHECK(mst_get_hints(context) & MST_HINT_COLUMNS);
    mst_context_free(context);
}

int main(int argc, char **argv) {
    static const test_case tests[] = {
        TEST(ranks_follow_byte_order),
        TEST(invalid_names_are_rejected),
        TEST(names_give_the_forest_of_their_ranks),
        TEST(other_files_refer_to_the_graph),
        TEST(entries_with_names_need_on_names),
        TEST(columns_are_selected_as_in_files),
    };
    return run_tests(argc, argv, tests, MSTI_LENGTH(tests));
}
