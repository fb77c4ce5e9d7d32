/* The interface of an input format. To add one, define msti_NAME_format in io/formats/NAME.c, and
 * add NAME to MSTI_INPUT_FORMATS. */
#pragma once

#include "io/parse/reader.h"

/* How strongly a file resembles a format. The strongest match wins, and among equals the first. */
typedef enum {
    MSTI_MATCH_NONE,
    MSTI_MATCH_FALLBACK,  /* nothing contradicts it; too weak to select a member of an archive */
    MSTI_MATCH_HEURISTIC, /* the content is plausible */
    MSTI_MATCH_STRUCTURE, /* the content has a pattern that is unlikely by chance */
    MSTI_MATCH_EXTENSION,
    MSTI_MATCH_SIGNATURE,
    MSTI_MATCH_AUXILIARY, /* a companion file without a graph, for which `read` has a message */
} msti_match;

/* The input options that apply to a format. Any other is an error. */
typedef enum {
    MSTI_HAS_TABLE_SYNTAX = 1 << 0, /* `header` and `decimal_mark` */
    MSTI_HAS_COLUMN_SELECTION = 1 << 1,
    MSTI_HAS_COLUMNS = MSTI_HAS_TABLE_SYNTAX | MSTI_HAS_COLUMN_SELECTION,
    MSTI_HAS_BIPARTITE = 1 << 2,
    MSTI_HAS_WEIGHT_TYPE = 1 << 3,
    MSTI_HAS_ATTRIBUTES = 1 << 4, /* `weight_attribute` */
    MSTI_HAS_POINTS = 1 << 5,     /* `points`, `metric` and `min_samples` */
    MSTI_HAS_MATRIX = 1 << 6,     /* its signature wins over a `format` of distance or adjacency */
} msti_capability;

/* What detection may look at. Nothing of the input has been consumed. */
typedef struct {
    const mst_read_options *options;
    msti_span path;
    msti_span text;       /* a prefix of the content */
    bool is_complete;     /* `text` is all of it */
    msti_span first_line; /* of `text` that is not blank and does not start with # or % */
} msti_probe;

typedef struct {
    const char *name;
    const char *extensions; /* space-separated; null if only the content identifies the format */
    unsigned capabilities;
    bool is_binary;
    /* `is_named` is true if the extension or the options name this format. */
    msti_match (*probe)(const msti_probe *probe, bool is_named);
    /* If not null, returns true for the member that is an archive's graph by convention. */
    bool (*is_main_member)(const msti_probe *probe);
    /* Reads the input from its first byte, through msti_parse_text, msti_read_binary_csr or
     * msti_generate_entries. */
    bool (*read)(msti_reader *reader);
} msti_format;

static inline bool msti_is_distance_format(const mst_read_options *options) {
    return options->format && strcmp(options->format, "distance") == 0;
}

static inline bool msti_is_adjacency_format(const mst_read_options *options) {
    return options->format && strcmp(options->format, "adjacency") == 0;
}

/* Returns true if `options` say whether a 0 in a matrix is an edge. */
static inline bool msti_has_zero_rule(const mst_read_options *options) {
    return msti_is_distance_format(options) || msti_is_adjacency_format(options);
}

/* tests/fuzz/CMakeLists.txt reads this list. */
#define MSTI_INPUT_FORMATS(X)                                                                      \
    X(dimacs)                                                                                      \
    X(matrix_market)                                                                               \
    X(metis)                                                                                       \
    X(edge_list)                                                                                   \
    X(ecl)                                                                                         \
    X(galois)                                                                                      \
    X(distance)                                                                                    \
    X(adjacency)                                                                                   \
    X(tsplib)                                                                                      \
    X(steinlib)                                                                                    \
    X(npy)                                                                                         \
    X(points)                                                                                      \
    X(graphml)                                                                                     \
    X(gml)                                                                                         \
    X(pajek)

#define MSTI_DECLARE_FORMAT(name) extern const msti_format msti_##name##_format;
MSTI_INPUT_FORMATS(MSTI_DECLARE_FORMAT)
