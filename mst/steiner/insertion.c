/* In the order of Prim's algorithm, the bottleneck weight between two entries is the largest weight
 * of the entries after the first, up to the second. For the spanning tree, a candidate's neighbors
 * thus form a path, and with the candidate a fan. One scan of the entries solves all fans, with no
 * dynamic tree. Insertions that replace different entries do not affect each other's gains. */
#include "mst/steiner/insertion.h"

#include "core/search.h"

/* An edge of a fan: that of a tree entry or, with MSTI_NO_INDEX, one of the candidate. */
typedef struct {
    double weight;
    uint32_t entry;
} fan_edge;

typedef struct {
    uint32_t vertex;
    uint32_t last_neighbor; /* an entry index */
    uint32_t last_replacement;
    double gain;
    fan_edge heaviest_edge; /* on the spanning tree's path from `last_neighbor` to `vertex` */
} fan;

/* A node in a fan's list of replaced entries. */
typedef struct {
    uint32_t entry;
    uint32_t previous;
} replacement;

typedef struct {
    const msti_tree_entry *entries;
    fan *fans;
    uint32_t fan_count;
    replacement *replacements;
    uint32_t replacement_count;
    uint32_t *maxima; /* the scanned entries that are heavier than all later ones */
    uint32_t maximum_count;
} fan_scan;

/* Adds the edge of `weight` from the entry `neighbor` to `candidate`, and drops the heaviest edge
 * of the resulting cycle. */
static void extend_fan(fan_scan *scan, fan *candidate, uint32_t neighbor, double weight) {
    uint32_t rank = MSTI_PARTITION_POINT(uint32_t, i, 0, scan->maximum_count,
                                         scan->maxima[i] <= candidate->last_neighbor);
    fan_edge heaviest = {scan->entries[scan->maxima[rank]].weight, scan->maxima[rank]};
    if (candidate->heaviest_edge.weight > heaviest.weight) heaviest = candidate->heaviest_edge;
    candidate->last_neighbor = neighbor;
    candidate->heaviest_edge = heaviest;
    if (weight >= heaviest.weight) return;
    candidate->gain += heaviest.weight - weight;
    candidate->heaviest_edge = (fan_edge){weight, MSTI_NO_INDEX};
    if (heaviest.entry == MSTI_NO_INDEX) return;
    scan->replacements[scan->replacement_count] =
        (replacement){heaviest.entry, candidate->last_replacement};
    candidate->last_replacement = scan->replacement_count++;
}

/* `fan_indices` maps vertices to fans, and starts as MSTI_NO_INDEX. */
static void solve_fans(const msti_steiner_tree *tree, uint32_t *fan_indices, fan_scan *scan) {
    const msti_steiner_instance instance = *tree->instance;
    for (uint32_t i = 0; i < tree->entry_count; i++) {
        msti_tree_entry entry = tree->entries[i];
        while (scan->maximum_count &&
               tree->entries[scan->maxima[scan->maximum_count - 1]].weight <= entry.weight)
            scan->maximum_count--;
        scan->maxima[scan->maximum_count++] = i;
        for (size_t arc = instance.offsets[entry.vertex]; arc < instance.offsets[entry.vertex + 1];
             arc++) {
            uint32_t target = instance.targets[arc];
            double weight = instance.weights[arc];
            if (tree->membership[target]) continue;
            if (fan_indices[target] != MSTI_NO_INDEX) {
                extend_fan(scan, &scan->fans[fan_indices[target]], i, weight);
            } else {
                fan_indices[target] = scan->fan_count;
                scan->fans[scan->fan_count++] =
                    (fan){target, i, MSTI_NO_INDEX, -weight, {weight, MSTI_NO_INDEX}};
            }
        }
    }
}

/* Marks the entries that `candidate` replaces, unless one of them is marked already. */
static bool claim_entries(const fan_scan *scan, const fan *candidate, bool *is_replaced) {
    const replacement *list = scan->replacements;
    for (uint32_t i = candidate->last_replacement; i != MSTI_NO_INDEX; i = list[i].previous)
        if (is_replaced[list[i].entry]) return false;
    for (uint32_t i = candidate->last_replacement; i != MSTI_NO_INDEX; i = list[i].previous)
        is_replaced[list[i].entry] = true;
    return true;
}

uint32_t msti_insert_vertices(msti_steiner_tree *tree) {
    const msti_steiner_instance *instance = tree->instance;
    msti_device *host = instance->host;
    size_t vertex_count = instance->vertex_count;
    fan_scan scan = {.entries = tree->entries,
                     .fans = msti_alloc(host, vertex_count - tree->entry_count, sizeof *scan.fans),
                     .replacements =
                         msti_alloc(host, instance->offsets[vertex_count] / 2, sizeof(replacement)),
                     .maxima = msti_alloc(host, tree->entry_count, sizeof *scan.maxima)};
    uint32_t *fan_indices = msti_alloc(host, vertex_count, sizeof *fan_indices);
    bool *is_replaced = msti_calloc(host->error, tree->entry_count, sizeof *is_replaced);
    uint32_t inserted_count = 0;
    if (msti_has_error(host->error)) goto done;

    msti_fill(host, fan_indices, 0xff, vertex_count * sizeof *fan_indices);
    solve_fans(tree, fan_indices, &scan);
    for (uint32_t i = 0; i < scan.fan_count; i++)
        if (scan.fans[i].gain > 0)
            msti_push_heap(&tree->heap,
                           (msti_heap_item){-scan.fans[i].gain, scan.fans[i].vertex, i});
    while (tree->heap.count) {
        msti_heap_item best = msti_pop_heap(&tree->heap);
        if (!claim_entries(&scan, &scan.fans[best.payload], is_replaced)) continue;
        msti_add_member(tree, best.vertex);
        inserted_count++;
    }
done:
    msti_free(host, scan.fans);
    msti_free(host, scan.replacements);
    msti_free(host, scan.maxima);
    msti_free(host, fan_indices);
    free(is_replaced);
    return inserted_count;
}
