#include "pipeline/name_ranking.h"

#include "graph/build/relabel.h"

void msti_close_name_ranking(msti_name_ranking *ranking) {
    msti_free_name_ranks(&ranking->host, &ranking->ranks);
    msti_close_device(&ranking->host);
}

static bool update_ranks(msti_name_ranking *ranking, const msti_interner *interner) {
    msti_name_ranks *ranks = &ranking->ranks;
    if (ranks->ids && ranks->name_count == msti_get_interner_size(interner).name_count) return true;
    msti_close_name_ranking(ranking);
    bool ok = msti_rank_interned_names(&ranking->host, interner, ranks);
    msti_arena_trim(&ranking->host.arena);
    return ok;
}

bool msti_apply_name_ranks(msti_name_ranking *ranking, const msti_interner *interner,
                           msti_builder *entries) {
    const msti_name_ranks *ranks = &ranking->ranks;
    if (!interner) return true;
    if (!update_ranks(ranking, interner)) return false;
    return msti_relabel_entries(entries, ranks->ids, ranks->key_limit, ranks->name_count);
}

bool msti_restore_name_keys(const msti_name_ranking *ranking, msti_builder *entries) {
    const msti_name_ranks *ranks = &ranking->ranks;
    if (!ranks->ids) return true;
    return msti_relabel_entries(entries, ranks->keys, ranks->name_count, ranks->key_limit);
}

void msti_end_interning(msti_file_info *file) {
    msti_freeze_interner(file->interner);
    file->vertices = (msti_vertex_set){.is_declared = true,
                                       .count = msti_get_interner_size(file->interner).name_count};
}

bool msti_finish_names(msti_name_ranking *ranking, msti_file_info *file) {
    if (!update_ranks(ranking, file->interner)) return false;
    file->vertex_data.names = msti_collect_names(&ranking->host, file->interner, &ranking->ranks);
    msti_free_interner(file->interner);
    file->interner = nullptr;
    return file->vertex_data.names != nullptr;
}

/* A name has a record and two slots, in tables that are at least half full. The sort takes two
 * copies of a code and a key. The final table replaces both the slots and the sort's arrays. */
uint64_t msti_estimate_name_bytes(const msti_interner *interner) {
    enum { TABLE_BYTES = 2 * (sizeof(msti_name_record) + 16), SORT_BYTES = 2 * (8 + 4) };
    if (!interner) return 0;
    msti_interner_size size = msti_get_interner_size(interner);
    return size.name_count * (TABLE_BYTES + SORT_BYTES) + 2 * size.long_name_bytes;
}
