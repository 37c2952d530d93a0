/* A backend module as release 1.0 built it, as far as a later RHI may read it: the start of its
 * table. It includes none of today's headers. */
#include <stdint.h>

typedef struct old_table {
    uint32_t version, size;
    const char *name;
} old_table;

const old_table *rhi_backend_entry(void);

const old_table *rhi_backend_entry(void) {
    static const old_table table = {.version = 1, .size = sizeof table, .name = "old"};
    return &table;
}
