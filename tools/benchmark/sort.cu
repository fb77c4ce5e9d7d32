/* Benchmarks the GPU's sorts against CUB's, checks that their outputs are equal, and prints a
 * Markdown table. With arguments, it runs only the rows whose names contain one of them. Scratch is
 * allocated outside the timed region for both. The top-k rows need CCCL 3.2 or later. */
#include <algorithm>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>

#include "mstool.h"

#if __has_include(<cub/device/device_topk.cuh>)
#include <cub/device/device_topk.cuh>
#define HAVE_CUB_TOP_K
#endif

constexpr size_t MAX_COUNT = 100'000'000;
constexpr size_t COUNTS[] = {MAX_COUNT, 10'000'000, 1'000'000, 100'000, 10'000, 1000};
constexpr int RUN_COUNT = 9;
/* The time of a very short call is mostly launch overhead, which is noisy. */
constexpr int SHORT_RUN_COUNT = 99;
constexpr float SHORT_RUN_MS = 0.1F;

enum key_distribution {
    UNIFORM,
    ROAD_PAIRS, /* (smaller id, larger id) of nearby vertices, 25 bits each, in random order */
    LOG_UNIFORM,
    SPARSE_BITS,
    SORTED,
    REVERSED,
    EQUAL,
    FEW_DISTINCT,
    NORMAL,
    QUARTER_BITS,
    ZIPF, /* 2^24 hashed ids, of which the nth has 1/n of the frequency of the first */
    REPEATED,
    LETTERS
};
static const char *const distribution_names[] = {
    "uniform",  "road pairs",     "log-uniform", "bits set 1 in 8", "sorted",
    "reversed", "all equal",      "16 values",   "normal",          "bits set 1 in 4",
    "Zipf",     "each 100 times", "letters"};

static mst_context *context;
static std::vector<std::string> row_filters;

static __device__ uint64_t hash_counter(uint64_t counter) {
    for (int round = 0; round < 3; round++) {
        counter = (counter + 1) * 0x9e3779b97f4a7c15U;
        counter ^= counter >> 29;
    }
    return counter;
}

template <class Key>
struct key_generator {
    key_distribution distribution;
    size_t count;

    __device__ Key operator()(size_t index) const {
        constexpr int BITS = 8 * sizeof(Key);
        auto hash_to_key = [](uint64_t counter) { return hash_counter(counter) >> (64 - BITS); };
        uint64_t bits = hash_to_key(index);
        uint64_t random = hash_counter(~index);
        uint64_t vertex = random % 24'000'000;
        if (distribution == SORTED) return Key(index);
        if (distribution == REVERSED) return Key(count - index);
        if (distribution == EQUAL) return Key(7);
        if (distribution == NORMAL) return Key(normcdfinv(ldexp(bits + 0.5, -BITS)));
        if (distribution == ROAD_PAIRS) bits = vertex << 32 | (vertex + 1 + bits % 5000);
        if (distribution == LOG_UNIFORM) bits >>= random % BITS;
        if (distribution == SPARSE_BITS) bits &= random & hash_counter(random);
        if (distribution == QUARTER_BITS) bits &= random;
        if (distribution == ZIPF) bits = hash_to_key(exp2(ldexp((double)random, -64) * 24));
        if (distribution == REPEATED) bits = hash_to_key(random % (count / 100));
        if (distribution == FEW_DISTINCT) bits = hash_to_key(random % 16);
        if (distribution == LETTERS) {
            bits = 0;
            for (unsigned byte = 0; byte < sizeof(Key); byte++, random /= 26)
                bits = bits << 8 | ('a' + random % 26);
        }
        return std::is_floating_point_v<Key> ? Key(ldexp((double)bits, -BITS)) : Key(bits);
    }
};

template <class Key>
struct device_items {
    thrust::device_vector<Key> key_vector;
    thrust::device_vector<uint32_t> value_vector;
    Key *keys = key_vector.data().get();
    uint32_t *values = value_vector.data().get();

    explicit device_items(size_t count) : key_vector(count), value_vector(count) {
    }

    device_items(size_t count, key_distribution distribution) : device_items(count) {
        thrust::tabulate(key_vector.begin(), key_vector.end(),
                         key_generator<Key>{distribution, count});
        thrust::sequence(value_vector.begin(), value_vector.end());
    }

    mst_items get_view(bool has_values, size_t begin = 0, size_t max_count = SIZE_MAX) {
        return {keys + begin, has_values ? values + begin : nullptr,
                std::min(max_count, key_vector.size() - begin)};
    }

    bool is_equal(const device_items &other, bool has_values) const {
        return key_vector == other.key_vector &&
               (!has_values || value_vector == other.value_vector);
    }
};

static void check_or_exit(bool condition, const char *message) {
    if (condition) return;
    fprintf(stderr, "benchmark: %s\n", message);
    exit(1);
}

static void check_status(mst_status status) {
    check_or_exit(status == MST_OK, mst_error_message(context));
}

static float measure_median_ms(const std::function<void()> &run) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    std::vector<float> times;
    run();
    while (times.size() < RUN_COUNT ||
           (times.size() < SHORT_RUN_COUNT && times.back() < SHORT_RUN_MS)) {
        float &elapsed_ms = times.emplace_back();
        cudaDeviceSynchronize();
        cudaEventRecord(start);
        run();
        cudaEventRecord(stop);
        cudaError_t status = cudaEventSynchronize(stop);
        check_or_exit(status == cudaSuccess, cudaGetErrorString(status));
        cudaEventElapsedTime(&elapsed_ms, start, stop);
    }
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    std::ranges::sort(times);
    return times[times.size() / 2];
}

template <class Key>
struct table_row {
    std::string name;
    mst_sort_options options = {sizeof options, MST_GPU};

    table_row(const std::string &job, bool has_values, size_t count,
              key_distribution distribution) {
        bool is_float = std::is_floating_point_v<Key>;
        if (sizeof(Key) == 4) options.key_type = is_float ? MST_FLOAT32 : MST_UINT32;
        if (sizeof(Key) == 8) options.key_type = is_float ? MST_FLOAT64 : MST_UINT64;
        options.value_bytes = has_values ? 4 : 0;
        name = job + " | " + (is_float ? "f" : "u") + std::to_string(8 * sizeof(Key)) +
               (has_values ? "+u32" : "") + " | " + distribution_names[distribution] + " | " +
               std::to_string(count);
    }

    bool is_selected() const {
        auto is_match = [&](const std::string &filter) { return name.find(filter) != name.npos; };
        return row_filters.empty() || std::any_of(row_filters.begin(), row_filters.end(), is_match);
    }

    /* `run_cub` follows CUB's convention: with null scratch, it only sets the scratch size. */
    void measure_and_print(size_t mstool_bytes, const std::function<mst_status()> &run_mstool,
                           const std::function<cudaError_t(void *, size_t &)> &run_cub,
                           const std::function<bool()> &are_outputs_equal) {
        size_t cub_bytes = 0;
        run_cub(nullptr, cub_bytes);
        thrust::device_vector<char> scratch(std::max(mstool_bytes, cub_bytes) + 1);
        options.scratch = scratch.data().get();
        options.scratch_bytes = mstool_bytes;
        float mstool_ms = measure_median_ms([&] { check_status(run_mstool()); });
        float cub_ms = measure_median_ms([&] {
            check_or_exit(run_cub(options.scratch, cub_bytes) == cudaSuccess, "CUB failed");
        });
        check_or_exit(are_outputs_equal(), (name + ": the outputs differ").c_str());
        printf("| %s | %.4f | %.4f | %.2fx |\n", name.c_str(), mstool_ms, cub_ms,
               cub_ms / mstool_ms);
        fflush(stdout);
    }
};

/* CUB has no sorting network, so the baseline for those is its radix sort. */
template <class Key>
static void benchmark_sort(mst_sort_method method, bool has_values, size_t count,
                           key_distribution distribution) {
    const char *const jobs[] = {"radix sort", "merge sort", "bitonic sort", "odd-even sort"};
    table_row<Key> row(jobs[method], has_values, count, distribution);
    if (!row.is_selected()) return;
    row.options.method = method;
    device_items<Key> input(count, distribution), actual(count), expected(count);
    int end_bit = distribution == ROAD_PAIRS ? 32 + 25 : 8 * sizeof(Key);
    row.measure_and_print(
        mst_sort_scratch(count, &row.options),
        [&] {
            return mst_sort(context, input.get_view(has_values), actual.get_view(has_values),
                            &row.options);
        },
        [&](void *scratch, size_t &bytes) {
            if (method == MST_MERGE) /* stable in practice, as the comparison of values verifies */
                return cub::DeviceMergeSort::SortPairsCopy(scratch, bytes, input.keys, input.values,
                                                           expected.keys, expected.values,
                                                           (int)count, cuda::std::less<Key>());
            if (has_values)
                return cub::DeviceRadixSort::SortPairs(scratch, bytes, input.keys, expected.keys,
                                                       input.values, expected.values, (int)count, 0,
                                                       end_bit);
            return cub::DeviceRadixSort::SortKeys(scratch, bytes, input.keys, expected.keys,
                                                  (int)count, 0, end_bit);
        },
        [&] { return actual.is_equal(expected, has_values); });
}

static void benchmark_merge(size_t count, key_distribution distribution) {
    table_row<uint32_t> row("merge", true, count, distribution);
    if (!row.is_selected()) return;
    device_items<uint32_t> input(count, distribution), actual(count), expected(count);
    size_t split = count / 2;
    mst_items halves[] = {input.get_view(true, 0, split), input.get_view(true, split)};
    for (mst_items half : halves)
        check_status(mst_sort(context, half, half, &row.options));
    row.measure_and_print(
        mst_merge_scratch(count, &row.options),
        [&] {
            return mst_merge_sorted(context, halves[0], halves[1], actual.get_view(true),
                                    &row.options);
        },
        [&](void *scratch, size_t &bytes) {
            return cub::DeviceMerge::MergePairs(
                scratch, bytes, input.keys, input.values, (int)split, input.keys + split,
                input.values + split, (int)(count - split), expected.keys, expected.values);
        },
        [&] { return actual.is_equal(expected, true); });
}

/* CUB's top-k is unsorted and breaks ties nondeterministically. So the baseline includes a sort,
 * and only the keys are compared. */
static void benchmark_top_k(size_t count, size_t k, key_distribution distribution) {
#ifdef HAVE_CUB_TOP_K
    table_row<float> row("top " + std::to_string(k), true, count, distribution);
    if (!row.is_selected()) return;
    device_items<float> input(count, distribution), actual(k), unsorted(k), expected(k);
    auto requirements = cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                                                 cuda::execution::output_ordering::unsorted);
    row.measure_and_print(
        mst_top_k_scratch(count, k, &row.options),
        [&] { return mst_top_k(context, input.keys, count, actual.get_view(true), &row.options); },
        [&](void *scratch, size_t &bytes) {
            size_t sort_bytes = bytes;
            cudaError_t select_status =
                cub::DeviceTopK::MaxPairs(scratch, bytes, input.keys, unsorted.keys, input.values,
                                          unsorted.values, (int)count, (int)k, requirements);
            cudaError_t sort_status = cub::DeviceRadixSort::SortPairsDescending(
                scratch, sort_bytes, unsorted.keys, expected.keys, unsorted.values, expected.values,
                (int)k);
            bytes = std::max(bytes, sort_bytes);
            return select_status == cudaSuccess ? sort_status : select_status;
        },
        [&] { return actual.is_equal(expected, false); });
#endif
}

int main(int argc, char **argv) {
    row_filters.assign(argv + 1, argv + argc);
    context = mst_context_create(nullptr);
    cudaDeviceProp gpu;
    check_or_exit(context && cudaGetDeviceProperties(&gpu, 0) == cudaSuccess, "no usable GPU");
    printf("%s, CUB %d.%d; medians of %d runs, or of %d short ones.\n\n", gpu.name,
           CUB_MAJOR_VERSION, CUB_MINOR_VERSION, RUN_COUNT, SHORT_RUN_COUNT);
    puts("| job | items | keys | count | mstool (ms) | CUB (ms) | speed-up "
         "|\n|---|---|---|--:|--:|--:|--:|");
    for (size_t count : COUNTS) {
        benchmark_sort<uint32_t>(MST_RADIX, false, count, UNIFORM);
        benchmark_sort<uint32_t>(MST_RADIX, true, count, UNIFORM);
        benchmark_sort<uint64_t>(MST_RADIX, true, count, UNIFORM);
        benchmark_sort<uint32_t>(MST_MERGE, true, count, UNIFORM);
        benchmark_merge(count, UNIFORM);
        benchmark_top_k(count, std::min(count / 10, (size_t)1000), UNIFORM);
    }
    benchmark_sort<uint64_t>(MST_RADIX, true, MAX_COUNT, ROAD_PAIRS);
    for (size_t count : COUNTS) {
        for (key_distribution distribution : {UNIFORM, NORMAL}) {
            benchmark_sort<float>(MST_RADIX, true, count, distribution);
            benchmark_sort<double>(MST_RADIX, true, count, distribution);
        }
        for (key_distribution distribution : {LOG_UNIFORM, QUARTER_BITS, SPARSE_BITS, FEW_DISTINCT,
                                              ZIPF, REPEATED, LETTERS, SORTED, REVERSED}) {
            benchmark_sort<uint32_t>(MST_RADIX, false, count, distribution);
            benchmark_sort<uint32_t>(MST_RADIX, true, count, distribution);
            benchmark_sort<uint64_t>(MST_RADIX, true, count, distribution);
        }
        benchmark_merge(count, LOG_UNIFORM);
    }
    for (size_t k : {MAX_COUNT / 100, MAX_COUNT / 10, MAX_COUNT / 2, MAX_COUNT})
        benchmark_top_k(MAX_COUNT, k, UNIFORM);
    for (key_distribution distribution : {LOG_UNIFORM, SORTED, REVERSED, EQUAL, FEW_DISTINCT}) {
        benchmark_top_k(MAX_COUNT, MAX_COUNT / 100, distribution);
        for (size_t count : COUNTS)
            benchmark_top_k(count, std::min(count / 10, (size_t)1000), distribution);
    }
    for (size_t count : {(size_t)1 << 27, (size_t)1000, (size_t)100})
        for (mst_sort_method network : {MST_BITONIC, MST_ODD_EVEN})
            benchmark_sort<uint32_t>(network, false, count, UNIFORM);
    benchmark_sort<uint32_t>(MST_RADIX, false, 100, UNIFORM);
    mst_context_free(context);
}
