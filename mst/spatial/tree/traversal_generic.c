/* The host's traversals for any processor. */
#define MSTI_VECTOR_BYTES 16
#include "mst/spatial/tree/traversal_item.h"

void msti_traverse_generic(const msti_leaf_batch *batch, uint32_t item, void *heap_memory) {
    msti_traverse_on_host(batch, item, heap_memory);
}
