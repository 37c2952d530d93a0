// Bind group 1: a material. An empty slot holds a white texture.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL

#include "gpu_types.h"

layout(set = 1, binding = LN_SLOT_BASE_COLOR) uniform sampler2D base_color_map;
layout(set = 1, binding = LN_SLOT_NORMAL) uniform sampler2D normal_map;
layout(set = 1, binding = LN_SLOT_METALLIC_ROUGHNESS) uniform sampler2D metallic_roughness_map;
layout(set = 1, binding = LN_SLOT_OCCLUSION) uniform sampler2D occlusion_map;
layout(set = 1, binding = LN_SLOT_EMISSIVE) uniform sampler2D emissive_map;
layout(set = 1, binding = LN_SLOT_SPECULAR) uniform sampler2D specular_map;
layout(set = 1, binding = LN_SLOT_SPECULAR_COLOR) uniform sampler2D specular_color_map;
layout(set = 1, binding = LN_SLOT_HEIGHT) uniform sampler2D height_map;
layout(set = 1, binding = LN_SLOT_OPACITY) uniform sampler2D opacity_map;
layout(set = 1, binding = LN_SLOT_SUBSURFACE) uniform sampler2D subsurface_map;
layout(set = 1, binding = LN_SLOT_TINT_MASK) uniform sampler2D tint_map;
layout(set = 1, binding = LN_SLOT_REFLECTION) uniform samplerCube reflection_map;
layout(set = 1, binding = LN_SLOT_REFLECTION_MASK) uniform sampler2D reflection_mask_map;

layout(set = 1, binding = LN_SLOT_COUNT, std140) uniform Material {
    ln_gpu_material material;
};

bool material_has(uint flag) {
    return (material.flags & flag) != 0u;
}

vec2 transform_uv(vec4 row_u, vec4 row_v, vec4 uvs) {
    vec3 uv = vec3(row_u.w > 0.0 ? uvs.zw : uvs.xy, 1.0);
    return vec2(dot(row_u.xyz, uv), dot(row_v.xyz, uv));
}

// `uvs` holds both UV sets.
#define SLOT_UV(slot, uvs) \
    transform_uv(material.uv_rows[2 * (slot)], material.uv_rows[2 * (slot) + 1], uvs)

bool slot_is_filled(int slot) {
    return material_has(LN_MATERIAL_FIRST_SLOT << uint(slot));
}

#ifdef COMPUTE
// How the UVs change from this pixel to the next, which the program works out for itself.
vec4 uvs_right, uvs_down;

vec2 transform_step(vec4 row_u, vec4 row_v, vec4 steps) {
    vec2 step = row_u.w > 0.0 ? steps.zw : steps.xy;
    return vec2(dot(row_u.xy, step), dot(row_v.xy, step));
}

#define SLOT_STEP(slot, steps) \
    transform_step(material.uv_rows[2 * (slot)], material.uv_rows[2 * (slot) + 1], steps)
#define SLOT_SAMPLE(map, slot, uvs) \
    textureGrad(map, SLOT_UV(slot, uvs), SLOT_STEP(slot, uvs_right), SLOT_STEP(slot, uvs_down))
#else
#define SLOT_SAMPLE(map, slot, uvs) texture(map, SLOT_UV(slot, uvs))
#endif

// Even a white texel takes a turn of the texture unit, which is what a G-buffer pass waits for.
#define SLOT_TEXEL(map, slot, uvs) \
    (slot_is_filled(slot) ? SLOT_SAMPLE(map, slot, uvs) : vec4(1.0))

#endif
