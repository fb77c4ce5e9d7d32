#include "options.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"
#include "paths.h"

/* An option, or a heading in --help if `name` is null. An option has one row for each help text. */
typedef struct {
    const char *name;
    const char *value_name; /* null if the option takes no value */
    uint64_t commands;      /* command_mask bits */
    const char *help;       /* null to omit the row from --help */
    char short_name;
    const char *choices;                     /* the valid values, separated by '|' */
    const char *(*get_choice)(size_t index); /* or a library function that lists them */
    uint64_t min_count;
    uint64_t max_count; /* 0 for no limit */

    /* Where the option is stored. The library validates a `text` that has choices. */
    bool *flag;
    const char **text;
    uint64_t *count;
    uint64_t *byte_count;
    unsigned *choice_index;
} option_spec;

/* The options that describe a delimited table, before conversion to mst_read_options. */
typedef struct {
    bool header;
    bool no_header;
    bool has_decimal_mark;
    unsigned decimal_mark_index;
} table_syntax;

static command_options parsed = {.context.size = sizeof parsed.context,
                                 .read.size = sizeof parsed.read,
                                 .read_forest.size = sizeof parsed.read_forest,
                                 .write.size = sizeof parsed.write,
                                 .generate = {.size = sizeof parsed.generate, .seed = 1},
                                 .plot.size = sizeof parsed.plot,
                                 .read_graph = mst_graph_read};
static table_syntax graph_syntax;
static table_syntax forest_syntax;
static bool has_among;
static unsigned among_index;
static bool has_selection;
static unsigned selection_index;
static unsigned table_index;
static unsigned theme_index;
static unsigned metric_index;
static unsigned device_index;
static uint64_t thread_count;

static const option_spec option_specs[] = {
    {"help", nullptr, ALL_COMMANDS, .short_name = 'h', .flag = &parsed.help},
    {"version", nullptr, ALL_COMMANDS, .flag = &parsed.version},

    {.commands = ALL_COMMANDS, .help = "Options"},
    {"count", "K", COMMAND_CLUSTERS | COMMAND_PLOT,
     "K clusters, numbered from 0 by their smallest vertex", .count = &parsed.cluster_count,
     .min_count = 1},
    {"threshold", "W", COMMAND_CLUSTERS | COMMAND_PLOT,
     "keep edges of weight <= W; under --maximum, >= W", .text = &parsed.threshold},
    {"linkage", nullptr, COMMAND_CLUSTERS, "SciPy's linkage matrix; leaf i is the i-th smallest id",
     .flag = &parsed.linkage},
    {"min-cluster-size", "M", COMMAND_CLUSTERS,
     "HDBSCAN's clusters of at least M vertices; noise is -1", .count = &parsed.min_cluster_size,
     .min_count = 2},
    {"min-cluster-size", "M", COMMAND_PLOT, "color the vertices by HDBSCAN's clusters",
     .count = &parsed.min_cluster_size, .min_count = 2},
    {"selection", "METHOD", COMMAND_CLUSTERS | COMMAND_PLOT,
     "HDBSCAN's cluster selection (default: eom)", .choices = "eom|leaf", .flag = &has_selection,
     .choice_index = &selection_index},
    {"path", nullptr, COMMAND_BOTTLENECK, "also list the forest path from U to V",
     .flag = &parsed.shows_path},
    {"terminals", "FILE", COMMAND_STEINER,
     "a vertex on each line (default: the terminals in the graph's file)",
     .text = &parsed.terminals_path},
    {"terminals", "FILE", COMMAND_PLOT, "mark a Steiner tree of these vertices, one on each line",
     .text = &parsed.terminals_path},
    {"iterations", "N", COMMAND_STEINER, "rounds of local search; 0 gives Mehlhorn's tree",
     .flag = &parsed.has_iterations, .count = &parsed.iteration_count},
    {"critical", "K", COMMAND_PLOT, "mark the K forest edges whose loss costs most",
     .count = &parsed.critical_count, .min_count = 1},
    {"pairs", "FILE", COMMAND_BOTTLENECK, "query each row 'u v' of an edge list, and write a table",
     .text = &parsed.pairs_path},
    {"seed", "N", COMMAND_GENERATE, "default: 1", .count = &parsed.generate.seed},
    {"density", "N", COMMAND_GENERATE,
     "pairs sampled per vertex, in kron, random, dense and planted",
     .count = &parsed.generate.density, .min_count = 1},
    {"real", nullptr, COMMAND_GENERATE, "floating-point weights", .flag = &parsed.generate.real},
    {"mirror", "URL", COMMAND_DATASETS, "download from a mirror of the publisher's site",
     .text = &parsed.mirror_url},
    {"top", "K", COMMAND_SOLVE | COMMAND_PLOT, "show the K heaviest edges", .flag = &parsed.has_top,
     .count = &parsed.top_count},
    {"top", "K", COMMAND_REPLACEMENTS, "only the K edges whose loss costs most, bridges aside",
     .flag = &parsed.has_top, .count = &parsed.top_count},
    {"table", "FORMAT", COMMAND_SOLVE, "a table with one row for each file",
     .choices = "csv|tsv|markdown|latex", .text = &parsed.table_format,
     .choice_index = &table_index},
    {"among", "WHICH", COMMAND_SOLVE, "the edges that --top ranks (default: forest)",
     .choices = "forest|graph", .flag = &has_among, .choice_index = &among_index},
    {"json", nullptr, TABLE_COMMANDS,
     "one JSON object, which includes the table unless -o is given", .flag = &parsed.json},
    {"json", nullptr,
     COMMAND_SOLVE | COMMAND_VERIFY | COMMAND_PLOT | COMMAND_STATS | COMMAND_STEINER |
         COMMAND_DATASETS,
     "one JSON object for each graph", .flag = &parsed.json},
    {"verify", nullptr, COMMAND_SOLVE, "check the forest against igraph", .flag = &parsed.verify},
    {"verify", nullptr, COMMAND_VERIFY, .flag = &parsed.verify},
    {"timings", nullptr, COMMAND_SOLVE | COMMAND_STEINER | QUERY_COMMANDS,
     "show the time of each stage", .flag = &parsed.timings},
    {"output", "FILE", COMMAND_SOLVE | COMMAND_STEINER | COMMAND_GENERATE,
     "write the edges in the extension's format; - is TSV on standard output", 'o',
     .text = &parsed.output_path},
    {"output", "FILE", COMMAND_CLUSTERS,
     "a .tsv, .csv or .json table; for --linkage also .nwk, .png, .svg, .pdf", 'o',
     .text = &parsed.output_path},
    {"output", "FILE", COMMAND_BOTTLENECK | COMMAND_REPLACEMENTS,
     "write the table as .tsv, .csv or .json, optionally with .gz", 'o',
     .text = &parsed.output_path},
    {"output", "FILE", COMMAND_PLOT, "a .png, .svg or .pdf picture; - is PNG on standard output",
     'o', .text = &parsed.output_path},
    {"output", "FILE", COMMAND_DATASETS, "default: the publisher's file name", 'o',
     .text = &parsed.output_path},
    {"output-format", "EXT", EDGE_OUTPUT_COMMANDS | COMMAND_GENERATE,
     "optionally with .gz (default: the output's extension)", .get_choice = mst_get_output_format,
     .text = &parsed.write.format},
    {"renumber", nullptr, EDGE_OUTPUT_COMMANDS, "write consecutive vertex ids",
     .flag = &parsed.write.renumber},
    {"drop-isolated", nullptr, EDGE_OUTPUT_COMMANDS,
     "omit the vertices without edges from the output", .flag = &parsed.write.drop_isolated},
    {"keep-columns", nullptr, COMMAND_SOLVE | COMMAND_STEINER,
     "write the input table's own rows for the edges", .flag = &parsed.write.keep_columns},
    {"coordinates", "FILE", COMMAND_PLOT,
     "a table 'vertex x y', a DIMACS .co file or a SuiteSparse array",
     .text = &parsed.plot.coordinates},
    {"coordinates", "FILE", EDGE_OUTPUT_COMMANDS,
     "the vertices' positions, for GeoJSON and GraphML", .text = &parsed.plot.coordinates},
    {"theme", "NAME", COMMAND_PLOT | COMMAND_CLUSTERS, "the picture's colors (default: dark)",
     .choices = "dark|light", .choice_index = &theme_index},
    {"title", "TEXT", COMMAND_PLOT | COMMAND_CLUSTERS,
     "the picture's title (default: the graph's file name)", .text = &parsed.plot.title},
    {"forest-format", "NAME", COMMAND_VERIFY, "--format for FOREST",
     .get_choice = mst_get_input_format, .text = &parsed.read_forest.format},
    {"forest-columns", "U,V[,W]", COMMAND_VERIFY, "--columns for FOREST",
     .text = &parsed.read_forest.columns},
    {"forest-header", nullptr, COMMAND_VERIFY, "--header for FOREST",
     .flag = &forest_syntax.header},
    {"forest-no-header", nullptr, COMMAND_VERIFY, "--no-header for FOREST",
     .flag = &forest_syntax.no_header},
    {"forest-decimal", "MARK", COMMAND_VERIFY, "--decimal for FOREST", .choices = "point|comma",
     .flag = &forest_syntax.has_decimal_mark, .choice_index = &forest_syntax.decimal_mark_index},

    {.commands = GRAPH_COMMANDS, .help = "Input"},
    {"format", "NAME", GRAPH_COMMANDS, "default: detected from the content",
     .get_choice = mst_get_input_format, .text = &parsed.read.format},
    {"columns", "U,V[,W]", GRAPH_COMMANDS, "an edge list's columns, by name or 1-based number",
     .text = &parsed.read.columns},
    {"header", nullptr, GRAPH_COMMANDS, "an edge list's first row is a header",
     .flag = &graph_syntax.header},
    {"no-header", nullptr, GRAPH_COMMANDS, "an edge list's first row is an edge",
     .flag = &graph_syntax.no_header},
    {"decimal", "MARK", GRAPH_COMMANDS, "an edge list's decimal mark, where 1,200 is ambiguous",
     .choices = "point|comma", .flag = &graph_syntax.has_decimal_mark,
     .choice_index = &graph_syntax.decimal_mark_index},
    {"names", nullptr, GRAPH_COMMANDS, "an edge list's ids are names, even if all are numbers",
     .flag = &parsed.read.names},
    {"weight", "NAME", GRAPH_COMMANDS, "the edge attribute that is the weight, in GraphML or GML",
     .text = &parsed.read.weight_attribute},
    {"weight-type", "TYPE", GRAPH_COMMANDS, "the type of a Galois file's weights",
     .choices = "int32|uint32|float32|int64|uint64|float64", .text = &parsed.read.weight_type},
    {"bipartite", nullptr, GRAPH_COMMANDS,
     "number a matrix's columns, or a list's second side, after the first",
     .flag = &parsed.read.bipartite},
    {"maximum", nullptr, GRAPH_COMMANDS, "the maximum forest", .flag = &parsed.read.maximum},
    {"abs", nullptr, GRAPH_COMMANDS, "use the weights' absolute values",
     .flag = &parsed.read.magnitudes},
    {"drop-zeros", nullptr, GRAPH_COMMANDS, "a stored zero is not an edge",
     .flag = &parsed.read.drop_zeros},
    {"unweighted", nullptr, GRAPH_COMMANDS, "every weight is 1", .flag = &parsed.read.unweighted},

    {.commands = GRAPH_COMMANDS, .help = "Points"},
    {"points", nullptr, GRAPH_COMMANDS,
     "each row is a point, and --columns selects its coordinates", .flag = &parsed.read.points},
    {"metric", "NAME", GRAPH_COMMANDS,
     "default: euclidean; haversine is in kilometers, from degrees",
     .choices = "euclidean|cosine|haversine", .choice_index = &metric_index},
    {"min-samples", "K", GRAPH_COMMANDS, "mutual reachability distances; K counts the point itself",
     .count = &parsed.read.min_samples, .min_count = 1},

    {.commands = GRAPH_COMMANDS, .help = "Execution"},
    {"device", "NAME", GRAPH_COMMANDS, "default: auto, the device predicted to be faster",
     .choices = "auto|cpu|gpu", .choice_index = &device_index},
    {"threads", "N", GRAPH_COMMANDS | COMMAND_GENERATE, "default: one per core",
     .count = &thread_count, .min_count = 1, .max_count = 1024},
    {"memory", "SIZE", GRAPH_COMMANDS,
     "such as 8G (default: free memory); a larger graph is solved in batches",
     .byte_count = &parsed.context.memory},
    {"quiet", nullptr, ALL_COMMANDS, "hide notes and progress", 'q', .flag = &parsed.quiet},
};

enum { SPEC_COUNT = sizeof option_specs / sizeof *option_specs, FIRST_LONG_CODE = 256 };

enum { HELP_COLUMN = 28, HELP_WIDTH = 100 };

/* A line that ends in '|' continues on the next. */
static void print_choices(const char *(*get_choice)(size_t index)) {
    int column = HELP_COLUMN;
    for (size_t i = 0; get_choice(i); i++) {
        if (column + (int)strlen(get_choice(i)) >= HELP_WIDTH)
            column = printf("\n%*s", HELP_COLUMN, "") - 1;
        column += printf("%s%s", get_choice(i), get_choice(i + 1) ? "|" : "");
    }
}

void print_option_help(command_mask command) {
    for (const option_spec *spec = option_specs; spec < option_specs + SPEC_COUNT; spec++) {
        if (!(spec->commands & command) || !spec->help) continue;
        if (!spec->name) {
            printf("\n%s:\n", spec->help);
            continue;
        }
        int width = spec->short_name ? printf("  -%c, ", spec->short_name) : printf("  ");
        width += printf("--%s %s", spec->name, spec->value_name ? spec->value_name : "");
        printf("%*s%s", HELP_COLUMN - width, "", spec->choices ? spec->choices : "");
        if (spec->get_choice) print_choices(spec->get_choice);
        if (spec->choices || spec->get_choice) printf("\n%*s", HELP_COLUMN, "");
        puts(spec->help);
    }
}

bool parse_count(const char *text, uint64_t *count) {
    char *end = nullptr;
    long double value = strtold(text, &end);
    if (!isdigit((unsigned char)*text) || *end || value >= 0x1p64L || value != floorl(value))
        return false;
    *count = (uint64_t)value;
    return true;
}

static uint64_t parse_count_option(const option_spec *spec, const char *text) {
    uint64_t count = 0;
    bool is_valid = parse_count(text, &count) && count >= spec->min_count;
    if (spec->max_count && (!is_valid || count > spec->max_count))
        exit_with_usage_error("--%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                              spec->name, spec->min_count, spec->max_count, text);
    if (!is_valid && spec->min_count)
        exit_with_usage_error("--%s needs a whole number above %" PRIu64 ", not '%s'", spec->name,
                              spec->min_count - 1, text);
    if (!is_valid) exit_with_usage_error("--%s needs a whole number, not '%s'", spec->name, text);
    return count;
}

/* Accepts "512M", "1.5g" and "8GiB". */
static uint64_t parse_size_option(const option_spec *spec, const char *text) {
    static const char units[] = "KMGT";
    char *end = nullptr;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : nullptr;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end += strcasecmp(end + 1, "iB") == 0 ? 2 : 1;
    }
    if (!isdigit((unsigned char)*text) || (*end && strcasecmp(end, "B") != 0) || bytes < 1 ||
        bytes >= 0x1p62)
        exit_with_usage_error("--%s needs a size such as 512M or 8G, not '%s'", spec->name, text);
    return (uint64_t)bytes;
}

static unsigned parse_choice_option(const option_spec *spec, const char *text) {
    const char *choice = spec->choices;
    for (unsigned index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(choice, text, length) == 0) return index;
        choice += length + (choice[length] == '|');
    }
    exit_with_usage_error("--%s takes %s, not '%s'", spec->name, spec->choices, text);
}

static void store_value(const option_spec *spec, const char *text) {
    if (spec->text) *spec->text = text;
    if (spec->count) *spec->count = parse_count_option(spec, text);
    if (spec->byte_count) *spec->byte_count = parse_size_option(spec, text);
    if (spec->choice_index) *spec->choice_index = parse_choice_option(spec, text);
}

/* Sets values[i] to the last value of option i, or to "" for a flag. The rows of one option are
 * adjacent, and i is the first of them. */
static void scan_arguments(int argc, char **argv, const char *values[SPEC_COUNT]) {
    struct option long_options[SPEC_COUNT + 1] = {};
    char short_options[2 * SPEC_COUNT] = ":";
    char *short_end = short_options + 1;
    int spec_indices[FIRST_LONG_CODE + SPEC_COUNT] = {}; /* by getopt's return code */
    for (int i = 0, count = 0; i < SPEC_COUNT; i++) {
        const option_spec *spec = &option_specs[i];
        if (!spec->name || (count && strcmp(spec->name, long_options[count - 1].name) == 0))
            continue;
        long_options[count++] =
            (struct option){spec->name, spec->value_name != nullptr, nullptr, FIRST_LONG_CODE + i};
        spec_indices[FIRST_LONG_CODE + i] = spec_indices[(int)spec->short_name] = i;
        if (spec->short_name) *short_end++ = spec->short_name;
        if (spec->short_name && spec->value_name) *short_end++ = ':';
    }
    for (int code; (code = getopt_long(argc, argv, short_options, long_options, nullptr)) != -1;) {
        if (code == ':') exit_with_usage_error("%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE)
            exit_with_usage_error("there is no option -%c", optopt);
        if (code == '?') exit_with_usage_error("there is no option %s", argv[optind - 1]);
        values[spec_indices[code]] = optarg ? optarg : "";
    }
}

static const option_spec *find_applicable_spec(const char *name, const subcommand *command) {
    for (const option_spec *spec = option_specs; spec < option_specs + SPEC_COUNT; spec++)
        if (spec->name && strcmp(spec->name, name) == 0 && (spec->commands & command->id))
            return spec;
    exit_with_usage_error("--%s does not apply to 'mstool %s'", name, command->name);
}

static void apply_table_syntax(table_syntax syntax, const char *prefix, mst_read_options *options) {
    if (syntax.header && syntax.no_header)
        exit_with_usage_error("%sheader and %sno-header are mutually exclusive", prefix, prefix);
    if (syntax.header) options->header = MST_HEADER_PRESENT;
    if (syntax.no_header) options->header = MST_HEADER_ABSENT;
    if (syntax.has_decimal_mark) options->decimal_mark = syntax.decimal_mark_index ? ',' : '.';
}

/* Standard input can be read only once. */
static void check_standard_input() {
    char **operands = parsed.operands;
    bool has_forest = parsed.command->id == COMMAND_VERIFY && parsed.operand_count > 1;
    const char *paths[] = {operands[0], has_forest ? operands[1] : nullptr, parsed.pairs_path,
                           parsed.terminals_path, parsed.plot.coordinates};
    int reader_count = 0;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        reader_count += is_standard_input(paths[i]);
    if (reader_count > 1) exit_with_usage_error("two inputs cannot both come from standard input");
}

command_options *parse_options(int argc, char **argv, const subcommand *const *subcommands) {
    /* Options may precede the subcommand's name, so they are checked against it afterward. */
    const char *values[SPEC_COUNT] = {};
    scan_arguments(argc, argv, values);
    parsed.command = subcommands[0];
    for (const subcommand *const *other = subcommands + 1; *other && optind < argc; other++)
        if (strcmp(argv[optind], (*other)->name) == 0) parsed.command = *other;
    parsed.operands = argv + optind + (parsed.command != subcommands[0]);
    parsed.operand_count = (int)(argv + argc - parsed.operands);

    for (int i = 0; i < SPEC_COUNT; i++) {
        if (!option_specs[i].name || !values[i]) continue;
        const option_spec *spec = find_applicable_spec(option_specs[i].name, parsed.command);
        if (spec->flag) *spec->flag = true;
        /* --help and --version are the first rows, so they are stored by now. */
        if (!parsed.help && !parsed.version) store_value(spec, values[i]);
    }
    if (parsed.help || parsed.version) return &parsed;

    check_standard_input();
    if (has_among && !parsed.has_top) exit_with_usage_error("--among needs --top");
    if (has_selection && !parsed.min_cluster_size)
        exit_with_usage_error("--selection needs --min-cluster-size");
    apply_table_syntax(graph_syntax, "--", &parsed.read);
    apply_table_syntax(forest_syntax, "--forest-", &parsed.read_forest);
    parsed.among_graph = among_index == 1;
    parsed.selects_leaves = selection_index == 1;
    parsed.plot.theme = theme_index == 1 ? MST_THEME_LIGHT : MST_THEME_DARK;
    parsed.plot.top = parsed.top_count;
    parsed.write.coordinates = parsed.plot.coordinates;
    parsed.read.metric = (mst_metric)metric_index;
    parsed.read.forest_only =
        !parsed.among_graph && !parsed.critical_count && !parsed.terminals_path &&
        !(parsed.command->id &
          (COMMAND_CONVERT | COMMAND_STATS | COMMAND_REPLACEMENTS | COMMAND_STEINER));
    parsed.read.device = (mst_device)device_index;
    parsed.context.threads = (unsigned)thread_count;
    return &parsed;
}
