#include "mst/spatial/complete_graph.h"

#include "mst/spatial/space.h"
#include "sort/sort.h"

static const char stage[] = "listing edges";

/* Fills `cores` with the core length of each point. */
static bool find_cores(msti_device *host, const msti_space *space, uint32_t min_samples,
                       double *cores) {
    size_t count = space->points.count;
    uint64_t *lengths = msti_alloc(host, count, sizeof *lengths);
    bool ok = lengths != nullptr;
    for (size_t row = 0; ok && row < count; row++) {
        for (size_t other = 0; other < count; other++)
            lengths[other] = msti_double_to_bits(msti_compute_length(space, row, other));
        ok = msti_radix_sort(
            host, (msti_items){.keys = lengths, .count = count, .key_width = sizeof *lengths});
        cores[row] = msti_bits_to_double(lengths[min_samples - 1]);
        if (ok) ok = msti_report_step(host, stage, 0);
    }
    msti_free(host, lengths);
    return ok;
}

static bool report_edges(msti_device *host, const mst_read_options *options, const mst_edge *edges,
                         size_t count) {
    if (options->on_entries(options->entries_state, edges, count, true)) return true;
    return msti_set_error(host->error, MST_SYSTEM_ERROR,
                          "the on_entries callback stopped the read");
}

bool msti_list_complete_graph(msti_device *host, const msti_point_problem *problem,
                              const mst_read_options *options) {
    uint32_t count = (uint32_t)problem->points.count;
    msti_staged_space staged;
    bool ok = msti_stage_space(host, &problem->points, problem->metric, &staged);
    const msti_space *space = &staged.space;
    double *cores = msti_alloc(host, count, sizeof *cores);
    mst_edge *edges = msti_alloc(host, count, sizeof *edges);
    if (!cores || !edges) ok = false;
    if (ok) msti_fill(host, cores, 0, count * sizeof *cores);
    if (ok && problem->min_samples > 1) ok = find_cores(host, space, problem->min_samples, cores);
    if (ok) ok = report_edges(host, options, nullptr, 0);
    for (uint32_t row = 1; ok && row < count; row++) {
        for (uint32_t other = 0; other < row; other++) {
            double length = fmax(msti_compute_length(space, other, row), cores[row]);
            edges[other] = (mst_edge){
                msti_get_point_id(problem->ids, other),
                msti_get_point_id(problem->ids, row),
                {.real = msti_compute_weight(&space->metric, fmax(length, cores[other]))}};
        }
        ok = report_edges(host, options, edges, row);
        if (ok) ok = msti_report_step(host, stage, (double)row * row / count / count);
    }
    msti_free(host, cores);
    msti_free(host, edges);
    msti_free_staged_space(&staged);
    return ok;
}
