#include "mst/spatial/tree/tree.h"

#include "mst/spatial/tree/tree_kernels.h"
#include "sort/sort.h"

/* Larger chunks need fewer atomic operations, but the host must have enough for its threads. */
enum { HOST_CHUNK_SIZE = 32, GPU_CHUNK_SIZE = 128 };

typedef struct {
    msti_device *device;
    msti_tree *tree;
    msti_sort_pass pass;
    uint32_t group_count;
    uint32_t *group_depths; /* of the last level so far */
} tree_builder;

static void set_code_layout(msti_sort_pass *pass, uint32_t group_count) {
    pass->code_bits = 63 - msti_get_bit_length(group_count - 1);
    pass->axis_count = (unsigned)MSTI_MIN(pass->space.points.dimension, pass->code_bits);
    unsigned cell_bits = MSTI_MIN(pass->code_bits / pass->axis_count, 32);
    pass->max_cell = ldexp(1, (int)cell_bits) - 1;
    for (unsigned step = 0; step < MSTI_SPREAD_STEPS; step++) {
        unsigned width = 16 >> step; /* of the runs of bits that stay together */
        pass->spread_shifts[step] = width < cell_bits ? width * (pass->axis_count - 1) : 0;
        pass->spread_masks[step] = 0;
        for (unsigned bit = 0; bit < cell_bits; bit++)
            pass->spread_masks[step] |=
                (uint64_t)1 << ((bit / width * width * pass->axis_count) + (bit % width));
    }
}

/* Sorts the points within each group that is too large for a leaf, and updates their depths. */
static bool sort_groups(tree_builder *builder) {
    msti_device *device = builder->device;
    msti_sort_pass *pass = &builder->pass;
    size_t count = builder->tree->point_count;
    size_t bound_count = (size_t)2 * builder->group_count * builder->tree->dimension;
    pass->keys = msti_alloc(device, count + bound_count, sizeof *pass->keys);
    if (!pass->keys) return false;
    pass->bounds = pass->keys + count;
    msti_fill(device, pass->bounds, 0xff, bound_count * sizeof *pass->bounds);
    msti_find_group_bounds(device, *pass, msti_divide_up(count, pass->chunk_size));
    set_code_layout(pass, builder->group_count);
    msti_compute_codes(device, *pass, count);
    bool ok = msti_radix_sort(device, (msti_items){pass->keys, pass->rows, count,
                                                   sizeof *pass->keys, sizeof *pass->rows});
    if (ok) msti_update_depths(device, *pass, count);
    pass->base_depth += 64;
    msti_free(device, pass->keys);
    return ok;
}

/* Replaces the groups by the largest subtrees that fit in a leaf or have no known split. Sets
 * `*are_leaves` if all fit. */
static bool select_groups(tree_builder *builder, bool *are_leaves) {
    msti_device *device = builder->device;
    msti_tree *tree = builder->tree;
    msti_select_splits_args args = {.depths = builder->pass.depths,
                                    .item_count = tree->point_count,
                                    .groups = builder->pass.groups};
    msti_selection splits;
    if (!msti_select_splits_count(device, args, args.item_count, &splits)) return false;
    *are_leaves = splits.sums[0] == 0;
    builder->group_count = (uint32_t)splits.count;
    /* Each level may be rounded up by a node, and is followed by an unused one. */
    tree->node_stride = (uint32_t)(splits.count + (splits.count / (MSTI_MIN_MEAN_WIDTH - 1))) +
                        (3 * MSTI_MAX_TREE_LEVELS) + MSTI_TREE_WIDTH;
    msti_free(device, tree->begins);
    msti_free(device, builder->group_depths);
    tree->begins = msti_alloc(device, tree->node_stride, sizeof *tree->begins);
    builder->group_depths = msti_alloc(device, tree->node_stride, sizeof *builder->group_depths);
    if (!tree->begins || !builder->group_depths) return false;
    args.group_begins = builder->pass.group_begins = tree->begins;
    args.group_depths = builder->group_depths;
    return msti_select_splits_emit(device, args, &splits);
}

static bool build_leaves(tree_builder *builder, const uint32_t *row_ids) {
    msti_device *device = builder->device;
    msti_tree *tree = builder->tree;
    msti_init_sort(device, builder->pass, tree->point_count);
    for (bool are_leaves = false; !are_leaves;) {
        if (!msti_report_step(device, MSTI_STAGE_NEIGHBORS, 0)) return false;
        if (!sort_groups(builder) || !select_groups(builder, &are_leaves)) return false;
    }
    tree->leaf_count = builder->group_count;
    tree->level_begins[++tree->level_count] = tree->leaf_count + 1;

    size_t value_count = (size_t)tree->point_count * tree->dimension;
    tree->coordinates = msti_alloc(device, value_count + MSTI_TREE_WIDTH, sizeof(double));
    if (!tree->coordinates) return false;
    msti_fill(device, tree->coordinates + value_count, 0, MSTI_TREE_WIDTH * sizeof(double));
    msti_gather_points(device, (msti_gather_points_args){*tree, builder->pass.space, row_ids},
                       tree->point_count);
    return true;
}

static bool add_level(tree_builder *builder) {
    msti_device *device = builder->device;
    msti_tree *tree = builder->tree;
    uint32_t first_child = tree->level_begins[tree->level_count - 1];
    uint32_t first_node = tree->level_begins[tree->level_count];
    msti_select_splits_args args = {.depths = builder->group_depths + first_child,
                                    .item_count = first_node - first_child - 1,
                                    .first_item = first_child,
                                    .group_begins = tree->begins + first_node,
                                    .group_depths = builder->group_depths + first_node};
    msti_selection splits;
    if (!msti_select_splits_count(device, args, args.item_count, &splits)) return false;
    /* Only a very unbalanced binary tree has so many small subtrees. */
    args.has_fixed_width = splits.count > msti_divide_up(args.item_count, MSTI_MIN_MEAN_WIDTH);
    if (args.has_fixed_width && !msti_select_splits_count(device, args, args.item_count, &splits))
        return false;
    tree->root = first_node;
    tree->level_begins[++tree->level_count] = first_node + (uint32_t)splits.count + 1;
    return msti_select_splits_emit(device, args, &splits);
}

static bool compute_boxes(msti_device *device, msti_tree *tree) {
    size_t bound_count = (size_t)tree->node_stride * tree->dimension;
    tree->lows = msti_alloc(device, 2 * bound_count, sizeof *tree->lows);
    tree->min_ids = msti_alloc(device, tree->node_stride, sizeof *tree->min_ids);
    if (!tree->lows || !tree->min_ids) return false;
    tree->highs = tree->lows + bound_count;
    msti_fill(device, tree->lows, 0, 2 * bound_count * sizeof *tree->lows);
    for (uint32_t level = 0; level < tree->level_count; level++)
        msti_compute_boxes(device, (msti_compute_boxes_args){*tree, tree->level_begins[level]},
                           msti_get_level_size(tree, level));
    return true;
}

bool msti_build_tree(const msti_search_input *input, msti_tree *tree) {
    msti_device *device = input->device;
    size_t count = input->space.points.count;
    *tree = (msti_tree){.point_count = (uint32_t)count,
                        .dimension = (uint32_t)input->space.points.dimension,
                        .begins = msti_alloc(device, 2, sizeof *tree->begins),
                        .ids = msti_alloc(device, count, sizeof *tree->ids),
                        .leaves = msti_alloc(device, count, sizeof *tree->leaves)};
    tree_builder builder = {.device = device,
                            .tree = tree,
                            .pass = {.space = input->space,
                                     .rows = tree->ids,
                                     .groups = tree->leaves,
                                     .depths = msti_alloc(device, count, sizeof(uint32_t)),
                                     .group_begins = tree->begins,
                                     .chunk_size = device->gpu ? GPU_CHUNK_SIZE : HOST_CHUNK_SIZE,
                                     .base_depth = 1},
                            .group_count = 1};
    bool ok = tree->begins && tree->ids && tree->leaves && builder.pass.depths;
    if (ok) ok = build_leaves(&builder, input->ids);
    while (ok && (tree->level_count == 1 || msti_get_level_size(tree, tree->level_count - 1) > 1))
        ok = add_level(&builder);
    msti_free(device, builder.pass.depths);
    msti_free(device, builder.group_depths);
    return ok ? compute_boxes(device, tree) : false;
}

void msti_free_tree(msti_device *device, msti_tree *tree) {
    msti_free(device, tree->begins);
    msti_free(device, tree->lows);
    msti_free(device, tree->min_ids);
    msti_free(device, tree->coordinates);
    msti_free(device, tree->ids);
    msti_free(device, tree->leaves);
    *tree = (msti_tree){};
}
