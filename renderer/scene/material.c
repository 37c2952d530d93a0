#include "scene/material.h"

#include "base/maths.h"
#include "scene/objects.h"

static bool complete_texture(ln_texture *texture) {
    LN_FILL(*texture, scale, (ln_vec2){1, 1});
    texture->filled = LN_FILLED_PLAIN;
    const ln_sampler *sampler = &texture->sampler;
    return texture->uv_set < 2 && LN_FINITE_FROM(texture, offset, rotation) &&
           (uint32_t)sampler->wrap_u <= LN_WRAP_MIRROR &&
           (uint32_t)sampler->wrap_v <= LN_WRAP_MIRROR &&
           (uint32_t)(sampler->mag_filter | sampler->min_filter | sampler->mip_filter) <=
               LN_FILTER_NEAREST;
}

static bool is_valid_equation(ln_blend_equation equation) {
    return (uint32_t)equation.source <= LN_FACTOR_SOURCE_ALPHA_SATURATE &&
           (uint32_t)equation.dest < LN_FACTOR_SOURCE_ALPHA_SATURATE &&
           (uint32_t)equation.op <= LN_BLEND_OP_MAX;
}

static bool is_valid_face(ln_stencil_face face) {
    return (uint32_t)face.test <= LN_STENCIL_TEST_ALWAYS &&
           (uint32_t)face.fail <= LN_STENCIL_OP_DECREMENT_WRAP &&
           (uint32_t)face.depth_fail <= LN_STENCIL_OP_DECREMENT_WRAP &&
           (uint32_t)face.pass <= LN_STENCIL_OP_DECREMENT_WRAP;
}

static bool check_overrides(const ln_material_desc *desc, ln_error *error) {
    const ln_render_state *state = &desc->state;
    const ln_stencil_state *stencil = &state->stencil;
    const ln_material_shader *shader = &desc->shader;
    if ((uint32_t)state->cull > LN_CULL_FRONT || state->preserve > 15 ||
        (uint32_t)state->depth_test > LN_DEPTH_ALWAYS ||
        (uint32_t)state->depth_write > LN_DEPTH_WRITE_ON ||
        !is_valid_equation(state->color_blend) || !is_valid_equation(state->alpha_blend) ||
        !is_valid_face(stencil->front) || !is_valid_face(stencil->back))
        return ln_refuse(error, "material", desc->name, "its render state has an unknown value");
    if ((state->order | stencil->reference | stencil->read_mask | stencil->write_mask) > UINT8_MAX)
        return ln_refuse(error, "material", desc->name,
                         "its order, or a stencil reference or mask, is above 255");
    if (!ln_all_finite(&state->blend_constant, sizeof state->blend_constant))
        return ln_refuse(error, "material", desc->name, "its blend constant is not finite");
    if (!(fabsf(state->depth_bias) <= 1e9f && fabsf(state->depth_bias_slope) <= 1e9f &&
          fabsf(state->depth_bias_clamp) <= 1e9f))
        return ln_refuse(error, "material", desc->name, "a depth bias is beyond 1e9");
    if (!shader->package != !shader->size || shader->size > LN_MAX_SHADER_SIZE ||
        !ln_all_finite(shader->parameters, sizeof shader->parameters))
        return ln_refuse(error, "material", desc->name,
                         "its shader needs a package of at most 16 MiB, and finite parameters");
    if (desc->blend == LN_BLEND_CUTOUT && !shader->size && ln_skips_depth_pass(state))
        return ln_refuse(
            error, "material", desc->name,
            "the depth pass makes a cut-out's holes, so one with its own order, or depth, "
            "stencil or blend state, needs a shader that discards");
    return true;
}

bool ln_material_complete(ln_material_desc *desc, ln_error *error) {
    for (int i = 0; i < LN_MAX_TINTS; i++)
        LN_FILL(*desc, tints[i], LN_ONES);
    if (!ln_complete_properties(desc, error))
        return false;
    if (!ln_all_finite(desc->tints, sizeof desc->tints))
        return ln_refuse(error, "material", desc->name, "a tint is not finite");
    for (int i = 0; i < LN_TEXTURE_SLOT_COUNT; i++)
        if (!complete_texture(&desc->textures[i]))
            return ln_refuse(error, "material", desc->name,
                             "a texture's sampler, UV set or transform is wrong");
    for (int i = 0; i < LN_MAX_UV_MOTIONS; i++)
        if ((uint32_t)desc->uv_motions[i].kind > LN_UV_ROTATE || desc->uv_motions[i].axis > 2 ||
            !LN_FINITE_FROM(&desc->uv_motions[i], speed, amplitude))
            return ln_refuse(error, "material", desc->name, "a UV motion is wrong");
    return check_overrides(desc, error);
}

static uint32_t store_material(ln_scene *scene, const uint32_t *id, ln_material_desc desc,
                               ln_error *error) {
    if (!ln_material_complete(&desc, error))
        return 0;
    const ln_material_desc *old = id ? ln_pool_get(&scene->materials, *id) : NULL;
    void *replaced = old ? (void *)old->shader.package : NULL, *copy = NULL;
    if (desc.shader.size && desc.shader.package == replaced) {
        replaced = NULL;
    } else if (desc.shader.size) {
        if (!(copy = malloc(desc.shader.size)))
            return ln_fail_memory(error);
        desc.shader.package = memcpy(copy, desc.shader.package, desc.shader.size);
    }
    uint32_t stored = ln_object_store(scene, ln_kind_material, id, &desc, error);
    ln_material_record *record = ln_pool_get(&scene->materials, stored);
    if (record)
        memcpy(record->uv_motion, (float[2][3]){{1, 0, 0}, {0, 1, 0}}, sizeof record->uv_motion);
    free(stored ? replaced : copy);
    return stored;
}

LN_DEFINE_VERBS(material, materials)
LN_DEFINE_FIND(material, materials)

void ln_material_destroy(ln_scene *scene, ln_material material) {
    ln_material_record *record = ln_pool_get(&scene->materials, material.id);
    if (record) {
        free((void *)record->desc.shader.package);
        free(record->unscripted);
    }
    ln_object_remove(scene, ln_kind_material, material.id);
}
