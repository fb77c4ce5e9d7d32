#include "api/table.h"

#include <stdlib.h>

#include "api/linkage_output.h"
#include "api/write.h"
#include "core/clock.h"

mst_table *msti_create_table(const mst_graph *graph, msti_table layout, size_t row_size) {
    msti_runtime *runtime = &graph->context->runtime;
    mst_table *table = msti_calloc(&runtime->error, 1, sizeof *table);
    if (!table) return nullptr;
    *table = (mst_table){.graph = graph, .info.rows = layout.row_count, .layout = layout};
    table->layout.state = table;
    table->row_data = msti_alloc(&runtime->host, layout.row_count, row_size);
    if (table->row_data) return table;
    free(table);
    return nullptr;
}

mst_status msti_finish_table(const mst_graph *graph, double start_ms, mst_table **table) {
    if (*table) (*table)->info.query_ms = msti_get_time_ms() - start_ms;
    if (msti_has_error(&graph->context->runtime.error)) {
        mst_table_free(*table);
        *table = nullptr;
    }
    return msti_finish_call(graph->context, graph->path);
}

const mst_table_info *mst_table_describe(const mst_table *table) {
    return &table->info;
}

mst_status mst_check_table_output(mst_context *context, const char *path,
                                  const mst_write_options *options) {
    return msti_check_write(context, path, &msti_table_formats, options);
}

mst_status mst_table_write(const mst_table *table, const char *path,
                           const mst_write_options *options) {
    const mst_graph *graph = table->graph;
    msti_runtime *runtime = &graph->context->runtime;
    const msti_format_list *formats =
        table->info.merges ? &msti_linkage_formats : &msti_table_formats;
    msti_write_request request;
    if (!msti_load_write_request(graph->context, path, formats, options, &request) ||
        !msti_check_output_is_not_input(path, &graph->file, &runtime->error) ||
        !msti_check_output_is_not_input(path, &table->query_file, &runtime->error))
        return msti_finish_write(graph->context, path);
    if (request.destination.format_index < MSTI_TABLE_FORMAT_COUNT)
        msti_write_table(&runtime->host, &table->layout, graph->csr.names, request.destination);
    else
        msti_write_linkage(graph, &table->info, request.destination);
    return msti_finish_write(graph->context, path);
}

void mst_table_free(mst_table *table) {
    if (!table) return;
    msti_free(&table->graph->context->runtime.host, table->row_data);
    msti_free(&table->graph->context->runtime.host, table->ids);
    msti_free(&table->graph->context->runtime.host, table->cluster_sizes);
    free(table);
}
