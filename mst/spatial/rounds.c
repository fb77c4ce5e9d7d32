#include "mst/spatial/rounds.h"

#include "mst/spatial/rounds_kernels.h"

enum { SAMPLE_SIZE = 64 };

static bool find_largest_component(msti_device *device, msti_round *round) {
    msti_sample_components_args args = {round->components, round->point_count,
                                        msti_alloc(device, SAMPLE_SIZE, sizeof *args.sample)};
    if (!args.sample) return false;
    msti_sample_components(device, args, SAMPLE_SIZE);
    uint32_t sample[SAMPLE_SIZE];
    bool ok = msti_download(device, sample, args.sample, sizeof sample);
    msti_free(device, args.sample);
    unsigned max_count = 0;
    for (size_t i = 0; ok && i < SAMPLE_SIZE; i++) {
        unsigned count = 0;
        for (size_t other = 0; other < SAMPLE_SIZE; other++)
            count += sample[other] == sample[i];
        if (count > max_count) round->largest_component = sample[i];
        max_count = MSTI_MAX(max_count, count);
    }
    return ok;
}

static bool run_round(msti_device *device, msti_search *search, msti_round_state *state) {
    msti_round *round = &state->round;
    if (!msti_report_step(device, MSTI_STAGE_ROUNDS, msti_get_round_progress(round))) return false;
    if (!search->find_min_edges(search, round)) return false;
    msti_break_weight_ties(device, *state, round->point_count);
    msti_merge_components(device, *state, round->point_count);
    msti_relabel_points(device, *state, round->point_count);
    uint64_t component_count = 0;
    if (!msti_count_components(device, *state, round->point_count, &component_count)) return false;
    round->component_count = (uint32_t)component_count;
    return find_largest_component(device, round);
}

static bool convert_lengths(msti_device *device, const msti_round_state *state, size_t edge_count) {
    uint64_t infinite_count = 0;
    if (!msti_convert_lengths(device, *state, edge_count, &infinite_count)) return false;
    if (infinite_count == 0) return true;
    return msti_set_input_error(device->error, 0,
                                "a distance in the tree exceeds the largest double, 1.8e308");
}

bool msti_run_rounds(const msti_search_input *input, msti_search *search, msti_items edges) {
    msti_device *device = input->device;
    size_t count = input->space.points.count;
    uint64_t *buffer =
        msti_alloc(device, count + MSTI_COMPONENT_PADDING, MSTI_ROUND_BYTES_PER_POINT);
    if (!buffer) return false;
    uint32_t *words = (uint32_t *)(buffer + (3 * count));
    msti_round_state state = {.round = {.metric = input->space.metric,
                                        .ids = search->ids,
                                        .point_count = (uint32_t)count,
                                        .component_count = (uint32_t)count,
                                        .components = words + (2 * count),
                                        .targets = words + count,
                                        .lengths = (double *)buffer,
                                        .min_lengths = buffer + count},
                              .parents = words,
                              .min_pairs = buffer + (2 * count),
                              .edge_pairs = edges.keys,
                              .edge_weights = edges.values};
    msti_fill(device, words + (3 * count), 0, MSTI_COMPONENT_PADDING * sizeof *words);
    msti_init_components(device, state, count);
    bool ok = true;
    while (ok && state.round.component_count > 1)
        ok = run_round(device, search, &state);
    if (ok) ok = convert_lengths(device, &state, edges.count);
    msti_free(device, buffer);
    return ok;
}
