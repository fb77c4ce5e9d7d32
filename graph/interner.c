#include "graph/interner.h"

#include <stdlib.h>
#include <sys/random.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "graph/csr.h"

enum {
    SHARD_COUNT = MSTI_NAME_SHARD_COUNT,
    QUEUE_LENGTH = 128,
    MIN_FLUSH_LENGTH = 96, /* from here on, a queue is flushed as soon as its shard is unlocked */
    MAX_GROWTH_FACTOR = 8,
    MIN_CAPACITY = 16,
    MAX_CAPACITY = (MSTI_MAX_ROWS / SHARD_COUNT) + 1,
    SLOTS_PER_RECORD = 2,
    MIN_TEXT_BLOCK_BYTES = 256,
    MAX_TEXT_BLOCK_BYTES = 1 << 20,
    CACHE_LINE_BYTES = 64,
};

/* A hash table entry. */
typedef struct {
    uint32_t hash;
    uint32_t number; /* the index of the record plus 1; 0 in an empty slot */
} slot;

/* Stores the bytes of long names. */
typedef struct text_block {
    struct text_block *previous;
    char bytes[];
} text_block;

/* A table with linear probing. A hash is scaled to a slot index, so the slots are nearly sorted by
 * hash, and growing the table accesses memory sequentially. */
typedef struct {
    pthread_mutex_t lock;
    slot *slots;
    msti_name_record *records;
    size_t capacity; /* of `records`; a power of 2, or 0 */
    size_t count;
    size_t byte_count;
    size_t lookup_count;
    size_t half_full_lookup_count; /* its value when `count` was last at most half the capacity */
    text_block *last_block;
    msti_span free_text; /* the unused end of `last_block` */
    char padding[CACHE_LINE_BYTES];
} shard;

struct msti_interner {
    unsigned char secret[XXH3_SECRET_SIZE_MIN];
    char padding[CACHE_LINE_BYTES];
    size_t max_capacity; /* of any shard */
    size_t expected_count;
    shard shards[SHARD_COUNT];
    pthread_mutex_t arena_lock;
    msti_device host;
    size_t long_name_bytes;
};

typedef struct {
    msti_name_record record;
    uint64_t *key;
    uint32_t hash;
} lookup;

struct msti_name_queue {
    msti_interner *interner;
    bool has_failed;
    size_t max_count; /* of the shards, after this queue has used them */
    unsigned counts[SHARD_COUNT];
    /* The extra element keeps the ends of the queues in different cache sets. */
    lookup lookups[SHARD_COUNT][QUEUE_LENGTH + 1];
};

static void *allocate_bytes(msti_interner *interner, size_t bytes) {
    pthread_mutex_lock(&interner->arena_lock);
    void *block = msti_alloc(&interner->host, bytes, 1);
    pthread_mutex_unlock(&interner->arena_lock);
    return block;
}

static void free_bytes(msti_interner *interner, void *block) {
    if (!block) return;
    pthread_mutex_lock(&interner->arena_lock);
    msti_free(&interner->host, block);
    pthread_mutex_unlock(&interner->arena_lock);
}

msti_interner *msti_create_interner(const msti_device *host) {
    msti_interner *interner = msti_calloc(host->error, 1, sizeof *interner);
    if (!interner) return nullptr;
    if (getentropy(interner->secret, sizeof interner->secret) != 0) {
        msti_set_system_error(host->error, "cannot seed the hash function: %s", strerror(errno));
        free(interner);
        return nullptr;
    }
    interner->host = msti_clone_device(host);
    pthread_mutex_init(&interner->arena_lock, nullptr);
    for (size_t i = 0; i < SHARD_COUNT; i++)
        pthread_mutex_init(&interner->shards[i].lock, nullptr);
    return interner;
}

static size_t get_slot_bytes(size_t capacity) {
    return capacity * SLOTS_PER_RECORD * sizeof(slot);
}

void msti_freeze_interner(msti_interner *interner) {
    for (shard *table = interner->shards; table < interner->shards + SHARD_COUNT; table++) {
        free_bytes(interner, table->slots);
        table->slots = nullptr;
    }
    msti_arena_trim(&interner->host.arena);
}

void msti_free_interner(msti_interner *interner) {
    if (!interner) return;
    for (shard *table = interner->shards; table < interner->shards + SHARD_COUNT; table++) {
        msti_free(&interner->host, table->slots);
        msti_free(&interner->host, table->records);
        for (text_block *block; (block = table->last_block);) {
            table->last_block = block->previous;
            msti_free(&interner->host, block);
        }
    }
    msti_close_device(&interner->host);
    free(interner);
}

static size_t get_home_slot(uint32_t hash, size_t slot_count) {
    return (hash * (uint64_t)slot_count) >> 32;
}

static bool grow_shard(msti_interner *interner, shard *table, size_t capacity) {
    if (capacity > MAX_CAPACITY)
        return msti_set_input_error(interner->host.error, 0,
                                    "the number of distinct names is at the limit of about %u",
                                    MSTI_MAX_ROWS);
    slot *slots = allocate_bytes(interner, get_slot_bytes(capacity));
    msti_name_record *records = allocate_bytes(interner, capacity * sizeof *records);
    if (!slots || !records) {
        free_bytes(interner, slots);
        free_bytes(interner, records);
        return false;
    }
    size_t slot_count = capacity * SLOTS_PER_RECORD;
    memset(slots, 0, get_slot_bytes(capacity));
    for (size_t i = 0; i < table->capacity * SLOTS_PER_RECORD; i++) {
        if (!table->slots[i].number) continue;
        size_t index = get_home_slot(table->slots[i].hash, slot_count);
        while (slots[index].number)
            index = (index + 1) & (slot_count - 1);
        slots[index] = table->slots[i];
    }
    if (table->count) memcpy(records, table->records, table->count * sizeof *records);
    free_bytes(interner, table->slots);
    free_bytes(interner, table->records);
    table->slots = slots;
    table->records = records;
    __atomic_store_n(&table->capacity, capacity, __ATOMIC_RELAXED);
    if (capacity > __atomic_load_n(&interner->max_capacity, __ATOMIC_RELAXED))
        __atomic_store_n(&interner->max_capacity, capacity, __ATOMIC_RELAXED);
    return true;
}

/* Copies the bytes of a long name into `table`. */
static bool copy_long_name(msti_interner *interner, shard *table, msti_name_record *record) {
    if (record->length > msti_get_span_length(table->free_text)) {
        size_t bytes = MSTI_MIN(MIN_TEXT_BLOCK_BYTES + table->byte_count / 4, MAX_TEXT_BLOCK_BYTES);
        bytes = MSTI_MAX(bytes, sizeof(text_block) + record->length);
        text_block *block = allocate_bytes(interner, bytes);
        if (!block) return false;
        __atomic_add_fetch(&interner->long_name_bytes, bytes, __ATOMIC_RELAXED);
        block->previous = table->last_block;
        table->last_block = block;
        table->free_text = (msti_span){block->bytes, (char *)block + bytes};
    }
    record->text = memcpy((char *)table->free_text.begin, record->text, record->length);
    table->free_text.begin += record->length;
    return true;
}

static bool are_equal(const msti_name_record *left, const msti_name_record *right) {
    if (left->words[0] != right->words[0]) return false;
    if (left->bytes[0]) return left->words[1] == right->words[1];
    return memcmp(left->text, right->text, left->length) == 0;
}

/* Returns the first slot from `index` that is empty or has `hash`. */
static size_t probe_slots(const shard *table, size_t index, uint32_t hash) {
    size_t mask = table->capacity * SLOTS_PER_RECORD - 1;
    while (table->slots[index & mask].number && table->slots[index & mask].hash != hash)
        index++;
    return index & mask;
}

/* `table` must have the capacity for `count` more names. The first two passes prefetch. */
static bool run_lookups(msti_interner *interner, shard *table, const lookup *lookups,
                        size_t count) {
    size_t indices[QUEUE_LENGTH];
    for (size_t i = 0; i < count; i++) {
        indices[i] = get_home_slot(lookups[i].hash, table->capacity * SLOTS_PER_RECORD);
        __builtin_prefetch(&table->slots[indices[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        indices[i] = probe_slots(table, indices[i], lookups[i].hash);
        uint32_t number = table->slots[indices[i]].number;
        __builtin_prefetch(&table->records[number ? number - 1 : table->count]);
    }
    for (size_t i = 0; i < count; i++) {
        const lookup *request = &lookups[i];
        slot *match = &table->slots[indices[i]];
        while (match->number && !are_equal(&table->records[match->number - 1], &request->record))
            match = &table->slots[probe_slots(table, match - table->slots + 1, request->hash)];
        if (!match->number) {
            msti_name_record *record = &table->records[table->count];
            *record = request->record;
            if (!record->bytes[0] && !copy_long_name(interner, table, record)) return false;
            table->byte_count += msti_get_span_length(msti_get_record_name(record));
            __atomic_store_n(&table->count, table->count + 1, __ATOMIC_RELAXED);
            *match = (slot){request->hash, (uint32_t)table->count};
        }
        *request->key = msti_make_name_key(table - interner->shards, match->number - 1);
    }
    return true;
}

/* All shards fill up at about the same time. A thread that would otherwise wait for one to grow
 * grows the others, so that growth is parallel. */
static bool grow_idle_shards(msti_interner *interner) {
    size_t capacity = __atomic_load_n(&interner->max_capacity, __ATOMIC_RELAXED);
    bool ok = true;
    for (shard *table = interner->shards; ok && table < interner->shards + SHARD_COUNT; table++) {
        if (__atomic_load_n(&table->capacity, __ATOMIC_RELAXED) >= capacity ||
            pthread_mutex_trylock(&table->lock) != 0)
            continue;
        if (table->capacity < capacity) ok = grow_shard(interner, table, capacity);
        pthread_mutex_unlock(&table->lock);
    }
    return ok;
}

/* While the rate of new names holds up, the table grows toward the expected size in fewer steps. A
 * decreasing rate means that most names have been seen, and a sparse table would waste the cache.
 */
static size_t get_next_capacity(const msti_interner *interner, const shard *table) {
    size_t expected_count = __atomic_load_n(&interner->expected_count, __ATOMIC_RELAXED);
    bool is_rate_steady = table->lookup_count * 10 <= table->half_full_lookup_count * 21;
    size_t capacity = MSTI_MAX(2 * table->capacity, MIN_CAPACITY);
    while (is_rate_steady &&
           capacity < MSTI_MIN(MAX_GROWTH_FACTOR * table->capacity, MAX_CAPACITY) &&
           capacity * SHARD_COUNT < expected_count)
        capacity *= 2;
    return MSTI_MAX(capacity, __atomic_load_n(&interner->max_capacity, __ATOMIC_RELAXED));
}

static bool lock_shard(msti_interner *interner, shard *table) {
    if (pthread_mutex_trylock(&table->lock) == 0) return true;
    if (!grow_idle_shards(interner)) return false;
    pthread_mutex_lock(&table->lock);
    return true;
}

/* `table` must be locked, and is unlocked afterward. */
static bool intern_lookups(msti_interner *interner, shard *table, const lookup *lookups,
                           size_t count) {
    bool ok = true;
    while (ok && count > 0) {
        if (table->count == table->capacity)
            ok = grow_shard(interner, table, get_next_capacity(interner, table));
        size_t step = MSTI_MIN(count, table->capacity - table->count);
        if (ok) ok = run_lookups(interner, table, lookups, step);
        table->lookup_count += step;
        if (table->count <= table->capacity / 2)
            table->half_full_lookup_count = table->lookup_count;
        lookups += step;
        count -= step;
    }
    pthread_mutex_unlock(&table->lock);
    return ok;
}

void msti_expect_names(msti_interner *interner, size_t name_count) {
    __atomic_store_n(&interner->expected_count, name_count, __ATOMIC_RELAXED);
}

/* The low bits select the shard, and the high half the slot. */
static uint64_t hash_name(const msti_interner *interner, msti_span name) {
    return XXH3_64bits_withSecret(name.begin, msti_get_span_length(name), interner->secret,
                                  sizeof interner->secret);
}

bool msti_intern_name(msti_interner *interner, msti_span name, uint64_t *key) {
    uint64_t hash = hash_name(interner, name);
    lookup request = {msti_make_name_record(name), key, (uint32_t)(hash >> 32)};
    shard *table = &interner->shards[hash % SHARD_COUNT];
    return lock_shard(interner, table) && intern_lookups(interner, table, &request, 1);
}

msti_name_queue *msti_create_name_queue(msti_interner *interner) {
    msti_name_queue *queue = msti_realloc(interner->host.error, nullptr, 1, sizeof *queue);
    if (!queue) return nullptr;
    memset(queue, 0, offsetof(msti_name_queue, lookups));
    queue->interner = interner;
    return queue;
}

/* Unless it `must_wait`, it does nothing if the shard is locked. */
[[gnu::noinline]] static void flush_shard_queue(msti_name_queue *queue, size_t shard_index,
                                                bool must_wait) {
    msti_interner *interner = queue->interner;
    shard *table = &interner->shards[shard_index];
    if (!queue->has_failed) {
        if (!must_wait && pthread_mutex_trylock(&table->lock) != 0) return;
        queue->has_failed = (must_wait && !lock_shard(interner, table)) ||
                            !intern_lookups(interner, table, queue->lookups[shard_index],
                                            queue->counts[shard_index]);
    }
    queue->counts[shard_index] = 0;
    size_t count = __atomic_load_n(&table->count, __ATOMIC_RELAXED);
    queue->max_count = MSTI_MAX(queue->max_count, count);
}

[[gnu::flatten]] void msti_enqueue_name(msti_name_queue *queue, msti_span name, uint64_t *key) {
    uint64_t hash = hash_name(queue->interner, name);
    size_t shard_index = hash % SHARD_COUNT;
    queue->lookups[shard_index][queue->counts[shard_index]++] =
        (lookup){msti_make_name_record(name), key, (uint32_t)(hash >> 32)};
    if (queue->counts[shard_index] >= MIN_FLUSH_LENGTH)
        flush_shard_queue(queue, shard_index, queue->counts[shard_index] == QUEUE_LENGTH);
}

bool msti_flush_name_queue(msti_name_queue *queue) {
    enum { PASS_COUNT = 3 }; /* only the last waits for locks */
    for (size_t pass = 1; pass <= PASS_COUNT; pass++)
        for (size_t i = 0; i < SHARD_COUNT; i++)
            if (queue->counts[i]) flush_shard_queue(queue, i, pass == PASS_COUNT);
    return !queue->has_failed;
}

uint64_t msti_get_key_limit(const msti_name_queue *queue) {
    return queue->max_count * SHARD_COUNT;
}

msti_interner_size msti_get_interner_size(const msti_interner *interner) {
    msti_interner_size size = {0, __atomic_load_n(&interner->long_name_bytes, __ATOMIC_RELAXED)};
    for (size_t i = 0; i < SHARD_COUNT; i++)
        size.name_count += __atomic_load_n(&interner->shards[i].count, __ATOMIC_RELAXED);
    return size;
}

msti_name_store msti_get_name_store(const msti_interner *interner) {
    msti_name_store store = {};
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        const shard *table = &interner->shards[i];
        store.records[i] = table->records;
        store.counts[i] = table->count;
        store.name_count += table->count;
        store.byte_count += table->byte_count;
        store.key_limit = MSTI_MAX(store.key_limit, table->count * SHARD_COUNT);
    }
    return store;
}
