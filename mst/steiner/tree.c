#include "mst/steiner/tree.h"

#include <math.h>

/* The key of a vertex that Prim's algorithm has added. It is below every weight. */
static const double visited_key = -1;

bool msti_alloc_steiner_tree(const msti_steiner_instance *instance, msti_steiner_tree *tree) {
    msti_device *host = instance->host;
    size_t vertex_count = instance->vertex_count;
    *tree = (msti_steiner_tree){
        .instance = instance,
        .membership = msti_alloc(host, vertex_count, sizeof *tree->membership),
        .entries = msti_alloc(host, vertex_count, sizeof *tree->entries),
        .keys = msti_alloc(host, vertex_count, sizeof *tree->keys),
        .new_indices = msti_alloc(host, vertex_count, sizeof *tree->new_indices),
        .heap.error = host->error};
    for (size_t i = 0; i < MSTI_BUCKET_COUNT; i++)
        tree->buckets[i].error = host->error;
    if (msti_has_error(host->error)) return false;
    msti_fill(host, tree->membership, MSTI_NOT_MEMBER, vertex_count * sizeof *tree->membership);
    return true;
}

void msti_free_steiner_tree(msti_steiner_tree *tree) {
    if (!tree->instance) return;
    void *arrays[] = {tree->membership, tree->entries, tree->keys, tree->new_indices};
    for (size_t i = 0; i < MSTI_LENGTH(arrays); i++)
        msti_free(tree->instance->host, arrays[i]);
    free(tree->heap.items);
    for (size_t i = 0; i < MSTI_BUCKET_COUNT; i++)
        free(tree->buckets[i].items);
}

/* Appends the entries of the component of `root`, by Prim's algorithm. */
static void span_component(msti_steiner_tree *tree, uint32_t root) {
    const msti_steiner_instance instance = *tree->instance;
    double *keys = tree->keys;
    msti_push_heap(&tree->heap, (msti_heap_item){0, root, MSTI_NO_INDEX});
    while (tree->heap.count) {
        msti_heap_item item = msti_pop_heap(&tree->heap);
        if (keys[item.vertex] == visited_key) continue;
        keys[item.vertex] = visited_key;
        uint32_t index = tree->entry_count++;
        tree->entries[index] = (msti_tree_entry){item.vertex, item.payload, item.key};
        for (size_t arc = instance.offsets[item.vertex]; arc < instance.offsets[item.vertex + 1];
             arc++) {
            uint32_t target = instance.targets[arc];
            if (!tree->membership[target] || instance.weights[arc] >= keys[target]) continue;
            keys[target] = instance.weights[arc];
            msti_push_heap(&tree->heap, (msti_heap_item){keys[target], target, index});
        }
    }
}

/* Keeps the entries with a terminal in their subtree. */
static void prune_tree(msti_steiner_tree *tree) {
    msti_tree_entry *entries = tree->entries;
    for (uint32_t i = 0; i < tree->entry_count; i++) {
        uint32_t vertex = entries[i].vertex;
        tree->keys[vertex] = INFINITY;
        tree->membership[vertex] =
            tree->instance->is_terminal[vertex] ? MSTI_OLD_MEMBER : MSTI_NOT_MEMBER;
    }
    for (uint32_t i = tree->entry_count; i-- > 0;)
        if (tree->membership[entries[i].vertex] && entries[i].parent != MSTI_NO_INDEX)
            tree->membership[entries[entries[i].parent].vertex] = MSTI_OLD_MEMBER;
    uint32_t kept_count = 0;
    long double weight = 0;
    for (uint32_t i = 0; i < tree->entry_count; i++) {
        msti_tree_entry entry = entries[i];
        if (!tree->membership[entry.vertex]) continue;
        if (entry.parent != MSTI_NO_INDEX) entry.parent = tree->new_indices[entry.parent];
        tree->new_indices[i] = kept_count;
        entries[kept_count++] = entry;
        weight += entry.weight;
    }
    tree->entry_count = kept_count;
    tree->weight = weight;
}

bool msti_build_steiner_tree(msti_steiner_tree *tree, uint64_t seed) {
    const msti_steiner_instance *instance = tree->instance;
    uint32_t count = instance->terminal_count;
    uint32_t first = (uint32_t)(msti_hash_u64(seed) % count);
    tree->entry_count = 0;
    for (uint32_t i = first; i < first + count; i++) {
        uint32_t terminal = instance->terminals[i < count ? i : i - count];
        if (tree->keys[terminal] != visited_key) span_component(tree, terminal);
    }
    prune_tree(tree);
    return !msti_has_error(instance->host->error);
}
