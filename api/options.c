#include "api/options.h"

/* No version will be this large, so a larger size is uninitialized and must not be read up to. */
enum { MAX_STRUCT_BYTES = 4096 };

bool msti_load_sized_struct(msti_error *error, void *options, size_t size, const void *given,
                            msti_options_type type) {
    memset(options, 0, size);
    if (!given) return true;
    size_t user_size = *(const size_t *)given;
    if (user_size < type.min_size || user_size > MAX_STRUCT_BYTES)
        return msti_set_error(error, MST_BAD_ARGUMENT,
                              "%s.size is not set to sizeof(%s): it is %zu", type.name, type.name,
                              user_size);
    for (size_t offset = size; offset < user_size; offset++)
        if (((const char *)given)[offset] != 0)
            return msti_set_error(error, MST_BAD_ARGUMENT,
                                  "%s sets a member at offset %zu, which mstool " MST_VERSION
                                  " does not support",
                                  type.name, offset);
    memcpy(options, given, MSTI_MIN(size, user_size));
    return true;
}
