/* The elementwise kernels of top-k. The values of the items are indices into the input keys. */
#pragma once

#include "core/bits.h"
#include "core/device/primitives.h"
#include "sort/top_k/candidates.h"

typedef struct {
    msti_top_k_input input;
    msti_items output;
} msti_copy_top_k_input_args;

MSTI_HD void msti_copy_top_k_input_item(const msti_copy_top_k_input_args *args, size_t i) {
    size_t index = msti_get_key_index(args->input, i);
    msti_set_word(args->output.values, args->output.value_width, i, index);
    msti_set_word(args->output.keys, args->output.key_width, i,
                  msti_get_word(args->input.keys, args->output.key_width, index));
}
MSTI_DEFINE_FOR_EACH(msti_copy_top_k_input)

typedef struct {
    const void *keys;
    msti_items items;
    const uint64_t *deferred_count;
} msti_gather_keys_args;

MSTI_HD void msti_gather_keys_item(const msti_gather_keys_args *args, size_t i) {
    if (i >= msti_get_item_count(args->items, args->deferred_count)) return;
    size_t index = msti_get_word(args->items.values, args->items.value_width, i);
    msti_set_word(args->items.keys, args->items.key_width, i,
                  msti_get_word(args->keys, args->items.key_width, index));
}
MSTI_DEFINE_FOR_EACH(msti_gather_keys)

typedef struct {
    msti_items input;
    const uint64_t *deferred_count;
    msti_items output;
} msti_copy_reversed_args;

MSTI_HD void msti_copy_reversed_item(const msti_copy_reversed_args *args, size_t i) {
    size_t source = msti_get_item_count(args->input, args->deferred_count) - 1 - i;
    uint64_t key = msti_get_word(args->input.keys, args->input.key_width, source);
    uint64_t index = msti_get_word(args->input.values, args->input.value_width, source);
    if (args->output.keys) msti_set_word(args->output.keys, args->output.key_width, i, key);
    if (args->output.values) msti_set_word(args->output.values, args->output.value_width, i, index);
}
MSTI_DEFINE_FOR_EACH(msti_copy_reversed)
