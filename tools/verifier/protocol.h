/* The pipe protocol between mstool and mstool-igraph. mstool sends batches of graph entries and of
 * forest edges, then the parameters. mstool-igraph writes one reply and exits with status 0. */
#pragma once

#include "mstool.h"

/* Identifies a reply. Increment the number when a struct below changes. */
#define VERIFIER_MAGIC "mstool-igraph 4"

typedef enum { MESSAGE_GRAPH_BATCH, MESSAGE_FOREST_BATCH, MESSAGE_PARAMETERS } message_kind;

/* Precedes `edge_count` mst_edge structs, or a verifier_parameters struct. An empty batch discards
 * all earlier batches of its kind. */
typedef struct {
    uint32_t kind;
    uint32_t real;
    uint64_t edge_count;
    uint64_t memory_bytes; /* the verifier's memory budget from this message on */
} message_header;

/* The ids that a file declares. If `is_declared` is 0, its vertices are the ids that occur. */
typedef struct {
    uint64_t is_declared;
    uint64_t first_id;
    uint64_t count;
} id_range;

typedef struct {
    id_range graph_ids;
    id_range forest_ids;
    uint64_t second_side_offset; /* as in mst_graph_info */
    uint64_t forest_weighted;
    uint64_t maximum;
    uint64_t drop_zeros;
    uint64_t process_count; /* 0 for one on each usable core */
    uint64_t has_names;
    /* Two arrays of this many uint64_t follow the struct. Each maps the ids in the entries of the
     * graph or the forest to the graph's ids. An empty array is the identity. */
    uint64_t graph_map_count;
    uint64_t forest_map_count;
} verifier_parameters;

/* In `reason`, this precedes the text "U, V" of each edge, and nothing else. */
#define EDGE_PREFIX "edge ("

typedef enum { RESULT_ERROR, RESULT_INVALID_FOREST, RESULT_VALID_FOREST } verifier_result;

typedef struct {
    char magic[sizeof VERIFIER_MAGIC];
    uint64_t received_bytes; /* lets mstool confirm that the result covers all that it sent */
    uint64_t result;
    char reason[512];

    /* For RESULT_INVALID_FOREST: an offending edge and both totals. An unknown number is empty. */
    uint64_t u;
    uint64_t v;
    char weight[MST_NUMBER_TEXT];
    char forest_total[MST_NUMBER_TEXT];
    char igraph_total[MST_NUMBER_TEXT];
} verifier_reply;
