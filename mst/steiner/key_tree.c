#include "mst/steiner/key_tree.h"

#include <math.h>

typedef struct {
    uint32_t child_count;
    uint32_t key_count; /* of key vertices in the subtree */
    uint32_t next_key;  /* the preorder number of the next key vertex in the subtree */
    uint32_t key_above; /* the nearest key vertex among the entry and its ancestors */
} entry_summary;

static bool is_key_entry(const msti_steiner_tree *tree, const entry_summary *summaries,
                         uint32_t index) {
    return summaries[index].child_count > 1 ||
           tree->instance->is_terminal[tree->entries[index].vertex];
}

/* Fills the key vertices, and the labels of the tree's vertices. */
static void number_key_vertices(msti_key_tree *key_tree, entry_summary *summaries) {
    const msti_steiner_tree *tree = key_tree->tree;
    for (uint32_t i = 0; i < tree->entry_count; i++) {
        msti_tree_entry entry = tree->entries[i];
        entry_summary *summary = &summaries[i];
        /* The first key vertex in the subtree, which ends the entry's key path. */
        uint32_t key = 0;
        if (i > 0) {
            key = summaries[entry.parent].next_key;
            summaries[entry.parent].next_key += summary->key_count;
            summary->key_above = summaries[entry.parent].key_above;
        }
        msti_key_vertex *key_vertex = &key_tree->key_vertices[key];
        key_vertex->path_weight += entry.weight;
        summary->next_key = key;
        uint32_t segment = msti_get_path_segment(key);
        if (is_key_entry(tree, summaries, i)) {
            key_vertex->parent = summary->key_above;
            key_vertex->end = key + summary->key_count;
            key_vertex->is_terminal = tree->instance->is_terminal[entry.vertex];
            summary->key_above = key;
            summary->next_key++;
            segment = msti_get_vertex_segment(key);
        }
        key_tree->labels[entry.vertex] = (msti_region_label){0, MSTI_NO_INDEX, segment};
    }
}

/* Returns the largest weight that one move removes. */
static double find_max_removed_weight(const msti_key_tree *key_tree) {
    const msti_key_vertex *keys = key_tree->key_vertices;
    double max_weight = 0;
    for (uint32_t key = 1; key < key_tree->key_vertex_count; key++) {
        double weight = keys[key].path_weight;
        if (!keys[key].is_terminal)
            for (uint32_t child = key + 1; child < keys[key].end; child = keys[child].end)
                weight += keys[child].path_weight;
        max_weight = fmax(max_weight, weight);
    }
    return max_weight;
}

/* Dijkstra's algorithm with a two-level queue. A bucket holds the distances with the same leading
 * bits, and is scanned unsorted, with prefetching. Only labels that this improves within the same
 * bucket go through the heap, so each vertex is scanned at most twice. */
typedef struct {
    msti_steiner_instance instance;
    msti_steiner_tree *tree;
    msti_region_label *labels;
    int64_t first_prefix; /* the leading bits of bucket 0, which also has all smaller distances */
    int64_t current_bucket;
} region_search;

/* Each power of two has 8 buckets. */
static int64_t get_distance_prefix(double distance) {
    return (int64_t)(msti_double_to_bits(distance) >> 49);
}

static inline void relax_arcs(const region_search *search, uint32_t vertex) {
    const msti_steiner_instance *instance = &search->instance;
    msti_region_label label = search->labels[vertex];
    for (size_t arc = instance->offsets[vertex]; arc < instance->offsets[vertex + 1]; arc++) {
        msti_heap_item item = {label.distance + instance->weights[arc], instance->targets[arc], 0};
        if (item.key >= search->labels[item.vertex].distance) continue;
        search->labels[item.vertex] = (msti_region_label){item.key, vertex, label.segment};
        int64_t bucket = MSTI_MAX(get_distance_prefix(item.key) - search->first_prefix, 0);
        if (bucket == search->current_bucket)
            msti_push_heap(&search->tree->heap, item);
        else if (bucket < MSTI_BUCKET_COUNT)
            msti_append_item(&search->tree->buckets[bucket], item);
    }
}

static void scan_bucket(const region_search *search) {
    enum { VERTEX_PREFETCH_DISTANCE = 8, ARC_PREFETCH_DISTANCE = 4 };
    const msti_steiner_instance *instance = &search->instance;
    msti_vertex_heap *bucket = &search->tree->buckets[search->current_bucket];
    const msti_heap_item *items = bucket->items;
    for (size_t i = 1; i <= bucket->count; i++) {
        if (i + VERTEX_PREFETCH_DISTANCE <= bucket->count) {
            __builtin_prefetch(&instance->offsets[items[i + VERTEX_PREFETCH_DISTANCE].vertex]);
            __builtin_prefetch(&search->labels[items[i + VERTEX_PREFETCH_DISTANCE].vertex]);
            size_t arc = instance->offsets[items[i + ARC_PREFETCH_DISTANCE].vertex];
            __builtin_prefetch(&instance->targets[arc]);
            __builtin_prefetch(&instance->weights[arc]);
        }
        if (items[i].key == search->labels[items[i].vertex].distance)
            relax_arcs(search, items[i].vertex);
    }
    bucket->count = 0;
    while (search->tree->heap.count) {
        msti_heap_item item = msti_pop_heap(&search->tree->heap);
        if (item.key == search->labels[item.vertex].distance) relax_arcs(search, item.vertex);
    }
}

/* Every vertex of an improving path is within half of the removed weight of one of its ends, which
 * bounds the radius. */
static void grow_regions(msti_key_tree *key_tree) {
    msti_steiner_tree *tree = key_tree->tree;
    int64_t last_prefix = get_distance_prefix(find_max_removed_weight(key_tree) / 2);
    region_search search = {*tree->instance, tree, key_tree->labels,
                            last_prefix - (MSTI_BUCKET_COUNT - 1), -1};
    for (uint32_t i = 0; i < tree->entry_count; i++)
        relax_arcs(&search, tree->entries[i].vertex);
    for (search.current_bucket = 0; search.current_bucket < MSTI_BUCKET_COUNT;
         search.current_bucket++)
        scan_bucket(&search);
}

static void list_boundary_vertices(msti_key_tree *key_tree) {
    const msti_steiner_instance instance = *key_tree->tree->instance;
    const msti_region_label *labels = key_tree->labels;
    for (uint32_t vertex = 0; vertex < instance.vertex_count; vertex++) {
        if (isinf(labels[vertex].distance)) continue;
        bool is_boundary = false;
        for (size_t arc = instance.offsets[vertex];
             arc < instance.offsets[vertex + 1] && !is_boundary; arc++)
            is_boundary = labels[instance.targets[arc]].segment != labels[vertex].segment;
        if (!is_boundary) continue;
        msti_segment *segment = &key_tree->segments[labels[vertex].segment];
        key_tree->next_boundary_vertices[vertex] = segment->first_boundary_vertex;
        segment->first_boundary_vertex = vertex;
    }
}

bool msti_build_key_tree(msti_steiner_tree *tree, msti_key_tree *key_tree) {
    msti_device *host = tree->instance->host;
    uint32_t vertex_count = tree->instance->vertex_count;
    *key_tree = (msti_key_tree){.tree = tree};
    entry_summary *summaries = msti_calloc(host->error, tree->entry_count, sizeof *summaries);
    if (!summaries) return false;
    for (uint32_t i = tree->entry_count; i-- > 0;) {
        summaries[i].key_count += is_key_entry(tree, summaries, i);
        if (i == 0) break;
        summaries[tree->entries[i].parent].child_count++;
        summaries[tree->entries[i].parent].key_count += summaries[i].key_count;
    }
    uint32_t key_count = key_tree->key_vertex_count = summaries[0].key_count;
    uint32_t far_segment = msti_get_path_segment(key_count);
    key_tree->key_vertices = msti_calloc(host->error, key_count, sizeof(msti_key_vertex));
    key_tree->segments = msti_alloc(host, (size_t)far_segment + 1, sizeof(msti_segment));
    key_tree->labels = msti_alloc(host, vertex_count, sizeof(msti_region_label));
    key_tree->next_boundary_vertices = msti_alloc(host, vertex_count, sizeof(uint32_t));
    if (msti_has_error(host->error)) goto done;

    for (uint32_t segment = 0; segment <= far_segment; segment++)
        key_tree->segments[segment] = (msti_segment){.first_boundary_vertex = MSTI_NO_INDEX};
    key_tree->segments[far_segment].state = MSTI_SEGMENT_FORBIDDEN;
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++)
        key_tree->labels[vertex] = (msti_region_label){INFINITY, MSTI_NO_INDEX, far_segment};
    number_key_vertices(key_tree, summaries);
    grow_regions(key_tree);
    list_boundary_vertices(key_tree);
done:
    free(summaries);
    return !msti_has_error(host->error);
}

void msti_free_key_tree(msti_key_tree *key_tree) {
    msti_device *host = key_tree->tree->instance->host;
    free(key_tree->key_vertices);
    msti_free(host, key_tree->segments);
    msti_free(host, key_tree->labels);
    msti_free(host, key_tree->next_boundary_vertices);
}
