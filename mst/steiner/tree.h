/* A solution is a set of vertices, the members. Its tree is the minimum spanning forest of the
 * subgraph that they induce, pruned until every leaf is a terminal. Moves of the local search
 * therefore only add and remove members, and then the tree is rebuilt. */
#pragma once

#include "mst/steiner/instance.h"
#include "mst/steiner/vertex_heap.h"

enum { MSTI_BUCKET_COUNT = 128 };

typedef enum : uint8_t {
    MSTI_NOT_MEMBER,
    MSTI_OLD_MEMBER,
    MSTI_NEW_MEMBER, /* added since the tree was built */
} msti_membership;

typedef struct {
    uint32_t vertex;
    uint32_t parent; /* the index of an earlier entry; MSTI_NO_INDEX for a root */
    double weight;   /* of the edge to the parent; 0 for a root */
} msti_tree_entry;

typedef struct {
    const msti_steiner_instance *instance;
    msti_membership *membership; /* by vertex */
    msti_tree_entry *entries;    /* in the order of Prim's algorithm; each root is a terminal */
    uint32_t entry_count;
    long double weight;

    /* Scratch. */
    double *keys;
    uint32_t *new_indices;
    msti_vertex_heap heap;
    msti_vertex_heap buckets[MSTI_BUCKET_COUNT]; /* unordered */
} msti_steiner_tree;

/* Allocates a tree without members. The caller frees `tree`, even on failure. */
bool msti_alloc_steiner_tree(const msti_steiner_instance *instance, msti_steiner_tree *tree);
/* Accepts a zeroed `tree`. */
void msti_free_steiner_tree(msti_steiner_tree *tree);

static inline void msti_add_member(msti_steiner_tree *tree, uint32_t vertex) {
    tree->membership[vertex] = MSTI_NEW_MEMBER;
    tree->keys[vertex] = __builtin_inf();
}

/* Computes the entries and the weight from the members, which must include the terminals, and
 * removes the pruned members. `seed` selects the roots. */
bool msti_build_steiner_tree(msti_steiner_tree *tree, uint64_t seed);
