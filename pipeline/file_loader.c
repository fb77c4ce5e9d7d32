#include "pipeline/file_loader.h"

#include "core/clock.h"
#include "io/stream/path.h"
#include "pipeline/batch/sink.h"
#include "pipeline/cpu_fallback.h"
#include "pipeline/distributed.h"
#include "pipeline/point_loader.h"

enum { STEP_INTERVAL_MS = 100, MAX_PLOTTED_DIMENSION = 3 };

typedef struct {
    msti_batch_solver solver; /* first, so that the sink's one state pointer serves both */
    msti_runtime *runtime;
    const char *path;
    const mst_read_options *options;
    const mst_team *team; /* null for a single process */
    bool has_exchanged_parts;
    pthread_t calling_thread;
    double last_step_ms;
    msti_sink sink;
    msti_file_info file;
} file_loader;

static bool report_entries(void *state, const msti_edge_batch *batch) {
    const file_loader *loader = state;
    const mst_read_options *options = loader->options;
    if (batch && batch->count == 0) return true;
    msti_edge_batch reported = batch ? *batch : (msti_edge_batch){};
    if (options->on_entries(options->entries_state, reported.entries, reported.count,
                            reported.is_real))
        return true;
    return msti_set_error(&loader->runtime->error, MST_SYSTEM_ERROR,
                          "the on_entries callback stopped the read");
}

/* An interrupt sets the runtime's error, which stops the parser threads. */
static void report_progress(void *state, uint64_t entry_count, double fraction) {
    file_loader *loader = state;
    const mst_read_options *options = loader->options;
    if (options->on_progress) {
        options->on_progress(options->progress_state, entry_count, fraction);
    } else if (pthread_equal(pthread_self(), loader->calling_thread) &&
               msti_get_time_ms() >= loader->last_step_ms + STEP_INTERVAL_MS) {
        msti_report_step(&loader->runtime->host, "reading", MSTI_MAX(fraction, 0));
        loader->last_step_ms = msti_get_time_ms();
    }
}

static const msti_partition_result *exchange_parts(void *state,
                                                   const msti_partition_result *local_part) {
    file_loader *loader = state;
    loader->has_exchanged_parts = true;
    return loader->team->gather(loader->team->state, local_part, sizeof *local_part);
}

static void init_loader(file_loader *loader, msti_runtime *runtime, const char *path,
                        const mst_read_options *options, const mst_team *team) {
    *loader = (file_loader){.runtime = runtime,
                            .path = path,
                            .options = options,
                            .team = team,
                            .calling_thread = pthread_self(),
                            .last_step_ms = msti_get_time_ms(),
                            .sink = {.pool = runtime->pool,
                                     .observe = options->on_entries ? report_entries : nullptr,
                                     .report_progress = report_progress,
                                     .exchange_results = exchange_parts,
                                     .state = loader}};
}

/* Opening a stream might block. The reader reports a missing file or a directory. */
static bool check_partitionable(const char *path, msti_error *error) {
    mode_t mode = msti_stat_input(path).st_mode;
    if (!msti_is_standard_stream(path) && (mode == 0 || S_ISREG(mode) || S_ISDIR(mode)))
        return true;
    return msti_set_input_error(error, 0,
                                "a stream cannot be partitioned among ranks; save it to a file "
                                "that all ranks can read, or convert it with "
                                "'mstool convert - OUT.tsv'");
}

static bool read_file(file_loader *loader, mst_graph_info *info) {
    msti_error *error = &loader->runtime->error;
    msti_file_info *file = &loader->file;
    msti_read_options options = {.user = *loader->options};
    if (loader->team) {
        options.partition_index = loader->team->rank;
        options.partition_count = loader->team->ranks;
        if (!check_partitionable(loader->path, error)) return false;
    }
    if (!msti_read_graph(loader->path, &options, &loader->sink, file, error)) return false;
    if (file->interner) msti_end_interning(file);
    *info = (mst_graph_info){.format = file->format,
                             .device = MST_CPU,
                             .vertices = file->vertices.count,
                             .ids_declared = file->vertices.is_declared,
                             .first_id = file->vertices.first_id,
                             .second_side_offset = file->vertices.second_side_offset,
                             .entries = file->entry_count - file->placeholder_count,
                             .weighted = file->is_weighted,
                             .real = file->is_real};
    memcpy(info->weight_column, file->weight_column, sizeof info->weight_column);
    return true;
}

/* Solves the points that the reader has left. With a null `csr`, it only reports their entries. */
static bool load_points(file_loader *loader, msti_csr *csr, mst_graph_info *info) {
    msti_vertex_data *data = &loader->file.vertex_data;
    msti_point_input input = {.points = data->points, .ids = data->point_ids};
    if (loader->team && loader->team->ranks > 1)
        return msti_set_input_error(&loader->runtime->error, 0,
                                    "points cannot be partitioned among ranks; use one process");
    mst_read_options options = *loader->options;
    if (!options.min_samples) options.min_samples = options.default_min_samples;
    if (!msti_load_points(loader->runtime, &input, &options, csr, info)) return false;
    loader->file.source.dimension = data->points.dimension;
    info->format = loader->file.format;
    if (data->points.dimension > MAX_PLOTTED_DIMENSION) msti_free_vertex_points(data);
    return true;
}

/* Completes the table of names, if the input has any, and passes it to `on_names`. */
static bool finish_names(file_loader *loader, msti_name_ranking *ranking) {
    const mst_read_options *options = loader->options;
    if (loader->file.interner && !msti_finish_names(ranking, &loader->file)) return false;
    const mst_names *names = loader->file.vertex_data.names;
    bool ok = !names || !options->on_names ||
              options->on_names(options->entries_state, names, ranking->ranks.keys);
    msti_close_name_ranking(ranking);
    if (ok) return true;
    return msti_set_error(&loader->runtime->error, MST_SYSTEM_ERROR,
                          "the on_names callback stopped the read");
}

static void emit_warnings(const file_loader *loader) {
    const msti_file_info *file = &loader->file;
    for (unsigned i = 0; i < file->warning_count; i++)
        msti_emit_warning(loader->runtime, loader->path, file->warnings[i], file->warning_hints[i]);
}

static bool build_graph(file_loader *loader, msti_csr *csr, mst_graph_info *info) {
    msti_batch_solver *solver = &loader->solver;
    msti_builder *entries = msti_finish_input(solver);
    if (!entries || !finish_names(loader, &solver->ranking)) return false;
    double start_ms = msti_get_time_ms();
    msti_build_options options = solver->build_options;
    options.is_real = info->real;
    if (!msti_build_csr(entries, solver->device, loader->file.vertices, options, csr)) {
        msti_free_csr(csr);
        return false;
    }
    info->build_ms = msti_get_time_ms() - start_ms;
    info->device = solver->device->gpu ? MST_GPU : MST_CPU;
    info->vertices = csr->vertices.count;
    info->loops = solver->forest.loop_count + csr->self_loop_count -
                  solver->forest.placeholder_count - loader->file.placeholder_count;
    info->batched = solver->forest.batch_count > 0 || loader->file.is_sparsified ||
                    (loader->team && loader->team->ranks > 1);
    if (!info->batched) {
        info->edges = csr->edge_count;
        info->zero_edges = csr->zero_edge_count;
        info->conflicts = csr->conflict_count;
    }
    return true;
}

static bool read_and_build(file_loader *loader, msti_device_selection *selection, msti_csr *csr,
                           mst_graph_info *info) {
    const mst_team *team = loader->team;
    msti_error *error = &loader->runtime->error;
    double start_ms = msti_get_time_ms();
    double earlier_startup_ms = selection->startup_ms;
    msti_open_batch_solver(&loader->solver, selection, loader->options, &loader->file);
    msti_connect_sink(&loader->solver, &loader->sink);
    bool ok = read_file(loader, info);
    if (team) {
        /* The other ranks wait for this one's part, even if it failed before reading any. */
        if (!loader->has_exchanged_parts)
            exchange_parts(loader, &(msti_partition_result){.error = *error});
        msti_reduce_forests(&loader->solver, team);
        if (team->rank != 0 || msti_has_error(error)) ok = false;
    }
    if (ok && loader->file.is_point_set) {
        double read_ms = msti_get_time_ms() - start_ms;
        ok = load_points(loader, csr, info);
        if (ok && !finish_names(loader, &loader->solver.ranking)) {
            msti_free_csr(csr);
            ok = false;
        }
        info->read_ms = read_ms;
    } else if (ok) {
        ok = build_graph(loader, csr, info);
        info->startup_ms = selection->startup_ms;
        info->read_ms = msti_get_time_ms() - start_ms - info->build_ms -
                        (selection->startup_ms - earlier_startup_ms);
    }
    msti_close_batch_solver(&loader->solver);
    return ok;
}

bool msti_load_file(msti_runtime *runtime, const char *path, const mst_read_options *options,
                    const mst_team *team, msti_csr *csr, mst_graph_info *info,
                    mst_source_info *source, msti_vertex_data *vertex_data) {
    file_loader loader;
    init_loader(&loader, runtime, path, options, team);
    struct stat status = msti_stat_input(path);
    msti_device_selection selection = {.runtime = runtime,
                                       .requested = options->device,
                                       .file_bytes = (uint64_t)status.st_size,
                                       .upcoming_bytes = options->upcoming_bytes};
    bool can_reread = !team && S_ISREG(status.st_mode) && !msti_is_standard_stream(path);
    while (!read_and_build(&loader, &selection, csr, info)) {
        msti_clear_file_info(&loader.file);
        if (!can_reread || !msti_fall_back_to_host(runtime, selection.requested, &runtime->error))
            return false;
        selection.requested = MST_CPU;
        selection.buffers_on_gpu = false;
    }
    *source = loader.file.source;
    *vertex_data = loader.file.vertex_data;
    emit_warnings(&loader);
    return true;
}

bool msti_scan_file(msti_runtime *runtime, const char *path, const mst_read_options *options,
                    mst_graph_info *info) {
    file_loader loader;
    init_loader(&loader, runtime, path, options, nullptr);
    bool ok = read_file(&loader, info);
    if (ok && loader.file.is_point_set) ok = load_points(&loader, nullptr, info);
    msti_name_ranking ranking = {.host = msti_clone_device(&runtime->host)};
    if (ok) ok = finish_names(&loader, &ranking);
    msti_close_name_ranking(&ranking);
    if (ok) emit_warnings(&loader);
    msti_clear_file_info(&loader.file);
    return ok;
}
