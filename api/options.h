/* Reads the public structs that begin with their own size. */
#pragma once

#include "core/error.h"

typedef struct {
    const char *name;
    size_t min_size; /* of the first released version of the struct */
} msti_options_type;

#define MSTI_OPTIONS_TYPE(type, last_original_member)                                              \
    type * : (msti_options_type) {                                                                 \
        #type, offsetof(type, last_original_member) + sizeof((type){}.last_original_member)        \
    }

/* Copies the caller's struct `given` to `*options`, with zeros for the members that the caller's
 * version lacks, or for all if `given` is null. Returns false, with MST_BAD_ARGUMENT and `*options`
 * zeroed, if `given->size` is less than that of any released version, or if `given` sets a member
 * that this version does not know. */
#define msti_load_options(error, options, given)                                                   \
    msti_load_sized_struct(error, options, sizeof *(options), given,                               \
                           _Generic(options,                                                       \
                               MSTI_OPTIONS_TYPE(mst_context_options, note_state),                 \
                               MSTI_OPTIONS_TYPE(mst_read_options, entries_state),                 \
                               MSTI_OPTIONS_TYPE(mst_team, state),                                 \
                               MSTI_OPTIONS_TYPE(mst_arrays, unweighted),                          \
                               MSTI_OPTIONS_TYPE(mst_columns, stream),                             \
                               MSTI_OPTIONS_TYPE(mst_distances, drop_zeros),                       \
                               MSTI_OPTIONS_TYPE(mst_hdbscan_options, allow_single_cluster),       \
                               MSTI_OPTIONS_TYPE(mst_points, stream),                              \
                               MSTI_OPTIONS_TYPE(mst_replacement_options, top_count),              \
                               MSTI_OPTIONS_TYPE(mst_steiner_options, iterations),                 \
                               MSTI_OPTIONS_TYPE(mst_write_options, renumber),                     \
                               MSTI_OPTIONS_TYPE(mst_cluster_options, threshold),                  \
                               MSTI_OPTIONS_TYPE(mst_location, stream),                            \
                               MSTI_OPTIONS_TYPE(mst_plot_options, top),                           \
                               MSTI_OPTIONS_TYPE(mst_sort_options, scratch_bytes),                 \
                               MSTI_OPTIONS_TYPE(mst_generate_options, real)))

bool msti_load_sized_struct(msti_error *error, void *options, size_t size, const void *given,
                            msti_options_type type);
