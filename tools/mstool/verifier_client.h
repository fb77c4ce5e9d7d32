/* Runs mstool-igraph, from this program's directory, and streams edges to it. Each function that
 * returns an int returns an exit status and prints its own error. */
#pragma once

#include "../verifier/protocol.h"
#include "json.h"
#include "subprocess.h"
#include "verifier_names.h"

typedef struct {
    subprocess process;
    int input_descriptor;
    message_kind batch_kind; /* what send_edges sends; initially graph entries */
    uint64_t sent_bytes;
    const mst_context_options *limits;
    uint64_t memory_bytes;
    verifier_names names;
    verifier_reply reply; /* valid after finish_verifier */
} verifier_client;

/* Starts the process, and sets `options->on_entries` to send the graph to it. The `threads` and
 * `memory` of `limits` apply to the process, and `limits` must outlive it. */
int start_verifier(verifier_client *verifier, const mst_context_options *limits,
                   mst_read_options *options);

/* An `on_entries` callback whose `state` is a verifier_client. */
bool send_edges(void *state, const mst_edge *edges, size_t count, bool real);

/* Makes a later read with `options` send a forest file, after the graph. */
void prepare_forest_file(verifier_client *verifier, mst_read_options *options);

/* Waits for the reply. Returns STATUS_OK only if it is complete and positive. `options` and `graph`
 * describe the graph; `forest` describes a forest file, and is null for mstool's own forest. */
int finish_verifier(verifier_client *verifier, const char *path, const mst_read_options *options,
                    const mst_graph_info *graph, const mst_graph_info *forest);

/* Kills the process if it is still running, and frees the names. */
void stop_verifier(verifier_client *verifier);

/* Writes the members `verified` and, for an invalid forest, `verification_failure`. */
void write_verification_json(json_writer *json, const verifier_client *verifier);
