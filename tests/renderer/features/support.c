#include "support.h"

bool use_pipeline(int index) {
    fixture.draw.settings.pipeline = index == 0 ? LN_PIPELINE_FORWARD : LN_PIPELINE_DEFERRED;
    fixture.draw.settings.gbuffer = index == 2 ? LN_GBUFFER_COMPUTE : LN_GBUFFER_RASTER;
    return index < 3;
}

ln_vec3 times(ln_vec3 a, ln_vec3 b) {
    return (ln_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

ln_vec3 weighted(ln_vec3 a, float x, ln_vec3 b, float y) {
    return (ln_vec3){a.x * x + b.x * y, a.y * x + b.y * y, a.z * x + b.z * y};
}

float dot(ln_vec3 a, ln_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

ln_color with_alpha(ln_vec3 color, float alpha) {
    return (ln_color){color.x, color.y, color.z, alpha};
}

ln_material unlit(ln_vec3 color) {
    return MAKE(material, .shading = LN_SHADING_UNLIT, .base_color = with_alpha(color, 1));
}

ln_material translucent(ln_vec3 color, float alpha) {
    return MAKE(material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_ALPHA,
                .base_color = with_alpha(color, alpha));
}

ln_mesh square_mesh(void) {
    ln_mesh_desc square = square_desc();
    return (ln_mesh){made(ln_mesh_create(fixture.scene, &square, &fixture.error).id)};
}

ln_instance add_tile(ln_material material, ln_vec3 center, float radius) {
    ln_node node = MAKE(node, .transform = {.position = center, .scale = grey(radius)});
    return MAKE(instance, .node = node, .mesh = square_mesh(), .material = material);
}

void move_node(ln_node node, ln_vec3 position) {
    ln_transform transform = ln_node_get(fixture.scene, node)->transform;
    transform.position = position;
    assert_true(ln_node_set_transform(fixture.scene, node, &transform));
}

ln_node node_of(ln_instance instance) {
    return ln_instance_get(fixture.scene, instance)->node;
}

void use_wide_camera(void) {
    fixture.draw.moment.view = (ln_view){.position = {0, 0, 2}, .lens.fov = PI / 2};
}

void add_shadowing_sun(float angle) {
    (void)MAKE(light, .node = node_at(BLACK, turned(Y_AXIS, angle)), .kind = LN_LIGHT_DIRECTIONAL,
               .intensity = PI, .cast_shadows = true, .shadow_size = 256);
}

rhi_texture create_target(rhi_format format, rhi_texture_usage usage) {
    rhi_texture texture;
    rhi_texture_desc desc = {.label = "test target",
                             .format = format,
                             .width = SIDE,
                             .height = SIDE,
                             .usage = usage | RHI_TEXTURE_TARGET};
    OK(rhi_texture_create(fixture.device, &desc, &texture));
    return texture;
}

void read_texture(rhi_texture texture, rhi_state state, void *pixels, size_t size) {
    OK(rhi_texture_read(fixture.device, &(rhi_texture_region){.texture = texture}, state, pixels,
                        size));
}

void draw_frame(void) {
    if (!ln_renderer_draw(fixture.renderer, &fixture.draw, &fixture.error))
        fail_msg("%s", fixture.error.message);
    int complaints = fixture.complaints;
    fixture.complaints = 0;
    assert_int_equal(complaints, 0);
}

void expect_near_at(ln_vec3 got, ln_vec3 wanted, float tolerance, const char *file, int line) {
    ln_vec3 error = weighted(got, 1, wanted, -1);
    if (!(fabsf(error.x) <= tolerance && fabsf(error.y) <= tolerance &&
          fabsf(error.z) <= tolerance))
        fail_msg("%s:%d: pipeline %d with fill %d gives %g %g %g, not %g %g %g", file, line,
                 fixture.draw.settings.pipeline, fixture.draw.settings.gbuffer, got.x, got.y, got.z,
                 wanted.x, wanted.y, wanted.z);
}

ln_vec3 xyz(ln_vec4 v) {
    return (ln_vec3){v.x, v.y, v.z};
}

ln_vec3 color_at(const picture *shot, int column, int row) {
    int index = row * SIDE + column;
    return (ln_vec3){channel_of(shot, index, 0), channel_of(shot, index, 1),
                     channel_of(shot, index, 2)};
}
