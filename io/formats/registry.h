/* Finds an input format by its name, or by a file's content and extension. */
#pragma once

#include "io/formats/format.h"
#include "io/stream/container.h"

/* These return null if there is no such format. */
const msti_format *msti_get_format(size_t index);
const msti_format *msti_find_format(const char *name);
/* Writes the comma-separated names of the formats that have all of `capabilities` to `list`. */
void msti_list_formats(unsigned capabilities, char *list, size_t capacity);

typedef struct {
    const msti_format *format; /* null if the member is rejected */
    msti_match match;
    bool is_main_member;
    const msti_format *extension_format; /* what the extension suggests; may be null */
} msti_detection;

/* Chooses the format of `member`, unless `options` names it. Sets `error` if there is none. */
msti_detection msti_detect_format(const msti_member *member, const mst_read_options *options,
                                  msti_error *error);
/* Returns true if the data of `path` that begins with `start` has a binary format's signature. */
bool msti_has_binary_signature(const mst_read_options *options, msti_span path, msti_span start);
