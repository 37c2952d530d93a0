/* The backends linked into the library, in order of preference. */
#include <rhi/backend.h>

#include "builtin_list.h"

#define DECLARE(name) const rhi_backend *rhi_##name##_backend(void);
RHI_BUILTIN_BACKENDS(DECLARE)

const rhi_backend *rhi_builtin_table(uint32_t index);

const rhi_backend *rhi_builtin_table(uint32_t index) {
#define ENTRY(name) rhi_##name##_backend,
    static const rhi_backend *(*const tables[])(void) = {RHI_BUILTIN_BACKENDS(ENTRY)};
    return index < sizeof tables / sizeof tables[0] ? tables[index]() : NULL;
}
