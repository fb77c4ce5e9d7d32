#include "tests/support/keys.h"

#include "core/bits.h"
#include "tests/support/check.h"

static uint64_t generate_special_float(unsigned width) {
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    uint64_t infinity = width == 4 ? 0x7f800000 : 0x7ff0000000000000;
    uint64_t magnitudes[] = {0, 1, infinity - 1, infinity, infinity + 1, sign - 1};
    return magnitudes[get_random_below(MSTI_LENGTH(magnitudes))] | sign * get_random_below(2);
}

uint64_t generate_key(key_distribution distribution, size_t index, size_t count, unsigned width) {
    unsigned key_bits = 8 * width;
    uint64_t mask = UINT64_MAX >> (64 - key_bits);
    uint64_t bits = get_random_bits() >> (64 - key_bits);
    switch (distribution) {
    case KEYS_SORTED:
        return index / 3;
    case KEYS_REVERSED:
        return count - index;
    case KEYS_EQUAL:
        return 7;
    case KEYS_FEW_DISTINCT:
        return bits % 5 << 29;
    case KEYS_SPECIAL_FLOATS:
        return generate_special_float(width);
    case KEYS_LOG_UNIFORM:
        return bits >> get_random_below(key_bits);
    case KEYS_SPARSE_BITS:
        for (unsigned i = 0; i < 4; i++)
            bits &= get_random_bits();
        return bits;
    case KEYS_VERTEX_PAIRS:
        return ((index / 4 + bits % 9) << key_bits / 2 | get_random_below(1000)) & mask;
    case KEYS_SIGNED_LOG_UNIFORM:
        bits >>= get_random_below(key_bits);
        return get_random_below(2) ? bits ^ mask : bits;
    case KEYS_REPEATED:
        return msti_hash_u64(bits % (count / 100 + 1)) & mask;
    case KEYS_ONE_OUTLIER:
        return index == count / 3 ? bits : bits % 300;
    default:
        return bits;
    }
}
