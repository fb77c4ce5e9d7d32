#include "core/dynamic_library.h"

#include <dlfcn.h>

bool msti_load_library(const char *soname, const msti_symbol *symbols, size_t symbol_count) {
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    if (!library) return false;
    for (size_t i = 0; i < symbol_count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address) return false;
        memcpy(symbols[i].function_pointer, (const void *)&address, sizeof address);
    }
    return true;
}
