// Materials with a shader or a render state of their own. Those that ask for the same share an
// override, and so its pipelines.
#include "resident/resident.h"

#include "passes/amnesia/materials.h"
#include "scene/material.h"

#include <string.h>

static uint64_t hash_of(const ln_material_desc *desc, const ln_render_state *state) {
    uint32_t words[offsetof(ln_render_state, alpha_to_coverage) / sizeof(uint32_t)];
    memcpy(words, state, sizeof words);
    const bool switches[] = {state->alpha_to_coverage, state->depth_clamp, state->wireframe};
    uint64_t hash = LN_HASH_START;
    for (size_t i = 0; i < LN_COUNT_OF(switches); i++)
        hash = ln_hash_in(hash, switches[i]);
    for (size_t i = 0; i < LN_COUNT_OF(words); i++)
        hash = ln_hash_in(hash, words[i]);
    for (size_t at = 0; at < desc->shader.size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)desc->shader.package + at,
               LN_MIN(sizeof word, desc->shader.size - at));
        hash = ln_hash_in(hash, word);
    }
    return hash;
}

// The first that no material has, so that a shader can be edited for hours.
static uint32_t unused_number(const ln_materials *materials) {
    bool used[UINT8_MAX + 2] = {false};
    for (uint32_t i = 0; i < materials->entries.count; i++)
        used[materials->entries.items[i].traits.override] = true;
    uint32_t number = 1;
    while (used[number])
        number++;
    return number;
}

uint8_t ln_override_of(const ln_materials *materials, ln_recorder *recorder,
                       const ln_material_desc *desc) {
    if (!ln_ok(recorder) ||
        (!desc->shader.size && !desc->state.preserve && !ln_skips_depth_pass(&desc->state)))
        return 0;
    ln_gpu *gpu = recorder->gpu;
    ln_override made = {.state = desc->state};
    if (ln_amnesia_reads_depth(desc)) {
        made.state.stencil.front = (ln_stencil_face){.test = desc->state.stencil.front.test};
        made.state.stencil.back = (ln_stencil_face){.test = desc->state.stencil.back.test};
    }
    made.hash = hash_of(desc, &made.state);
    for (uint32_t i = 0; i < gpu->overrides.count; i++) {
        if (gpu->overrides.items[i].hash == made.hash)
            return (uint8_t)(i + 1);
    }
    uint32_t number = unused_number(materials);
    if (number > UINT8_MAX)
        return ln_fail_unsupported(&recorder->error,
                                   "materials have more than %d different shaders or render states",
                                   UINT8_MAX);
    if (number > gpu->overrides.count &&
        !ln_allocated(recorder, ln_array_resize(&gpu->overrides, number)))
        return 0;
    rhi_bytes package = {desc->shader.package, desc->shader.size};
    if (package.size &&
        !ln_create_material_shader(gpu->device, package, &made.shader, &recorder->error))
        return ln_fail_within(&recorder->error, "material '%s'", desc->name);
    rhi_shader_destroy(gpu->device, gpu->overrides.items[number - 1].shader);
    gpu->overrides.items[number - 1] = made;
    return (uint8_t)number;
}
