#include "io/write/newick.h"

#include <ctype.h>

#include "io/write/escape.h"

/* A merge on the path from the root, with the number of its children that have been entered. */
typedef struct {
    uint32_t merge_index;
    uint32_t child_count;
} stack_frame;

typedef struct {
    const msti_linkage_view *linkage;
    stack_frame *stack;
} newick_job;

/* An unquoted underscore stands for a space, and readers differ on most other punctuation. */
static bool needs_quotes(msti_span name) {
    for (const char *next = name.begin; next < name.end; next++)
        if ((signed char)*next < 0 || !(isalnum((unsigned char)*next) || strchr(".-", *next)))
            return true;
    return false;
}

static void print_leaf(msti_block *block, const msti_linkage_view *linkage, size_t leaf) {
    uint64_t id = msti_get_listed_id(&linkage->leaves, leaf);
    if (!linkage->names) {
        msti_append_uint64(block, id);
        return;
    }
    msti_span name = msti_get_name(linkage->names, id);
    bool is_quoted = needs_quotes(name);
    if (is_quoted) msti_append_char(block, '\'');
    for (const char *next = name.begin; next < name.end; next++) {
        if (*next == '\'') msti_append_char(block, '\'');
        msti_append_char(block, *next);
    }
    if (is_quoted) msti_append_char(block, '\'');
}

static void print_branch_length(msti_block *block, double parent_height, double child_height) {
    msti_append_char(block, ':');
    msti_append_double(block, (parent_height - child_height) / 2);
}

/* A depth-first traversal with an explicit stack, since the depth may be the number of merges. */
static void print_merges(msti_block *block, const newick_job *job) {
    const msti_linkage_view *linkage = job->linkage;
    size_t leaf_count = linkage->leaves.count;
    size_t depth = 0;
    job->stack[depth++] = (stack_frame){(uint32_t)(leaf_count - 2), 0};
    while (depth > 0) {
        stack_frame *frame = &job->stack[depth - 1];
        mst_merge merge = linkage->merges[frame->merge_index];
        msti_append_char(block, "(,)"[frame->child_count]);
        if (frame->child_count == 2) {
            if (--depth > 0)
                print_branch_length(block, linkage->merges[frame[-1].merge_index].height,
                                    merge.height);
            continue;
        }
        size_t child = (size_t)(frame->child_count++ ? merge.right : merge.left);
        if (child >= leaf_count) {
            job->stack[depth++] = (stack_frame){(uint32_t)(child - leaf_count), 0};
        } else {
            print_leaf(block, linkage, child);
            print_branch_length(block, merge.height, 0);
        }
    }
}

static void print_tree(msti_block *block, const void *argument) {
    const newick_job *job = argument;
    if (job->linkage->leaves.count == 1) print_leaf(block, job->linkage, 0);
    if (job->linkage->leaves.count > 1) print_merges(block, job);
    msti_append_string(block, ";\n");
}

static bool check_names(const msti_linkage_view *linkage, msti_error *error) {
    for (size_t leaf = 0; linkage->names && leaf < linkage->leaves.count; leaf++) {
        msti_span name = msti_get_name(linkage->names, msti_get_listed_id(&linkage->leaves, leaf));
        if (msti_find_char(name, '\n') || msti_find_char(name, '\r'))
            return msti_set_input_error(error, 0,
                                        "'%.*s' has a line break, which Newick cannot represent",
                                        MSTI_SPAN_EXCERPT(name));
    }
    return true;
}

bool msti_write_newick(msti_device *host, const msti_linkage_view *linkage,
                       msti_destination destination) {
    if (!check_names(linkage, host->error)) return false;
    newick_job job = {linkage, msti_alloc(host, linkage->leaves.count, sizeof *job.stack)};
    msti_block_writer writer;
    if (job.stack && msti_open_block_writer(host, destination, &writer)) {
        msti_write_blocks(&writer, 1, print_tree, &job);
        msti_close_output(&writer.output);
    }
    msti_free(host, job.stack);
    return !msti_has_error(host->error);
}
