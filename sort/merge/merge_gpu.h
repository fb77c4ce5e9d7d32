/* The GPU back end of a merge pass. Call it only where MSTI_HAVE_CUDA is true. */
#pragma once

#include "sort/merge/merge_path.h"

/* Returns the size of `splits` for any pass into `output`. */
MSTI_EXTERN size_t msti_get_merge_split_bytes(msti_items output);

/* `splits` is scratch for the merge-path split of each tile. */
MSTI_EXTERN void msti_merge_on_gpu(const msti_gpu *gpu, const msti_merge_pass *pass,
                                   size_t *splits);
