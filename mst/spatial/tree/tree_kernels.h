/* The kernels that build the tree.
 *
 * The *depth* of item i is that of the split between items i - 1 and i in the binary tree. A
 * *group* is a run of items from one selected split to the next. */
#pragma once

#include "core/device/primitives.h"
#include "mst/spatial/tree/tree.h"

/* The depth between two points whose codes have been equal so far. */
#define MSTI_UNKNOWN_DEPTH UINT32_MAX

enum { MSTI_SPREAD_STEPS = 5 };

/* One pass of the sort, which orders the points within each group that is too large for a leaf. */
typedef struct {
    msti_space space;
    uint32_t *rows;   /* of the points, in their order so far */
    uint32_t *groups; /* of each point */
    uint32_t *depths;
    uint32_t *group_begins;
    /* For each group and axis, the keys of the lower bound and of the negated upper bound. */
    uint64_t *bounds;
    uint64_t *keys;      /* the group, above `code_bits` bits of Morton code */
    uint32_t chunk_size; /* the points of one item of msti_find_group_bounds */
    uint32_t base_depth; /* exceeds the depths of earlier passes */
    unsigned code_bits;
    unsigned axis_count; /* of the axes that fit in a code */
    double max_cell;     /* on one axis */
    /* These steps move bit j of a cell to bit j * axis_count. */
    unsigned spread_shifts[MSTI_SPREAD_STEPS];
    uint64_t spread_masks[MSTI_SPREAD_STEPS];
} msti_sort_pass;

typedef msti_sort_pass msti_init_sort_args;
typedef msti_sort_pass msti_find_group_bounds_args;
typedef msti_sort_pass msti_compute_codes_args;
typedef msti_sort_pass msti_update_depths_args;

MSTI_HD void msti_init_sort_item(const msti_sort_pass *pass, size_t point) {
    pass->rows[point] = (uint32_t)point;
    pass->groups[point] = 0;
    pass->depths[point] = point == 0 ? 0 : MSTI_UNKNOWN_DEPTH;
    if (point < 2) pass->group_begins[point] = (uint32_t)(point * pass->space.points.count);
}
MSTI_DEFINE_FOR_EACH(msti_init_sort)

MSTI_HD bool msti_fits_leaf(const msti_sort_pass *pass, uint32_t group) {
    return pass->group_begins[group + 1] - pass->group_begins[group] <= MSTI_TREE_WIDTH;
}

MSTI_HD void msti_lower_bound(uint64_t *bound, double value) {
    msti_key_encoding encoding = {true, false, false};
    uint64_t key = msti_encode_key(msti_double_to_bits(value), encoding);
    if (key < msti_atomic_load_u64(bound)) msti_atomic_min_u64(bound, key);
}

MSTI_HD double msti_decode_bound(uint64_t key) {
    msti_key_encoding encoding = {true, false, false};
    return msti_bits_to_double(msti_decode_key(key, encoding));
}

MSTI_HD void msti_find_group_bounds_item(const msti_sort_pass *pass, size_t chunk) {
    size_t dimension = pass->space.points.dimension;
    size_t chunk_end = MSTI_MIN((chunk + 1) * pass->chunk_size, pass->space.points.count);
    size_t end = 0;
    for (size_t begin = chunk * pass->chunk_size; begin < chunk_end; begin = end) {
        uint32_t group = pass->groups[begin];
        end = MSTI_MIN(chunk_end, pass->group_begins[group + 1]);
        if (msti_fits_leaf(pass, group)) continue;
        for (size_t axis = 0; axis < dimension; axis++) {
            double low = INFINITY;
            double high = -INFINITY;
            for (size_t point = begin; point < end; point++) {
                double value = msti_get_coordinate(&pass->space, pass->rows[point], axis);
                low = MSTI_MIN(low, value);
                high = MSTI_MAX(high, value);
            }
            uint64_t *bounds = &pass->bounds[2 * (group * dimension + axis)];
            msti_lower_bound(&bounds[0], low);
            msti_lower_bound(&bounds[1], -high);
        }
    }
}
MSTI_DEFINE_FOR_EACH(msti_find_group_bounds)

/* The cells are cubes. A code starts with the widest axis, so it always splits its group. Identical
 * points are split by their positions, in which their rows ascend. */
MSTI_HD uint64_t msti_compute_code(const msti_sort_pass *pass, uint32_t group, size_t point) {
    size_t dimension = pass->space.points.dimension;
    const uint64_t *bounds = &pass->bounds[2 * dimension * group];
    double side = 0;
    size_t axis = 0;
    for (size_t k = 0; k < dimension; k++) {
        double extent = -msti_decode_bound(bounds[2 * k + 1]) - msti_decode_bound(bounds[2 * k]);
        if (extent > side) axis = k;
        side = MSTI_MAX(side, extent);
    }
    if (side == 0) return point - pass->group_begins[group];
    uint64_t code = 0;
    for (unsigned k = 0; k < pass->axis_count; k++) {
        double offset = msti_get_coordinate(&pass->space, pass->rows[point], axis) -
                        msti_decode_bound(bounds[2 * axis]);
        double position = offset / side * (pass->max_cell + 1);
        uint64_t cell = (uint32_t)MSTI_MIN(position, pass->max_cell);
        MSTI_UNROLL
        for (int step = 0; step < MSTI_SPREAD_STEPS; step++)
            cell = (cell | cell << pass->spread_shifts[step]) & pass->spread_masks[step];
        code = code << 1 | cell;
        axis = axis + 1 < dimension ? axis + 1 : 0;
    }
    return code;
}

MSTI_HD void msti_compute_codes_item(const msti_sort_pass *pass, size_t point) {
    uint32_t group = pass->groups[point];
    uint64_t code = msti_fits_leaf(pass, group) ? 0 : msti_compute_code(pass, group, point);
    pass->keys[point] = (uint64_t)group << pass->code_bits | code;
}
MSTI_DEFINE_FOR_EACH(msti_compute_codes)

MSTI_HD void msti_update_depths_item(const msti_sort_pass *pass, size_t point) {
    if (pass->depths[point] != MSTI_UNKNOWN_DEPTH) return;
    uint64_t difference = pass->keys[point - 1] ^ pass->keys[point];
    if (difference) pass->depths[point] = pass->base_depth + 64 - msti_get_bit_length(difference);
}
MSTI_DEFINE_FOR_EACH(msti_update_depths)

/* Selects the first item, and each split whose subtree has more than MSTI_TREE_WIDTH items. Its sum
 * counts the splits that would be selected if their depth were known. */
typedef struct {
    const uint32_t *depths;
    uint32_t item_count;
    bool has_fixed_width; /* selects every MSTI_TREE_WIDTH-th item instead */
    uint32_t first_item;  /* is added to the indices in `group_begins` */

    uint32_t *group_begins;
    uint32_t *group_depths;
    uint32_t *groups; /* of each item; may be null */
} msti_select_splits_args;

MSTI_HD bool msti_select_splits_predicate(const msti_select_splits_args *args, size_t item,
                                          uint64_t *unknown_count) {
    if (item == 0 || args->has_fixed_width) return item % MSTI_TREE_WIDTH == 0;
    uint32_t depth = args->depths[item];
    if (item > MSTI_TREE_WIDTH / 2 && item + MSTI_TREE_WIDTH / 2 < args->item_count) {
        /* Most subtrees end nearby on both sides, which vector instructions can find. */
        const uint32_t *left = &args->depths[item - MSTI_TREE_WIDTH / 2];
        const uint32_t *right = &args->depths[item + 1];
        uint32_t left_ends = 0;
        uint32_t right_ends = 0;
        for (size_t i = 0; i < MSTI_TREE_WIDTH / 2; i++) {
            left_ends += left[i] < depth;
            right_ends += right[i] < depth;
        }
        if (left_ends * right_ends > 0) return false;
    }
    size_t begin = item - 1;
    size_t end = item + 1;
    while (end - begin <= MSTI_TREE_WIDTH && args->depths[begin] >= depth)
        begin--; /* item 0 has the only depth of 0 */
    while (end - begin <= MSTI_TREE_WIDTH && end < args->item_count && args->depths[end] >= depth)
        end++;
    if (end - begin <= MSTI_TREE_WIDTH) return false;
    *unknown_count += depth == MSTI_UNKNOWN_DEPTH;
    return depth != MSTI_UNKNOWN_DEPTH;
}

MSTI_HD void msti_select_splits_item(const msti_select_splits_args *args, size_t item,
                                     bool is_selected, size_t output_index) {
    size_t group = output_index + is_selected - 1;
    if (args->groups) args->groups[item] = (uint32_t)group;
    if (is_selected) {
        args->group_begins[group] = args->first_item + (uint32_t)item;
        args->group_depths[group] = args->depths[item];
    }
    if (item + 1 == args->item_count)
        args->group_begins[group + 1] = args->first_item + args->item_count;
}
MSTI_DEFINE_SELECT(msti_select_splits, 1)

typedef struct {
    msti_tree tree;
    msti_space space;
    const uint32_t *row_ids;
} msti_gather_points_args;

/* tree.ids has the rows, and receives their ids. */
MSTI_HD void msti_gather_points_item(const msti_gather_points_args *args, size_t point) {
    const msti_tree *tree = &args->tree;
    uint32_t row = tree->ids[point];
    size_t begin = tree->begins[tree->leaves[point]];
    size_t count = tree->begins[tree->leaves[point] + 1] - begin;
    double *coordinates = &tree->coordinates[begin * tree->dimension + (point - begin)];
    for (size_t axis = 0; axis < tree->dimension; axis++)
        coordinates[axis * count] = msti_get_coordinate(&args->space, row, axis);
    if (args->row_ids) tree->ids[point] = args->row_ids[row];
}
MSTI_DEFINE_FOR_EACH(msti_gather_points)

typedef struct {
    msti_tree tree;
    uint32_t first_node; /* of the level */
} msti_compute_boxes_args;

MSTI_HD void msti_compute_boxes_item(const msti_compute_boxes_args *args, size_t i) {
    const msti_tree *tree = &args->tree;
    size_t node = args->first_node + i;
    size_t begin = tree->begins[node];
    size_t count = tree->begins[node + 1] - begin;
    bool is_leaf = node < tree->leaf_count;
    for (size_t axis = 0; axis < tree->dimension; axis++) {
        size_t column = axis * tree->node_stride;
        const double *lows = is_leaf ? &tree->coordinates[begin * tree->dimension + axis * count]
                                     : &tree->lows[column + begin];
        const double *highs = is_leaf ? lows : &tree->highs[column + begin];
        double low = lows[0];
        double high = highs[0];
        for (size_t k = 1; k < count; k++) {
            low = MSTI_MIN(low, lows[k]);
            high = MSTI_MAX(high, highs[k]);
        }
        tree->lows[column + node] = low;
        tree->highs[column + node] = high;
    }
    const uint32_t *ids = (is_leaf ? tree->ids : tree->min_ids) + begin;
    uint32_t min_id = ids[0];
    for (size_t k = 1; k < count; k++)
        min_id = MSTI_MIN(min_id, ids[k]);
    tree->min_ids[node] = min_id;
}
MSTI_DEFINE_FOR_EACH(msti_compute_boxes)
