#include "tests/support/random_arrays.h"

#include <math.h>
#include <stdlib.h>

/* A `range` above 100 also gives extreme values, and doubles that a float cannot represent. */
static void generate_weight(reference_edge *entry, mst_type type, unsigned range) {
    bool is_unsigned = type == MST_UINT32 || type == MST_UINT64;
    int64_t value = (int64_t)get_random_below(range) - (is_unsigned ? 0 : 2);
    bool is_extreme = range > 100 && get_random_below(4) == 0;
    entry->integer = value;
    if (is_extreme && type == MST_UINT32) entry->integer = UINT32_MAX - value;
    /* If it were truncated to 32 bits, this weight would match a light duplicate. */
    if (is_extreme && type >= MST_INT64) entry->integer += (int64_t)get_random_below(3) << 61;
    if (!msti_is_real_type(type)) return;
    entry->real = is_extreme ? INFINITY : (double)value / 4;
    if (type == MST_FLOAT64 && range > 100) entry->real /= 3;
    if (value == 0 && get_random_below(2)) entry->real = -0.0;
}

static int compare_sources(const void *left, const void *right) {
    uint64_t left_source = ((const reference_edge *)left)->u;
    uint64_t right_source = ((const reference_edge *)right)->u;
    return (left_source > right_source) - (left_source < right_source);
}

static void generate_entries(random_arrays *input) {
    uint64_t vertex_count = input->vertex_count;
    unsigned weight_range = get_random_below(2) ? 5 : 1000;
    uint64_t bandwidth = get_random_below(2) ? 4 : vertex_count;
    bool has_hub = get_random_below(4) == 0;
    input->entries = alloc_or_fail(input->entry_count, sizeof *input->entries);
    for (size_t i = 0; i < input->entry_count; i++) {
        reference_edge *entry = &input->entries[i];
        entry->u =
            has_hub && get_random_below(2) ? vertex_count / 2 : get_random_below(vertex_count);
        entry->v = (entry->u + get_random_below(bandwidth)) % vertex_count;
        generate_weight(entry, input->weight_type, weight_range);
        if (i > 0 && get_random_below(2))
            *entry = (reference_edge){entry[-1].v, entry[-1].u, {entry[-1].integer}};
    }
    if (input->is_csr)
        qsort(input->entries, input->entry_count, sizeof *input->entries, compare_sources);
}

static int compare_endpoints(const void *left, const void *right) {
    uint64_t left_target = ((const reference_edge *)left)->v;
    uint64_t right_target = ((const reference_edge *)right)->v;
    int order = compare_sources(left, right);
    return order ? order : (left_target > right_target) - (left_target < right_target);
}

/* Replaces the entries by a sorted matrix without duplicates: symmetric, or an upper triangle. */
static void make_canonical(random_arrays *input) {
    reference_edge *entries = input->entries;
    input->is_symmetric = get_random_below(4) > 0;
    size_t upper_count = 0;
    for (size_t i = 0; i < input->entry_count / 2; i++) {
        reference_edge entry = entries[2 * i];
        entries[i] = (reference_edge){
            MSTI_MIN(entry.u, entry.v), MSTI_MAX(entry.u, entry.v), {entry.integer}};
    }
    qsort(entries, input->entry_count / 2, sizeof *entries, compare_endpoints);
    for (size_t i = 0; i < input->entry_count / 2; i++)
        if (upper_count == 0 || compare_endpoints(&entries[upper_count - 1], &entries[i]) != 0)
            entries[upper_count++] = entries[i];
    size_t count = upper_count;
    for (size_t i = 0; input->is_symmetric && i < upper_count; i++)
        if (entries[i].u != entries[i].v)
            entries[count++] = (reference_edge){entries[i].v, entries[i].u, {entries[i].integer}};
    qsort(entries, count, sizeof *entries, compare_endpoints);
    input->entry_count = input->arrays.entries = count;
    input->is_canonical = true;
}

/* Changes one entry or swaps two weights, which may make the matrix asymmetric or unsorted, or add
 * a duplicate. */
static void perturb_entry(random_arrays *input) {
    reference_edge *entry = &input->entries[1 + get_random_below(input->entry_count - 1)];
    unsigned change = get_random_below(5);
    input->is_canonical = false;
    if (change == 4) {
        int64_t weight = entry->integer;
        entry->integer = entry[-1].integer;
        entry[-1].integer = weight;
        return;
    }
    if (change == 0) entry->v = entry[-1].v;
    if (change == 1) entry->v = (entry->v + 1) % input->vertex_count;
    if (change == 2) entry->v = get_random_below(input->vertex_count);
    if (change != 1) generate_weight(entry, input->weight_type, 1000);
}

/* Converts `words`, which are integers or the bits of doubles, to `type` with a random stride. */
static mst_array upload_words(test_client *client, const uint64_t *words, size_t count,
                              mst_type type) {
    size_t width = msti_get_type_width(type);
    size_t stride = width * (get_random_below(3) ? 1 : 3);
    char *elements = alloc_or_fail(count, stride);
    for (size_t i = 0; i < count; i++) {
        float value = (float)msti_bits_to_double(words[i]);
        memcpy(elements + i * stride, type == MST_FLOAT32 ? (const void *)&value : &words[i],
               width);
    }
    mst_array array =
        upload_user_array(client, elements, count ? (count - 1) * stride + width : 0, type);
    array.stride = stride > width ? stride : 0;
    free(elements);
    return array;
}

static mst_array upload_ids(test_client *client, const random_arrays *input, const uint64_t *ids,
                            size_t count) {
    static const mst_type types[] = {MST_INT64, MST_UINT64, MST_INT32, MST_UINT32};
    return upload_words(client, ids, count, types[get_random_below(input->id_scale > 7 ? 2 : 4)]);
}

static void upload_entries(test_client *client, random_arrays *input) {
    size_t count = input->entry_count;
    uint64_t *words = alloc_or_fail(count + input->vertex_count + 1, sizeof *words);
    if (input->is_csr) {
        for (size_t i = 0; i < count; i++)
            words[input->entries[i].u + 1]++;
        for (size_t row = 0; row < input->vertex_count; row++)
            words[row + 1] += words[row];
        input->arrays.offsets = upload_ids(client, input, words, input->vertex_count + 1);
    } else {
        for (size_t i = 0; i < count; i++)
            words[i] = input->entries[i].u * input->id_scale;
        input->arrays.sources = upload_ids(client, input, words, count);
    }
    for (size_t i = 0; i < count; i++)
        words[i] = input->entries[i].v * input->id_scale;
    input->arrays.targets = upload_ids(client, input, words, count);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint64_t)input->entries[i].integer;
    if (get_random_below(8))
        input->arrays.weights = upload_words(client, words, count, input->weight_type);
    free(words);
}

random_arrays generate_random_arrays(test_client *client, size_t entry_count) {
    static const uint64_t id_scales[] = {1, 1, 7, ((uint64_t)1 << 40) + 1};
    random_arrays input = {.entry_count = entry_count, .is_csr = get_random_below(2)};
    input.weight_type = (mst_type)get_random_below(MSTI_TYPE_COUNT);
    input.vertex_count =
        1 + get_random_below(get_random_below(5) ? entry_count / 2 + 1 : 5 * entry_count + 3000);
    input.id_scale = input.is_csr ? 1 : id_scales[get_random_below(MSTI_LENGTH(id_scales))];
    bool is_declared = input.is_csr || get_random_below(2);
    input.arrays =
        make_arrays(client, entry_count, is_declared ? input.vertex_count * input.id_scale : 0);
    input.arrays.maximum = get_random_below(3) == 0;
    input.arrays.magnitudes = get_random_below(5) == 0;
    input.arrays.drop_zeros = get_random_below(4) == 0;
    input.arrays.unweighted = get_random_below(8) == 0;
    input.arrays.symmetric = get_random_below(4) == 0;
    generate_entries(&input);
    if (get_random_below(2)) make_canonical(&input);
    if (input.is_canonical && input.entry_count > 1 && get_random_below(2)) perturb_entry(&input);
    upload_entries(client, &input);
    return input;
}

/* Applies the input's options to entry `index`. Returns false if they drop it. */
static bool convert_entry(const random_arrays *input, size_t index, reference_edge *edge) {
    const mst_arrays *arrays = &input->arrays;
    reference_edge entry = input->entries[index];
    bool is_real = msti_is_real_type(input->weight_type);
    bool is_zero = arrays->weights.data && (is_real ? entry.real == 0 : entry.integer == 0);
    *edge =
        (reference_edge){MSTI_MIN(entry.u, entry.v), MSTI_MAX(entry.u, entry.v), {entry.integer}};
    if (is_zero) edge->integer = 0;
    if (arrays->magnitudes && is_real) edge->real = fabs(edge->real);
    if (arrays->magnitudes && !is_real) edge->integer = llabs(edge->integer);
    if (arrays->unweighted || !arrays->weights.data) edge->integer = 1;
    return !(is_zero && arrays->drop_zeros) && !(arrays->symmetric && entry.v < entry.u);
}

typedef struct {
    reference_edge edge;
    uint64_t index;
} indexed_edge;

static int compare_edge_bytes(const void *left, const void *right) {
    return memcmp(left, right, sizeof(reference_edge));
}

expected_forest compute_expected_forest(const random_arrays *input) {
    const mst_arrays *arrays = &input->arrays;
    expected_forest forest = {.is_real = arrays->weights.data && !arrays->unweighted &&
                                         msti_is_real_type(input->weight_type),
                              .edges = alloc_or_fail(input->entry_count, sizeof *forest.edges),
                              .input_indices =
                                  alloc_or_fail(input->entry_count, sizeof *forest.input_indices)};
    size_t count = 0;
    for (size_t i = 0; i < input->entry_count; i++)
        count += convert_entry(input, i, &forest.edges[count]);
    count = run_kruskal(forest.edges, count, input->vertex_count, forest.is_real, arrays->maximum);
    forest.edge_count = count;
    indexed_edge *sorted = alloc_or_fail(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (indexed_edge){forest.edges[i], i};
    qsort(sorted, count, sizeof *sorted, compare_edge_bytes);
    for (size_t i = input->entry_count; i-- > 0;) {
        reference_edge edge;
        if (!convert_entry(input, i, &edge)) continue;
        indexed_edge *match = bsearch(&edge, sorted, count, sizeof *sorted, compare_edge_bytes);
        if (match) forest.input_indices[match->index] = i;
    }
    free(sorted);
    return forest;
}
