/* A bucket is sorted in the thread's own buffer, which stays in cache, and is then copied out. Up
 * to three LSD passes cover the top bits of the bucket's actual key range. If lower bits remain,
 * the items are then nearly sorted, and an insertion sort finishes. */
#include "sort/radix/host_bucket.h"

#include "core/bits.h"
#include "sort/radix/host_items.h"

enum {
    MAX_DIGIT_BITS = 12,
    EXTRA_PREFIX_BITS = 7, /* sorted beyond log2(count), so that few items share a prefix */
    MAX_INSERTION_SORT_SIZE = 16,
};

size_t msti_get_bucket_buffer_bytes(msti_items bucket) {
    size_t item_bytes = bucket.key_width + bucket.value_width;
    return 2 * msti_round_up(bucket.count * item_bytes, CACHE_LINE_BYTES);
}

/* One step of insertion sort. The items before `index` must be sorted. */
MSTI_HD void insert_item(item_view items, size_t index) {
    key_value item = load_item(items, index);
    if (load_key(items, index - 1) <= item.key) return;
    do
        store_item(items, index, load_item(items, index - 1));
    while (--index > 0 && load_key(items, index - 1) > item.key);
    store_item(items, index, item);
}

/* `cursors` has the next output index of each digit. Stores that miss L1 are serialized, whereas
 * prefetches overlap. */
MSTI_HD void scatter_group(size_t begin, size_t size, item_view input, item_view output,
                           digit_extractor extractor, uint32_t *cursors) {
    key_value items[GROUP_SIZE];
    size_t indices[GROUP_SIZE];
    for (size_t j = 0; j < size; j++)
        items[j] = load_item(input, begin + j);
    for (size_t j = 0; j < size; j++) {
        indices[j] = cursors[extract_digit(extractor, items[j].key)]++;
        __builtin_prefetch(get_key_address(output, indices[j]), 1);
    }
    for (size_t j = 0; j < size; j++)
        store_item(output, indices[j], items[j]);
}

/* A counting sort: histogram, exclusive scan and scatter. */
MSTI_HD void sort_by_digit(size_t count, item_view input, item_view output,
                           digit_extractor extractor) {
    uint32_t cursors[extractor.mask + 1];
    memset(cursors, 0, sizeof cursors);
    FOR_EACH_GROUP(count, count_group, input, extractor, cursors, 0);
    for (uint32_t digit = 0, total = 0; digit <= extractor.mask; digit++) {
        total += cursors[digit];
        cursors[digit] = total - cursors[digit];
    }
    FOR_EACH_GROUP(count, scatter_group, input, output, extractor, cursors);
}

typedef struct {
    unsigned pass_count;
    unsigned digit_bits;
    unsigned begin_bit;
} lsd_plan;

/* `key_bits` is the bit length of the key range. */
static lsd_plan plan_lsd_passes(size_t count, unsigned key_bits) {
    unsigned count_bits = msti_get_bit_length(count);
    unsigned pass_count = (key_bits - 1) / MSTI_MIN(count_bits, MAX_DIGIT_BITS) + 1;
    /* For a small bucket, a third pass costs more than an insertion sort. */
    if (pass_count <= (count >> (MAX_DIGIT_BITS + 1) ? 3 : 2))
        return (lsd_plan){pass_count, (key_bits + pass_count - 1) / pass_count, 0};
    unsigned digit_bits =
        MSTI_MIN(MSTI_MIN(count_bits + EXTRA_PREFIX_BITS, key_bits) / 2, MAX_DIGIT_BITS);
    return (lsd_plan){2, digit_bits, key_bits - 2 * digit_bits};
}

MSTI_CLONE_FOR_AVX2 static void dispatch_bucket_sort(msti_items input, msti_items output,
                                                     char *buffer);

MSTI_HD bool have_same_prefix(item_view items, size_t i, size_t j, uint64_t min_key,
                              unsigned shift) {
    return (load_key(items, i) - min_key) >> shift == (load_key(items, j) - min_key) >> shift;
}

/* Finishes `items`, which are sorted by (key - min_key) >> shift. A long run with one prefix is
 * sorted recursively. `view` refers to the same items, with constant widths. */
MSTI_HD void sort_low_bits(item_view view, msti_items items, uint64_t min_key, unsigned shift,
                           char *buffer) {
    for (size_t i = 0; i < items.count;) {
        size_t end = i + MAX_INSERTION_SORT_SIZE;
        if (end < items.count && have_same_prefix(view, i, end, min_key, shift)) {
            while (end < items.count && have_same_prefix(view, i, end, min_key, shift))
                end++;
            msti_items run = msti_slice_items(items, i, end - i);
            dispatch_bucket_sort(run, run, buffer);
            i = end;
        } else {
            if (i > 0) insert_item(view, i);
            i++;
        }
    }
}

MSTI_HD void sort_bucket(unsigned key_width, unsigned value_width, msti_items input,
                         msti_items output, char *buffer) {
    size_t count = input.count;
    item_view output_view = make_split_view(key_width, value_width, output);
    if (count <= MAX_INSERTION_SORT_SIZE) {
        copy_items_serially(input, output);
        for (size_t i = 1; i < count; i++)
            insert_item(output_view, i);
        return;
    }
    key_range range = compute_key_range(input);
    if (range.is_sorted) {
        copy_items_serially(input, output);
        return;
    }
    lsd_plan plan = plan_lsd_passes(count, msti_get_bit_length(range.max_key - range.min_key));
    digit_extractor extractor = {
        .origin = range.min_key, .shift = plan.begin_bit, .mask = (1U << plan.digit_bits) - 1};
    item_view current = make_interleaved_view(key_width, value_width, buffer);
    char *alternate_buffer = buffer + msti_get_bucket_buffer_bytes(input) / 2;
    sort_by_digit(count, make_split_view(key_width, value_width, input), current, extractor);
    while (--plan.pass_count > 0) {
        item_view next = make_interleaved_view(key_width, value_width, alternate_buffer);
        extractor.shift += plan.digit_bits;
        sort_by_digit(count, current, next, extractor);
        alternate_buffer = current.keys;
        current = next;
    }
    copy_view(count, current, output_view);
    if (plan.begin_bit > 0)
        sort_low_bits(output_view, output, range.min_key, plan.begin_bit, buffer);
}

MSTI_CLONE_FOR_AVX2 static void dispatch_bucket_sort(msti_items input, msti_items output,
                                                     char *buffer) {
    MSTI_DISPATCH_WIDTHS(input, sort_bucket, input, output, buffer);
}

void msti_sort_bucket(msti_items input, msti_items output, char *buffer) {
    dispatch_bucket_sort(input, output, buffer);
}
