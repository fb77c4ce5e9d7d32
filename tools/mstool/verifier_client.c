#include "verifier_client.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "messages.h"
#include "paths.h"

#define VERIFIER_NAME "mstool-igraph"

/* Returns 0, or an errno value. */
static int spawn_verifier(verifier_client *verifier) {
    char path[PATH_MAX + sizeof VERIFIER_NAME] = "";
    int input[2];
    if (readlink("/proc/self/exe", path, PATH_MAX) < 0 || pipe2(input, O_CLOEXEC) != 0)
        return errno;
    memcpy(strrchr(path, '/') + 1, VERIFIER_NAME, sizeof VERIFIER_NAME);
    fcntl(input[1], F_SETFL, O_NONBLOCK);
    fcntl(input[1], F_SETPIPE_SZ, 1 << 20); /* fewer context switches */
    int error = start_subprocess(&verifier->process, (char *[]){path, nullptr}, input[0]);
    close(input[0]);
    if (error) close(input[1]);
    verifier->input_descriptor = input[1];
    return error;
}

static void update_memory_budget(verifier_client *verifier) {
    uint64_t limit = verifier->limits->memory;
    uint64_t available_bytes = mst_free_memory() / 10 * 9;
    verifier->memory_bytes = limit && limit < available_bytes ? limit : available_bytes;
}

static bool receive_names(void *state, const mst_names *names, const uint32_t *keys) {
    verifier_client *verifier = state;
    verifier_names *files = &verifier->names;
    bool is_graph = verifier->batch_kind == MESSAGE_GRAPH_BATCH;
    return store_names(is_graph ? &files->graph : &files->forest, names, keys);
}

static void set_callbacks(verifier_client *verifier, mst_read_options *options) {
    options->on_entries = send_edges;
    options->on_names = receive_names;
    options->entries_state = verifier;
}

void prepare_forest_file(verifier_client *verifier, mst_read_options *options) {
    set_callbacks(verifier, options);
    options->names = verifier->names.graph.names != nullptr;
    verifier->batch_kind = MESSAGE_FOREST_BATCH;
}

int start_verifier(verifier_client *verifier, const mst_context_options *limits,
                   mst_read_options *options) {
    *verifier = (verifier_client){.limits = limits};
    update_memory_budget(verifier);
    set_callbacks(verifier, options);
    int error = spawn_verifier(verifier);
    if (!error) return STATUS_OK;
    return print_error(STATUS_FAILED,
                       "mstool: cannot start " VERIFIER_NAME
                       " (%s); verification needs a build with igraph (Debian: libigraph-dev)",
                       strerror(error));
}

/* Drops the data if the verifier has exited or produced output early, which finish_verifier then
 * reports. Blocking in that case could deadlock with a process that does not read. */
static void send_bytes(verifier_client *verifier, const void *data, size_t size) {
    struct pollfd pipes[] = {{.fd = verifier->input_descriptor, .events = POLLOUT},
                             {.fd = verifier->process.output_descriptor, .events = POLLIN}};
    verifier->sent_bytes += size;
    for (size_t offset = 0; offset < size;) {
        ssize_t count = write(pipes[0].fd, (const char *)data + offset, size - offset);
        if (count >= 0)
            offset += (size_t)count;
        else if (errno != EAGAIN || TEMP_FAILURE_RETRY(poll(pipes, 2, -1)) < 0 || pipes[1].revents)
            return;
    }
}

bool send_edges(void *state, const mst_edge *edges, size_t count, bool real) {
    verifier_client *verifier = state;
    message_header header = {verifier->batch_kind, real, count, verifier->memory_bytes};
    send_bytes(verifier, &header, sizeof header);
    send_bytes(verifier, edges, count * sizeof *edges);
    return true;
}

/* Returns false, with an error message for `name`, unless the verifier wrote exactly one reply to
 * all that was sent, and exited normally. */
static bool receive_reply(verifier_client *verifier, const char *name) {
    verifier_reply *reply = &verifier->reply;
    char buffer[sizeof *reply + 1] = {};
    size_t length = 0;
    close(verifier->input_descriptor);
    int exit_status = finish_subprocess(&verifier->process, buffer, sizeof buffer, &length);
    memcpy(reply, buffer, sizeof *reply);
    if (length != sizeof *reply || memcmp(reply->magic, VERIFIER_MAGIC, sizeof reply->magic) != 0)
        strcpy(reply->reason, "it sent no valid reply");
    else if (exit_status != 0)
        strcpy(reply->reason, "it exited abnormally");
    else if (reply->result != RESULT_ERROR && reply->received_bytes != verifier->sent_bytes)
        strcpy(reply->reason, "its reply does not cover the whole input");
    else if (reply->result == RESULT_VALID_FOREST || reply->result == RESULT_INVALID_FOREST)
        return true;
    print_error(STATUS_FAILED, "%s: cannot verify: " VERIFIER_NAME " failed with status %d: %s",
                name, exit_status, reply->reason);
    return false;
}

/* Completes `parameters`, and sends them with the id maps. */
static int send_parameters(verifier_client *verifier, const char *name,
                           verifier_parameters parameters) {
    const verifier_names *names = &verifier->names;
    id_map graph_map = {};
    id_map forest_map = {};
    int status = create_id_map(names, &names->graph, name, &graph_map);
    if (status == STATUS_OK) status = create_id_map(names, &names->forest, name, &forest_map);
    if (status != STATUS_OK) goto done;
    parameters.has_names = names->graph.names != nullptr;
    parameters.graph_map_count = graph_map.count;
    parameters.forest_map_count = forest_map.count;
    update_memory_budget(verifier);
    message_header header = {.kind = MESSAGE_PARAMETERS, .memory_bytes = verifier->memory_bytes};
    send_bytes(verifier, &header, sizeof header);
    send_bytes(verifier, &parameters, sizeof parameters);
    send_bytes(verifier, graph_map.ids, graph_map.count * sizeof *graph_map.ids);
    send_bytes(verifier, forest_map.ids, forest_map.count * sizeof *forest_map.ids);
done:
    free(graph_map.ids);
    free(forest_map.ids);
    return status;
}

int finish_verifier(verifier_client *verifier, const char *path, const mst_read_options *options,
                    const mst_graph_info *graph, const mst_graph_info *forest) {
    verifier_parameters parameters = {
        .graph_ids = {graph->ids_declared, graph->first_id, graph->vertices},
        .second_side_offset = graph->second_side_offset,
        .forest_weighted = !forest || forest->weighted,
        .maximum = options->maximum,
        .drop_zeros = options->drop_zeros,
        .process_count = verifier->limits->threads};
    if (forest && !verifier->names.forest.names)
        parameters.forest_ids =
            (id_range){forest->ids_declared, forest->first_id, forest->vertices};
    if (send_parameters(verifier, get_input_name(path), parameters) != STATUS_OK ||
        !receive_reply(verifier, get_input_name(path)))
        return STATUS_FAILED;
    verifier_reply *reply = &verifier->reply;
    if (reply->result == RESULT_VALID_FOREST) return STATUS_OK;
    insert_names(&verifier->names, reply->reason, sizeof reply->reason);
    return print_error(STATUS_INVALID_FOREST,
                       "%s: verification failed: %s (total weight: forest %s, igraph %s)",
                       get_input_name(path), reply->reason,
                       *reply->forest_total ? reply->forest_total : "unknown", reply->igraph_total);
}

void stop_verifier(verifier_client *verifier) {
    free_verifier_names(&verifier->names);
    if (!verifier->process.pid) return;
    size_t length = 0;
    finish_subprocess(&verifier->process, nullptr, 0, &length); /* a capacity of 0 kills it */
    close(verifier->input_descriptor);
}

void write_verification_json(json_writer *json, const verifier_client *verifier) {
    const verifier_reply *reply = &verifier->reply;
    json_write_bool(json, "verified", reply->result == RESULT_VALID_FOREST);
    if (reply->result == RESULT_VALID_FOREST) return;
    json_open_container(json, "verification_failure", '{');
    json_write_string(json, "reason", reply->reason);
    json_open_container(json, "edge", '{');
    write_vertex_json(json, "u", &verifier->names, reply->u);
    write_vertex_json(json, "v", &verifier->names, reply->v);
    json_write_number(json, "weight", reply->weight);
    json_close_container(json, '}');
    json_write_number(json, "forest_total_weight", reply->forest_total);
    json_write_number(json, "igraph_total_weight", reply->igraph_total);
    json_close_container(json, '}');
}
