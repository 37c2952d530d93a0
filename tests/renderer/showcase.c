#include "showcase.h"

#include "fixture.h"

static ln_texture noise(uint32_t seed, uint8_t low, uint8_t high) {
    uint8_t pixels[24 * 20 * 4];
    for (size_t i = 0; i < sizeof pixels; i++) {
        seed = seed * 1664525 + 1013904223;
        pixels[i] = (uint8_t)(low + (seed >> 16) % (high - low + 1U));
    }
    return (ln_texture){.image = image_of(24, 20, pixels)};
}

static void add_spheres(void) {
    ln_texture color = noise(1, 40, 255), bumps = noise(2, 120, 190);
    const ln_material_desc materials[] = {
        {.base_color = {1, 0.7F, 0.3F, 1}, .metallic = 1, .roughness = 0.25F},
        {.roughness = 0.4F, .textures = {color, bumps}},
        {.blend = LN_BLEND_CUTOUT, .double_sided = true, .textures = {color}},
        {.shading = LN_SHADING_PHONG, .textures = {color}},
        {.shading = LN_SHADING_AMNESIA_SOLID, .textures = {color, [LN_TEXTURE_SPECULAR] = bumps}},
        {.base_color = {0.1F, 0.1F, 0.1F, 1}, .emissive = {2, 0.5F, 0}, .glow = 0.5F},
    };
    ln_mesh sphere = sphere_mesh();
    for (int i = 0; i < 6; i++) {
        int column = i % 3, row = i / 3;
        ln_transform place = {.position = {(float)(column - 1) * 1.1F, 0.5F, (float)row * -1.3F},
                              .scale = grey(0.5F)};
        (void)MAKE(instance, .node = MAKE(node, .transform = place), .mesh = sphere,
                   .material = ln_material_create(fixture.scene, &materials[i], NULL));
    }
    add_square(MAKE(material, .roughness = 0.6F, .base_color = {0.5F, 0.5F, 0.5F, 1}),
               (ln_transform){.rotation = turned((ln_vec3){1, 0, 0}, -PI / 2), .scale = grey(5)});
}

static void add_swaying_banner(void) {
    ln_mesh_desc square = square_desc();
    const ln_vertex_joints foot = {{0}, {1}}, top = {{1}, {1}}, weights[] = {foot, foot, top, top};
    square.joints = weights;
    const ln_node joints[] = {node_at((ln_vec3){0, 1, -2.5F}, (ln_quat){0}),
                              node_at((ln_vec3){0}, (ln_quat){0})};
    (void)MAKE(instance, .mesh = ln_mesh_create(fixture.scene, &square, NULL),
               .material = matte((ln_color){0.6F, 0.1F, 0.1F, 1}),
               .skin = MAKE(skin, .joints = joints, .joint_count = 2));
    ln_channel sway = {.node = joints[1],
                       .key_count = 2,
                       .times = (const float[]){0, 1},
                       .values = (const float[]){-0.3F, 1, -2.5F, 0.3F, 1, -2.2F}};
    ln_clip_play(fixture.scene, MAKE(clip, .channels = &sway, .channel_count = 1), NULL);
}

static ln_node aimed(ln_vec3 position) {
    return node_at(position, ln_view_look_at(position, (ln_vec3){0}).rotation);
}

void build_showcase(void) {
    add_spheres();
    add_swaying_banner();
    (void)MAKE(light, .node = aimed((ln_vec3){2, 3, 1}), .kind = LN_LIGHT_DIRECTIONAL,
               .cast_shadows = true, .shadow_size = 256);
    (void)MAKE(light, .node = aimed((ln_vec3){-2, 2, 2}), .kind = LN_LIGHT_SPOT,
               .falloff = LN_FALLOFF_RAMP, .range = 7, .outer_angle = 0.4F,
               .gobo = noise(3, 0, 255).image, .cast_shadows = true, .shadow_size = 256);
    (void)MAKE(light, .node = aimed((ln_vec3){0.5F, 1.4F, -0.6F}), .cast_shadows = true,
               .shadow_size = 128);
    (void)MAKE(light, .node = aimed((ln_vec3){0.5F, 0.3F, 1}), .color = {0, 0.5F, 1}, .range = 2);
    (void)MAKE(light, .node = aimed((ln_vec3){1.2F, 0.1F, 0}), .kind = LN_LIGHT_BOX,
               .color = {0, 0.2F, 0});
    ln_image sky = noise(4, 60, 180).image;
    set_environment(
        (ln_environment){.light = sky, .sky = sky, .fog = {{0.3F, 0.3F, 0.4F, 0.7F}, 3, 12, 1}});
    use_perspective((ln_vec3){1.3F, 2.1F, 3.4F}, (ln_vec3){0, 0.4F, -0.7F}, 0.8F);
    fixture.draw.moment.time = 0.3;
}
