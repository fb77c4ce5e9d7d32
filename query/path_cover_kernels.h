/* The kernels that contract a forest, and mark paths on the result.
 *
 * A vertex with at most two neighbors is *eliminated* by removing it and, if it has two, joining
 * them by a *shortcut* that stands for both of its edges. Each edge or shortcut is stored at the
 * endpoint that is eliminated first. */
#pragma once

#include <math.h>

#include "core/device/primitives.h"
#include "query/path_cover.h"

/* The sum of a vertex's neighbors, and that of their squares, determine up to two neighbors. Two
 * atomic additions thus replace an adjacency list. */
typedef struct {
    uint64_t sum_and_degree; /* the sum modulo 2^32 in the upper half */
    uint64_t square_sum;
} msti_neighbor_sums;

/* The slots of a node: toward the last vertex of its tree to be eliminated, and away from it. */
enum { MSTI_UP, MSTI_DOWN };

/* An eliminated vertex. Nodes are indexed in the order of elimination. A node's *parent* is its
 * first neighbor in that order, and has its other neighbor as a neighbor too. */
typedef struct {
    alignas(16) uint32_t neighbors[2]; /* rows, and later nodes; MSTI_NO_VERTEX if absent */
    uint32_t min_ranks[2];             /* of the paths that contain the edge to each neighbor */
} msti_eliminated_node;

typedef struct {
    const uint32_t *sources;
    const uint32_t *targets;
    const uint32_t *edge_indices;
    const msti_ranked_edge *paths;
    uint32_t *min_ranks;

    msti_neighbor_sums *neighbor_sums; /* by row */
    uint32_t *node_indices;            /* by row */
    msti_eliminated_node *nodes;

    /* The state of one round. */
    uint32_t first_node;
    uint32_t *rows; /* those that remain */
    uint32_t *next_rows;
    uint8_t *is_eliminated; /* by position in `rows` */
} msti_elimination;

MSTI_HD void msti_add_neighbor_sums(msti_neighbor_sums *sums, msti_neighbor_sums amount) {
    msti_atomic_add_u64(&sums->sum_and_degree, amount.sum_and_degree);
    msti_atomic_add_u64(&sums->square_sum, amount.square_sum);
}

/* Returns the contribution of `neighbor`, which is zero for MSTI_NO_VERTEX. */
MSTI_HD msti_neighbor_sums msti_encode_neighbor(uint32_t neighbor) {
    uint64_t mask = 0 - (uint64_t)(neighbor != MSTI_NO_VERTEX);
    msti_neighbor_sums sums = {((uint64_t)neighbor << 32 | 1) & mask,
                               (uint64_t)neighbor * neighbor & mask};
    return sums;
}

/* Sets `neighbors` to those of a vertex of degree 1 or 2, and any other item to `absent`. The
 * arithmetic is exact: rows are below 2^31, and in binary floating point the root of a rounded
 * square is the original number. */
MSTI_HD void msti_decode_neighbors(msti_neighbor_sums sums, uint32_t absent, uint32_t *neighbors) {
    uint32_t degree = (uint32_t)sums.sum_and_degree;
    uint64_t sum = sums.sum_and_degree >> 32;
    uint64_t squared_difference = (2 * sums.square_sum - sum * sum) & (MSTI_SIGN64 - 1);
    uint64_t difference = (uint32_t)sqrt((double)(int64_t)squared_difference);
    uint32_t larger = (uint32_t)((sum + difference) / 2); /* the sum itself for degree 1 */
    neighbors[0] = degree - 1 < 2 ? larger : absent;
    neighbors[1] = degree == 2 ? (uint32_t)sum - larger : absent;
}

typedef msti_elimination msti_start_elimination_args;

MSTI_HD void msti_start_elimination_item(const msti_elimination *elimination, size_t row) {
    msti_neighbor_sums zero = {0, 0};
    elimination->neighbor_sums[row] = zero;
    elimination->rows[row] = (uint32_t)row;
}
MSTI_DEFINE_FOR_EACH(msti_start_elimination)

typedef msti_elimination msti_sum_neighbors_args;

MSTI_HD void msti_sum_neighbors_item(const msti_elimination *elimination, size_t i) {
    uint32_t u = elimination->sources[elimination->edge_indices[i]];
    uint32_t v = elimination->targets[elimination->edge_indices[i]];
    msti_add_neighbor_sums(&elimination->neighbor_sums[u], msti_encode_neighbor(v));
    msti_add_neighbor_sums(&elimination->neighbor_sums[v], msti_encode_neighbor(u));
}
MSTI_DEFINE_FOR_EACH(msti_sum_neighbors)

/* Returns the degree of `row` above a bijective hash of it, which differs in each round. */
MSTI_HD uint64_t msti_get_elimination_key(const msti_elimination *elimination, uint32_t row) {
    uint32_t hash = (row ^ (uint32_t)msti_hash_u64(elimination->first_node)) * 0x9e3779b9U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return elimination->neighbor_sums[row].sum_and_degree << 32 | hash;
}

/* Chooses an independent set: the vertices whose key is below those of their neighbors. */
typedef msti_elimination msti_choose_vertices_args;

MSTI_HD void msti_choose_vertices_item(const msti_elimination *elimination, size_t i) {
    uint32_t row = elimination->rows[i];
    uint32_t neighbors[2];
    msti_decode_neighbors(elimination->neighbor_sums[row], row, neighbors);
    uint64_t key = msti_get_elimination_key(elimination, row);
    elimination->is_eliminated[i] = (key >> 32 <= 2) &
                                    (key <= msti_get_elimination_key(elimination, neighbors[0])) &
                                    (key <= msti_get_elimination_key(elimination, neighbors[1]));
}
MSTI_DEFINE_FOR_EACH(msti_choose_vertices)

typedef msti_elimination msti_eliminate_vertices_args;

MSTI_HD bool msti_eliminate_vertices_predicate(const msti_elimination *elimination, size_t i,
                                               uint64_t *sums) {
    return elimination->is_eliminated[i];
}

MSTI_HD void msti_eliminate_vertices_item(const msti_elimination *elimination, size_t i,
                                          bool is_selected, size_t output_index) {
    uint32_t row = elimination->rows[i];
    if (!is_selected) {
        elimination->next_rows[i - output_index] = row;
        return;
    }
    msti_eliminated_node node = {{0, 0}, {MSTI_UNCOVERED, MSTI_UNCOVERED}};
    msti_decode_neighbors(elimination->neighbor_sums[row], MSTI_NO_VERTEX, node.neighbors);
    elimination->node_indices[row] = elimination->first_node + (uint32_t)output_index;
    elimination->nodes[elimination->first_node + output_index] = node;
    msti_neighbor_sums removed = msti_encode_neighbor(row);
    MSTI_UNROLL
    for (int slot = 0; slot < 2; slot++) {
        if (node.neighbors[slot] == MSTI_NO_VERTEX) break;
        msti_neighbor_sums change = msti_encode_neighbor(node.neighbors[1 - slot]);
        change.sum_and_degree -= removed.sum_and_degree;
        change.square_sum -= removed.square_sum;
        msti_add_neighbor_sums(&elimination->neighbor_sums[node.neighbors[slot]], change);
    }
}
MSTI_DEFINE_SELECT(msti_eliminate_vertices, 1)

/* Converts the neighbors of one round's nodes from rows to nodes, and puts each in its slot. The
 * nodes of later rounds must be oriented already. */
typedef msti_elimination msti_orient_nodes_args;

MSTI_HD void msti_orient_nodes_item(const msti_elimination *elimination, size_t i) {
    uint32_t *neighbors = elimination->nodes[elimination->first_node + i].neighbors;
    if (neighbors[0] == MSTI_NO_VERTEX) return;
    uint32_t first = elimination->node_indices[neighbors[0]];
    neighbors[MSTI_UP] = first;
    if (neighbors[1] == MSTI_NO_VERTEX) return;
    uint32_t second = elimination->node_indices[neighbors[1]];
    uint32_t parent = MSTI_MIN(first, second);
    uint32_t other = MSTI_MAX(first, second);
    bool is_other_up = elimination->nodes[parent].neighbors[MSTI_UP] == other;
    neighbors[MSTI_UP] = is_other_up ? other : parent;
    neighbors[MSTI_DOWN] = is_other_up ? parent : other;
}
MSTI_DEFINE_FOR_EACH(msti_orient_nodes)

/* Marks the edges from `node` to `end` with `rank`, by following the neighbors in `slot`. */
MSTI_HD void msti_mark_segment(msti_eliminated_node *nodes, uint32_t node, uint32_t end, int slot,
                               uint32_t rank) {
    for (; node != end; node = nodes[node].neighbors[slot]) {
        uint32_t *min_rank = &nodes[node].min_ranks[slot];
        if (rank < msti_atomic_load_cached_u32(min_rank)) msti_atomic_min_u32(min_rank, rank);
    }
}

/* One half of a path, from an endpoint to the *apex*: the path's last node to be eliminated. It
 * runs up to `turn`, and from there in one direction. */
typedef struct {
    uint32_t ancestor;  /* ends as the apex */
    uint32_t turn;      /* the parent of the last ancestor that was eliminated as a leaf */
    uint32_t last_down; /* the lower neighbor of the previous ancestor */
} msti_half_path;

MSTI_HD void msti_ascend_below(const msti_eliminated_node *nodes, msti_half_path *half,
                               uint32_t limit) {
    while (half->ancestor < limit) {
        uint32_t up = nodes[half->ancestor].neighbors[MSTI_UP];
        half->last_down = nodes[half->ancestor].neighbors[MSTI_DOWN];
        half->turn = half->last_down == MSTI_NO_VERTEX ? up : half->turn;
        half->ancestor = MSTI_MIN(up, half->last_down);
    }
}

MSTI_HD void msti_mark_half_path(msti_eliminated_node *nodes, uint32_t endpoint,
                                 msti_half_path half, uint32_t rank) {
    msti_mark_segment(nodes, endpoint, half.turn, MSTI_UP, rank);
    msti_mark_segment(nodes, half.turn, half.ancestor,
                      half.last_down == half.ancestor ? MSTI_DOWN : MSTI_UP, rank);
}

/* Marks each path on the O(log n) edges and shortcuts that make it up. */
typedef msti_elimination msti_mark_paths_args;

MSTI_HD void msti_mark_paths_item(const msti_elimination *elimination, size_t i) {
    msti_ranked_edge path = elimination->paths[i];
    uint32_t u = elimination->node_indices[path.u];
    uint32_t v = elimination->node_indices[path.v];
    msti_half_path from_u = {u, u, MSTI_NO_VERTEX};
    msti_half_path from_v = {v, v, MSTI_NO_VERTEX};
    while (from_u.ancestor != from_v.ancestor) {
        msti_ascend_below(elimination->nodes, &from_u, from_v.ancestor);
        msti_ascend_below(elimination->nodes, &from_v, from_u.ancestor);
    }
    if (from_u.ancestor == MSTI_NO_VERTEX) return;
    msti_mark_half_path(elimination->nodes, u, from_u, path.rank);
    msti_mark_half_path(elimination->nodes, v, from_v, path.rank);
}
MSTI_DEFINE_FOR_EACH(msti_mark_paths)

/* Returns the mark of the edge or shortcut between the nodes `u` and `v`. */
MSTI_HD uint32_t msti_get_edge_mark(const msti_eliminated_node *nodes, uint32_t u, uint32_t v) {
    const msti_eliminated_node *owner = &nodes[MSTI_MIN(u, v)];
    return owner->min_ranks[owner->neighbors[MSTI_UP] == MSTI_MAX(u, v) ? MSTI_UP : MSTI_DOWN];
}

/* Passes the marks of the shortcuts that one round created to their two edges. */
typedef msti_elimination msti_expand_shortcuts_args;

MSTI_HD void msti_expand_shortcuts_item(const msti_elimination *elimination, size_t i) {
    msti_eliminated_node *node = &elimination->nodes[elimination->first_node + i];
    if (node->neighbors[MSTI_DOWN] == MSTI_NO_VERTEX) return;
    uint32_t rank = msti_get_edge_mark(elimination->nodes, node->neighbors[MSTI_UP],
                                       node->neighbors[MSTI_DOWN]);
    node->min_ranks[MSTI_UP] = MSTI_MIN(node->min_ranks[MSTI_UP], rank);
    node->min_ranks[MSTI_DOWN] = MSTI_MIN(node->min_ranks[MSTI_DOWN], rank);
}
MSTI_DEFINE_FOR_EACH(msti_expand_shortcuts)

typedef msti_elimination msti_collect_marks_args;

MSTI_HD void msti_collect_marks_item(const msti_elimination *elimination, size_t i) {
    uint32_t edge = elimination->edge_indices[i];
    elimination->min_ranks[edge] = msti_get_edge_mark(
        elimination->nodes, elimination->node_indices[elimination->sources[edge]],
        elimination->node_indices[elimination->targets[edge]]);
}
MSTI_DEFINE_FOR_EACH(msti_collect_marks)
