#include "plot/cairo_library.h"

#if MSTI_HAVE_CAIRO
#include <pthread.h>

#include "core/dynamic_library.h"

msti_cairo_functions msti_cairo;
static bool is_loaded;

#define LIST_SYMBOL(name) {"cairo_" #name, (void *)&msti_cairo.name},

static void load_library() {
    static const msti_symbol symbols[] = {MSTI_CAIRO_FUNCTIONS(LIST_SYMBOL)};
    is_loaded = msti_load_library("libcairo.so.2", symbols, MSTI_LENGTH(symbols));
}

bool msti_load_cairo(msti_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (is_loaded) return true;
    return msti_set_error(error, MST_SYSTEM_ERROR, "pictures need Cairo (Debian: libcairo2)");
}
#else

bool msti_load_cairo(msti_error *error) {
    return msti_set_error(error, MST_SYSTEM_ERROR,
                          "pictures need a build with Cairo (Debian: libcairo2-dev)");
}
#endif
