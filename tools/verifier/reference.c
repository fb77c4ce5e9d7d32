/* Each round splits the undecided edges into parts of consecutive edges. A boundary vertex is one
 * that occurs in several parts. igraph solves each part twice, as in the contraction and reduction
 * steps of Eppstein, "Offline algorithms for dynamic minimum spanning tree problems" (1994):
 *
 * 1. With all boundary vertices merged, which is the most that other parts can connect. An edge
 *    that is selected even then is in the result, and is contracted.
 * 2. With the boundary vertices apart. An edge that is not selected now is a worst edge of a cycle,
 *    and is discarded.
 *
 * Fewer edges than boundary vertices remain of each part, and the last round has one part. Parts
 * share no edges and only boundary vertices, so igraph may break ties differently in each. */
#include "reference.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "channel.h"
#include "igraph_forest.h"
#include "workers.h"

/* Bounds on the memory of this file's arrays, the vertex maps and igraph together. */
enum { BYTES_PER_EDGE = 104, BYTES_PER_VERTEX = 88 };

enum { DEFAULT_PART_EDGES = 1 << 14 };

typedef struct {
    const verifier_parameters *parameters;
    uint64_t memory_bytes;
    edge_list undecided;
    size_t part_edges;
    uint32_t *parents; /* a union-find of the contracted edges */
    /* For each root: twice the number, from 1, of its last part, plus 1 for a boundary vertex. */
    uint32_t *marks;

    /* In a shared mapping. Each part's elements start at the index of its first edge. */
    bool *is_contracted; /* for each edge */
    bool *is_kept;       /* for each edge that is not contracted */
} round_state;

static size_t get_part_end(const round_state *round, size_t begin) {
    size_t end = begin + round->part_edges;
    return end < round->undecided.count ? end : round->undecided.count;
}

/* Fills `marks`, and returns a lower bound on the number of edges that the round would decide. */
static size_t mark_boundary_vertices(round_state *round, size_t vertex_count) {
    memset(round->marks, 0, vertex_count * sizeof *round->marks);
    size_t remaining_bound = 0;
    size_t boundary_occurrences = 0;
    uint32_t part_mark = 0;
    for (size_t begin = 0; begin < round->undecided.count; begin += round->part_edges) {
        size_t end = get_part_end(round, begin);
        size_t part_vertex_count = 0;
        part_mark += 2;
        for (size_t i = 2 * begin; i < 2 * end; i++) {
            indexed_edge edge = round->undecided.edges[i / 2];
            uint32_t *mark = &round->marks[find_root(round->parents, i % 2 ? edge.v : edge.u)];
            if (*mark >= part_mark) continue;
            part_vertex_count++;
            if (*mark) boundary_occurrences += 2 - *mark % 2;
            *mark = part_mark + (*mark != 0);
        }
        remaining_bound += part_vertex_count < end - begin ? part_vertex_count : end - begin;
    }
    if (boundary_occurrences < remaining_bound) remaining_bound = boundary_occurrences;
    return round->undecided.count - remaining_bound;
}

static void solve_part(void *state, size_t part_index) {
    const round_state *round = state;
    bool maximum = round->parameters->maximum;
    size_t begin = part_index * round->part_edges;
    edge_list part = {.count = get_part_end(round, begin) - begin, .real = round->undecided.real};
    part.edges = allocate_array(part.count, sizeof *part.edges);
    vertex_map roots = {};
    for (size_t i = 0; i < part.count; i++) {
        indexed_edge edge = round->undecided.edges[begin + i];
        part.edges[i].u = get_hashed_index(&roots, round->parents[edge.u]);
        part.edges[i].v = get_hashed_index(&roots, round->parents[edge.v]);
        part.edges[i].weight = edge.weight;
    }
    size_t vertex_count = roots.hashed_count;
    uint32_t *labels = allocate_array(vertex_count, sizeof *labels);
    uint32_t interior_count = 0;
    for (size_t i = 0; i < vertex_count; i++)
        labels[i] = round->marks[roots.hashed_ids[i]] % 2 ? 0 : ++interior_count;
    free_vertex_map(&roots);
    bool *is_contracted = round->is_contracted + begin;
    select_forest_edges(&part, labels, interior_count + 1, maximum, is_contracted);

    if (interior_count < vertex_count) {
        uint32_t *parents = create_components(vertex_count);
        size_t remaining_count = 0;
        for (size_t i = 0; i < part.count; i++) {
            if (is_contracted[i])
                merge_components(parents, part.edges[i].u, part.edges[i].v);
            else
                part.edges[remaining_count++] = part.edges[i];
        }
        part.count = remaining_count;
        uint32_t component_count = 0;
        for (uint32_t i = 0; i < vertex_count; i++)
            labels[i] = parents[i] == i ? component_count++ : labels[parents[i]];
        free(parents);
        select_forest_edges(&part, labels, component_count, maximum, round->is_kept + begin);
    }
    free(labels);
    free(part.edges);
}

static size_t get_process_count(const round_state *round) {
    size_t count = round->parameters->process_count;
    cpu_set_t cores;
    if (!count) count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (size_t)CPU_COUNT(&cores);
    /* The parts get half of the budget, and may have two vertices for each edge. */
    size_t max_count = round->memory_bytes / 2 / (BYTES_PER_EDGE + 2 * BYTES_PER_VERTEX) /
                       (round->part_edges + CHUNK_EDGES);
    return count <= max_count ? count : max_count + !max_count;
}

/* Solves all parts, and moves the contracted edges to `forest`. */
static void run_round(round_state *round, edge_list *forest) {
    size_t count = round->undecided.count;
    round->is_kept =
        mmap(nullptr, 2 * count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (round->is_kept == MAP_FAILED) exit_with_error("out of memory");
    round->is_contracted = round->is_kept + count;
    run_tasks((count - 1) / round->part_edges + 1, get_process_count(round), solve_part, round);

    indexed_edge *edges = round->undecided.edges;
    size_t undecided_count = 0;
    for (size_t begin = 0; begin < count; begin += round->part_edges) {
        const bool *is_kept = round->is_kept + begin;
        for (size_t i = begin, end = get_part_end(round, begin); i < end; i++) {
            if (round->is_contracted[i]) {
                if (!merge_components(round->parents, edges[i].u, edges[i].v))
                    exit_with_error("the forests of the parts contain a cycle");
                forest->edges[forest->count++] = edges[i];
            } else if (*is_kept++) {
                edges[undecided_count++] = edges[i];
            }
        }
    }
    round->undecided.count = undecided_count;
    munmap(round->is_kept, 2 * count);
}

/* Replaces `round->undecided` by its spanning forest. */
static void solve_union(round_state *round, size_t vertex_count) {
    const char *text = getenv("MSTOOL_VERIFY_PART_EDGES");
    round->part_edges = text ? (uint32_t)strtoul(text, nullptr, 10) : 0;
    if (!round->part_edges) round->part_edges = DEFAULT_PART_EDGES;
    round->parents = create_components(vertex_count);
    round->marks = allocate_array(vertex_count, sizeof *round->marks);
    edge_list forest = {.edges = allocate_array(vertex_count, sizeof *forest.edges)};
    while (round->undecided.count > 0) {
        /* Parts that would decide too few edges are enlarged without being solved. */
        if (3 * mark_boundary_vertices(round, vertex_count) >= round->undecided.count)
            run_round(round, &forest);
        else
            round->part_edges *= 4;
    }
    memcpy(round->undecided.edges, forest.edges, forest.count * sizeof *forest.edges);
    round->undecided.count = forest.count;
    free(forest.edges);
    free(round->marks);
    free(round->parents);
}

/* Many files store each edge in both directions. Removes the edges of `list`, from index `begin`,
 * that equal a recent one in both endpoints and in weight. */
static void remove_exact_repeats(edge_list *list, size_t begin) {
    enum { CACHE_BITS = 13 };
    static indexed_edge cache[1 << CACHE_BITS]; /* initially self-loops */
    size_t count = begin;
    for (size_t i = begin; i < list->count; i++) {
        indexed_edge edge = list->edges[i];
        indexed_edge *recent = &cache[(edge.u * 0x9e3779b9 + edge.v) % (1 << CACHE_BITS)];
        list->edges[count] = edge;
        count += recent->u != edge.u || recent->v != edge.v ||
                 recent->weight.integer != edge.weight.integer;
        *recent = edge;
    }
    list->count = count;
}

static uint64_t get_required_bytes(size_t edge_count, const vertex_map *vertices) {
    return edge_count * BYTES_PER_EDGE + get_vertex_count(vertices) * BYTES_PER_VERTEX;
}

edge_list compute_reference_forest(const entry_spool *graph, vertex_map *vertices,
                                   const verifier_parameters *parameters, uint64_t memory_bytes) {
    round_state round = {.parameters = parameters, .memory_bytes = memory_bytes};
    edge_list *list = &round.undecided;
    size_t capacity = memory_bytes / BYTES_PER_EDGE + CHUNK_EDGES;
    list->edges =
        allocate_array(graph->count < capacity ? graph->count : capacity, sizeof *list->edges);
    for (size_t offset = 0; offset < graph->count; offset += CHUNK_EDGES) {
        /* If the next chunk does not fit, the edges so far are reduced to their forest. That must
         * leave space for a quarter as many again, or the time would be quadratic. */
        if (get_required_bytes(list->count + CHUNK_EDGES, vertices) > memory_bytes) {
            if (list->count > 0) solve_union(&round, get_vertex_count(vertices));
            if (get_required_bytes(list->count * 5 / 4 + CHUNK_EDGES, vertices) > memory_bytes)
                exit_with_error("the vertices require up to %d bytes each, but only %" PRIu64
                                " MiB of memory is available or allowed by --memory",
                                (BYTES_PER_EDGE * 5 / 4 + BYTES_PER_VERTEX) * 4 / 3,
                                memory_bytes * 4 / 3 >> 20);
        }
        size_t begin = list->count;
        read_chunk(graph, offset, vertices, list);
        remove_exact_repeats(list, begin);
    }
    solve_union(&round, get_vertex_count(vertices));
    list->edges = resize_array(list->edges, list->count, sizeof *list->edges);
    return *list;
}
