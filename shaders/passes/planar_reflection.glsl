// Blends a mirror's picture over its surface. With PHYSICAL it adds the share of a PBR material's
// reflection that shading.glsl left out; without, it replaces a share of the surface.
#version 450
#pragma stages vertex fragment
#define MODEL MODEL_PBR
#define EXTENDED
#define CUTOUT
#define EXTRA_CONSTANTS vec4 plane; // zero if there is no picture
#include "mesh.glsl"

#ifdef FRAGMENT
#include "blend.glsl"
#include "material_surface.glsl"
#ifdef PHYSICAL
#include "shading.glsl"
#endif

layout(set = 3, binding = 0) uniform sampler2D picture;

layout(location = 0) out vec4 o_color;

const uint BLUR_TAPS = 16u;

// Bumps and roughness turn the reflected ray. What it then meets is taken to be about as far behind
// the mirror as the eye is before it.
vec3 reflected(Surface s, float roughness) {
    vec2 pixels = frame.pixel_size * frame.size.y;
    vec3 tilt = s.normal - view.plane.xyz;
    vec2 center = gl_FragCoord.xy * frame.pixel_size +
                  vec2(dot(tilt, frame.right), -dot(tilt, frame.up)) * pixels;
    float radius = 0.5 * square(roughness);
    uint taps = radius > frame.pixel_size.y ? BLUR_TAPS : 1u;
    float turn = float(bayer_rank(uvec2(gl_FragCoord.xy))) / 16.0;
    vec3 sum = vec3(0.0);
    uint i = 0u;
    LOOP do {
        vec2 point = fibonacci_point(i, taps);
        float angle = 2.0 * PI * (point.y + turn);
        vec2 spread = vec2(cos(angle), sin(angle)) * (taps > 1u ? point.x * radius : 0.0);
        sum += textureLod(picture, center + spread * pixels, 0.0).rgb;
    } while (++i < taps);
    return sum / float(taps);
}

void main() {
    Surface s = material_surface();
    bool blended = material_has(LN_MATERIAL_BLENDED);
    // The edges of a slab are not in its plane.
    bool in_plane = dot(s.smooth_normal, view.plane.xyz) > 0.9;
    // The picture has the fog along the whole path, and the surface already shows this part of it.
    vec4 fog = fog_before(s.offset);
#ifdef PHYSICAL
    s.albedo = ln_under_decals(s.albedo, ivec2(gl_FragCoord.xy), !blended);
    Response r = surface_response(s);
    vec3 seen = in_plane ? max(reflected(s, s.roughness) - fog.rgb, 0.0)
                         : ln_radiance(reflect(-r.to_eye, s.normal), s.roughness) * (1.0 - fog.a);
    o_color = vec4(seen * r.single * ln_planar_share(s.roughness), 0.0);
    bool covers = material.blend != BLEND_ALPHA && material.blend <= BLEND_ADD;
#else
    vec3 seen = max(reflected(s, 0.0) - fog.rgb, 0.0) * material.mirror_tint + fog.rgb;
    o_color = vec4(seen, 1.0) * (in_plane ? material.mirror : 0.0);
    bool covers = material.blend < BLEND_ALPHA;
#endif
    o_color = min(o_color * (covers ? 1.0 : clamp01(s.alpha)), frame.color_limit);
    if (is_cut_out()) {
        discard;
    }
}
#endif
