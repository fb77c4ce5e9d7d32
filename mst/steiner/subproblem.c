#include "mst/steiner/subproblem.h"

#include "core/device/range_loop.h"
#include "core/search.h"
#include "sort/sort.h"

typedef struct {
    msti_cell_index *index;
    uint32_t *sorted_cells;
} cell_sort;

static void list_vertices(void *state, size_t begin, size_t end) {
    const cell_sort *job = state;
    for (size_t vertex = begin; vertex < end; vertex++) {
        job->index->vertices[vertex] = (uint32_t)vertex;
        job->sorted_cells[vertex] = job->index->cells[vertex];
    }
}

static void find_cell_offsets(void *state, size_t begin, size_t end) {
    const cell_sort *job = state;
    for (size_t cell = begin; cell < end; cell++)
        job->index->offsets[cell] = MSTI_PARTITION_POINT(
            uint32_t, i, 0, job->index->instance->vertex_count, job->sorted_cells[i] < cell);
}

static void rank_vertices(void *state, size_t begin, size_t end) {
    const cell_sort *job = state;
    const msti_cell_index *index = job->index;
    for (size_t i = begin; i < end; i++)
        index->ranks[index->vertices[i]] = (uint32_t)i - index->offsets[job->sorted_cells[i]];
}

bool msti_build_cell_index(const msti_steiner_instance *instance, const uint32_t *cells,
                           msti_cell_index *index) {
    msti_device *host = instance->host;
    size_t vertex_count = instance->vertex_count;
    size_t offset_count = (size_t)instance->terminal_count + 1;
    *index = (msti_cell_index){instance, cells, msti_alloc(host, vertex_count, sizeof(uint32_t)),
                               msti_alloc(host, vertex_count, sizeof(uint32_t)),
                               msti_alloc(host, offset_count, sizeof(uint32_t))};
    cell_sort job = {index, msti_alloc(host, vertex_count, sizeof(uint32_t))};
    if (msti_has_error(host->error)) goto done;
    msti_for_each_range(host, vertex_count, list_vertices, &job);
    if (!msti_radix_sort(host, (msti_items){job.sorted_cells, index->vertices, vertex_count, 4, 4}))
        goto done;
    msti_for_each_range(host, offset_count, find_cell_offsets, &job);
    msti_for_each_range(host, vertex_count, rank_vertices, &job);
done:
    msti_free(host, job.sorted_cells);
    return !msti_has_error(host->error);
}

void msti_free_cell_index(msti_device *host, msti_cell_index *index) {
    msti_free(host, index->ranks);
    msti_free(host, index->vertices);
    msti_free(host, index->offsets);
}

static uint32_t get_cell_size(const msti_cell_index *index, uint32_t cell) {
    return index->offsets[cell + 1] - index->offsets[cell];
}

/* A cut at a terminal does not constrain the solution, so another vertex needs a larger subtree. */
static bool is_large_enough(msti_subtree_size size, msti_subtree_size min_size, bool is_terminal) {
    double factor = is_terminal ? 1 : 1.5;
    return size.terminal_count >= factor * min_size.terminal_count &&
           size.cell_vertex_count >= factor * min_size.cell_vertex_count;
}

bool msti_partition_tree(const msti_steiner_tree *tree, const msti_cell_index *index,
                         msti_subtree_size min_size, msti_tree_partition *partition) {
    msti_error *error = tree->instance->host->error;
    uint32_t entry_count = tree->entry_count;
    *partition = (msti_tree_partition){
        .tree = tree,
        .subtrees = msti_calloc(error, tree->instance->terminal_count, sizeof(msti_subtree)),
        .next_entries = msti_calloc(error, entry_count, sizeof(uint32_t)),
        .is_cut = msti_calloc(error, entry_count, sizeof(bool))};
    struct {
        msti_subtree_size size; /* of the uncut part of the entry's subtree */
        uint32_t subtree;       /* that has the edges to the entry's children */
        bool has_child;
    } *entries = msti_calloc(error, entry_count, sizeof *entries);
    if (msti_has_error(error)) goto done;

    for (uint32_t i = entry_count; i-- > 0;) {
        msti_tree_entry entry = tree->entries[i];
        msti_subtree_size size = entries[i].size;
        bool is_terminal = tree->instance->is_terminal[entry.vertex];
        if (is_terminal) {
            size.terminal_count++;
            size.cell_vertex_count += get_cell_size(index, index->cells[entry.vertex]);
        }
        bool is_root = entry.parent == MSTI_NO_INDEX;
        if (entries[i].has_child && (is_root || is_large_enough(size, min_size, is_terminal))) {
            partition->is_cut[i] = true;
            entries[i].subtree = partition->subtree_count++;
            partition->subtrees[entries[i].subtree] =
                (msti_subtree){i, MSTI_NO_INDEX, size.cell_vertex_count};
            size = (msti_subtree_size){};
        }
        if (is_root) continue;
        entries[entry.parent].has_child = true;
        entries[entry.parent].size.terminal_count += size.terminal_count;
        entries[entry.parent].size.cell_vertex_count += size.cell_vertex_count;
    }
    for (uint32_t i = 0; i < entry_count; i++) {
        uint32_t parent = tree->entries[i].parent;
        if (parent == MSTI_NO_INDEX) continue;
        if (!partition->is_cut[i]) entries[i].subtree = entries[parent].subtree;
        msti_subtree *subtree = &partition->subtrees[entries[parent].subtree];
        partition->next_entries[i] = subtree->first_entry;
        subtree->first_entry = i;
    }
done:
    free(entries);
    return !msti_has_error(error);
}

void msti_free_tree_partition(msti_tree_partition *partition) {
    free(partition->subtrees);
    free(partition->next_entries);
    free(partition->is_cut);
}

/* Iterates over the entries of `subtree`, from its root. */
static uint32_t get_next_entry(const msti_tree_partition *partition, msti_subtree subtree,
                               uint32_t entry) {
    return entry == subtree.root ? subtree.first_entry : partition->next_entries[entry];
}

static void copy_cell(const msti_cell_index *index, uint32_t cell, const uint32_t *cell_offsets,
                      msti_subproblem *subproblem) {
    const msti_steiner_instance source = *index->instance;
    const msti_steiner_instance copy = subproblem->instance;
    uint32_t new_vertex = cell_offsets[cell];
    size_t new_arc = copy.offsets[new_vertex];
    for (uint32_t i = index->offsets[cell]; i < index->offsets[cell + 1]; i++) {
        uint32_t vertex = index->vertices[i];
        for (size_t arc = source.offsets[vertex]; arc < source.offsets[vertex + 1]; arc++) {
            uint32_t target = source.targets[arc];
            uint32_t offset = cell_offsets[index->cells[target]];
            if (offset == MSTI_NO_INDEX) continue;
            copy.targets[new_arc] = offset + index->ranks[target];
            copy.weights[new_arc++] = source.weights[arc];
        }
        subproblem->original_vertices[new_vertex++] = vertex;
        copy.offsets[new_vertex] = new_arc;
    }
}

bool msti_extract_subproblem(msti_device *host, const msti_cell_index *index,
                             const msti_tree_partition *partition, msti_subtree subtree,
                             uint32_t *cell_offsets, msti_subproblem *subproblem) {
    const msti_steiner_instance *source = index->instance;
    const msti_tree_entry *entries = partition->tree->entries;
    *subproblem = (msti_subproblem){};
    uint32_t entry_count = 0;
    for (uint32_t i = subtree.root; i != MSTI_NO_INDEX; i = get_next_entry(partition, subtree, i))
        entry_count++;
    uint32_t *cells = msti_alloc(host, entry_count, sizeof *cells);
    if (!cells) return false;
    uint32_t cell_count = 0;
    uint32_t vertex_count = 0;
    size_t max_arc_count = 0;
    for (uint32_t i = subtree.root; i != MSTI_NO_INDEX; i = get_next_entry(partition, subtree, i)) {
        uint32_t cell = index->cells[entries[i].vertex];
        if (cell_offsets[cell] != MSTI_NO_INDEX) continue;
        cells[cell_count++] = cell;
        cell_offsets[cell] = vertex_count;
        vertex_count += get_cell_size(index, cell);
        for (uint32_t k = index->offsets[cell]; k < index->offsets[cell + 1]; k++)
            max_arc_count +=
                source->offsets[index->vertices[k] + 1] - source->offsets[index->vertices[k]];
    }
    subproblem->original_vertices = msti_alloc(host, vertex_count, sizeof(uint32_t));
    if (!msti_alloc_steiner_instance(host, vertex_count, max_arc_count, entry_count,
                                     &subproblem->instance))
        goto done;
    if (!msti_alloc_steiner_tree(&subproblem->instance, &subproblem->tree)) goto done;

    subproblem->instance.offsets[0] = 0;
    for (uint32_t i = 0; i < cell_count; i++)
        copy_cell(index, cells[i], cell_offsets, subproblem);
    for (uint32_t i = subtree.root; i != MSTI_NO_INDEX; i = get_next_entry(partition, subtree, i)) {
        uint32_t vertex = entries[i].vertex;
        uint32_t new_vertex = cell_offsets[index->cells[vertex]] + index->ranks[vertex];
        msti_add_member(&subproblem->tree, new_vertex);
        if (source->is_terminal[vertex] || partition->is_cut[i])
            msti_add_terminal(&subproblem->instance, new_vertex);
    }
done:
    for (uint32_t i = 0; i < cell_count; i++)
        cell_offsets[cells[i]] = MSTI_NO_INDEX;
    msti_free(host, cells);
    return !msti_has_error(host->error);
}

void msti_free_subproblem(msti_device *host, msti_subproblem *subproblem) {
    msti_free_steiner_tree(&subproblem->tree);
    msti_free_steiner_instance(&subproblem->instance);
    msti_free(host, subproblem->original_vertices);
}
