/* Dijkstra's and Kruskal's algorithms share one heap. A vertex is first scanned at twice its
 * distance, which is before any path through it can be the shortest. It is queued again at the
 * length of its best path to another component. The vertices of an accepted path become sources, so
 * that later paths can branch off it. */
#include "mst/steiner/reconnection.h"

#include <math.h>

#include "core/search.h"
#include "graph/union_find.h"

bool msti_alloc_reconnection(msti_key_tree *key_tree, msti_reconnection *move) {
    msti_device *host = key_tree->tree->instance->host;
    size_t vertex_count = key_tree->tree->instance->vertex_count;
    size_t key_count = key_tree->key_vertex_count;
    *move = (msti_reconnection){
        .key_tree = key_tree,
        .subtree_roots = msti_alloc(host, key_count, sizeof *move->subtree_roots),
        .component_parents = msti_alloc(host, key_count, sizeof *move->component_parents),
        .path_ends = msti_alloc(host, 2 * key_count, sizeof *move->path_ends),
        .queued_priorities = msti_alloc(host, vertex_count, sizeof *move->queued_priorities),
        .saved_indices = msti_alloc(host, vertex_count, sizeof *move->saved_indices),
        .saved_labels = msti_alloc(host, vertex_count, sizeof *move->saved_labels)};
    if (msti_has_error(host->error)) return false;
    msti_fill(host, move->saved_indices, 0xff, vertex_count * sizeof *move->saved_indices);
    return true;
}

void msti_free_reconnection(msti_reconnection *move) {
    if (!move->key_tree) return;
    void *arrays[] = {move->subtree_roots,     move->component_parents, move->path_ends,
                      move->queued_priorities, move->saved_indices,     move->saved_labels};
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++)
        msti_free(move->key_tree->tree->instance->host, arrays[i]);
}

/* Returns the representative of the components that are connected to the active `segment`. */
static inline uint32_t find_component(const msti_reconnection *move, uint32_t segment) {
    uint32_t key_vertex = segment / 2;
    uint32_t count = move->subtree_count;
    const uint32_t *roots = move->subtree_roots;
    uint32_t component = count;
    if (key_vertex >= roots[0] && key_vertex < move->key_tree->key_vertices[roots[count - 1]].end)
        component = MSTI_PARTITION_POINT(uint32_t, i, 1, count, roots[i] <= key_vertex) - 1;
    return msti_find_root(move->component_parents, component);
}

static inline void save_label(msti_reconnection *move, uint32_t vertex) {
    if (move->saved_indices[vertex] != MSTI_NO_INDEX) return;
    move->saved_indices[vertex] = move->saved_count;
    move->saved_labels[move->saved_count++] =
        (msti_saved_label){vertex, false, move->key_tree->labels[vertex]};
    move->queued_priorities[vertex] = INFINITY;
}

/* The label of `vertex` must be saved. */
static inline void queue_vertex(msti_reconnection *move, uint32_t vertex, double priority) {
    if (priority >= move->max_weight || priority >= move->queued_priorities[vertex]) return;
    move->queued_priorities[vertex] = priority;
    msti_push_heap(&move->key_tree->tree->heap,
                   (msti_heap_item){.key = priority, .vertex = vertex});
}

static inline void set_label(msti_reconnection *move, uint32_t vertex, msti_region_label label) {
    save_label(move, vertex);
    move->key_tree->labels[vertex] = label;
    queue_vertex(move, vertex, 2 * label.distance);
}

void msti_queue_boundary_vertex(msti_reconnection *move, uint32_t vertex, double length) {
    save_label(move, vertex);
    queue_vertex(move, vertex, length);
}

void msti_queue_detached_region(msti_reconnection *move, uint32_t segment) {
    const msti_key_tree key_tree = *move->key_tree;
    const msti_steiner_instance instance = *key_tree.tree->instance;
    double radius = move->max_weight / 2;
    for (uint32_t vertex = key_tree.segments[segment].first_boundary_vertex;
         vertex != MSTI_NO_INDEX; vertex = key_tree.next_boundary_vertices[vertex]) {
        if (key_tree.labels[vertex].distance >= radius) continue;
        msti_region_label best = {.distance = radius};
        for (size_t arc = instance.offsets[vertex]; arc < instance.offsets[vertex + 1]; arc++) {
            const msti_region_label *neighbor = &key_tree.labels[instance.targets[arc]];
            double distance = neighbor->distance + instance.weights[arc];
            if (distance < best.distance &&
                key_tree.segments[neighbor->segment].state == MSTI_SEGMENT_ACTIVE)
                best = (msti_region_label){distance, instance.targets[arc], neighbor->segment};
        }
        if (best.distance < radius) set_label(move, vertex, best);
    }
}

typedef struct {
    double length;
    uint32_t neighbor;
} connection;

/* Relaxes the arcs of `vertex`, and returns its shortest connection to another component. The
 * length is `max_weight` if there is no shorter one. */
static connection scan_vertex(msti_reconnection *move, uint32_t vertex) {
    const msti_key_tree key_tree = *move->key_tree;
    const msti_steiner_instance instance = *key_tree.tree->instance;
    msti_region_label label = key_tree.labels[vertex];
    connection best = {move->max_weight, MSTI_NO_INDEX};
    double radius = move->max_weight / 2;
    uint32_t component = MSTI_NO_INDEX;
    move->scanned_arc_count += instance.offsets[vertex + 1] - instance.offsets[vertex];
    for (size_t arc = instance.offsets[vertex]; arc < instance.offsets[vertex + 1]; arc++) {
        uint32_t target = instance.targets[arc];
        double distance = label.distance + instance.weights[arc];
        msti_region_label neighbor = key_tree.labels[target];
        msti_segment_state state = key_tree.segments[neighbor.segment].state;
        if (state == MSTI_SEGMENT_FORBIDDEN) continue;
        if (state == MSTI_SEGMENT_DETACHED || distance < neighbor.distance) {
            if (distance < radius)
                set_label(move, target, (msti_region_label){distance, vertex, label.segment});
        } else if (neighbor.segment != label.segment &&
                   distance + neighbor.distance < best.length) {
            if (component == MSTI_NO_INDEX) component = find_component(move, label.segment);
            if (find_component(move, neighbor.segment) != component)
                best = (connection){distance + neighbor.distance, target};
        }
    }
    return best;
}

/* Returns the segment in which the path from `vertex` ends. The label of `vertex` names another one
 * if a change of an ancestor has not reached it. */
static uint32_t find_path_end(const msti_region_label *labels, uint32_t vertex) {
    while (labels[vertex].parent != MSTI_NO_INDEX)
        vertex = labels[vertex].parent;
    return labels[vertex].segment;
}

static void accept_path(msti_reconnection *move, uint32_t vertex, uint32_t segment) {
    const msti_region_label *labels = move->key_tree->labels;
    while (labels[vertex].parent != MSTI_NO_INDEX) {
        uint32_t parent = labels[vertex].parent;
        set_label(move, vertex, (msti_region_label){0, MSTI_NO_INDEX, segment});
        move->saved_labels[move->saved_indices[vertex]].is_on_path = true;
        vertex = parent;
    }
}

/* Returns the number of accepted paths. */
static size_t find_paths(msti_reconnection *move) {
    msti_vertex_heap *heap = &move->key_tree->tree->heap;
    const msti_region_label *labels = move->key_tree->labels;
    size_t path_count = 0;
    while (path_count < move->subtree_count && heap->count &&
           heap->items[1].key < move->max_weight) {
        msti_heap_item item = msti_pop_heap(heap);
        if (item.key != move->queued_priorities[item.vertex]) continue;
        move->queued_priorities[item.vertex] = INFINITY;
        connection best = scan_vertex(move, item.vertex);
        if (best.length > item.key) {
            queue_vertex(move, item.vertex, best.length);
            continue;
        }
        uint32_t first_end = find_path_end(labels, item.vertex);
        uint32_t second_end = find_path_end(labels, best.neighbor);
        uint32_t first_component = find_component(move, first_end);
        uint32_t second_component = find_component(move, second_end);
        if (first_component == second_component) continue;
        move->component_parents[first_component] = second_component;
        move->path_ends[2 * path_count] = first_end;
        move->path_ends[2 * path_count++ + 1] = second_end;
        move->max_weight -= best.length;
        accept_path(move, item.vertex, first_end);
        accept_path(move, best.neighbor, second_end);
        queue_vertex(move, item.vertex, 0);
    }
    heap->count = 0;
    return path_count;
}

bool msti_reconnect_components(msti_reconnection *move) {
    msti_key_tree *key_tree = move->key_tree;
    for (uint32_t i = 0; i <= move->subtree_count; i++)
        move->component_parents[i] = i;
    bool is_connected = find_paths(move) == move->subtree_count;
    for (uint32_t i = 0; i < move->saved_count; i++) {
        const msti_saved_label *saved = &move->saved_labels[i];
        if (is_connected && saved->is_on_path) msti_add_member(key_tree->tree, saved->vertex);
        key_tree->labels[saved->vertex] = saved->label;
        move->saved_indices[saved->vertex] = MSTI_NO_INDEX;
    }
    move->saved_count = 0;
    for (uint32_t i = 0; is_connected && i < 2 * move->subtree_count; i++)
        key_tree->segments[move->path_ends[i]].is_pinned = true;
    return is_connected;
}
