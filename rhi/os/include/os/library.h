/* Libraries that are loaded at run time. On a platform without them, opening always fails. */
#ifndef OS_LIBRARY_H
#define OS_LIBRARY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#define RHI_MODULE_SUFFIX ".dll"
#else
#define RHI_MODULE_SUFFIX ".so"
#endif

typedef void (*rhi_symbol)(void);

/* The path is UTF-8. The library stays loaded, since drivers leave threads and exit handlers. */
void *rhi_library_open(const char *path, char *cause, size_t cause_size);
rhi_symbol rhi_library_symbol(void *library, const char *name);

#ifdef __cplusplus
}
#endif
#endif
