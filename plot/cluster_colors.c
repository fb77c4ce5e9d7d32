#include "plot/cluster_colors.h"

#include <inttypes.h>

/* An insertion into a sorted array, in which the smaller label wins a tie. */
static void insert_cluster(msti_cluster_colors *colors, msti_cluster cluster) {
    size_t index = colors->largest_count;
    if (index < MSTI_PRIMARY_CLUSTER_COLORS) colors->largest_count++;
    for (; index > 0 && colors->largest[index - 1].size < cluster.size; index--)
        if (index < MSTI_PRIMARY_CLUSTER_COLORS)
            colors->largest[index] = colors->largest[index - 1];
    if (index < MSTI_PRIMARY_CLUSTER_COLORS) colors->largest[index] = cluster;
}

static bool count_sizes(msti_error *error, size_t vertex_count, msti_cluster_colors *colors,
                        uint32_t *sizes) {
    for (size_t vertex = 0; vertex < vertex_count; vertex++) {
        uint32_t label = colors->labels[vertex];
        if (label == MST_NOISE)
            colors->noise_count++;
        else if (label < vertex_count)
            sizes[label]++;
        else
            return msti_set_error(error, MST_BAD_ARGUMENT,
                                  "labels[%zu] is %" PRIu32
                                  ", which is neither noise nor below the vertex count %zu",
                                  vertex, label, vertex_count);
    }
    return true;
}

bool msti_assign_cluster_colors(msti_device *host, const uint32_t *labels, size_t vertex_count,
                                msti_cluster_colors *colors) {
    *colors =
        (msti_cluster_colors){.labels = labels, .vertex_colors = msti_alloc(host, vertex_count, 1)};
    /* For each label, the cluster's size, and then its color. */
    uint32_t *values = msti_alloc(host, vertex_count, sizeof *values);
    if (!colors->vertex_colors || !values) goto done;
    msti_fill(host, values, 0, vertex_count * sizeof *values);
    if (!count_sizes(host->error, vertex_count, colors, values)) goto done;
    for (uint32_t label = 0; label < vertex_count; label++) {
        if (values[label] == 0) continue;
        insert_cluster(colors, (msti_cluster){label, values[label]});
        bool is_singleton = values[label] == 1;
        colors->singleton_count += is_singleton;
        colors->cluster_count++;
        values[label] = is_singleton ? MSTI_COLOR_MUTED
                                     : MSTI_COLOR_SHARED_CLUSTER +
                                           (colors->cluster_count - colors->singleton_count) %
                                               MSTI_SHARED_CLUSTER_COLORS;
    }
    for (size_t i = 0; i < colors->largest_count; i++) {
        values[colors->largest[i].label] = MSTI_COLOR_PRIMARY_CLUSTER + i;
        colors->singleton_count -= colors->largest[i].size == 1;
    }
    for (size_t vertex = 0; vertex < vertex_count; vertex++)
        colors->vertex_colors[vertex] =
            (uint8_t)(labels[vertex] == MST_NOISE ? MSTI_COLOR_MUTED : values[labels[vertex]]);
done:
    msti_free(host, values);
    return !msti_has_error(host->error);
}
