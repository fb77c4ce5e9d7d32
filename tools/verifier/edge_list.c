#include "edge_list.h"

#include <float.h>
#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "channel.h"

/* Huge pages make page faults, random access and fork cheaper. The advice includes malloc's header,
 * because realloc copies a mapping that has been split. */
static void *prepare_array(void *array) {
    if (!array) exit_with_error("out of memory");
    size_t size = malloc_usable_size(array);
    size_t page_offset = (uintptr_t)array % (size_t)getpagesize();
    if (size >= 8 << 20) madvise((char *)array - page_offset, page_offset + size, MADV_HUGEPAGE);
    return array;
}

void *allocate_array(size_t count, size_t size) {
    return prepare_array(calloc(count + 1, size));
}

void *resize_array(void *array, size_t count, size_t size) {
    return prepare_array(reallocarray(array, count + 1, size));
}

/* An LSD radix sort that skips constant digits. */
uint64_t *get_sorted_keys(const edge_list *list) {
    enum { DIGIT_BITS = 11, BUCKET_COUNT = 1 << DIGIT_BITS };
    size_t count = list->count;
    uint64_t *keys = allocate_array(count, sizeof *keys);
    uint64_t *output = allocate_array(count, sizeof *output);
    uint64_t varying_bits = 0;
    for (size_t i = 0; i < count; i++) {
        keys[i] = get_weight_key(list->edges[i].weight, list->real);
        varying_bits |= keys[i] ^ keys[0];
    }
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying_bits >> shift) % BUCKET_COUNT == 0) continue;
        size_t offsets[BUCKET_COUNT + 1] = {};
        for (size_t i = 0; i < count; i++)
            offsets[(keys[i] >> shift) % BUCKET_COUNT + 1]++;
        for (size_t digit = 0; digit < BUCKET_COUNT; digit++)
            offsets[digit + 1] += offsets[digit];
        for (size_t i = 0; i < count; i++)
            output[offsets[(keys[i] >> shift) % BUCKET_COUNT]++] = keys[i];
        uint64_t *input = keys;
        keys = output;
        output = input;
    }
    free(output);
    return keys;
}

void convert_weights_to_real(edge_list *list) {
    for (size_t i = 0; !list->real && i < list->count; i++)
        list->edges[i].weight.real = (double)list->edges[i].weight.integer;
    list->real = true;
}

number_text format_weight(mst_weight weight, bool real) {
    number_text number;
    snprintf(number.text, sizeof number.text, "%" PRId64, weight.integer);
    for (int digits = DBL_DIG; real && digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, weight.real);
        if (strtod(number.text, nullptr) == weight.real) break;
    }
    return number;
}

/* Returns the correctly rounded sum of `sign` times each weight. It accumulates a fixed-point
 * number in 32-bit limbs, whose unit is 2^-FRACTION_BITS, and strtod rounds its hexadecimal form.
 */
static double sum_reals(const edge_list *list, int sign) {
    enum { LIMB_COUNT = 72, FRACTION_BITS = 1152 };
    __int128 limbs[LIMB_COUNT + 1] = {};
    double infinite_sum = 0;
    for (size_t i = 0; i < list->count; i++) {
        double weight = sign * list->edges[i].weight.real;
        if (isinf(weight)) {
            infinite_sum += weight;
            continue;
        }
        int exponent = 0;
        int64_t mantissa = (int64_t)ldexp(frexp(weight, &exponent), DBL_MANT_DIG);
        int shift = exponent - DBL_MANT_DIG + FRACTION_BITS;
        limbs[shift / 32] += mantissa * ((__int128)1 << shift % 32);
    }
    if (infinite_sum != 0) return isnan(infinite_sum) ? NAN : infinite_sum;
    for (int i = 0; i < LIMB_COUNT; i++)
        limbs[i + 1] += limbs[i] >> 32;
    if (limbs[LIMB_COUNT] < 0) return -sum_reals(list, -sign);
    char text[8 * LIMB_COUNT + 16] = "0x";
    char *end = text + 2;
    for (int i = LIMB_COUNT - 1; i >= 0; i--)
        end += sprintf(end, "%08" PRIx32, (uint32_t)limbs[i]);
    sprintf(end, "p-%d", FRACTION_BITS);
    return strtod(text, nullptr);
}

number_text format_total_weight(const edge_list *list) {
    if (list->real) return format_weight((mst_weight){.real = sum_reals(list, 1)}, true);
    __int128 total = 0;
    for (size_t i = 0; i < list->count; i++)
        total += list->edges[i].weight.integer;
    /* printf has no 128-bit conversion, so the last 18 digits are printed separately. */
    const int64_t base = 1000000000000000000;
    int64_t high = (int64_t)(total / base);
    int64_t low = (int64_t)(total % base);
    number_text number = format_weight((mst_weight){.integer = low}, false);
    if (high) snprintf(number.text, sizeof number.text, "%" PRId64 "%018lld", high, llabs(low));
    return number;
}
