/* Each group of terminals runs Dijkstra's algorithm with its own heap, and all groups share the
 * distances through an atomic minimum. They advance in rounds of growing radius, which limits the
 * vertices that one group scans and another then improves. The final distances are unique, so
 * parents and cells are derived from them afterward.
 *
 * A union-find joins the terminals whose searches meet. Once all are joined, the longest of those
 * connections bounds every path of Mehlhorn's tree, and the search stops at that distance. */
#include "mst/steiner/voronoi.h"

#include <math.h>

#include "core/atomics.h"
#include "core/device/range_loop.h"
#include "graph/union_find.h"
#include "mst/steiner/vertex_heap.h"

enum { MAX_GROUPS = 4096, MIN_VERTICES_PER_GROUP = 1024, MAX_SCANS_PER_ROUND = 4096 };
static const double radius_growth = 1.2;
/* UNREACHED_BYTE fills a distance with a double above `unlimited_distance`, which exceeds every
 * path length. */
enum { UNREACHED_BYTE = 0x7f };
static const double unlimited_distance = 0x1p1000;

typedef struct {
    msti_vertex_heap heap; /* the payload is the index of the terminal */
    double max_connection; /* a bound on the paths by which the group has joined terminals */
} terminal_group;

typedef struct {
    const msti_steiner_instance *instance;
    /* Until the distances are final, `cells` has a terminal that has scanned the vertex. */
    msti_voronoi diagram;
    terminal_group *groups;
    size_t group_count;
    uint32_t *terminal_parents; /* a union-find */
    uint32_t joined_count;      /* the terminals below this index are in one set */
    double radius;
    double max_distance; /* larger distances are not final */
    uint64_t scan_count;
    uint64_t orphan_count; /* reached vertices with no parent at a smaller distance */
} voronoi_search;

static void join_terminals(voronoi_search *search, size_t group, uint32_t first, uint32_t second,
                           double weight) {
    uint32_t *parents = search->terminal_parents;
    if (msti_find_root(parents, first) == msti_find_root(parents, second)) return;
    msti_union_sets(parents, first, second);
    double *max_connection = &search->groups[group].max_connection;
    *max_connection = fmax(*max_connection, radius_growth * (2 * search->radius + weight));
}

static void advance_group(void *state, size_t group, unsigned worker) {
    voronoi_search *search = state;
    const msti_steiner_instance instance = *search->instance;
    uint64_t *distances = search->diagram.distances;
    uint32_t *owners = search->diagram.cells;
    msti_vertex_heap heap = search->groups[group].heap;
    size_t scan_count = 0;
    while (heap.count && heap.items[1].key <= search->radius && scan_count < MAX_SCANS_PER_ROUND) {
        msti_heap_item item = msti_pop_heap(&heap);
        if (msti_atomic_load_u64(&distances[item.vertex]) < msti_double_to_bits(item.key)) continue;
        scan_count++;
        msti_atomic_store_u32(&owners[item.vertex], item.payload);
        for (size_t arc = instance.offsets[item.vertex]; arc < instance.offsets[item.vertex + 1];
             arc++) {
            uint32_t target = instance.targets[arc];
            uint32_t owner = msti_atomic_load_u32(&owners[target]);
            if (owner != item.payload && owner != MSTI_NO_INDEX)
                join_terminals(search, group, owner, item.payload, instance.weights[arc]);
            double distance = item.key + instance.weights[arc];
            if (msti_double_to_bits(distance) >= msti_atomic_load_u64(&distances[target])) continue;
            msti_atomic_min_u64(&distances[target], msti_double_to_bits(distance));
            msti_push_heap(&heap, (msti_heap_item){distance, target, item.payload});
        }
    }
    search->groups[group].heap = heap;
    if (scan_count) msti_atomic_add_u64(&search->scan_count, scan_count);
}

/* Sets the radius of the next round, and returns false if none is needed. */
static bool plan_round(voronoi_search *search) {
    double min_key = INFINITY;
    double max_connection = 0;
    for (size_t i = 0; i < search->group_count; i++) {
        const terminal_group *group = &search->groups[i];
        if (group->heap.count) min_key = fmin(min_key, group->heap.items[1].key);
        max_connection = fmax(max_connection, group->max_connection);
    }
    uint32_t terminal_count = search->instance->terminal_count;
    while (search->joined_count < terminal_count &&
           msti_find_root(search->terminal_parents, search->joined_count) == 0)
        search->joined_count++;
    search->max_distance =
        search->joined_count < terminal_count ? unlimited_distance : max_connection;
    search->radius = radius_growth * min_key;
    return min_key <= search->max_distance;
}

static bool compute_distances(voronoi_search *search) {
    const msti_steiner_instance *instance = search->instance;
    msti_device *host = instance->host;
    uint32_t terminal_count = instance->terminal_count;
    size_t group_count = MSTI_MIN(instance->vertex_count / MIN_VERTICES_PER_GROUP + 1,
                                  MSTI_MIN(terminal_count, MAX_GROUPS));
    search->terminal_parents = msti_alloc(host, terminal_count, sizeof(uint32_t));
    search->groups = msti_calloc(host->error, group_count, sizeof *search->groups);
    if (!search->terminal_parents || !search->groups) goto done;
    search->group_count = group_count;
    for (uint32_t i = 0; i < terminal_count; i++) {
        msti_vertex_heap *heap = &search->groups[i * group_count / terminal_count].heap;
        heap->error = host->error;
        search->terminal_parents[i] = i;
        search->diagram.distances[instance->terminals[i]] = 0;
        msti_push_heap(heap, (msti_heap_item){0, instance->terminals[i], i});
    }
    while (plan_round(search)) {
        double fraction = fmin(1, (double)search->scan_count / instance->vertex_count);
        if (!msti_report_step(host, "shortest paths", fraction)) break;
        msti_pool_run(host->pool, group_count, advance_group, search);
    }
done:
    for (size_t group = 0; group < search->group_count; group++)
        free(search->groups[group].heap.items);
    free(search->groups);
    msti_free(host, search->terminal_parents);
    return !msti_has_error(host->error);
}

/* Returns true if a shortest path to `vertex` can end with the reverse of `arc`, which leaves it.
 */
static bool is_tight_arc(const voronoi_search *search, size_t vertex, size_t arc) {
    const uint64_t *distances = search->diagram.distances;
    double neighbor_distance = msti_bits_to_double(distances[search->instance->targets[arc]]);
    return neighbor_distance + search->instance->weights[arc] ==
           msti_bits_to_double(distances[vertex]);
}

static void select_parents(void *state, size_t begin, size_t end) {
    voronoi_search *search = state;
    const msti_steiner_instance *instance = search->instance;
    const uint64_t *distances = search->diagram.distances;
    size_t orphan_count = 0;
    for (size_t vertex = begin; vertex < end; vertex++) {
        uint32_t parent = instance->is_terminal[vertex] ? (uint32_t)vertex : MSTI_NO_INDEX;
        for (size_t arc = instance->offsets[vertex]; arc < instance->offsets[vertex + 1]; arc++) {
            uint32_t neighbor = instance->targets[arc];
            if (distances[neighbor] < distances[vertex] && is_tight_arc(search, vertex, arc))
                parent = neighbor;
        }
        bool is_reached = msti_bits_to_double(distances[vertex]) <= search->max_distance;
        search->diagram.parents[vertex] = is_reached ? parent : MSTI_NO_INDEX;
        search->diagram.cells[vertex] = MSTI_NO_INDEX;
        orphan_count += is_reached && parent == MSTI_NO_INDEX;
    }
    msti_atomic_add_u64(&search->orphan_count, orphan_count);
}

/* Gives parents to the vertices that only edges of length zero reach, by a graph search from each
 * vertex that has one. Choosing among equal distances locally could form a cycle. */
static bool connect_orphans(const voronoi_search *search) {
    const msti_steiner_instance *instance = search->instance;
    uint32_t *parents = search->diagram.parents;
    uint32_t *stack = msti_alloc(instance->host, search->orphan_count + 1, sizeof *stack);
    if (!stack) return false;
    for (uint32_t start = 0; start < instance->vertex_count; start++) {
        size_t stack_size = parents[start] != MSTI_NO_INDEX;
        stack[0] = start;
        while (stack_size > 0) {
            uint32_t vertex = stack[--stack_size];
            double distance = msti_bits_to_double(search->diagram.distances[vertex]);
            for (size_t arc = instance->offsets[vertex]; arc < instance->offsets[vertex + 1];
                 arc++) {
                uint32_t target = instance->targets[arc];
                if (parents[target] != MSTI_NO_INDEX ||
                    distance + instance->weights[arc] != distance ||
                    search->diagram.distances[target] != search->diagram.distances[vertex])
                    continue;
                parents[target] = vertex;
                stack[stack_size++] = target;
            }
        }
    }
    msti_free(instance->host, stack);
    return true;
}

/* Copies the cell of the nearest labeled ancestor down each path. Concurrent stores agree. */
static void label_cells(void *state, size_t begin, size_t end) {
    const msti_voronoi *diagram = state;
    for (size_t start = begin; start < end; start++) {
        if (diagram->parents[start] == MSTI_NO_INDEX) continue;
        size_t ancestor = start;
        while (msti_atomic_load_u32(&diagram->cells[ancestor]) == MSTI_NO_INDEX)
            ancestor = diagram->parents[ancestor];
        uint32_t cell = msti_atomic_load_u32(&diagram->cells[ancestor]);
        for (size_t vertex = start; vertex != ancestor; vertex = diagram->parents[vertex])
            msti_atomic_store_u32(&diagram->cells[vertex], cell);
    }
}

bool msti_compute_voronoi(const msti_steiner_instance *instance, msti_voronoi *diagram) {
    msti_device *host = instance->host;
    size_t vertex_count = instance->vertex_count;
    *diagram = (msti_voronoi){msti_alloc(host, vertex_count, sizeof *diagram->distances),
                              msti_alloc(host, vertex_count, sizeof *diagram->parents),
                              msti_alloc(host, vertex_count, sizeof *diagram->cells)};
    if (msti_has_error(host->error)) return false;
    msti_fill(host, diagram->distances, UNREACHED_BYTE, vertex_count * sizeof *diagram->distances);
    msti_fill(host, diagram->cells, 0xff, vertex_count * sizeof *diagram->cells);
    voronoi_search search = {.instance = instance, .diagram = *diagram};
    if (!compute_distances(&search)) return false;
    msti_for_each_range(host, vertex_count, select_parents, &search);
    if (search.orphan_count && !connect_orphans(&search)) return false;
    for (uint32_t i = 0; i < instance->terminal_count; i++)
        diagram->cells[instance->terminals[i]] = i;
    msti_for_each_range(host, vertex_count, label_cells, diagram);
    return true;
}

static void truncate_cells(void *state, size_t begin, size_t end) {
    const voronoi_search *search = state;
    for (size_t vertex = begin; vertex < end; vertex++)
        if (search->diagram.distances[vertex] > msti_double_to_bits(search->radius))
            search->diagram.cells[vertex] = search->instance->terminal_count;
}

void msti_truncate_voronoi(const msti_steiner_instance *instance, double radius,
                           msti_voronoi *diagram) {
    voronoi_search search = {.instance = instance, .diagram = *diagram, .radius = radius};
    msti_for_each_range(instance->host, instance->vertex_count, truncate_cells, &search);
    msti_free(instance->host, diagram->distances);
    msti_free(instance->host, diagram->parents);
    *diagram = (msti_voronoi){.cells = diagram->cells};
}

void msti_free_voronoi(msti_device *host, msti_voronoi *diagram) {
    msti_free(host, diagram->distances);
    msti_free(host, diagram->parents);
    msti_free(host, diagram->cells);
    *diagram = (msti_voronoi){};
}
