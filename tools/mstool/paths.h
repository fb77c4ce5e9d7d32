/* Operands, which name files or the standard streams. */
#pragma once

#include <stdint.h>

/* Both return false for a null `path`. */
bool is_standard_input(const char *path);
bool is_standard_output(const char *path);

/* Returns true if both paths lead to one regular file. */
bool is_same_file(const char *path, const char *other_path);

/* `extension` includes its point. Letter case is ignored. */
bool has_extension(const char *path, const char *extension);

/* Returns the name of the input `path` for use in a message. */
const char *get_input_name(const char *path);

/* If `path` is an inherited pipe ("-", /dev/stdin or /dev/fd/N), replaces its descriptor by that of
 * a temporary copy, which can be read twice. Returns false, with errno set, on failure. */
bool make_input_seekable(const char *path);

/* Returns 0 if the size is unknown. */
uint64_t get_file_size(const char *path);
