/* ECL's .egr: the 32-bit integers n and m, n + 1 offsets, m targets and, optionally, m weights. */
#include "io/formats/format.h"
#include "io/parse/binary_csr.h"

enum { VERTEX_COUNT, ENTRY_COUNT, FIRST_OFFSET, FIELD_COUNT };

/* The format has no magic number, only a first offset of 0. */
static msti_match probe_ecl(const msti_probe *probe, bool is_named) {
    int32_t header[FIELD_COUNT];
    size_t length = MSTI_MIN(msti_get_span_length(probe->text), sizeof header);
    if (!is_named || !memchr(probe->text.begin, 0, length)) return MSTI_MATCH_NONE;
    memcpy(header, probe->text.begin, length);
    return length == sizeof header && header[FIRST_OFFSET] == 0 ? MSTI_MATCH_SIGNATURE
                                                                : MSTI_MATCH_EXTENSION;
}

static bool read_ecl(msti_reader *reader) {
    int32_t header[FIELD_COUNT];
    ssize_t bytes_read = msti_read_bytes(reader->cursor.input, (char *)header, sizeof header);
    if (bytes_read < 0) return false;
    if (bytes_read < (ssize_t)sizeof header || header[VERTEX_COUNT] < 0 ||
        header[ENTRY_COUNT] < 0 || header[FIRST_OFFSET] != 0)
        return msti_set_file_error(reader, 0, "the file does not start with an ECL header");
    return msti_read_binary_csr(reader,
                                (msti_binary_layout){.vertex_count = (uint64_t)header[VERTEX_COUNT],
                                                     .entry_count = (uint64_t)header[ENTRY_COUNT],
                                                     .offset_width = 4,
                                                     .weight_width = 4,
                                                     .weight_type = MST_INT32,
                                                     .are_weights_optional = true});
}

const msti_format msti_ecl_format = {
    .name = "egr", .extensions = "egr", .is_binary = true, .probe = probe_ecl, .read = read_ecl};
