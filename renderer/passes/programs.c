#include "passes/programs.h"

#include "passes/packages.h"

#define PROGRAM_DESC(name) {.label = #name, .package = {name##_package, sizeof name##_package}},

rhi_shader_desc ln_program_desc(ln_program program) {
    static const rhi_shader_desc descs[] = {LN_PROGRAMS(PROGRAM_DESC)};
    return descs[program];
}
