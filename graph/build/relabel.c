#include "graph/build/relabel.h"

#include <stdlib.h>

#include "core/device/range_loop.h"
#include "graph/build/relabel_kernels.h"

bool msti_relabel_entries(msti_builder *builder, const uint32_t *new_ids, size_t id_count,
                          size_t id_limit) {
    msti_device *gpu = nullptr;
    uint32_t *d_new_ids = nullptr;
    for (const msti_run *run = builder->runs; run < builder->runs + builder->run_count; run++) {
        if (run->device->gpu && !gpu) {
            gpu = run->device;
            d_new_ids = msti_alloc(gpu, id_count, sizeof *new_ids);
            if (!d_new_ids) return false;
            msti_copy(gpu, d_new_ids, new_ids, id_count * sizeof *new_ids);
        }
        msti_relabel_pairs_args args = {run->items.keys, run->device->gpu ? d_new_ids : new_ids};
        msti_relabel_pairs(run->device, args, run->items.count);
    }
    if (builder->entry_count > 0) builder->max_id = id_limit - 1;
    if (!gpu) return true;
    bool ok = msti_synchronize(gpu);
    msti_free(gpu, d_new_ids);
    return ok;
}

enum { MAX_DIGITS = 20, MAX_SUFFIX_BYTES = 8 };

typedef struct {
    const msti_run *run;
    msti_interner *interner;
    const char *suffix;
} intern_job;

static void intern_range(void *state, size_t begin, size_t end) {
    const intern_job *job = state;
    uint64_t *pairs = job->run->items.keys;
    size_t suffix_length = strlen(job->suffix);
    char texts[MSTI_RANGE_SIZE][2][MAX_DIGITS + MAX_SUFFIX_BYTES];
    uint64_t keys[MSTI_RANGE_SIZE][2];
    msti_name_queue *queue = msti_create_name_queue(job->interner);
    if (!queue) return;
    for (size_t i = begin; i < end; i++) {
        mst_edge entry = msti_unpack_endpoints(pairs, job->run->high_pairs, i);
        for (size_t side = 0; side < 2; side++) {
            char *digits_end = texts[i - begin][side] + MAX_DIGITS;
            char *text = memcpy(digits_end, job->suffix, suffix_length);
            for (uint64_t id = side ? entry.v : entry.u; id || text == digits_end; id /= 10)
                *--text = (char)('0' + id % 10);
            msti_enqueue_name(queue, (msti_span){text, digits_end + suffix_length},
                              &keys[i - begin][side]);
        }
    }
    if (msti_flush_name_queue(queue))
        for (size_t i = begin; i < end; i++)
            msti_pack_entry((mst_edge){.u = keys[i - begin][0], .v = keys[i - begin][1]}, i, pairs,
                            nullptr, nullptr);
    free(queue);
}

bool msti_intern_closed_runs(msti_builder *builder, msti_interner *interner, const char *suffix) {
    msti_device *host = builder->host;
    for (msti_run *run = builder->runs; run < builder->runs + builder->closed_run_count; run++) {
        if (!msti_move_run(run, host)) return false;
        msti_for_each_range(host, run->items.count, intern_range,
                            &(intern_job){run, interner, suffix});
        msti_free(host, run->high_pairs);
        run->high_pairs = nullptr;
    }
    builder->closed_run_count = 0;
    builder->max_id = msti_get_name_store(interner).key_limit;
    return !msti_has_error(host->error);
}
