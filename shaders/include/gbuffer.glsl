// The G-buffer: albedo and occlusion; specular colour and weight; emission; and this packed pair:
//   x: the normal (12 + 12 bits), metallic (8)
//   y: the smooth normal (10 + 10), roughness (10), the shading model (2; 0 is none)
#ifndef GBUFFER_GLSL
#define GBUFFER_GLSL

#include "math.glsl"
#include "surface.glsl"

// An even number of steps keeps the axes exact.
uint pack_direction(vec3 n, uint bits) {
    float steps = float((1u << bits) - 2u);
    uvec2 p = uvec2((encode_octahedral(n) * 0.5 + 0.5) * steps + 0.5);
    return p.x | p.y << bits;
}

vec3 unpack_direction(uint word, uint bits) {
    uint mask = (1u << bits) - 1u;
    return decode_octahedral(
        vec2(word & mask, word >> bits & mask) * (2.0 / float(mask - 1u)) - 1.0);
}

uvec2 pack_shape(Surface s, uint model) {
    return uvec2(pack_direction(s.normal, 12u) | uint(clamp01(s.metallic) * 255.0 + 0.5) << 24,
                 pack_direction(s.smooth_normal, 10u) |
                     uint(clamp01(s.roughness) * 1023.0 + 0.5) << 20 | model << 30);
}

uint shape_model(uvec2 shape) {
    return shape.y >> 30;
}

// Reflectances are mostly small, so their roots are stored.
vec4 pack_specular(Surface s) {
    return vec4(sqrt(max(s.specular_color, 0.0)), s.specular);
}

Surface unpack_surface(vec3 offset, vec4 albedo, vec4 specular, uvec2 shape, vec3 emissive) {
    Surface s;
    s.offset = offset;
    s.normal = unpack_direction(shape.x, 12u);
    s.smooth_normal = unpack_direction(shape.y, 10u);
    s.albedo = albedo.rgb;
    s.alpha = 1.0;
    s.specular_color = specular.rgb * specular.rgb;
    s.specular = specular.a;
    s.metallic = float(shape.x >> 24) / 255.0;
    s.roughness = float(shape.y >> 20 & 1023u) / 1023.0;
    s.occlusion = albedo.a;
    s.emissive = emissive;
    s.subsurface = vec3(0.0);
    return s;
}

#endif
