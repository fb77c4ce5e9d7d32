/* Opens a path, removes compression, archives and text encodings, and visits each data file. */
#pragma once

#include "io/stream/input.h"

/* The whole input, or a file in an archive. */
typedef struct {
    msti_input *input;      /* decoded; text is UTF-8 with LF or CRLF, and no byte order mark */
    const msti_input *file; /* below all decoders */
    msti_span path;         /* within the innermost archive, if any; NUL-terminated */
    bool is_in_archive;
} msti_member;

typedef struct {
    /* If not null, returns false to skip the file `path` of an archive. Hidden files, READMEs and
     * licenses are always skipped. */
    bool (*accepts_path)(void *state, msti_span path);
    /* If not null, returns true if the data that begins with `start` is in a binary format whose
     * first bytes may resemble the magic number of a compression format or a byte order mark. */
    bool (*is_binary)(void *state, msti_span path, msti_span start);
    /* Reads any prefix of `member`, and keeps errors in its content to itself: corrupt compressed
     * data that turns up later is the better explanation. */
    void (*visit)(void *state, const msti_member *member);
    void *state;
} msti_visitor;

/* Calls `visitor` for each member of `path` in order. Returns false if `error` is set. */
bool msti_visit_members(const char *path, const msti_visitor *visitor, msti_error *error);

msti_span msti_get_base_name(msti_span path);
/* Returns true if `path`, apart from compression suffixes, has one of the space-separated
 * `extensions`, in any letter case. */
bool msti_has_input_extension(msti_span path, const char *extensions);
