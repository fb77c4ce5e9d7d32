/* The first phase of the radix sort: one block samples the keys, estimates their varying bits, and
 * builds an adaptive first digit if their top digit is skewed. */
#pragma once

#include "sort/radix/gpu_state.cuh"

template <unsigned key_width, unsigned value_width>
struct key_sampler {
    using Tile = block_tile<key_width, value_width>;
    using Key = typename Tile::Key;

    /* The BLOCK_THREADS samples are evenly spaced among `count` keys. */
    MSTI_DEVICE Key load_sample(const sort_params &params, size_t count, unsigned sample_index) {
        size_t index = (count - 1) * sample_index / (BLOCK_THREADS - 1);
        return msti_load_sort_key(params.order, params.buffers[INPUT].keys, key_width, index);
    }

    /* Returns true if the threads' digits collide three times as often as uniform digits would. */
    MSTI_DEVICE bool is_digit_skewed(unsigned digit) {
        constexpr unsigned UNIFORM_COLLISIONS = BLOCK_THREADS * BLOCK_THREADS / (2 * DIGIT_COUNT);
        unsigned *histogram = Tile::get_storage().exchange.warp_histograms[0];
        if (get_thread_index() < DIGIT_COUNT) histogram[get_thread_index()] = 0;
        __syncthreads();
        unsigned collision_count = atomicAdd(&histogram[digit], 1);
        return __syncthreads_or(block_exclusive_scan(collision_count) + collision_count >
                                3 * UNIFORM_COLLISIONS);
    }

    /* Resets the counters, and makes all `count` items the first segment. */
    MSTI_DEVICE void initialize_sort(const sort_params &params, size_t count) {
        Key sample = load_sample(params, count, get_thread_index());
        Key previous = load_sample(params, count, max(get_thread_index(), 1U) - 1);
        Key varying_bits = reduce_varying_bits<Key>(sample ^ previous);
        digit_extractor<Key> top_digit = make_msd_extractor(varying_bits);
        bool is_skewed = (varying_bits & ~top_digit.get_mask()) &&
                         is_digit_skewed(top_digit.extract_digit(sample));
        if (is_skewed) build_adaptive_digit(sample, params.adaptive_digit);
        if (get_thread_index() < DIGIT_COUNT) params.global_histogram[get_thread_index()] = 0;
        if (get_thread_index() != 0) return;
        const msti_items &input = params.buffers[INPUT];
        const msti_items &output = params.buffers[OUTPUT];
        bool is_in_place = input.keys == output.keys && input.values == output.values;
        *params.counters = {.first_digit_type = is_skewed ? ADAPTIVE_DIGIT : BIT_FIELD_DIGIT};
        sort_state<key_width, value_width>::append_segment(
            params, 0, {0, count, varying_bits, 0, is_in_place ? OUTPUT : INPUT, SKIP});
    }
};
