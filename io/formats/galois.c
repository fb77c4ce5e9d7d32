/* Galois's binary .gr, version 1: the 64-bit version, weight size, n, m and n row ends; m 32-bit
 * targets, padded to 8 bytes; m weights. The file does not record the type of the weights. */
#include "core/atomics.h"
#include "core/bits.h"
#include "io/formats/format.h"
#include "io/parse/binary_csr.h"

enum { VERSION, WEIGHT_WIDTH, VERTEX_COUNT, ENTRY_COUNT, FIELD_COUNT };

/* Evidence on the type of the weights. Reinterpreted as a float, an integer of ordinary size is
 * subnormal or NaN. */
typedef struct {
    unsigned width;
    uint64_t float_like_count;   /* nonzero floats of ordinary magnitude */
    uint64_t integer_like_count; /* subnormals and NaNs */
    uint64_t unsigned_like_count;
} weight_stats;

static void inspect_weights(void *state, const void *weights, size_t count) {
    weight_stats *stats = state;
    bool is_wide = stats->width == 8;
    uint64_t sign_bit = is_wide ? MSTI_SIGN64 : MSTI_SIGN32;
    uint64_t min_normal = (uint64_t)1 << (is_wide ? 52 : 23);
    uint64_t infinity = sign_bit - min_normal;
    uint64_t min_ordinary = min_normal * (is_wide ? 1023 - 700 : 127 - 100); /* 2^-700, 2^-100 */
    /* An unsigned 64-bit weight of 2^63 or more is unsupported, so a small negative is taken as
     * such. */
    uint64_t max_unsigned = is_wide ? UINT64_MAX - ((uint64_t)1 << 53) : UINT32_MAX;
    weight_stats block = {};
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = msti_get_word(weights, stats->width, i);
        uint64_t magnitude = bits & ~sign_bit;
        block.float_like_count += magnitude >= min_ordinary && magnitude <= infinity;
        block.integer_like_count += (magnitude && magnitude < min_normal) || magnitude > infinity;
        block.unsigned_like_count += bits >= sign_bit && bits <= max_unsigned;
    }
    msti_atomic_add_u64(&stats->float_like_count, block.float_like_count);
    msti_atomic_add_u64(&stats->integer_like_count, block.integer_like_count);
    msti_atomic_add_u64(&stats->unsigned_like_count, block.unsigned_like_count);
}

static bool check_signed_integers(msti_reader *reader, const weight_stats *stats) {
    /* A file of floats may contain a few subnormals. */
    bool may_be_float = stats->float_like_count > 9 * stats->integer_like_count;
    if (!may_be_float && !stats->unsigned_like_count) return true;
    return msti_set_file_error(reader, MST_HINT_WEIGHT_TYPE,
                               "the file does not record the type of its weights, which may be "
                               "int%u%s%s",
                               8 * stats->width,
                               !stats->unsigned_like_count ? ""
                               : stats->width == 8         ? " or uint64"
                                                           : " or uint32",
                               !may_be_float       ? ""
                               : stats->width == 8 ? " or float64"
                                                   : " or float32");
}

static msti_match probe_galois(const msti_probe *probe, bool is_named) {
    uint64_t header[FIELD_COUNT];
    if (msti_get_span_length(probe->text) < sizeof header) return MSTI_MATCH_NONE;
    memcpy(header, probe->text.begin, sizeof header);
    bool is_galois = (header[VERSION] == 1 || header[VERSION] == 2) && header[WEIGHT_WIDTH] < 256;
    return is_galois ? MSTI_MATCH_SIGNATURE : MSTI_MATCH_NONE;
}

static bool read_galois(msti_reader *reader) {
    const mst_read_options *options = &reader->options->user;
    uint64_t header[FIELD_COUNT];
    ssize_t bytes_read = msti_read_bytes(reader->cursor.input, (char *)header, sizeof header);
    if (bytes_read < 0) return false;
    if (bytes_read < (ssize_t)sizeof header || header[VERSION] != 1)
        return msti_set_file_error(reader, 0, "the file is not in version 1 of Galois's format");
    uint64_t width = header[WEIGHT_WIDTH];
    if (width != 0 && width != 4 && width != 8)
        return msti_set_file_error(reader, 0, "edge data of %" PRIu64 " bytes is not a weight",
                                   width);
    weight_stats stats = {.width = (unsigned)width};
    msti_binary_layout layout = {.vertex_count = header[VERTEX_COUNT],
                                 .entry_count = header[ENTRY_COUNT],
                                 .offset_width = 8,
                                 .padding_bytes = header[ENTRY_COUNT] % 2 * 4,
                                 .weight_width = (unsigned)width,
                                 .weight_type = width == 8 ? MST_INT64 : MST_INT32,
                                 .state = &stats};
    if (options->weight_type) {
        msti_parse_weight_type(options->weight_type, &layout.weight_type);
        if (width != (layout.weight_type >= MST_INT64 ? 8 : 4))
            return msti_set_file_error(reader, 0,
                                       "the weights have %" PRIu64 " bytes, so they are not %s",
                                       width, options->weight_type);
    } else if (width && !options->unweighted) {
        layout.inspect_weights = inspect_weights;
    }
    if (!msti_read_binary_csr(reader, layout)) return false;
    return check_signed_integers(reader, &stats);
}

const msti_format msti_galois_format = {.name = "galois",
                                        .capabilities = MSTI_HAS_WEIGHT_TYPE,
                                        .is_binary = true,
                                        .probe = probe_galois,
                                        .read = read_galois};
