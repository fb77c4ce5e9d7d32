/* The comparators of the sorting networks, for both devices and any item count. Every comparator
 * moves the smaller key to the lower index, so indices past the end act as infinite keys.
 *
 * Stage s sorts blocks of 2^s items. A pass is the work between two barriers, and consists of
 * independent subnetworks: one comparator of the odd-even merge, or up to four bitonic steps on 16
 * items in registers. */
#pragma once

#include "core/bits.h"
#include "sort/network/network_type.h"
#include "sort/scratch.h"

enum { MSTI_FUSED_STEPS = 4, MSTI_FUSED_ITEMS = 1 << MSTI_FUSED_STEPS };
enum { MSTI_NETWORK_TILE_BITS = 12, MSTI_NETWORK_TILE_SIZE = 1 << MSTI_NETWORK_TILE_BITS };

typedef struct {
    msti_network_type type;
    unsigned stage;
    unsigned stride_bits; /* log2 of the smallest distance between compared items */
} msti_network_pass;

/* Either one pass over all items, or consecutive passes whose comparators all stay within a tile.
 * The latter run tile by tile, in cache or in shared memory. */
typedef struct {
    msti_items items;
    msti_key_order order;
    msti_network_pass first_pass;
    unsigned pass_count;
    bool is_tile_local;
} msti_network_job;

/* Returns log2 of the number of items in a subnetwork. */
MSTI_HD unsigned msti_get_subnetwork_bits(msti_network_type type) {
    return type == MSTI_BITONIC ? MSTI_FUSED_STEPS : 1;
}

MSTI_HD msti_network_pass msti_get_next_pass(msti_network_pass pass) {
    unsigned bits = msti_get_subnetwork_bits(pass.type);
    if (pass.stride_bits > 0) {
        pass.stride_bits -= bits;
    } else {
        pass.stride_bits = pass.stage / bits * bits;
        pass.stage++;
    }
    return pass;
}

MSTI_HD size_t msti_count_subnetworks(msti_network_pass pass, size_t item_count) {
    unsigned bits = pass.stride_bits + msti_get_subnetwork_bits(pass.type);
    return ((item_count + ((size_t)1 << bits) - 1) >> bits) << pass.stride_bits;
}

/* Inserts `bit_count` zeros into `value` at bit `position`. This maps the index of a subnetwork to
 * the index of its first item. */
MSTI_HD size_t msti_insert_zero_bits(size_t value, unsigned position, unsigned bit_count) {
    size_t low_bits = value & (((size_t)1 << position) - 1);
    return (value - low_bits) << bit_count | low_bits;
}

typedef struct {
    msti_items items;
    msti_key_order order;
    bool is_swizzled; /* a full tile in shared memory, permuted to avoid bank conflicts */
} msti_network_array;

MSTI_HD uint32_t msti_swizzle_index(uint32_t index) {
    return index ^ (index >> 5 & 15) ^ (index >> 4 & 16);
}

/* The item on one wire of the network, with its key encoded. */
typedef struct {
    uint64_t key;
    uint64_t value;
} msti_wire;

MSTI_HD msti_wire msti_load_wire(unsigned key_width, unsigned value_width, msti_network_array array,
                                 size_t index) {
    msti_wire wire = {UINT64_MAX >> (64 - 8 * key_width), 0};
    if (!array.is_swizzled && index >= array.items.count) return wire;
    if (array.is_swizzled) index = msti_swizzle_index((uint32_t)index);
    wire.key = msti_load_sort_key(array.order, array.items.keys, key_width, index);
    wire.value = msti_load_item_value(array.items.values, value_width, index);
    return wire;
}

MSTI_HD void msti_store_wire(unsigned key_width, unsigned value_width, msti_network_array array,
                             size_t index, msti_wire wire) {
    if (!array.is_swizzled && index >= array.items.count) return;
    if (array.is_swizzled) index = msti_swizzle_index((uint32_t)index);
    msti_set_word(array.items.keys, key_width, index,
                  msti_decode_sort_key(array.order, key_width, wire.key));
    msti_set_word(array.items.values, value_width, index, wire.value);
}

MSTI_HD void msti_compare_and_swap_wires(unsigned key_width, msti_wire *lower, msti_wire *upper) {
    msti_wire first = *lower;
    msti_wire second = *upper;
    if (key_width == 4) {
        lower->key = MSTI_MIN((uint32_t)first.key, (uint32_t)second.key);
        upper->key = MSTI_MAX((uint32_t)first.key, (uint32_t)second.key);
    } else {
        lower->key = MSTI_MIN(first.key, second.key);
        upper->key = MSTI_MAX(first.key, second.key);
    }
    bool is_swapped =
        key_width == 4 ? (uint32_t)first.key > (uint32_t)second.key : first.key > second.key;
    lower->value = is_swapped ? second.value : first.value;
    upper->value = is_swapped ? first.value : second.value;
}

/* Compares each wire j in which `bit` is clear with wire j ^ partner_mask. */
MSTI_HD void msti_run_bitonic_step(unsigned key_width, msti_wire *wires, unsigned bit,
                                   unsigned partner_mask) {
    MSTI_UNROLL
    for (unsigned j = 0; j < MSTI_FUSED_ITEMS; j++)
        if (!(j & bit)) msti_compare_and_swap_wires(key_width, &wires[j], &wires[j ^ partner_mask]);
}

/* Returns the item index of `wire` in the subnetwork that starts at `base`. The first step of a
 * stage compares mirrored indices, so in that pass the low bits of the upper half are inverted. */
MSTI_HD size_t msti_get_wire_index(msti_network_pass pass, size_t base, unsigned wire) {
    unsigned stride_bits = pass.stride_bits;
    size_t mirror = wire >> MSTI_MIN(pass.stage - 1 - stride_bits, MSTI_FUSED_STEPS) & 1;
    return (base | (size_t)wire << stride_bits) ^ ((mirror << stride_bits) - mirror);
}

MSTI_HD void msti_run_bitonic_subnetwork(unsigned key_width, unsigned value_width,
                                         msti_network_array array, msti_network_pass pass,
                                         size_t subnetwork) {
    size_t base = msti_insert_zero_bits(subnetwork, pass.stride_bits, MSTI_FUSED_STEPS);
    unsigned first_step = pass.stage - pass.stride_bits; /* of the stage; steps count down */
    msti_wire wires[MSTI_FUSED_ITEMS];
    MSTI_UNROLL
    for (unsigned j = 0; j < MSTI_FUSED_ITEMS; j++)
        wires[j] =
            msti_load_wire(key_width, value_width, array, msti_get_wire_index(pass, base, j));
    MSTI_UNROLL
    for (unsigned step = MSTI_FUSED_STEPS; step > 0; step--) {
        unsigned bit = 1U << (step - 1);
        if (step == first_step) msti_run_bitonic_step(key_width, wires, bit, 2 * bit - 1);
        if (step < first_step) msti_run_bitonic_step(key_width, wires, bit, bit);
    }
    MSTI_UNROLL
    for (unsigned j = 0; j < MSTI_FUSED_ITEMS; j++)
        msti_store_wire(key_width, value_width, array, msti_get_wire_index(pass, base, j),
                        wires[j]);
}

/* After the first step of a stage, each odd run of `stride` items is compared with the next run. */
MSTI_HD void msti_run_odd_even_comparator(unsigned key_width, unsigned value_width,
                                          msti_network_array array, msti_network_pass pass,
                                          size_t comparator) {
    size_t stride = (size_t)1 << pass.stride_bits;
    size_t index = msti_insert_zero_bits(comparator, pass.stride_bits, 1) +
                   (pass.stride_bits + 1 < pass.stage ? stride : 0);
    if ((index ^ (index + stride)) >> pass.stage) return;
    msti_wire lower = msti_load_wire(key_width, value_width, array, index);
    msti_wire upper = msti_load_wire(key_width, value_width, array, index + stride);
    if (lower.key <= upper.key) return;
    msti_store_wire(key_width, value_width, array, index, upper);
    msti_store_wire(key_width, value_width, array, index + stride, lower);
}

MSTI_HD void msti_run_subnetwork(unsigned key_width, unsigned value_width, msti_network_array array,
                                 msti_network_pass pass, size_t subnetwork) {
    if (pass.type == MSTI_BITONIC)
        msti_run_bitonic_subnetwork(key_width, value_width, array, pass, subnetwork);
    else
        msti_run_odd_even_comparator(key_width, value_width, array, pass, subnetwork);
}
