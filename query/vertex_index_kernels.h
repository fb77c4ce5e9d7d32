#pragma once

#include "core/device/primitives.h"
#include "query/vertex_index.h"

typedef struct {
    msti_vertex_index index;
    uint64_t *ids;
} msti_store_vertex_ids_args;

MSTI_HD void msti_store_vertex_ids_item(const msti_store_vertex_ids_args *args, size_t vertex) {
    args->ids[vertex] = msti_get_vertex_id(&args->index, (uint32_t)vertex);
}
MSTI_DEFINE_FOR_EACH(msti_store_vertex_ids)
