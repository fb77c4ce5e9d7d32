#include "mst/spatial/dense/duplicates.h"

#include "mst/spatial/dense/duplicates_kernels.h"

bool msti_find_duplicates(msti_executor *executor, const msti_search_input *input,
                          msti_duplicates *duplicates) {
    msti_device *device = executor->device;
    size_t count = input->space.points.count;
    size_t table_size = (size_t)2 << msti_get_bit_length(count);
    *duplicates = (msti_duplicates){.representatives = msti_alloc(device, count, sizeof(uint32_t)),
                                    .multiplicities = msti_alloc(device, count, sizeof(uint32_t))};
    msti_group_points_args args = {.space = input->space,
                                   .ids = input->ids,
                                   .table = msti_alloc(device, table_size, sizeof *args.table),
                                   .table_mask = table_size - 1,
                                   .min_members = msti_alloc(device, count, sizeof(uint64_t)),
                                   .group_sizes = msti_alloc(device, count, sizeof(uint64_t)),
                                   .representatives = duplicates->representatives,
                                   .multiplicities = duplicates->multiplicities};
    bool ok = false;
    if (msti_has_error(device->error)) goto done;
    msti_fill(device, args.table, 0xff, table_size * sizeof *args.table);
    msti_fill(device, args.min_members, 0xff, count * sizeof *args.min_members);
    msti_fill(device, args.group_sizes, 0, count * sizeof *args.group_sizes);
    MSTI_EXECUTE(executor, msti_group_points, args, count);
    if (msti_has_error(device->error)) goto done;
    uint64_t distinct_count = 0;
    ok = msti_choose_representatives(device, args, count, &distinct_count);
    duplicates->distinct_count = distinct_count;
done:
    msti_free(device, args.group_sizes);
    msti_free(device, args.min_members);
    msti_free(device, args.table);
    return ok;
}

void msti_free_duplicates(msti_device *device, msti_duplicates *duplicates) {
    msti_free(device, duplicates->multiplicities);
    msti_free(device, duplicates->representatives);
    *duplicates = (msti_duplicates){};
}
