#include "io/formats/read.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/formats/registry.h"
#include "io/formats/table/columns.h"
#include "io/parse/binary_csr.h"

/* An archive may come from a pipe, so its first graph is read immediately, and discarded if a main
 * member follows. */
typedef struct {
    const msti_read_options *options;
    const msti_sink *sink;
    msti_file_info *info;
    bool is_retry;
    /* With the names in `info`, what a format passes to its second pass. */
    uint32_t *retry_ranks;

    size_t member_count; /* of an archive */
    size_t graph_count;
    bool has_main_member;
    bool is_heuristic_match;
    bool is_read;
    bool requests_retry;
    bool reports_retry_error;
    char graph_paths[2][sizeof(mst_source_info){}.archive_member]; /* within an archive */
    msti_error parse_error;                                        /* of the first graph */
} graph_search;

static bool check_capabilities(const msti_format *format, const mst_read_options *options,
                               msti_error *error) {
    const struct {
        bool is_set;
        msti_capability capability;
        const char *description;
    } checks[] = {
        {options->columns != nullptr, MSTI_HAS_COLUMN_SELECTION, "a column selection"},
        {options->header != MST_HEADER_AUTO, MSTI_HAS_TABLE_SYNTAX, "the header setting"},
        {options->decimal_mark != 0, MSTI_HAS_TABLE_SYNTAX, "a decimal mark"},
        {options->bipartite, MSTI_HAS_BIPARTITE, "bipartite numbering"},
        {options->weight_type != nullptr, MSTI_HAS_WEIGHT_TYPE, "a weight type"},
        {options->weight_attribute != nullptr, MSTI_HAS_ATTRIBUTES, "a weight attribute"},
        {options->points, MSTI_HAS_POINTS, "reading points"},
    };
    for (size_t i = 0; i < MSTI_LENGTH(checks); i++) {
        if (!checks[i].is_set || format->capabilities & checks[i].capability) continue;
        char names[256];
        msti_list_formats(checks[i].capability, names, sizeof names);
        return msti_set_input_error(error, 0, "%s does not apply to the format %s, only to %s",
                                    checks[i].description, format->name, names);
    }
    return true;
}

static void read_member(graph_search *search, const msti_member *member, msti_detection detection) {
    const mst_read_options *options = &search->options->user;
    const msti_format *format = detection.format;
    msti_file_info *info = search->info;
    bool keeps_names = search->is_retry && search->retry_ranks && info->format == format->name;
    mst_names *names = keeps_names ? msti_retain_names(info->vertex_data.names) : nullptr;
    msti_clear_file_info(info);
    info->format = format->name;
    info->vertex_data.names = names;
    if (!keeps_names) {
        free(search->retry_ranks);
        search->retry_ranks = nullptr;
    }
    memcpy(info->source.archive_member, search->graph_paths[0], sizeof search->graph_paths[0]);
    if (!check_capabilities(format, options, &search->parse_error)) return;
    search->is_heuristic_match = detection.match == MSTI_MATCH_HEURISTIC;
    if (search->is_heuristic_match && !options->format && detection.extension_format)
        msti_add_warning(info, 0, "the file has no %s header, and is read as %s",
                         detection.extension_format->name, format->name);
    msti_reader reader = {.cursor = {.input = member->input, .error = &search->parse_error},
                          .file = member->file,
                          .options = search->options,
                          .sink = search->sink,
                          .info = info,
                          .is_retry = search->is_retry,
                          .retry_ranks = &search->retry_ranks};
    search->is_read = format->read(&reader);
    if (search->is_read && !info->is_point_set && (options->metric || options->min_samples))
        search->is_read = msti_set_file_error(
            &reader, MST_HINT_POINTS, "a metric and a number of samples apply only to points");
    search->requests_retry = reader.requests_retry && member->file->is_seekable;
    search->reports_retry_error = reader.reports_retry_error;
}

static void visit_member(void *state, const msti_member *member) {
    graph_search *search = state;
    msti_error error = {};
    msti_detection detection = msti_detect_format(member, &search->options->user, &error);
    if (member->is_in_archive) {
        search->member_count++;
        if (detection.is_main_member && !search->has_main_member) {
            search->has_main_member = true;
            search->graph_count = 0;
        }
        bool is_graph =
            detection.match >= MSTI_MATCH_HEURISTIC && detection.match != MSTI_MATCH_AUXILIARY;
        if (search->has_main_member ? !detection.is_main_member : !is_graph) return;
        if (search->graph_count < MSTI_LENGTH(search->graph_paths))
            snprintf(search->graph_paths[search->graph_count], sizeof search->graph_paths[0], "%s",
                     member->path.begin);
    }
    if (search->graph_count++ > 0) return;
    search->parse_error = error;
    search->is_read = false;
    if (detection.format) read_member(search, member, detection);
}

static bool is_binary(void *state, msti_span path, msti_span start) {
    return msti_has_binary_signature(&((graph_search *)state)->options->user, path, start);
}

static bool search_graph(const char *path, graph_search *search, msti_error *error) {
    msti_visitor visitor = {.is_binary = is_binary, .visit = visit_member, .state = search};
    return msti_visit_members(path, &visitor, error);
}

static bool check_graph_count(const graph_search *search, msti_error *error) {
    if (search->graph_count == 0)
        return msti_set_input_error(error, 0,
                                    "the archive contains no graph in a supported format; if it is "
                                    "from SuiteSparse, use the Matrix Market download");
    if (search->graph_count > 1)
        return msti_set_input_error(
            error, 0, "the archive contains several graphs (%s, %s); extract one of them",
            search->graph_paths[0], search->graph_paths[1]);
    return true;
}

/* If the second pass fails too, the error is that of the first, unless the format says otherwise.
 */
static bool retry_search(const char *path, graph_search *search, msti_error *error) {
    graph_search retry = {.options = search->options,
                          .sink = search->sink,
                          .info = search->info,
                          .is_retry = true,
                          .retry_ranks = search->retry_ranks};
    bool ok = search_graph(path, &retry, error);
    search->retry_ranks = retry.retry_ranks;
    search->is_read = retry.is_read;
    if (search->reports_retry_error) search->parse_error = retry.parse_error;
    return ok;
}

bool msti_read_graph(const char *path, const msti_read_options *options, const msti_sink *sink,
                     msti_file_info *info, msti_error *error) {
    graph_search search = {.options = options, .sink = sink, .info = info};
    bool ok = search_graph(path, &search, error);
    if (ok) ok = check_graph_count(&search, error);
    if (ok && !search.is_read && search.requests_retry) ok = retry_search(path, &search, error);
    free(search.retry_ranks);
    if (!ok) return false;
    const char *member_path = search.graph_paths[0];
    if (!search.is_read) {
        const msti_error *cause = &search.parse_error;
        if (!msti_has_error(cause)) return false; /* the sink has stopped the read */
        return msti_set_error_code(error, msti_get_error_code(cause),
                                   *member_path ? "%s (in %s)" : "%s%s", cause->message,
                                   member_path);
    }
    /* Any numeric table is a plausible edge list, and the real graph may be in another format. */
    if (search.member_count > 1 && !search.has_main_member && search.is_heuristic_match)
        msti_add_warning(info, 0, "of the archive's files, %s is read", member_path);
    return true;
}

bool msti_validate_read_options(const mst_read_options *options, msti_error *error) {
    if (options->format && !msti_find_format(options->format)) {
        char names[256];
        msti_list_formats(0, names, sizeof names);
        return msti_set_error(error, MST_BAD_ARGUMENT, "no format is named '%s'; there are %s",
                              options->format, names);
    }
    mst_type type = MST_INT32;
    if (options->weight_type && !msti_parse_weight_type(options->weight_type, &type))
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "no weight type is named '%s'; there are int32, uint32, float32, "
                              "int64, uint64 and float64",
                              options->weight_type);
    if ((unsigned)options->header > MST_HEADER_ABSENT)
        return msti_set_error(error, MST_BAD_ARGUMENT, "header is %d, which is no mst_header",
                              (int)options->header);
    if (options->decimal_mark && !strchr(".,", options->decimal_mark))
        return msti_set_error(error, MST_BAD_ARGUMENT, "the decimal mark must be '.' or ','");
    if (!options->columns || options->points) return true;
    return msti_validate_columns(options->columns, error);
}
