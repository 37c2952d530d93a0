#include <os/library.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void *rhi_library_open(const char *path, char *cause, size_t cause_size) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        snprintf(cause, cause_size, "%s", dlerror());
    return library;
}

rhi_symbol rhi_library_symbol(void *library, const char *name) {
    /* ISO C has no cast from an object pointer to a function pointer. */
    void *address = dlsym(library, name);
    rhi_symbol symbol;
    memcpy(&symbol, &address, sizeof symbol);
    return symbol;
}
