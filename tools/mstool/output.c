#include "output.h"

#include "messages.h"
#include "paths.h"

int prepare_forest_output(mst_context *context, const command_options *options) {
    const mst_write_options *write = &options->write;
    if (!options->output_path) {
        if (write->format || write->renumber || write->drop_isolated)
            exit_with_usage_error("--output-format, --renumber and --drop-isolated need -o");
        if (write->coordinates || write->keep_columns)
            exit_with_usage_error("--coordinates and --keep-columns need -o");
        return STATUS_OK;
    }
    mst_status status = mst_check_output(context, options->output_path, write);
    if (status != MST_OK) return check_library_status(context, status);
    if (write->keep_columns && !make_input_seekable(options->operands[0]))
        return print_error(STATUS_FAILED, "%s: cannot copy it to a temporary file: %m",
                           get_input_name(options->operands[0]));
    return STATUS_OK;
}

int write_forest(mst_context *context, const command_options *options, mst_forest *forest) {
    if (!options->output_path) return STATUS_OK;
    return check_library_status(context,
                                mst_forest_write(forest, options->output_path, &options->write));
}

static bool writes_picture(const command_options *options) {
    const char *path = options->output_path;
    return options->linkage && path &&
           (has_extension(path, ".png") || has_extension(path, ".svg") ||
            has_extension(path, ".pdf"));
}

void check_picture_options(const command_options *options) {
    if (!writes_picture(options) && (options->plot.title || options->plot.theme == MST_THEME_LIGHT))
        exit_with_usage_error("--title and --theme need --linkage and a .png, .svg or .pdf output");
}

int write_linkage(mst_context *context, const command_options *options, const mst_table *table) {
    const char *path = options->output_path;
    return check_library_status(context, writes_picture(options)
                                             ? mst_table_plot(table, path, &options->plot)
                                             : mst_table_write(table, path, nullptr));
}
