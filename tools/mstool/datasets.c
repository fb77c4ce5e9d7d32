#include "datasets.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "download.h"
#include "json.h"
#include "messages.h"
#include "paths.h"

static void format_url(char url[PATH_MAX], const char *site, const char *path) {
    snprintf(url, PATH_MAX, "%s%s%s", site, site[strlen(site) - 1] == '/' ? "" : "/", path);
}

static void print_dataset_json(const mst_dataset *dataset) {
    char url[PATH_MAX];
    format_url(url, dataset->site, dataset->path);
    json_writer json = {.stream = stdout};
    json_open_container(&json, nullptr, '{');
    json_write_string(&json, "name", dataset->name);
    json_write_string(&json, "url", url);
    json_write_string(&json, "description", dataset->description);
    json_write_number(&json, "total_weight", dataset->forest_weight);
    json_close_container(&json, '}');
}

static void list_datasets(bool json) {
    if (!json) printf("%-18s %-50s %s\n", "name", "description", "forest weight");
    mst_dataset dataset;
    for (size_t i = 0; mst_dataset_at(i, &dataset); i++) {
        if (json)
            print_dataset_json(&dataset);
        else if (dataset.forest_weight)
            printf("%-18s %-50s %s\n", dataset.name, dataset.description, dataset.forest_weight);
        else
            printf("%-18s %s\n", dataset.name, dataset.description);
    }
}

static mst_dataset find_dataset(const char *name) {
    mst_dataset dataset;
    for (size_t i = 0; mst_dataset_at(i, &dataset); i++)
        if (strcasecmp(dataset.name, name) == 0) return dataset;
    exit_with_usage_error("unknown dataset '%s'; 'mstool datasets list' shows the names", name);
}

static int get_dataset(const command_options *options, const char *name) {
    mst_dataset dataset = find_dataset(name);
    const char *site = options->mirror_url ? options->mirror_url : dataset.site;
    const char *path = options->output_path ? options->output_path : basename(dataset.path);
    if (is_standard_output(path) || !*site)
        exit_with_usage_error("datasets get needs a file for -o, and a URL for --mirror");
    char url[PATH_MAX];
    format_url(url, site, dataset.path);
    int status = STATUS_OK;
    struct stat file;
    if (stat(path, &file) != 0)
        status = download_gzip_file(url, path, !options->quiet && isatty(STDERR_FILENO));
    else if (!S_ISREG(file.st_mode))
        status = print_error(STATUS_FAILED, "%s: not a regular file; -o takes a file name", path);
    else if (!options->quiet)
        print_warning(0, "%s already exists; remove it to download it again", path);
    if (status == STATUS_OK) puts(path);
    return status;
}

static int run_datasets(mst_context *context, const command_options *options) {
    if (options->operand_count == 2 && strcmp(options->operands[0], "get") == 0)
        return get_dataset(options, options->operands[1]);
    if (options->operand_count != 1 || strcmp(options->operands[0], "list") != 0)
        exit_with_usage_error("datasets takes 'list' or 'get NAME'");
    list_datasets(options->json);
    return STATUS_OK;
}

const subcommand datasets_subcommand = {
    .id = COMMAND_DATASETS,
    .name = "datasets",
    .synopsis = "datasets (list | get NAME)",
    .summary = "download a standard graph",
    .description =
        "Lists the standard research graphs, and downloads them from their publishers with curl.\n"
        "\n"
        "  mstool datasets list\n"
        "  mstool datasets get USA-road-d.NY && mstool USA-road-d.NY.gr.gz\n",
    .details = "An interrupted download remains as FILE.part, and the next 'get' resumes it.\n",
    .run = run_datasets,
};
