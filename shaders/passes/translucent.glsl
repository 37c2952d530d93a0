// Amnesia's Translucent and Water materials on meshes, and any material on QUADS. A surface is up
// to three draws: REFRACTION refracts what is behind it, the plain variant blends its colour over that,
// and REFLECTION adds its reflection.
#version 450
#pragma stages vertex fragment
#define MODEL MODEL_AMNESIA
#ifdef QUADS
#include "quads.glsl"
#else
#include "backdrop.glsl"
#include "mesh.glsl"
#endif

#ifdef FRAGMENT
#include "blend.glsl"
#include "material_surface.glsl"

layout(location = 0) out vec4 o_color;

vec4 surface_uvs() {
#ifndef QUADS
    float time = frame.time * material.wave_speed;
    vec2 wobble = sin(0.8 * time + 10.0 * material.wave_frequency * v_uvs.yx);
    return v_uvs + (0.01 * time + 0.04 * material.wave_amplitude * wobble).xyxy;
#else
    return v_uvs;
#endif
}

// How far refraction moves a lookup, as a share of the screen each way.
vec2 screen_shift(vec3 normal, vec3 smooth_normal) {
    vec3 tilt = material_has(LN_MATERIAL_REFRACTS_BY_SHAPE) ? normal : normal - smooth_normal;
    float widths = material.refraction_scale / max(dot(v_offset.xyz, frame.forward), 1e-3);
    return vec2(dot(tilt, frame.right), -dot(tilt, frame.up)) *
           (widths * frame.size.x * frame.pixel_size);
}

#if defined(REFRACTION)
// Adds the difference that refraction makes to the opaque picture. Overwriting would erase the
// translucents already drawn behind, or need a copy of the picture for every surface.
vec4 shade(vec4 color, vec4 uvs, vec4 fog) {
    TangentFrame basis = tangent_frame();
    vec2 here = gl_FragCoord.xy * frame.pixel_size;
    vec2 shift = screen_shift(mapped_normal(basis, uvs), basis.normal);
    vec2 there = here + shift * ((1.0 - fog.a) * v_color.a);
    vec3 change = textureLod(opaque_color, there, 0.0).rgb - textureLod(opaque_color, here, 0.0).rgb;
    bool behind = opaque_depth_at(there) > dot(v_offset.xyz, frame.forward);
    return vec4(behind ? change : vec3(0.0), 0.0);
}
#elif defined(REFLECTION)
vec4 shade(vec4 color, vec4 uvs, vec4 fog) {
    TangentFrame basis = tangent_frame();
    vec3 normal = mapped_normal(basis, uvs), to_eye = direction_to_eye(v_offset.xyz);
    vec2 there = gl_FragCoord.xy * frame.pixel_size + screen_shift(normal, basis.normal);
    bool in_plane = material_has(LN_MATERIAL_REFLECTS_SCENE) &&
                     abs(dot(frame.water_plane, vec4(v_offset.xyz, 1.0))) < LN_WATER_THICKNESS;
    vec3 mirrored = min(textureLod(water_reflection, there, 0.0).rgb, frame.color_limit);
    vec3 reflection = cube_reflection(normal, to_eye, uvs) + (in_plane ? mirrored : vec3(0.0));

    float rim = safe_pow(1.0 - abs(dot(normal, frame.forward)), material.rim_power);
    float share = reflection_share(normal, to_eye) + material.rim_strength * rim;
    float depth = dot(v_offset.xyz, frame.forward);
    share *= 1.0 - clamp01((depth - material.reflection_fade_start) * material.reflection_fade_scale);
    return vec4(reflection * v_color.rgb * (share * (1.0 - fog.a) * v_color.a), 0.0);
}
#else
vec4 shade(vec4 color, vec4 uvs, vec4 fog) {
    color.rgb += emitted_light(uvs);
    return fogged_translucent(color, fog);
}
#endif

void main() {
    vec4 uvs = surface_uvs();
    vec4 color = texture(base_color_map, SLOT_UV(LN_SLOT_BASE_COLOR, uvs));
    color *= material.base_color * v_color;
    o_color = shade(color, uvs, fog_before(v_offset.xyz));
    if (color.a < material.alpha_cutoff) {
        discard;
    }
}
#endif
