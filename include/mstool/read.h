/* Graphs from files, in one process or several. */
#ifndef MSTOOL_READ_H
#define MSTOOL_READ_H

#include "names.h"

MST_BEGIN_DECLARATIONS

/* Whether the first row of an edge list is a header. */
typedef enum { MST_HEADER_AUTO, MST_HEADER_PRESENT, MST_HEADER_ABSENT } mst_header;

/* The name of input format number `index`, as mst_read_options.format takes it; NULL past the last.
 */
const char *mst_get_input_format(size_t index);

typedef struct {
    size_t size;
    mst_device device; /* where the graph is built and solved; MST_AUTO takes the faster */
    /* The total size of the files that will be read after this one. MST_AUTO amortizes the cost of
     * starting CUDA over them. */
    uint64_t upcoming_bytes;

    const char *format;  /* a name from mst_get_input_format; NULL to detect the format */
    const char *columns; /* of an edge list: "U,V[,W]", by name or counted from 1 */
    bool bipartite;      /* number the second side after the first */
    bool maximum;        /* the maximum forest; the heaviest parallel edge counts */
    bool magnitudes;     /* use the absolute values of the weights */
    bool drop_zeros;     /* a stored zero is no edge */
    bool unweighted;     /* every edge weighs 1 */

    /* Receives the entries in file order, including self-loops, parallel edges and zeros, after
     * `magnitudes` and `unweighted` are applied. Calls are serialized, and come from any thread.
     * Returning false stops the read. The first call has NULL `entries`, and so does a later one if
     * all earlier entries must be discarded. Batches of integers may be followed by batches of
     * doubles; the integers are then exactly representable as doubles. */
    bool (*on_entries)(void *state, const mst_edge *entries, size_t count, bool real);
    void *entries_state;

    /* The caller needs only the forest. A graph that does not fit in memory is then solved in
     * batches as it is read, and most other edges are discarded. Without this, it is rejected. */
    bool forest_only;
    /* Reports progress. Calls are serialized, and come from any thread. `fraction` runs from 0 to
     * 1, or is negative if the length of the input is unknown. */
    void (*on_progress)(void *state, uint64_t entry_count, double fraction);
    void *progress_state;

    /* The type of the weights in a Galois file, which does not record it: int32, uint32, float32,
     * int64, uint64 or float64. With NULL, the file is rejected if two types are plausible. */
    const char *weight_type;
    mst_header header;
    /* '.' or ',': the decimal mark of an edge list whose separator is not a comma. The other
     * character may then group thousands. With 0, a file in which that is ambiguous is rejected. */
    char decimal_mark;

    /* The edge attribute that is the weight in GraphML, GML or Pajek. With NULL, it is the first of
     * weight, length, distance, cost and value that exists. */
    const char *weight_attribute;
    bool names;        /* the ids of an edge list are names, even if all are numbers */
    bool points;       /* each row of a table is a point, and `columns` selects its coordinates */
    mst_metric metric; /* this and the next are as in mst_points */
    uint64_t min_samples;

    /* Called once after the last entry if the vertices have names, with `entries_state`. The ranks
     * of the names are unknown until then, so on_entries gives keys instead of ids: vertex i had
     * the key keys[i], or i if `keys` is NULL. Both arguments are valid during the call. Returning
     * false stops the read. With on_entries but without this, names in an edge list are an error.
     */
    bool (*on_names)(void *state, const mst_names *names, const uint32_t *keys);
    uint64_t default_min_samples; /* replaces a `min_samples` of 0 for points; others ignore it */
} mst_read_options;

typedef struct {
    const char *format;
    mst_device device;
    uint64_t vertices;
    bool ids_declared; /* ids are consecutive from first_id; otherwise, those that occur */
    uint64_t first_id;
    /* If not 0, on_entries gave the second side of a bipartite edge list as 2^63 plus the file's
     * id. Its ids in the graph are the file's plus this. */
    uint64_t second_side_offset;
    uint64_t entries; /* as stored */
    bool weighted;
    bool real;
    char weight_column[64]; /* of an edge list: its name or number; else empty */

    /* Not set by mst_read_entries. */
    uint64_t edges; /* distinct vertex pairs, without self-loops */
    uint64_t loops;
    uint64_t zero_edges;
    uint64_t conflicts; /* vertex pairs whose parallel edges differ in weight */
    double startup_ms;  /* waiting for CUDA */
    double read_ms;
    double build_ms;
    /* The graph was solved in batches. It has the same forest, but its other edges cannot be listed
     * or written, and `edges`, `zero_edges` and `conflicts` are 0. `read_ms` includes the
     * batches. */
    bool batched;
} mst_graph_info;

/* The parts of the input that a graph was read from. A string that does not apply is empty. */
typedef struct {
    char archive_member[256];
    char u_column[64]; /* of an edge list: the column's name, or its number counted from 1 */
    char v_column[64];
    uint64_t max_id;    /* the largest vertex id; 0 if the graph has no vertices */
    uint64_t dimension; /* of points; 0 for any other graph */
} mst_source_info;

/* "-" is standard input. On failure, *graph is NULL. */
mst_status mst_graph_read(mst_context *context, const char *path, const mst_read_options *options,
                          mst_graph **graph);
/* Only calls on_entries, and builds nothing. */
mst_status mst_read_entries(mst_context *context, const char *path, const mst_read_options *options,
                            mst_graph_info *info);
const mst_graph_info *mst_graph_describe(const mst_graph *graph);
const mst_source_info *mst_graph_describe_source(const mst_graph *graph);
void mst_graph_free(mst_graph *graph);

#define MST_NO_COLUMN SIZE_MAX

/* The columns of an edge list, counted from 0. A role that no column has is MST_NO_COLUMN. */
typedef struct {
    size_t u;
    size_t v;
    size_t weight;
    size_t reverse_weight;   /* pgRouting's reverse_cost, which gives each row a second entry */
    bool is_negative_closed; /* a negative weight means that there is no entry */
} mst_column_roles;

/* Applies the rules for the header of a file to the caller's own table, with the same errors and
 * warnings. Of `options`, it uses `columns` and `unweighted`. */
mst_status mst_select_columns(mst_context *context, const char *const *names,
                              const bool *is_numeric, size_t column_count,
                              const mst_read_options *options, mst_column_roles *roles);

/* A communicator: `ranks` processes on machines of one architecture, numbered from 0. Its functions
 * block, are called on the thread that called the library, and must not return on failure. */
typedef struct {
    size_t size;
    unsigned rank;
    unsigned ranks;
    /* An all-gather: returns the `data` of all ranks, concatenated, valid until the next call. */
    const void *(*gather)(void *state, const void *data, size_t bytes);
    /* Both sides give the same number of bytes, which may exceed 2^31. */
    void (*send)(void *state, unsigned destination, const void *data, size_t bytes);
    void (*receive)(void *state, unsigned source, void *data, size_t bytes);
    void *state;
} mst_team;

/* A collective call: every rank passes the same uncompressed DIMACS, Matrix Market or edge-list
 * file and the same options, including `forest_only`. Each rank reads and solves its own byte
 * range, and only those entries reach its callbacks. Rank 0 gets the graph, the warnings and the
 * overall status; on the other ranks *graph is NULL. */
mst_status mst_graph_read_together(mst_context *context, const char *path,
                                   const mst_read_options *options, const mst_team *team,
                                   mst_graph **graph);

MST_END_DECLARATIONS
#endif
