#include "fixture.h"

#include <stdio.h>

render_fixture fixture;

static void complain(void *user, const rhi_message *message) {
    (void)user;
    if (message->severity != RHI_SEVERITY_INFO) {
        fprintf(stderr, "%s: %s\n", message->id_name, message->text);
        fixture.complaints++;
    }
}

int open_fixture(void **state) {
    (void)state;
    rhi_device_desc device = {
        .validate = true, .native_validation = true, .messages.receive = complain};
    if (rhi_device_create(&device, &fixture.device) != RHI_OK)
        return -1;
    fixture.scene = ln_scene_create(NULL);
    fixture.renderer = ln_renderer_create(
        &(ln_renderer_desc){.device = fixture.device, .scene = fixture.scene}, NULL);
    return fixture.renderer ? 0 : -1;
}

// cmocka doesn't fail a run for its teardown, so a leak has to end it.
int close_fixture(void **state) {
    (void)state;
    ln_renderer_destroy(fixture.renderer);
    ln_scene_destroy(fixture.scene);
    rhi_device_destroy(fixture.device);
    if (fixture.complaints > 0)
        exit(EXIT_FAILURE);
    return 0;
}

#define DESTROY_ALL(kind)                                                          \
    for (ln_##kind it; (it = ln_##kind##_next(fixture.scene, (ln_##kind){0})).id;) \
    ln_##kind##_destroy(fixture.scene, it)

// The renderer stays, which saves compiling its pipelines again and puts its change tracking to
// work.
int reset_fixture(void **state) {
    (void)state;
    DESTROY_ALL(instance);
    DESTROY_ALL(light);
    DESTROY_ALL(billboard);
    DESTROY_ALL(emitter);
    DESTROY_ALL(decal);
    DESTROY_ALL(skin);
    DESTROY_ALL(clip);
    DESTROY_ALL(node);
    DESTROY_ALL(mesh);
    DESTROY_ALL(material);
    DESTROY_ALL(image);
    DESTROY_ALL(lamp);
    set_environment((ln_environment){0});
    fixture.draw = (ln_draw_desc){.moment.view = {.position = {0, 0, 5}, .lens.ortho_height = 2},
                                  .settings = {.thread_count = 4,
                                               .msaa = 1,
                                               .tonemap = LN_TONEMAP_NONE,
                                               .no_occlusion = true,
                                               .no_bloom = true}};
    return 0;
}

uint32_t made(uint32_t id) {
    if (!id)
        fail_msg("%s", fixture.error.message);
    return id;
}

ln_quat turned(ln_vec3 axis, float angle) {
    float s = sinf(angle / 2);
    return (ln_quat){axis.x * s, axis.y * s, axis.z * s, cosf(angle / 2)};
}

ln_node node_at(ln_vec3 position, ln_quat rotation) {
    return MAKE(node, .transform = {.position = position, .rotation = rotation});
}

ln_image image_of(uint32_t width, uint32_t height, const uint8_t *rgba) {
    return MAKE(image, .width = width, .height = height, .pixels = rgba,
                .size = (size_t)width * height * 4);
}

ln_texture texels(uint32_t count, const uint8_t *rgba) {
    return (ln_texture){.image = image_of(count, 1, rgba), .sampler.mag_filter = LN_FILTER_NEAREST};
}

ln_mesh_desc square_desc(void) {
    static const ln_vec3 positions[] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    static const ln_vec3 normals[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    static const ln_vec2 uvs[] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    return (ln_mesh_desc){.vertex_count = 4,
                          .positions = positions,
                          .normals = normals,
                          .uvs = {uvs},
                          .indices = indices,
                          .index_count = 6};
}

ln_mesh sphere_mesh(void) {
    enum {
        STEPS = 32,
        ROW = STEPS + 1
    };
    static ln_vec3 points[ROW * ROW];
    static uint32_t indices[6 * STEPS * STEPS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < ROW * ROW; i++) {
        uint32_t ring = i / ROW, around = i % ROW;
        float polar = PI * (float)ring / STEPS, azimuth = 2 * PI * (float)around / STEPS;
        points[i] =
            (ln_vec3){sinf(polar) * sinf(azimuth), cosf(polar), sinf(polar) * cosf(azimuth)};
        const uint32_t corners[] = {i, i + ROW, i + ROW + 1, i, i + ROW + 1, i + 1};
        for (uint32_t k = 0; k < 6 && ring < STEPS && around < STEPS; k++)
            indices[count++] = corners[k];
    }
    return MAKE(mesh, .vertex_count = ROW * ROW, .positions = points, .normals = points,
                .indices = indices, .index_count = count);
}

ln_node add_square(ln_material material, ln_transform transform) {
    ln_mesh_desc square = square_desc();
    ln_mesh mesh = {made(ln_mesh_create(fixture.scene, &square, &fixture.error).id)};
    ln_node node = MAKE(node, .transform = transform);
    (void)MAKE(instance, .node = node, .mesh = mesh, .material = material);
    return node;
}

ln_node add_wall(ln_material material) {
    return add_square(material, (ln_transform){0});
}

ln_material matte(ln_color color) {
    return MAKE(material, .base_color = color, .specular = LN_ZERO);
}

ln_light add_sun(float angle, float brightness) {
    ln_node node = node_at((ln_vec3){0}, turned((ln_vec3){0, 1, 0}, angle));
    return MAKE(light, .node = node, .kind = LN_LIGHT_DIRECTIONAL, .intensity = PI * brightness);
}

void set_environment(ln_environment environment) {
    ln_scene_set_environment(fixture.scene, &environment, NULL);
}

void use_perspective(ln_vec3 eye, ln_vec3 target, float fov) {
    fixture.draw.moment.view = ln_view_look_at(eye, target);
    fixture.draw.moment.view.lens.fov = fov;
}

void shoot_into(ln_renderer *renderer, picture *shot) {
    if (!ln_renderer_draw_to_memory(renderer, &fixture.draw, SIDE, SIDE, &shot->pixels[0][0][0],
                                    &fixture.error))
        fail_msg("%s", fixture.error.message);
    int complaints = fixture.complaints;
    fixture.complaints = 0;
    assert_int_equal(complaints, 0);
}

void shoot(void) {
    fixture.draw.settings.gbuffer = LN_GBUFFER_RASTER;
    for (ln_pipeline pipeline = LN_PIPELINE_FORWARD; pipeline <= LN_PIPELINE_DEFERRED; pipeline++) {
        fixture.draw.settings.pipeline = pipeline;
        shoot_into(fixture.renderer, &fixture.shots[pipeline]);
        if (pipeline == LN_PIPELINE_FORWARD)
            fixture.stats = ln_renderer_stats(fixture.renderer);
    }
    fixture.draw.settings.gbuffer = LN_GBUFFER_COMPUTE;
    shoot_into(fixture.renderer, &fixture.shots[2]);
    fixture.draw.settings.gbuffer = LN_GBUFFER_RASTER;
}

ln_vec2 pixel_center(int column, int row) {
    return (ln_vec2){((float)column + 0.5F) * 2 / SIDE - 1, 1 - ((float)row + 0.5F) * 2 / SIDE};
}

int column_at(float x) {
    return (int)((x + 1) / 2 * SIDE);
}

int row_at(float y) {
    return column_at(-y);
}

float to_srgb(float linear) {
    return linear <= 0.0031308F ? 12.92F * linear : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

float from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

float channel_of(const picture *shot, int index, int channel) {
    uint8_t byte = shot->pixels[index / SIDE][index % SIDE][channel];
    return (float)byte / 255;
}

ln_vec3 grey(float value) {
    return (ln_vec3){value, value, value};
}

ln_vec3 encoded(ln_vec3 linear) {
    return (ln_vec3){to_srgb(linear.x), to_srgb(linear.y), to_srgb(linear.z)};
}

void expect_encoded_at(int column, int row, ln_vec3 color, float tolerance, const char *file,
                       int line) {
    const float wanted[] = {255 * fminf(color.x, 1), 255 * fminf(color.y, 1),
                            255 * fminf(color.z, 1)};
    static const char *const names[] = {"forward", "deferred", "compute"};
    for (int i = 0; i < 9; i++) {
        const uint8_t *got = fixture.shots[i / 3].pixels[row][column];
        if (!(fabsf((float)got[i % 3] - wanted[i % 3]) <= tolerance)) {
            fail_msg("%s:%d: %s pixel %d, %d is %d %d %d, not %.1f %.1f %.1f", file, line,
                     names[i / 3], column, row, got[0], got[1], got[2], wanted[0], wanted[1],
                     wanted[2]);
        }
    }
}
