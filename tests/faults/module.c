/* The wrapper as a backend module. LANTERN_FAULT names the fault, and LANTERN_FAULT_BACKEND the
 * backend that it wraps, vulkan (the default) or console. */
#define RHI_BACKEND_MODULE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults.h"

#define INNER_BACKENDS(X) X(vulkan) X(console)

#define DECLARE(name) const rhi_backend *rhi_##name##_backend(void);
INNER_BACKENDS(DECLARE)

const rhi_backend *rhi_backend_entry(void) {
    static const rhi_backend *table; /* The RHI asks again for each device. */
    const char *fault_name = getenv("LANTERN_FAULT"), *name = getenv("LANTERN_FAULT_BACKEND");
    fault planted = fault_find(fault_name ? fault_name : "none");
#define TABLE(name) rhi_##name##_backend(),
    const rhi_backend *inner[] = {INNER_BACKENDS(TABLE)};
    for (size_t i = 0; !table && planted < FAULT_COUNT && i < sizeof inner / sizeof *inner; i++)
        if (!name || strcmp(inner[i]->name, name) == 0)
            table = fault_wrap(inner[i], planted);
    if (!table)
        fputs("LANTERN_FAULT or LANTERN_FAULT_BACKEND names nothing that is known\n", stderr);
    return table;
}
