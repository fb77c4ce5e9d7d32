#include "mst/spatial/dense/blas.h"

#include <pthread.h>
#include <sys/resource.h>

#include "core/dynamic_library.h"

enum {
    TILE_SIZE = MSTI_HOST_TILE_SIZE,
    /* OpenBLAS computes a product of at most 64^3 terms on the calling thread. Such calls neither
     * oversubscribe the pool nor need openblas_set_num_threads, which would also affect the rest of
     * the process. */
    BLOCK_SIZE = 64,
    /* From cblas.h. */
    CBLAS_COLUMN_MAJOR = 102,
    CBLAS_NO_TRANSPOSE = 111,
    CBLAS_TRANSPOSE = 112,
};

static void (*sgemm)(int layout, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                     const float *a, int a_stride, const float *b, int b_stride, float beta,
                     float *c, int c_stride);

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* OpenBLAS maps 128 MiB for each thread, and retries forever if that fails. */
static void load_openblas() {
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) return;
    msti_load_library("libopenblas.so.0", &(msti_symbol){"cblas_sgemm", (void *)&sgemm}, 1);
}

/* For a process without OpenBLAS. The sums of a block stay in registers. */
MSTI_CLONE_FOR_AVX2
static void multiply_with_loops(float *restrict products, const float *rows, const float *columns,
                                size_t dimension) {
    enum { ROW_COUNT = 8, COLUMN_COUNT = 8 };
    typedef float row_vector [[gnu::vector_size(ROW_COUNT * sizeof(float))]];
    for (size_t j = 0; j < TILE_SIZE; j += COLUMN_COUNT)
        for (size_t i = 0; i < TILE_SIZE; i += ROW_COUNT) {
            row_vector sums[COLUMN_COUNT] = {};
            for (size_t k = 0; k < dimension; k++) {
                row_vector values;
                memcpy(&values, rows + k * TILE_SIZE + i, sizeof values);
                MSTI_UNROLL
                for (size_t c = 0; c < COLUMN_COUNT; c++)
                    sums[c] += values * columns[k * TILE_SIZE + j + c];
            }
            for (size_t c = 0; c < COLUMN_COUNT; c++)
                memcpy(products + (j + c) * TILE_SIZE + i, &sums[c], sizeof sums[c]);
        }
}

void msti_multiply_tiles(float *restrict products, const float *rows, const float *columns,
                         size_t dimension) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_openblas);
    if (!sgemm) {
        multiply_with_loops(products, rows, columns, dimension);
        return;
    }
    size_t depth = msti_divide_up(dimension, msti_divide_up(dimension, BLOCK_SIZE));
    for (size_t k = 0; k < dimension; k += depth)
        for (size_t j = 0; j < TILE_SIZE; j += BLOCK_SIZE)
            for (size_t i = 0; i < TILE_SIZE; i += BLOCK_SIZE)
                sgemm(CBLAS_COLUMN_MAJOR, CBLAS_NO_TRANSPOSE, CBLAS_TRANSPOSE, BLOCK_SIZE,
                      BLOCK_SIZE, (int)MSTI_MIN(depth, dimension - k), 1, rows + k * TILE_SIZE + i,
                      TILE_SIZE, columns + k * TILE_SIZE + j, TILE_SIZE, k == 0 ? 0 : 1,
                      products + j * TILE_SIZE + i, TILE_SIZE);
}
