/* Window systems are loaded at run time, so that the kit starts on a machine without them. */
#ifndef CONFORM_LIBRARY_H
#define CONFORM_LIBRARY_H

#include <stdbool.h>
#include <string.h>

#include <os/library.h>

/* `pointer` is the address of a pointer to a function or to data. */
static inline bool library_load(void *library, const char *name, void *pointer) {
    rhi_symbol symbol = rhi_library_symbol(library, name);
    memcpy(pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

/* For lists of X(result, name, parameters), and a struct `api` with a `library`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LIBRARY_MEMBER(result, name, parameters) result(*name) parameters;
#define LIBRARY_AND_LOAD(result, name, parameters) &&library_load(api.library, #name, &api.name)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
