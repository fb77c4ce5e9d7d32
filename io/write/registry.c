#include "io/write/registry.h"

/* One line for each msti_writer. The first is the default for streams. */
#define FOR_EACH_WRITER(X)                                                                         \
    X(msti_tsv_writer)                                                                             \
    X(msti_csv_writer)                                                                             \
    X(msti_dimacs_writer)                                                                          \
    X(msti_matrix_market_writer)                                                                   \
    X(msti_ecl_writer)                                                                             \
    X(msti_graphml_writer)                                                                         \
    X(msti_geojson_writer)

#define DECLARE_WRITER(name) extern const msti_writer name;
#define LIST_WRITER(name) &(name),

FOR_EACH_WRITER(DECLARE_WRITER)
static const msti_writer *const writers[] = {FOR_EACH_WRITER(LIST_WRITER)};

const msti_writer *msti_get_writer(size_t format_index) {
    return writers[format_index];
}

static const char *get_extension(size_t index) {
    return index < MSTI_LENGTH(writers) ? writers[index]->extension : nullptr;
}

const msti_format_list msti_graph_formats = {
    .get_extension = get_extension, .supports_gzip = true, .requires_extension = true};
