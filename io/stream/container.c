#include "io/stream/container.h"

#include "io/stream/gzip.h"
#include "io/stream/libarchive.h"
#include "io/stream/transcode.h"

enum {
    MAX_DEPTH = 3,
    TAR_MAGIC_OFFSET = 257,
    DETECTION_BYTES = 1 << 16,
    MAX_DRAIN_BYTES = 64 << 20, /* read after a member is visited, to detect corruption */
};

msti_span msti_get_base_name(msti_span path) {
    const char *slash = memrchr(path.begin, '/', msti_get_span_length(path));
    return (msti_span){slash ? slash + 1 : path.begin, path.end};
}

bool msti_has_input_extension(msti_span path, const char *extensions) {
    for (const char *dot; (dot = memrchr(path.begin, '.', msti_get_span_length(path)));
         path.end = dot) {
        msti_span extension = {dot + 1, path.end};
        if (!msti_is_one_of(extension, "gz bz2 xz zst"))
            return msti_is_one_of(extension, extensions);
    }
    return false;
}

static bool has_magic(msti_span start, size_t offset, const char *magic) {
    return msti_get_span_length(start) >= offset + strlen(magic) &&
           memcmp(start.begin + offset, magic, strlen(magic)) == 0;
}

static bool detect_libarchive_format(msti_span start, msti_archive_format *format) {
    if (has_magic(start, 0, "BZh"))
        *format = MSTI_BZIP2;
    else if (has_magic(start, 0, "\xfd\x37zXZ"))
        *format = MSTI_XZ;
    else if (has_magic(start, 0, "\x28\xb5\x2f\xfd") || has_magic(start, 0, "\x50\x2a\x4d\x18\x04"))
        *format = MSTI_ZSTD;
    else if (has_magic(start, 0, "PK\3\4"))
        *format = MSTI_ZIP;
    else if (has_magic(start, TAR_MAGIC_OFFSET, "ustar") &&
             memchr(start.begin, 0, TAR_MAGIC_OFFSET))
        *format = MSTI_TAR;
    else
        return false;
    return true;
}

static void visit_text(const msti_visitor *visitor, msti_member member, msti_span start) {
    msti_input *utf16_decoder = nullptr;
    msti_input *newline_decoder = nullptr;
    if (has_magic(start, 0, "\xff\xfe") || has_magic(start, 0, "\xfe\xff")) {
        member.input = utf16_decoder = msti_open_utf16(member.input);
        if (!member.input || !msti_peek_input(member.input, DETECTION_BYTES, &start)) goto done;
    }
    if (has_magic(start, 0, "\xef\xbb\xbf")) msti_skip_input(member.input, 3);
    start.end = start.begin + MSTI_MIN(msti_get_span_length(start), DETECTION_BYTES);
    if (msti_has_cr_lines(start)) member.input = newline_decoder = msti_open_cr_lines(member.input);
    if (member.input) visitor->visit(visitor->state, &member);
done:
    msti_close_input(newline_decoder);
    msti_close_input(utf16_decoder);
}

static void visit_input(const msti_visitor *visitor, msti_member member, unsigned depth);

static void visit_archive(const msti_visitor *visitor, msti_member member, unsigned depth) {
    member.is_in_archive = true;
    for (const char *path;
         !msti_has_error(member.input->error) && (path = msti_open_next_member(member.input));) {
        member.path = msti_make_span(path);
        msti_span name = msti_get_base_name(member.path);
        bool is_metadata = msti_starts_with(name, ".") || msti_starts_with(name, "readme") ||
                           msti_starts_with(name, "licen");
        if (is_metadata) continue;
        if (!visitor->accepts_path || visitor->accepts_path(visitor->state, member.path))
            visit_input(visitor, member, depth);
    }
}

static void visit_input(const msti_visitor *visitor, msti_member member, unsigned depth) {
    msti_error *error = member.input->error;
    msti_span start;
    if (!msti_peek_input(member.input, DETECTION_BYTES, &start)) return;
    msti_archive_format format = MSTI_BZIP2;
    bool is_gzip = has_magic(start, 0, "\x1f\x8b\x08");
    bool is_container = is_gzip || detect_libarchive_format(start, &format);
    bool is_archive = format == MSTI_TAR || format == MSTI_ZIP;
    if (!is_archive && visitor->is_binary &&
        visitor->is_binary(visitor->state, member.path, start)) {
        visitor->visit(visitor->state, &member);
    } else if (!is_container) {
        visit_text(visitor, member, start);
    } else if (depth == MAX_DEPTH) {
        msti_set_input_error(error, 0, "containers are nested more than %d deep; extract the file",
                             MAX_DEPTH);
    } else {
        member.input =
            is_gzip ? msti_open_gzip(member.input) : msti_open_libarchive(member.input, format);
        if (!member.input) return;
        (is_archive ? visit_archive : visit_input)(visitor, member, depth + 1);
        if (!msti_has_error(error)) msti_drain_input(member.input, MAX_DRAIN_BYTES);
        msti_close_input(member.input);
    }
}

bool msti_visit_members(const char *path, const msti_visitor *visitor, msti_error *error) {
    msti_input *file = msti_open_file(path, error);
    if (!file) return false;
    visit_input(visitor, (msti_member){file, file, msti_make_span(path), false}, 0);
    msti_close_input(file);
    return !msti_has_error(error);
}
