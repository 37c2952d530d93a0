#include "gpu/programs.h"

#include "gpu/packages.h"

_Static_assert(LN_PROGRAM_COUNT <= UINT8_MAX, "a draw state holds its program in a byte");

#define PROGRAM_DESC(name) {.label = #name, .package = {name##_package, sizeof name##_package}},

rhi_shader_desc ln_program_desc(ln_program program) {
    static const rhi_shader_desc descs[] = {LN_PROGRAMS(PROGRAM_DESC)};
    return descs[program];
}
