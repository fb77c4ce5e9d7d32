/* Shared libraries that are loaded on first use, so that they add nothing to the start-up time. */
#pragma once

#include "core/portable.h"

typedef struct {
    const char *name;
    void *function_pointer; /* the address of the variable that receives the function */
} msti_symbol;

/* Loads the library `soname` for the rest of the process, and resolves `symbols`. Returns false if
 * the library or one of the symbols is missing. Call it once, through pthread_once. */
bool msti_load_library(const char *soname, const msti_symbol *symbols, size_t symbol_count);
