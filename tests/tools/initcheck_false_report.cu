/* Shows that `compute-sanitizer --tool initcheck` 2025.3 loses writes to an allocation that one
 * thread makes while other threads launch kernels, as the GPU parser's threads do.
 *
 *     nvcc -arch=native tests/tools/initcheck_false_report.cu -o report
 *     CUDA_LAUNCH_BLOCKING=1 compute-sanitizer --tool initcheck ./report
 *
 * Each thread writes the round's number to its own slice of the allocation, and synchronizes. A
 * last kernel compares every word with that number. The checker reports uninitialized reads in it,
 * while the program prints that no word is wrong. There is no report if the allocation is made
 * before the threads start, or if the threads run one at a time. */
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

constexpr int THREAD_COUNT = 3;
constexpr int SLICE_SIZE = 128;
constexpr unsigned ROUND_COUNT = 600;

__global__ void do_nothing() {
}

__global__ void fill_slice(unsigned *slice, unsigned value) {
    slice[threadIdx.x] = value;
}

__global__ void count_wrong_words(const unsigned *words, unsigned expected, unsigned *wrong_count) {
    if (words[threadIdx.x] != expected) atomicAdd(wrong_count, 1);
}

int main() {
    cudaStream_t streams[THREAD_COUNT + 1];
    for (cudaStream_t &stream : streams)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    unsigned *d_wrong_count = nullptr;
    cudaMalloc(&d_wrong_count, sizeof(unsigned));
    cudaMemset(d_wrong_count, 0, sizeof(unsigned));
    cudaDeviceSynchronize();
    for (unsigned round = 1; round <= ROUND_COUNT; round++) {
        unsigned *d_words = nullptr;
        std::mutex mutex;
        std::vector<std::thread> threads;
        for (int i = 0; i < THREAD_COUNT; i++)
            threads.emplace_back([&, i] {
                do_nothing<<<1, 1, 0, streams[i]>>>();
                cudaStreamSynchronize(streams[i]);
                mutex.lock();
                if (!d_words) cudaMalloc(&d_words, THREAD_COUNT * SLICE_SIZE * sizeof(unsigned));
                mutex.unlock();
                fill_slice<<<1, SLICE_SIZE, 0, streams[i]>>>(d_words + i * SLICE_SIZE, round);
                cudaStreamSynchronize(streams[i]);
            });
        for (std::thread &thread : threads)
            thread.join();
        count_wrong_words<<<1, THREAD_COUNT * SLICE_SIZE, 0, streams[THREAD_COUNT]>>>(
            d_words, round, d_wrong_count);
        cudaDeviceSynchronize();
        cudaFree(d_words);
    }
    unsigned wrong_count = 0;
    cudaMemcpy(&wrong_count, d_wrong_count, sizeof wrong_count, cudaMemcpyDeviceToHost);
    printf("%u wrong words; %s\n", wrong_count, cudaGetErrorString(cudaGetLastError()));
}
