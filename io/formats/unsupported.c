#include "io/formats/unsupported.h"

#include "io/stream/container.h"

enum { XML_PREFIX_BYTES = 1 << 10 };

typedef struct {
    const char *prefix;
    const char *name;
} signature;

static const signature line_signatures[] = {
    {"{\"", "JSON"},
    {"{ \"", "JSON"},
    {"[{", "JSON"},
    {"[[", "JSON"},
    {"graph {", "Graphviz"},
    {"digraph ", "Graphviz"},
    {"strict graph ", "Graphviz"},
    {"strict digraph ", "Graphviz"},
    {"<NUMBER OF ", "TNTP"},
    {"MATLAB ", "MATLAB"},
};

static const signature magic_numbers[] = {
    {"%PDF-", "a PDF document"},     {"7z\xbc\xaf", "a 7z archive"},
    {"Rar!\x1a", "a RAR archive"},   {"\x04\x22\x4d\x18", "LZ4 data"},
    {"PAR1\x15", "a Parquet table"}, {"#mega\n", "a MEGA file"},
    {"#mega\r", "a MEGA file"},
};

static const char *match_signature(msti_span text, const signature *signatures, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (msti_starts_with(text, signatures[i].prefix)) return signatures[i].name;
    return nullptr;
}

static bool has_xml_tag(const msti_probe *probe, const char *tag) {
    const char *begin = probe->first_line.begin;
    return msti_starts_with(probe->first_line, "<") &&
           memmem(begin, MSTI_MIN((size_t)(probe->text.end - begin), XML_PREFIX_BYTES), tag,
                  strlen(tag));
}

/* A vertex name, such as a URI in RDF, may also start with an angle bracket. */
static bool is_markup(msti_span line) {
    return msti_starts_with(line, "<?") || msti_starts_with(line, "<!") ||
           msti_starts_with(line, "<html") || msti_starts_with(line, "<head>") ||
           (msti_starts_with(line, "<") &&
            (memmem(line.begin, msti_get_span_length(line), "</", 2) ||
             memmem(line.begin, msti_get_span_length(line), "=\"", 2) ||
             msti_find_char(line, '>') == line.end - 1));
}

static const char *detect_graph_format(const msti_probe *probe) {
    if (msti_has_input_extension(probe->path, "lgl")) return "LGL";
    if (msti_has_input_extension(probe->path, "rb")) return "Rutherford-Boeing";
    if (msti_is_one_of(probe->first_line, "{")) return "JSON";
    if (has_xml_tag(probe, "<gexf")) return "GEXF";
    return match_signature(probe->first_line, line_signatures, MSTI_LENGTH(line_signatures));
}

bool msti_check_supported(const msti_probe *probe, const mst_read_options *options,
                          msti_error *error) {
    const char *name = match_signature(probe->text, magic_numbers, MSTI_LENGTH(magic_numbers));
    if (name && !options->format)
        return msti_set_input_error(error, 0, "this is %s, which mstool does not read", name);
    name = detect_graph_format(probe);
    if (name && !options->format && !options->columns)
        return msti_set_input_error(error, 0,
                                    "this looks like %s, a format that mstool does not read; save "
                                    "the graph as an edge list or as Matrix Market",
                                    name);
    if (msti_has_input_extension(probe->path, "sif") && !options->columns)
        return msti_set_error_with_hints(error, MST_BAD_INPUT, MST_HINT_COLUMNS, 0,
                                         "the endpoints in a SIF file are the columns 1,3");
    if (msti_starts_with(probe->first_line, "*Partition ") && !options->columns)
        return msti_set_input_error(error, 0,
                                    "this is a Pajek project file; save only its *Network section");
    if (is_markup(probe->first_line))
        return msti_set_input_error(
            error, 0, "this is an HTML or XML page, not a graph; a download may have failed");
    if (msti_starts_with(probe->first_line, "version https://git-lfs"))
        return msti_set_input_error(
            error, 0, "this is a Git LFS pointer, not the data; 'git lfs pull' fetches it");
    return true;
}
