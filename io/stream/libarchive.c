/* libarchive is loaded on first use, because Debian's depends on libxml2 and ICU, which would
 * triple the time of a small run.
 *
 * It reports a normal end of data at a corrupt bzip2 stream header and at a missing or zeroed tar
 * header, and it skips a zip member with a corrupt signature. The bytes that it has not consumed
 * therefore stay in the inner input, where they are validated after the end of data. */
#include "io/stream/libarchive.h"

static const char *const format_names[] = {[MSTI_BZIP2] = "bzip2",
                                           [MSTI_XZ] = "xz",
                                           [MSTI_ZSTD] = "zstd",
                                           [MSTI_TAR] = "tar",
                                           [MSTI_ZIP] = "zip"};

#if MSTI_HAVE_LIBARCHIVE
#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <pthread.h>

#include "core/dynamic_library.h"

/* clang-format off */
#define FOR_EACH_FUNCTION(X) \
    X(read_new) X(read_open) X(read_next_header) X(read_data) X(read_free) X(read_append_filter) \
    X(read_support_format_raw) X(read_support_format_tar) X(read_support_format_zip_streamable) \
    X(read_support_format_empty) X(read_header_position) X(filter_bytes) X(error_string) \
    X(entry_pathname) X(entry_filetype) X(entry_size)
/* clang-format on */
#define DECLARE_POINTER(name) typeof(archive_##name) *(name);
#define DESCRIBE_SYMBOL(name) {"archive_" #name, (void *)&library.name},

static struct {
    FOR_EACH_FUNCTION(DECLARE_POINTER)
    bool is_loaded;
} library;

static void load_library() {
    const msti_symbol symbols[] = {FOR_EACH_FUNCTION(DESCRIBE_SYMBOL)};
    library.is_loaded = msti_load_library("libarchive.so.13", symbols, MSTI_LENGTH(symbols));
}

enum { TYPICAL_COMPRESSION_RATIO = 5 };

typedef struct {
    msti_decoder decoder;
    struct archive *archive;
    msti_archive_format format;
    locale_t utf8_locale;  /* null if the system has none */
    int64_t supplied_size; /* bytes of the inner input that libarchive has received */
    int64_t consumed_size; /* those of them that have been consumed from the inner input */
    uint64_t entry_count;
    bool is_member_started;
} archive_decoder;

static bool is_archive_format(msti_archive_format format) {
    return format == MSTI_TAR || format == MSTI_ZIP;
}

static bool set_corrupt_error(const archive_decoder *reader, const char *cause) {
    return msti_set_input_error(reader->decoder.input.error, 0,
                                "the %s data is corrupt, truncated or unsupported (%s)",
                                format_names[reader->format], cause ? cause : "decoding failed");
}

static bool set_library_error(const archive_decoder *reader) {
    return set_corrupt_error(reader, library.error_string(reader->archive));
}

/* Advances the inner input to the first byte that libarchive has not consumed. */
static void sync_inner_input(archive_decoder *reader) {
    int64_t consumed_size = library.filter_bytes(reader->archive, -1);
    msti_skip_input(reader->decoder.inner, (size_t)(consumed_size - reader->consumed_size));
    reader->consumed_size = consumed_size;
}

static la_ssize_t supply_bytes(struct archive *archive, void *state, const void **bytes) {
    archive_decoder *reader = state;
    sync_inner_input(reader);
    size_t pending_size = (size_t)(reader->supplied_size - reader->consumed_size);
    msti_span lookahead;
    if (!msti_peek_input(reader->decoder.inner, 2 * pending_size + 1, &lookahead)) return -1;
    lookahead.begin += pending_size;
    reader->supplied_size += (int64_t)msti_get_span_length(lookahead);
    *bytes = lookahead.begin;
    return (la_ssize_t)msti_get_span_length(lookahead);
}

static bool check_zero_padding(const archive_decoder *reader) {
    uint64_t padding_size = 0;
    msti_span rest;
    if (!msti_skip_run(reader->decoder.inner, 0, &padding_size)) return false;
    if (!msti_peek_input(reader->decoder.inner, 1, &rest)) return false;
    if (!msti_is_empty(rest)) return set_corrupt_error(reader, "invalid header or trailing data");
    return true;
}

static size_t load_le16(const char *bytes) {
    return (uint8_t)bytes[0] | (size_t)(uint8_t)bytes[1] << 8;
}

/* Compares the number of entries read with the number of central directory records. A data
 * descriptor or a signing block may precede the directory. */
static bool check_zip_directory(const archive_decoder *reader) {
    enum { SIGNATURE_BYTES = 4, RECORD_BYTES = 46, LENGTHS_OFFSET = 28 };
    msti_input *inner = reader->decoder.inner;
    uint64_t record_count = 0;
    for (;;) {
        msti_span record;
        if (!msti_peek_input(inner, RECORD_BYTES, &record)) return false;
        if (msti_get_span_length(record) < RECORD_BYTES) break;
        size_t size = 1;
        if (memcmp(record.begin, "PK\1\2", SIGNATURE_BYTES) == 0) {
            /* The lengths of the name, the extra field and the comment. */
            const char *lengths = record.begin + LENGTHS_OFFSET;
            size =
                RECORD_BYTES + load_le16(lengths) + load_le16(lengths + 2) + load_le16(lengths + 4);
            if (!msti_peek_input(inner, size, &record)) return false;
            if (msti_get_span_length(record) < size) break;
            record_count++;
        }
        msti_skip_input(inner, size);
    }
    if (record_count != reader->entry_count)
        return set_corrupt_error(reader, "the central directory does not match the members");
    return true;
}

/* The end marker is two zero blocks. The rest of its record may be stale data, as in SuiteSparse's
 * archives. */
static bool check_tar_end(const archive_decoder *reader) {
    enum { MARKER_BYTES = 1024, RECORD_BYTES = 10240 };
    int64_t marker_size = reader->consumed_size - library.read_header_position(reader->archive);
    if (marker_size == 0) return set_corrupt_error(reader, "no end-of-archive marker");
    if (marker_size >= MARKER_BYTES) {
        size_t offset = (size_t)reader->consumed_size;
        char padding[RECORD_BYTES];
        if (msti_read_bytes(reader->decoder.inner, padding,
                            msti_round_up(offset, RECORD_BYTES) - offset) < 0)
            return false;
    }
    return check_zero_padding(reader);
}

/* Validates what follows the end of data that libarchive has reported. */
static bool check_trailer(archive_decoder *reader) {
    sync_inner_input(reader);
    if (reader->format == MSTI_ZIP) return check_zip_directory(reader);
    if (reader->format == MSTI_TAR) return check_tar_end(reader);
    return check_zero_padding(reader);
}

static ssize_t read_member(msti_input *input, char *buffer, size_t size) {
    archive_decoder *reader = (archive_decoder *)input;
    reader->is_member_started = true;
    la_ssize_t count = library.read_data(reader->archive, buffer, size);
    if (count < 0) {
        set_library_error(reader);
        return -1;
    }
    if (count == 0 && !is_archive_format(reader->format) && !check_trailer(reader)) return -1;
    return count;
}

static void close_archive(msti_input *input) {
    archive_decoder *reader = (archive_decoder *)input;
    library.read_free(reader->archive);
    if (reader->utf8_locale) freelocale(reader->utf8_locale);
}

static const char *find_regular_file(archive_decoder *reader) {
    struct archive_entry *entry = nullptr;
    do {
        int status = library.read_next_header(reader->archive, &entry);
        if (status == ARCHIVE_EOF) {
            check_trailer(reader);
            return nullptr;
        }
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            set_library_error(reader);
            return nullptr;
        }
        reader->entry_count++;
    } while (library.entry_filetype(entry) != AE_IFREG);
    if (library.entry_size(entry) > 0)
        reader->decoder.input.estimated_size = (uint64_t)library.entry_size(entry);
    const char *name = library.entry_pathname(entry);
    return name ? name : "?";
}

const char *msti_open_next_member(msti_input *archive) {
    archive_decoder *reader = (archive_decoder *)archive;
    /* The CRC is verified at a member's end, and corruption may be why the caller rejected it. */
    if (reader->format == MSTI_ZIP && reader->is_member_started &&
        !msti_drain_input(archive, UINT64_MAX))
        return nullptr;
    reader->is_member_started = false;
    archive->lookahead_begin = archive->lookahead_end = 0;

    /* libarchive converts names to the thread's locale, and discards those that it cannot. */
    locale_t caller_locale = uselocale(reader->utf8_locale);
    const char *name = find_regular_file(reader);
    uselocale(caller_locale);
    archive->is_at_end = !name;
    return name;
}

static int select_format(const archive_decoder *reader) {
    static const int filters[] = {[MSTI_BZIP2] = ARCHIVE_FILTER_BZIP2,
                                  [MSTI_XZ] = ARCHIVE_FILTER_XZ,
                                  [MSTI_ZSTD] = ARCHIVE_FILTER_ZSTD};
    if (reader->format == MSTI_TAR) return library.read_support_format_tar(reader->archive);
    if (reader->format == MSTI_ZIP)
        return library.read_support_format_zip_streamable(reader->archive);
    library.read_support_format_raw(reader->archive);
    library.read_support_format_empty(reader->archive);
    return library.read_append_filter(reader->archive, filters[reader->format]);
}

static bool start_decoding(archive_decoder *reader) {
    msti_input *input = &reader->decoder.input;
    reader->archive = library.read_new();
    if (!reader->archive) return msti_set_error(input->error, MST_NO_MEMORY, "out of memory");
    if (select_format(reader) != ARCHIVE_OK ||
        library.read_open(reader->archive, reader, nullptr, supply_bytes, nullptr) != ARCHIVE_OK)
        return set_library_error(reader);
    /* A stream that fails in its first block opens as an empty one. */
    if (library.error_string(reader->archive)) return set_library_error(reader);
    if (reader->format != MSTI_TAR) input->estimated_size *= TYPICAL_COMPRESSION_RATIO;
    if (is_archive_format(reader->format))
        reader->utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    else
        msti_open_next_member(input); /* a compressed stream is a "raw" archive with one member */
    return !msti_has_error(input->error);
}

msti_input *msti_open_libarchive(msti_input *inner, msti_archive_format format) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (!library.is_loaded) {
        msti_set_error(inner->error, MST_SYSTEM_ERROR,
                       "reading %s needs libarchive (Debian: libarchive13)", format_names[format]);
        return nullptr;
    }
    archive_decoder *reader =
        msti_create_decoder(inner, sizeof *reader, read_member, close_archive);
    if (!reader) return nullptr;
    reader->format = format;
    if (start_decoding(reader)) return &reader->decoder.input;
    msti_close_input(&reader->decoder.input);
    return nullptr;
}
#else

msti_input *msti_open_libarchive(msti_input *inner, msti_archive_format format) {
    msti_set_error(inner->error, MST_SYSTEM_ERROR,
                   "reading %s needs a build with libarchive (Debian: libarchive-dev)",
                   format_names[format]);
    return nullptr;
}

const char *msti_open_next_member(msti_input *archive) {
    return nullptr;
}
#endif
