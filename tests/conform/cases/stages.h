/* The stages in running order. Each uses only what it and those before it check. */
#ifndef CONFORM_STAGES_H
#define CONFORM_STAGES_H

#include "kit/kit.h"

/* clang-format off */
#define CONFORM_STAGES(X) \
    X(device) X(submit) X(buffer) X(texture) X(pass) X(draw) X(vertex) X(compute) X(binding) \
    X(sample) X(storage) X(depth) X(stencil) X(blend) X(format) X(multisample) X(indirect) \
    X(query) X(barrier) X(queue) X(role) X(state) X(twin) X(limit) X(language) X(resource) \
    X(texel) X(constant) X(builtin) X(number) X(subgroup) X(memory) X(lifetime) \
    X(feature) X(utility) \
    X(bindless) \
    X(mesh) X(native) \
    X(ray) \
    X(thread) X(extreme) X(scale) X(present) X(loss)
/* clang-format on */

#define DECLARE_STAGE(name) extern const kit_stage name##_stage;
CONFORM_STAGES(DECLARE_STAGE)

#endif
