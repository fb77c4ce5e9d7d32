#include "result_table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "progress.h"
#include "text_table.h"

/* RFC 4180. It also applies to TSV, as in pandas, R and spreadsheets. */
static void print_delimited_text(FILE *stream, const char *prefix, const char *text,
                                 const char *special_bytes) {
    const char *quote = text[strcspn(text, special_bytes)] || *text == '"' ? "\"" : "";
    fprintf(stream, "%s%s", quote, prefix);
    for (; *text; text++)
        fprintf(stream, *quote && *text == '"' ? "\"%c" : "%c", *text);
    fputs(quote, stream);
}

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
static void print_csv_text(FILE *stream, const char *text) {
    bool is_formula = strspn(text + strspn(text, "'"), "=+-@\t\r") > 0;
    print_delimited_text(stream, is_formula ? "'" : "", text, ",\"\r\n");
}

static void print_tsv_text(FILE *stream, const char *text) {
    print_delimited_text(stream, "", text, "\t\r\n");
}

static void print_markdown_text(FILE *stream, const char *text) {
    for (; *text; text++)
        fprintf(stream, strchr("\\`*_[]<>|&~$", *text) ? "\\%c" : "%c", *text);
}

static void print_latex_text(FILE *stream, const char *text) {
    static const char *const commands[128] = {
        ['\\'] = "\\textbackslash{}", ['~'] = "\\textasciitilde{}", ['^'] = "\\textasciicircum{}",
        ['<'] = "\\textless{}",       ['>'] = "\\textgreater{}",    ['|'] = "\\textbar{}",
        ['`'] = "\\textasciigrave{}"};
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte < 128 && commands[byte])
            fputs(commands[byte], stream);
        else if (strchr("#$%&_{}", byte))
            fprintf(stream, "\\%c", byte);
        else if (strchr("[*", byte) || (byte == '-' && text[1] == '-'))
            fprintf(stream, "{%c}", byte); /* neither an argument of \\ nor a ligature */
        else
            fputc(byte, stream);
    }
}

typedef struct {
    const char *name;
    void (*print_text)(FILE *stream, const char *text);
    bool is_markup;
    const char *row_start;
    const char *separator;
    const char *row_end;
} table_format;

enum { CSV, TSV, MARKDOWN, LATEX };

static const table_format formats[] = {
    [CSV] = {"csv", print_csv_text, false, "", ",", "\n"},
    [TSV] = {"tsv", print_tsv_text, false, "", "\t", "\n"},
    [MARKDOWN] = {"markdown", print_markdown_text, true, "| ", " | ", " |\n"},
    [LATEX] = {"latex", print_latex_text, true, "", " & ", " \\\\\n"},
};

/* One list of columns yields every kind of line. */
typedef enum { LINE_VALUES, LINE_HEADINGS, LINE_MARKDOWN_RULE, LINE_LATEX_COLUMNS } line_kind;

typedef struct {
    FILE *stream;
    const table_format *format;
    line_kind kind;
    size_t cell_count;
} line_printer;

static const table_format *find_format(const command_options *options) {
    const table_format *format = formats;
    while (strcmp(format->name, options->table_format) != 0)
        format++;
    return format;
}

/* `value` is null if it is missing. */
static void print_cell(line_printer *line, const char *heading, bool is_text, const char *value) {
    FILE *stream = line->stream;
    const table_format *format = line->format;
    if (line->kind == LINE_LATEX_COLUMNS) {
        fputc(is_text ? 'l' : 'r', stream);
        return;
    }
    fputs(line->cell_count++ == 0 ? format->row_start : format->separator, stream);
    if (line->kind == LINE_MARKDOWN_RULE) {
        fputs(is_text ? ":--" : "--:", stream);
    } else if (line->kind == LINE_HEADINGS) {
        for (const char *letter = heading; *letter; letter++)
            fputc(format->is_markup && *letter == '_' ? ' ' : *letter, stream);
    } else if (!value) {
        fputs(format->is_markup ? "" : "NA", stream);
    } else if (is_text) {
        cell_text cell;
        snprintf(cell.text, sizeof cell.text, "%s", value);
        if (format->is_markup || isatty(fileno(stream))) mst_make_printable(cell.text);
        format->print_text(stream, cell.text);
    } else {
        fputs(value, stream);
    }
}

[[gnu::format(printf, 4, 5)]]
static void print_number(line_printer *line, const char *heading, bool is_known, const char *format,
                         ...) {
    char value[MST_NUMBER_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    print_cell(line, heading, false, is_known ? value : nullptr);
}

/* Prints the columns of the edge at `index` among the heaviest. `edge` may be null. */
static void print_top_edge(line_printer *line, size_t index, const mst_graph *graph,
                           const mst_edge *edge) {
    static const char *const members[] = {"u", "v", "weight"};
    for (size_t i = 0; i < 3; i++) {
        char heading[64];
        cell_text cell;
        snprintf(heading, sizeof heading, index ? "heaviest_%s_%zu" : "heaviest_%s", members[i],
                 index + 1);
        if (edge && i < 2) format_vertex(graph, i == 0 ? edge->u : edge->v, &cell);
        if (edge && i == 2) format_weight(graph, edge->weight, &cell);
        print_cell(line, heading, edge && i < 2, edge ? cell.text : nullptr);
    }
}

static void print_line(line_printer line, const solve_job *job, bool is_solved, const char *error) {
    const command_options *options = job->options;
    mst_graph_info graph = is_solved ? *mst_graph_describe(job->graph) : (mst_graph_info){};
    mst_forest_info forest = is_solved ? *mst_forest_describe(job->forest) : (mst_forest_info){};
    print_cell(&line, "file", true, job->path);
    print_number(&line, "vertices", is_solved, "%" PRIu64, graph.vertices);
    print_number(&line, "edges", is_solved && !graph.batched, "%" PRIu64, graph.edges);
    print_number(&line, "components", is_solved, "%" PRIu64, forest.components);
    print_number(&line, "forest_edges", is_solved, "%" PRIu64, forest.edges);
    print_number(&line, "total_weight", is_solved, "%s", forest.total_text);
    for (size_t i = 0; i < options->top_count; i++)
        print_top_edge(&line, i, job->graph,
                       is_solved && i < job->top_count ? &job->top_edges[i] : nullptr);
    if (options->verify) {
        const char *answer = job->verifier.reply.result == RESULT_VALID_FOREST ? "yes" : "no";
        print_cell(&line, "verified", true, is_solved ? answer : nullptr);
    }
    if (options->timings) {
        const char *device = graph.device == MST_GPU ? "gpu" : "cpu";
        print_cell(&line, "device", true, is_solved ? device : nullptr);
        print_number(&line, "read_ms", is_solved, "%.3f", graph.read_ms);
        print_number(&line, "build_ms", is_solved, "%.3f", graph.build_ms);
        print_number(&line, "solve_ms", is_solved, "%.3f", forest.solve_ms);
        print_number(&line, "total_ms", is_solved, "%.3f", get_time_ms() - job->start_ms);
    }
    print_cell(&line, "error", true, error ? error : "");
    if (line.kind != LINE_LATEX_COLUMNS) fputs(line.format->row_end, line.stream);
}

void print_result_header(FILE *stream, const command_options *options) {
    const table_format *format = find_format(options);
    solve_job empty_job = {.options = options};
    if (format == &formats[LATEX]) {
        fputs("\\begin{tabular}{", stream);
        print_line((line_printer){stream, format, LINE_LATEX_COLUMNS, 0}, &empty_job, false,
                   nullptr);
        fputs("}\n\\hline\n", stream);
    }
    print_line((line_printer){stream, format, LINE_HEADINGS, 0}, &empty_job, false, nullptr);
    if (format == &formats[MARKDOWN])
        print_line((line_printer){stream, format, LINE_MARKDOWN_RULE, 0}, &empty_job, false,
                   nullptr);
    if (format == &formats[LATEX]) fputs("\\hline\n", stream);
}

void print_result_row(FILE *stream, const solve_job *job, bool is_solved, const char *error) {
    print_line((line_printer){stream, find_format(job->options), LINE_VALUES, 0}, job, is_solved,
               error);
}

void print_result_footer(FILE *stream, const command_options *options) {
    if (find_format(options) == &formats[LATEX]) fputs("\\hline\n\\end{tabular}\n", stream);
}
