#include "mst/steiner/local_search.h"

#include "mst/steiner/insertion.h"
#include "mst/steiner/key_moves.h"

/* The largest relative change of a weight falls from the first to the second of these. */
static const double first_amplitude = 0.15;
static const double last_amplitude = 0.05;

static bool run_pass(msti_local_search *search) {
    msti_steiner_tree *tree = search->tree;
    if (msti_insert_vertices(tree) && !msti_build_steiner_tree(tree, search->seed++)) return false;
    if (msti_apply_key_moves(tree) && !msti_build_steiner_tree(tree, search->seed++)) return false;
    return search->on_pass(search->state);
}

bool msti_descend(msti_local_search *search, unsigned max_pass_count) {
    const msti_steiner_tree *tree = search->tree;
    if (!msti_build_steiner_tree(search->tree, search->seed++)) return false;
    for (unsigned pass = 0; pass < max_pass_count; pass++) {
        long double previous_weight = tree->weight;
        if (!run_pass(search)) return false;
        if (tree->weight >= previous_weight) break;
    }
    return true;
}

/* Returns a number in [-0.5, 0.5). */
static double get_random_offset(uint64_t seed) {
    return (double)(int64_t)msti_hash_u64(seed) * 0x1p-64;
}

/* Each vertex has a random factor, so that all of its edges become lighter or heavier together. */
static void perturb_weights(msti_local_search *search, const double *original_weights,
                            double amplitude, double *factors) {
    const msti_steiner_instance instance = *search->instance;
    uint64_t seed = msti_hash_u64(search->seed++);
    for (uint32_t vertex = 0; vertex < instance.vertex_count; vertex++)
        factors[vertex] = 0.5 + amplitude * get_random_offset(seed + vertex);
    for (uint32_t vertex = 0; vertex < instance.vertex_count; vertex++)
        for (size_t arc = instance.offsets[vertex]; arc < instance.offsets[vertex + 1]; arc++)
            instance.weights[arc] =
                original_weights[arc] * (factors[vertex] + factors[instance.targets[arc]]);
}

bool msti_perturb_tree(msti_local_search *search, unsigned pass_count) {
    msti_steiner_instance *instance = search->instance;
    msti_device *host = instance->host;
    double *original_weights = instance->weights;
    double *factors = msti_alloc(host, instance->vertex_count, sizeof *factors);
    instance->weights =
        msti_alloc(host, instance->offsets[instance->vertex_count], sizeof *instance->weights);
    double scale = 1 + get_random_offset(search->seed++) / 2;
    for (unsigned pass = 0; pass < pass_count && !msti_has_error(host->error); pass++) {
        double amplitude =
            first_amplitude + (last_amplitude - first_amplitude) * (pass + 1) / pass_count;
        perturb_weights(search, original_weights, scale * amplitude, factors);
        if (msti_build_steiner_tree(search->tree, search->seed++)) run_pass(search);
    }
    msti_free(host, instance->weights);
    msti_free(host, factors);
    instance->weights = original_weights;
    return !msti_has_error(host->error);
}
