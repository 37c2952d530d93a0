// Every shader program. meson.build in this folder says how each is compiled.
#ifndef LANTERN_PASSES_PROGRAMS_H
#define LANTERN_PASSES_PROGRAMS_H

#include <rhi/rhi.h>

// Each extended variant follows its plain one.
#define LN_PROGRAMS(X)           \
    X(antialias)                 \
    X(bloom_down)                \
    X(bloom_up)                  \
    X(brdf_table)                \
    X(clear_depth)               \
    X(copy)                      \
    X(debug_view)                \
    X(decal)                     \
    X(decal_clear)               \
    X(deferred_pbr)              \
    X(deferred_phong)            \
    X(deferred_amnesia)          \
    X(deform)                    \
    X(depth)                     \
    X(depth_cutout)              \
    X(environment_from_cube)     \
    X(environment_from_panorama) \
    X(environment_filter)        \
    X(forward_pbr)               \
    X(forward_pbr_extended)      \
    X(forward_phong)             \
    X(forward_phong_extended)    \
    X(forward_amnesia)           \
    X(forward_amnesia_extended)  \
    X(gbuffer_pbr)               \
    X(gbuffer_pbr_extended)      \
    X(gbuffer_phong)             \
    X(gbuffer_phong_extended)    \
    X(gbuffer_amnesia)           \
    X(gbuffer_amnesia_extended)  \
    X(glow)                      \
    X(gouraud)                   \
    X(halo_fade)                 \
    X(light_image)               \
    X(material_tiles)            \
    X(mipmap_rgba8)              \
    X(mipmap_rgba32f)            \
    X(occlusion)                 \
    X(occlusion_blur)            \
    X(present)                   \
    X(present_srgb)              \
    X(resolve)                   \
    X(resolve_pbr)               \
    X(resolve_pbr_extended)      \
    X(resolve_phong)             \
    X(resolve_phong_extended)    \
    X(resolve_amnesia)           \
    X(resolve_amnesia_extended)  \
    X(scatter)                   \
    X(sky_cube)                  \
    X(sky_panorama)              \
    X(splat)                     \
    X(sprite)                    \
    X(sprite_bend)               \
    X(sprite_halo)               \
    X(sprite_sheen)              \
    X(tonemap_rgba32f)           \
    X(tonemap_rgba8)             \
    X(translucent)               \
    X(translucent_bend)          \
    X(translucent_sheen)         \
    X(visibility)                \
    X(visibility_cutout)         \
    X(wireframe)                 \
    X(unlit)

#define LN_PROGRAM_ENUMERATOR(name) LN_PROGRAM_##name,
typedef enum ln_program {
    LN_PROGRAMS(LN_PROGRAM_ENUMERATOR) LN_PROGRAM_COUNT
} ln_program;

rhi_shader_desc ln_program_desc(ln_program program);

#endif
