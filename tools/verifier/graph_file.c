#include "graph_file.h"

#include <ctype.h>
#include <errno.h>
#include <igraph.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mstool.h"

enum { MAX_LIST_BYTES = 512 };

/* The attributes of the vertices, or those of the edges. */
typedef struct {
    igraph_strvector_t names;
    igraph_vector_int_t types;
} attribute_list;

typedef struct {
    const char *name; /* null if there is no such attribute */
    igraph_attribute_type_t type;
} attribute;

static void write_string(const char *text) {
    fwrite(text, 1, strlen(text) + 1, stdout);
}

[[noreturn]] static void flush_and_exit() {
    _exit(fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE);
}

[[gnu::format(printf, 2, 3)]] [[noreturn]] static void reply_with_error(unsigned hints,
                                                                        const char *format, ...) {
    printf("error%c%u%c", 0, hints, 0);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar(0);
    flush_and_exit();
}

static void handle_igraph_error(const char *reason, const char *file, int line,
                                igraph_error_t code) {
    if (!*reason) reason = igraph_strerror(code);
    reply_with_error(0, "igraph cannot read the file: %.*s", (int)strcspn(reason, "\n"), reason);
}

static void *allocate_or_exit(size_t count, size_t item_bytes) {
    void *array = calloc(count + 1, item_bytes);
    if (!array) reply_with_error(0, "igraph has run out of memory");
    return array;
}

/* igraph would skip the other graphs and the hyperedges, and so lose edges. */
static void check_graphml_elements() {
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0) return;
    size_t size = (size_t)status.st_size;
    const char *text = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    if (text == MAP_FAILED) return;
    const char *end = text + size;
    size_t graph_count = 0;
    for (const char *tag = text; (tag = memchr(tag, '<', (size_t)(end - tag))) && end - tag > 10;) {
        const char *next = tag + 1;
        if (memcmp(tag, "<!--", 4) == 0) next = memmem(tag, (size_t)(end - tag), "-->", 3);
        if (memcmp(tag, "<![CDATA[", 9) == 0) next = memmem(tag, (size_t)(end - tag), "]]>", 3);
        if (memcmp(tag, "<hyperedge", 10) == 0) reply_with_error(0, "hyperedges are not supported");
        graph_count +=
            memcmp(tag, "<graph", 6) == 0 && (isspace((unsigned char)tag[6]) || tag[6] == '>');
        tag = next ? next : end;
    }
    if (graph_count > 1)
        reply_with_error(0, "the file has %zu graphs, nested or in sequence; save only one",
                         graph_count);
    munmap((void *)text, size);
}

/* Ignores letter case, unless an attribute matches exactly. */
static attribute find_attribute(const attribute_list *list, const char *name) {
    attribute result = {};
    for (igraph_integer_t i = 0; i < igraph_strvector_size(&list->names); i++) {
        const char *other = igraph_strvector_get(&list->names, i);
        if (strcasecmp(other, name) == 0 && (!result.name || strcmp(other, name) == 0))
            result = (attribute){other, (igraph_attribute_type_t)VECTOR(list->types)[i]};
    }
    return result;
}

/* ---- Names ---- */

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static const char *format_vertex_attribute(const igraph_t *graph, attribute field,
                                           igraph_integer_t vertex) {
    if (field.type == IGRAPH_ATTRIBUTE_STRING) return VAS(graph, field.name, vertex);
    if (field.type != IGRAPH_ATTRIBUTE_NUMERIC) return "";
    double value = VAN(graph, field.name, vertex);
    if (isnan(value)) return "";
    char *text = allocate_or_exit(MST_NUMBER_TEXT, 1);
    snprintf(text, MST_NUMBER_TEXT, value == trunc(value) ? "%.19g" : "%.15g", value);
    return text;
}

/* Returns the values of the attribute `name` if every vertex has a distinct one, and else null. */
static const char **get_unique_values(const igraph_t *graph, const attribute_list *list,
                                      const char *name) {
    attribute field = find_attribute(list, name);
    if (!field.name) return nullptr;
    size_t count = (size_t)igraph_vcount(graph);
    const char **texts = (const char **)allocate_or_exit(2 * count, sizeof *texts);
    const char **sorted = texts + count;
    for (size_t i = 0; i < count; i++)
        texts[i] = sorted[i] = format_vertex_attribute(graph, field, (igraph_integer_t)i);
    qsort((void *)sorted, count, sizeof *sorted, compare_strings);
    for (size_t i = 0; i < count; i++) {
        if (*sorted[i] && (i == 0 || strcmp(sorted[i - 1], sorted[i]) != 0)) continue;
        free((void *)texts);
        return nullptr;
    }
    return texts;
}

/* igraph and yEd write the ids n0, n1 and so on, whatever the names. */
static bool are_generated_ids(const char *const *ids, igraph_integer_t count) {
    for (igraph_integer_t i = 0; i < count; i++) {
        char expected[MST_NUMBER_TEXT];
        snprintf(expected, sizeof expected, "n%" IGRAPH_PRId, i);
        if (strcmp(ids[i], expected) != 0) return false;
    }
    return true;
}

/* Selects the vertex attribute that has the names: "name", "label" or "id". With `prefers_ids`,
 * "id" comes first unless it is generated. Returns null if none has unique values. */
static const char **select_names(const igraph_t *graph, const attribute_list *list,
                                 bool prefers_ids) {
    const char **ids = get_unique_values(graph, list, "id");
    if (ids && prefers_ids && !are_generated_ids(ids, igraph_vcount(graph))) return ids;
    const char **names = get_unique_values(graph, list, "name");
    if (!names) names = get_unique_values(graph, list, "label");
    if (!names) return ids;
    free((void *)ids);
    return names;
}

/* GML writes a character outside ASCII as &#NUMBER;, which igraph leaves as it is. The result is
 * never longer, so `text` is converted in place. */
static void decode_character_references(char *text) {
    char *output = text;
    while (*text) {
        char *end = text;
        unsigned long code = 0;
        if (text[0] == '&' && text[1] == '#')
            code = text[2] == 'x' ? strtoul(text + 3, &end, 16) : strtoul(text + 2, &end, 10);
        char bytes[MB_LEN_MAX];
        int length = code && code <= 0x10ffff && *end == ';' ? wctomb(bytes, (wchar_t)code) : -1;
        if (length > 0) {
            output = mempcpy(output, bytes, (size_t)length);
            text = end + 1;
        } else {
            *output++ = *text++;
        }
    }
    *output = '\0';
}

/* ---- Weights ---- */

/* An empty `requested` name selects no attribute, and a null one the first of `default_names`. */
static attribute select_weight(const attribute_list *list, const char *requested) {
    static const char *const default_names[] = {"weight", "length", "distance", "cost", "value"};
    attribute weight = {};
    if (requested && !*requested) return weight;
    if (requested) weight = find_attribute(list, requested);
    for (size_t i = 0; !requested && !weight.name && i < sizeof default_names / sizeof(char *); i++)
        weight = find_attribute(list, default_names[i]);
    if (weight.name || !requested) return weight;
    char names[MAX_LIST_BYTES] = "none";
    size_t length = 0;
    for (igraph_integer_t i = 0; i < igraph_strvector_size(&list->names) && length < sizeof names;
         i++)
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                   igraph_strvector_get(&list->names, i));
    reply_with_error(0, "the edges have no attribute '%.100s'; they have %s", requested, names);
}

static const char *find_numeric_attribute(const attribute_list *list) {
    for (igraph_integer_t i = 0; i < igraph_strvector_size(&list->names); i++) {
        const char *name = igraph_strvector_get(&list->names, i);
        if (VECTOR(list->types)[i] == IGRAPH_ATTRIBUTE_NUMERIC && strcasecmp(name, "id") != 0 &&
            strcasecmp(name, "key") != 0)
            return name;
    }
    return "";
}

/* A long double represents every 64-bit integer. Returns NaN if there is no number. */
static long double get_weight(const igraph_t *graph, attribute weight, igraph_integer_t edge) {
    if (weight.type == IGRAPH_ATTRIBUTE_NUMERIC) return EAN(graph, weight.name, edge);
    if (weight.type == IGRAPH_ATTRIBUTE_BOOLEAN) return EAB(graph, weight.name, edge);
    const char *text = EAS(graph, weight.name, edge);
    char *end = nullptr;
    errno = 0;
    long double value = (long double)strtoll(text, &end, 10);
    if (*end || errno) value = strtod(text, &end);
    return end == text || end[strspn(end, " \t\r\n")] ? NAN : value;
}

/* Returns true if the weights are reals, which they are unless all are integers. */
static bool fill_edges(const igraph_t *graph, attribute weight, bool is_pajek,
                       const char *const *names, mst_edge *edges) {
    bool is_real = false;
    long double max_integer = weight.type == IGRAPH_ATTRIBUTE_STRING ? 0x1p63L - 1 : 0x1p53L;
    for (igraph_integer_t i = 0; i < igraph_ecount(graph); i++) {
        edges[i] = (mst_edge){(uint64_t)IGRAPH_FROM(graph, i), (uint64_t)IGRAPH_TO(graph, i), {1}};
        long double value = weight.name ? get_weight(graph, weight, i) : 1;
        if (isnan(value) && is_pajek) value = 1;
        if (isnan(value))
            reply_with_error(MST_HINT_WEIGHT_ATTRIBUTE | MST_HINT_UNWEIGHTED,
                             "the '%.100s' of edge %" IGRAPH_PRId
                             " ('%.40s', '%.40s') is missing or not a number",
                             weight.name, i + 1, names ? names[edges[i].u] : "",
                             names ? names[edges[i].v] : "");
        if (!is_real && (fabsl(value) > max_integer || value != truncl(value))) {
            is_real = true;
            for (igraph_integer_t j = 0; j < i; j++)
                edges[j].weight.real = (double)edges[j].weight.integer;
        }
        edges[i].weight =
            is_real ? (mst_weight){.real = (double)value} : (mst_weight){.integer = (int64_t)value};
    }
    return is_real;
}

static void read_graph(const char *format, igraph_t *graph) {
    igraph_set_attribute_table(&igraph_cattribute_table);
    igraph_set_error_handler(handle_igraph_error);
    igraph_set_warning_handler(igraph_warning_handler_ignore);
    if (strcmp(format, "graphml") == 0) {
        check_graphml_elements();
        igraph_read_graph_graphml(graph, stdin, 0);
    } else if (strcmp(format, "gml") == 0) {
        igraph_read_graph_gml(graph, stdin);
    } else {
        igraph_read_graph_pajek(graph, stdin);
    }
}

void convert_graph_file(const char *format, const char *attribute_name) {
    write_string("mstool-igraph graph 1");
    igraph_t graph;
    read_graph(format, &graph);
    attribute_list lists[2];
    for (size_t i = 0; i < 2; i++) {
        igraph_strvector_init(&lists[i].names, 0);
        igraph_vector_int_init(&lists[i].types, 0);
    }
    const attribute_list *edge_attributes = &lists[1];
    igraph_cattribute_list(&graph, nullptr, nullptr, &lists[0].names, &lists[0].types,
                           &lists[1].names, &lists[1].types);
    const char **names = select_names(&graph, &lists[0], strcmp(format, "gml") != 0);
    if (names && strcmp(format, "gml") == 0 && setlocale(LC_CTYPE, "C.UTF-8"))
        for (igraph_integer_t i = 0; i < igraph_vcount(&graph); i++)
            decode_character_references((char *)names[i]);
    attribute weight = select_weight(edge_attributes, attribute_name);
    size_t edge_count = (size_t)igraph_ecount(&graph);
    mst_edge *edges = allocate_or_exit(edge_count, sizeof *edges);
    bool is_real = fill_edges(&graph, weight, strcmp(format, "pajek") == 0, names, edges);

    write_string(!weight.name ? "unweighted" : is_real ? "real" : "integer");
    write_string(weight.name ? weight.name : find_numeric_attribute(edge_attributes));
    printf("%" IGRAPH_PRId "%c%zu%c", igraph_vcount(&graph), 0, edge_count, 0);
    if (!names || igraph_vcount(&graph) == 0) write_string("");
    for (igraph_integer_t i = 0; names && i < igraph_vcount(&graph); i++)
        write_string(names[i]);
    fwrite(edges, sizeof *edges, edge_count, stdout);
    flush_and_exit();
}
