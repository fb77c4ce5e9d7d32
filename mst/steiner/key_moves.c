/* One pass visits the key vertices from the leaves to the root. Each subtree has a heap of the
 * boundary edges that leave its regions, which is merged into its parent's. A move forbids the
 * subtree that it reattaches and pins the segments that it attaches to, which keeps the later moves
 * of the pass valid without an update of the key tree. */
#include "mst/steiner/key_moves.h"

#include "mst/steiner/boundary_heap.h"
#include "mst/steiner/reconnection.h"

/* A move must gain more than rounding errors can. */
static const double max_weight_factor = 1 - 0x1p-40;

/* A hub may be scanned for each path of a move, and by every move. These limits keep the time of a
 * pass from becoming quadratic. */
enum { MAX_ELIMINATED_CHILDREN = 64, MAX_SCANS_PER_ARC = 128 };

typedef struct {
    msti_key_tree key_tree;
    msti_reconnection move;
    uint32_t *heaps;        /* by key vertex */
    uint32_t *latest_edges; /* by segment: the last boundary edge that leads to it */
    msti_boundary_edge *edges;
    uint32_t edge_count;
} key_pass;

/* Adds to the heap of `key` the best edge from `segment` to each region outside its subtree. */
static void add_boundary_edges(key_pass *pass, uint32_t key, uint32_t segment) {
    const msti_key_tree key_tree = pass->key_tree;
    const msti_steiner_instance instance = *key_tree.tree->instance;
    msti_boundary_edge *edges = pass->edges;
    uint32_t first_edge = pass->edge_count;
    for (uint32_t vertex = key_tree.segments[segment].first_boundary_vertex;
         vertex != MSTI_NO_INDEX; vertex = key_tree.next_boundary_vertices[vertex]) {
        for (size_t arc = instance.offsets[vertex]; arc < instance.offsets[vertex + 1]; arc++) {
            msti_region_label other = key_tree.labels[instance.targets[arc]];
            if (other.segment / 2 >= key && other.segment / 2 < key_tree.key_vertices[key].end)
                continue;
            double length =
                key_tree.labels[vertex].distance + instance.weights[arc] + other.distance;
            uint32_t *latest = &pass->latest_edges[other.segment];
            if (*latest == MSTI_NO_INDEX || *latest < first_edge) {
                if (pass->edge_count == MSTI_NO_INDEX) continue;
                *latest = pass->edge_count++;
            } else if (length >= edges[*latest].length) {
                continue;
            }
            edges[*latest] =
                (msti_boundary_edge){length, vertex, other.segment, MSTI_NO_INDEX, MSTI_NO_INDEX};
        }
    }
    uint32_t heap = MSTI_NO_INDEX;
    for (uint32_t edge = first_edge; edge < pass->edge_count; edge++)
        heap = msti_merge_boundary_heaps(edges, heap, edge);
    pass->heaps[key] = msti_merge_boundary_heaps(edges, pass->heaps[key], heap);
}

/* Queues the best edge from the subtree of `root` that leaves the subtree of `key`, and each better
 * one that leads to another subtree of the move. No later move can use those, so they are popped.
 */
static void queue_boundary_edges(key_pass *pass, uint32_t key, uint32_t root) {
    const msti_key_tree *key_tree = &pass->key_tree;
    uint32_t *heap = &pass->heaps[root];
    for (; *heap != MSTI_NO_INDEX; *heap = msti_pop_boundary_heap(pass->edges, *heap)) {
        const msti_boundary_edge *edge = &pass->edges[*heap];
        uint32_t other = edge->other_segment / 2;
        if (edge->length >= pass->move.max_weight) return;
        if (key_tree->segments[edge->other_segment].state != MSTI_SEGMENT_ACTIVE) continue;
        if (other >= root && other < key_tree->key_vertices[root].end) continue;
        msti_queue_boundary_vertex(&pass->move, edge->vertex, edge->length);
        if (other < key || other >= key_tree->key_vertices[key].end) return;
    }
}

static void forbid_subtree(key_pass *pass, uint32_t root) {
    const msti_key_vertex *keys = pass->key_tree.key_vertices;
    msti_segment *segments = pass->key_tree.segments;
    for (uint32_t key = root; key < keys[root].end;) {
        bool is_forbidden = segments[msti_get_vertex_segment(key)].state == MSTI_SEGMENT_FORBIDDEN;
        segments[msti_get_path_segment(key)].state = MSTI_SEGMENT_FORBIDDEN;
        segments[msti_get_vertex_segment(key)].state = MSTI_SEGMENT_FORBIDDEN;
        key = is_forbidden ? keys[key].end : key + 1;
    }
    segments[msti_get_vertex_segment(keys[root].parent)].is_pinned = true;
    pass->heaps[root] = MSTI_NO_INDEX;
}

/* Returns detached segment number `index` of a move at `key`: first the path above each subtree,
 * and for an elimination then the two segments of `key`. */
static uint32_t get_detached_segment(const msti_reconnection *move, uint32_t key, uint32_t index) {
    if (index < move->subtree_count) return msti_get_path_segment(move->subtree_roots[index]);
    return msti_get_path_segment(key) + index - move->subtree_count;
}

/* Evaluates the move at `key` whose subtrees and max_weight are set, and applies it if it gains. */
static bool try_move(key_pass *pass, uint32_t key, uint32_t detached_count) {
    msti_reconnection *move = &pass->move;
    msti_segment *segments = pass->key_tree.segments;
    for (uint32_t i = 0; i < detached_count; i++)
        if (segments[get_detached_segment(move, key, i)].is_pinned) return false;
    move->max_weight *= max_weight_factor;
    for (uint32_t i = 0; i < detached_count; i++)
        segments[get_detached_segment(move, key, i)].state = MSTI_SEGMENT_DETACHED;
    for (uint32_t i = 0; i < detached_count; i++)
        msti_queue_detached_region(move, get_detached_segment(move, key, i));
    for (uint32_t i = 0; i < move->subtree_count; i++)
        queue_boundary_edges(pass, key, move->subtree_roots[i]);
    bool is_applied = msti_reconnect_components(move);
    for (uint32_t i = 0; i < detached_count; i++) {
        msti_segment *segment = &segments[get_detached_segment(move, key, i)];
        segment->state = MSTI_SEGMENT_ACTIVE;
        segment->is_removed = is_applied;
    }
    if (is_applied) forbid_subtree(pass, key);
    return is_applied;
}

static bool try_elimination(key_pass *pass, uint32_t key) {
    const msti_key_vertex *keys = pass->key_tree.key_vertices;
    msti_reconnection *move = &pass->move;
    move->subtree_count = 0;
    move->max_weight = keys[key].path_weight;
    for (uint32_t child = key + 1; child < keys[key].end; child = keys[child].end) {
        if (move->subtree_count == MAX_ELIMINATED_CHILDREN) return false;
        move->subtree_roots[move->subtree_count++] = child;
        move->max_weight += keys[child].path_weight;
    }
    return try_move(pass, key, move->subtree_count + 2);
}

static bool try_exchange(key_pass *pass, uint32_t key) {
    pass->move.subtree_roots[0] = key;
    pass->move.subtree_count = 1;
    pass->move.max_weight = pass->key_tree.key_vertices[key].path_weight;
    return try_move(pass, key, 1);
}

static bool visit_key_vertex(key_pass *pass, uint32_t key) {
    const msti_key_vertex *keys = pass->key_tree.key_vertices;
    if (!keys[key].is_terminal && try_elimination(pass, key)) return true;
    pass->heaps[key] = MSTI_NO_INDEX;
    add_boundary_edges(pass, key, msti_get_vertex_segment(key));
    for (uint32_t child = key + 1; child < keys[key].end; child = keys[child].end) {
        uint32_t path = msti_get_path_segment(child);
        if (pass->key_tree.segments[path].state == MSTI_SEGMENT_FORBIDDEN) continue;
        add_boundary_edges(pass, key, path);
        pass->heaps[key] =
            msti_merge_boundary_heaps(pass->edges, pass->heaps[key], pass->heaps[child]);
    }
    return try_exchange(pass, key);
}

uint32_t msti_apply_key_moves(msti_steiner_tree *tree) {
    const msti_steiner_instance *instance = tree->instance;
    msti_device *host = instance->host;
    uint32_t move_count = 0;
    key_pass pass = {};
    if (!msti_build_key_tree(tree, &pass.key_tree)) goto done;
    if (!msti_alloc_reconnection(&pass.key_tree, &pass.move)) goto done;
    uint32_t key_count = pass.key_tree.key_vertex_count;
    size_t segment_count = (size_t)msti_get_path_segment(key_count) + 1;
    size_t arc_count = instance->offsets[instance->vertex_count];
    pass.heaps = msti_alloc(host, key_count, sizeof *pass.heaps);
    pass.latest_edges = msti_alloc(host, segment_count, sizeof *pass.latest_edges);
    pass.edges =
        msti_alloc(host, MSTI_MIN(arc_count, segment_count * segment_count), sizeof *pass.edges);
    if (msti_has_error(host->error)) goto done;
    msti_fill(host, pass.latest_edges, 0xff, segment_count * sizeof *pass.latest_edges);

    uint64_t max_scans = MAX_SCANS_PER_ARC * arc_count;
    for (uint32_t key = key_count - 1; key > 0 && pass.move.scanned_arc_count < max_scans; key--)
        move_count += visit_key_vertex(&pass, key);
    for (uint32_t i = 0; i < tree->entry_count; i++) {
        uint32_t vertex = tree->entries[i].vertex;
        if (pass.key_tree.segments[pass.key_tree.labels[vertex].segment].is_removed &&
            tree->membership[vertex] == MSTI_OLD_MEMBER)
            tree->membership[vertex] = MSTI_NOT_MEMBER;
    }
done:
    msti_free(host, pass.heaps);
    msti_free(host, pass.latest_edges);
    msti_free(host, pass.edges);
    msti_free_reconnection(&pass.move);
    msti_free_key_tree(&pass.key_tree);
    return move_count;
}
