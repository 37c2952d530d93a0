// Each part of a material, against values worked out here.
#include "fixture.h"

static const ln_color white = {1, 1, 1, 1};

static void unlit_textures_keep_their_bytes_and_corners(void **state) {
    (void)state;
    const uint8_t corners[] = {200, 10, 20,  255, 30,  180, 40,  255,
                               50,  60, 160, 255, 128, 128, 128, 255};
    ln_texture texture = {.image = image_of(2, 2, corners),
                          .sampler.mag_filter = LN_FILTER_NEAREST};
    add_wall(
        MAKE(material, .shading = LN_SHADING_UNLIT, .textures[LN_TEXTURE_BASE_COLOR] = texture));
    shoot();
    for (int i = 0; i < 4; i++) {
        const uint8_t *c = &corners[4 * i];
        expect_encoded(8 + i % 2 * 48, 8 + i / 2 * 48, 0.5F,
                       (ln_vec3){c[0] / 255.0F, c[1] / 255.0F, c[2] / 255.0F});
    }
}

static void colours_multiply_and_uv_sets_are_apart(void **state) {
    (void)state;
    ln_mesh_desc square = square_desc();
    const ln_vec2 reversed[] = {{1, 1}, {0, 1}, {0, 0}, {1, 0}};
    const ln_color colors[] = {{1, 0.5F, 1, 1}, {1, 0.5F, 1, 1}, {1, 0.5F, 1, 1}, {1, 0.5F, 1, 1}};
    square.uvs[1] = reversed;
    square.colors = colors;
    ln_texture texture = texels(2, (const uint8_t[]){255, 255, 255, 255, 0, 0, 0, 255});
    texture.uv_set = 1;
    ln_material material = MAKE(material, .base_color = {0.25F, 1, 1, 1}, .specular = LN_ZERO,
                                .textures[LN_TEXTURE_BASE_COLOR] = texture);
    (void)MAKE(instance, .mesh = ln_mesh_create(fixture.scene, &square, NULL), .material = material,
               .color = {1, 1, 0.75F, 1});
    add_sun(0, 1);
    shoot();
    expect_light(-0.5F, 0, grey(0));
    expect_light(0.5F, 0, (ln_vec3){0.25F, 0.5F, 0.75F});
}

// glTF's rotation turns the image clockwise, so a quarter turn reads U from V.
static void texture_transforms_scale_then_rotate_then_offset(void **state) {
    (void)state;
    ln_texture texture = texels(
        4, (const uint8_t[]){255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255});
    texture.rotation = PI / 2;
    texture.scale = (ln_vec2){1, 0.5F};
    texture.offset = (ln_vec2){0.25F, 0};
    add_wall(
        MAKE(material, .shading = LN_SHADING_UNLIT, .textures[LN_TEXTURE_BASE_COLOR] = texture));
    shoot();
    expect_light(0.7F, 0.5F, (ln_vec3){0, 1, 0});
    expect_light(-0.7F, -0.5F, (ln_vec3){0, 0, 1});
}

static void normal_maps_point_right_and_up(void **state) {
    (void)state;
    // Tilted to +X on the left, and to the top of the image on the right.
    ln_texture map = texels(2, (const uint8_t[]){204, 128, 230, 255, 128, 204, 230, 255});
    ln_material_desc desc = {.specular = LN_ZERO, .textures[LN_TEXTURE_NORMAL] = map};
    ln_material material = ln_material_create(fixture.scene, &desc, NULL);
    add_wall(material);
    ln_light sun = add_sun(PI / 3, 1);
    shoot();
    expect_light(-0.5F, 0, grey(0.6F * sinf(PI / 3) + 0.8F * 0.5F));
    expect_light(0.5F, 0, grey(0.405F));

    ln_node_set_transform(fixture.scene, ln_light_get(fixture.scene, sun)->node,
                          &(ln_transform){.rotation = turned((ln_vec3){1, 0, 0}, -PI / 3)});
    shoot();
    expect_light(0.5F, 0, grey(0.6F * sinf(PI / 3) + 0.8F * 0.5F));
    desc.normal_green_down = true;
    assert_true(ln_material_set(fixture.scene, material, &desc, NULL));
    shoot();
    expect_light(0.5F, 0, grey(0));
}

static void compressed_textures_decode_and_bc5_normals_get_their_z(void **state) {
    (void)state;
    // One block each, all of its first endpoint: 5:6:5 bits of 16, 63, 0; and X 0.6, Y 0.
    const uint8_t color[8] = {0xe0, 0x87}, normal[16] = {204, [8] = 128};
    ln_image bc1 =
        MAKE(image, .format = LN_IMAGE_BC1, .width = 4, .height = 4, .pixels = color, .size = 8);
    ln_image bc5 =
        MAKE(image, .format = LN_IMAGE_BC5, .width = 4, .height = 4, .pixels = normal, .size = 16);
    add_wall(MAKE(material, .specular = LN_ZERO, .textures = {{.image = bc1}, {.image = bc5}}));
    add_sun(0, 1);
    shoot();
    expect_light(0, 0, (ln_vec3){0.8F * from_srgb(16 / 31.0F), 0.8F, 0});
}

static void parallax_shifts_by_depth_and_angle(void **state) {
    (void)state;
    // The whole surface lies half of 0.25 UV units deep. Seen at 45 degrees, the edge between the
    // texels shows 0.125 UV units, a quarter of a metre, towards the eye.
    add_wall(MAKE(material, .specular = LN_ZERO, .height_scale = 0.25F,
                  .textures[LN_TEXTURE_BASE_COLOR] =
                      texels(2, (const uint8_t[]){0, 0, 0, 255, 255, 255, 255, 255}),
                  .textures[LN_TEXTURE_HEIGHT] = texels(1, (const uint8_t[]){128, 0, 0, 255})));
    add_sun(0, 1);
    fixture.draw.moment.view = ln_view_look_at((ln_vec3){3, 0, 3}, (ln_vec3){0});
    fixture.draw.moment.view.lens.ortho_height = 2;
    shoot();
    expect_light(0.25F * sqrtf(0.5F) - 0.04F, 0, grey(0));
    expect_light(0.25F * sqrtf(0.5F) + 0.04F, 0, grey(1));
}

static void tint_masks_recolour_their_regions(void **state) {
    (void)state;
    ln_texture mask =
        texels(4, (const uint8_t[]){255, 0, 0, 0, 0, 0, 0, 0, 0, 51, 0, 0, 0, 0, 0, 255});
    add_wall(MAKE(material, .specular = LN_ZERO, .textures[LN_TEXTURE_TINT_MASK] = mask,
                  .tints = {{0.5F, 0.1F, 0.1F}, {0, 0.5F, 1}, {1, 1, 1}, {0.2F, 0.2F, 0.9F}}));
    add_sun(0, 1);
    shoot();
    expect_light(-0.75F, 0, (ln_vec3){0.5F, 0.1F, 0.1F});
    expect_light(-0.25F, 0, grey(1));
    expect_light(0.25F, 0, (ln_vec3){0.8F, 0.9F, 1});
    expect_light(0.75F, 0, (ln_vec3){0.2F, 0.2F, 0.9F});
}

static void subsurface_light_wraps_past_the_terminator(void **state) {
    (void)state;
    ln_texture map = texels(2, (const uint8_t[]){255, 0, 0, 255, 255, 0, 0, 0});
    add_wall(MAKE(material, .specular = LN_ZERO, .textures[LN_TEXTURE_SUBSURFACE] = map));
    add_sun(2 * PI / 3, 1);
    shoot();
    expect_light(-0.5F, 0, (ln_vec3){(1 - 0.5F) / 4, 0, 0});
    expect_light(0.5F, 0, grey(0));
}

static void occlusion_darkens_ambient_light_alone_and_emission_adds(void **state) {
    (void)state;
    add_wall(MAKE(
        material, .specular = LN_ZERO, .occlusion_strength = 0.5F, .emissive = {0, 0, 0.2F},
        .textures[LN_TEXTURE_OCCLUSION] = texels(2, (const uint8_t[]){255, 0, 0, 0, 51, 0, 0, 0})));
    add_sun(0, 0.1F);
    set_environment((ln_environment){.ambient = grey(0.5F)});
    shoot();
    expect_light(-0.5F, 0, (ln_vec3){0.6F, 0.6F, 0.8F});
    expect_light(0.5F, 0, (ln_vec3){0.4F, 0.4F, 0.6F});
}

static void cutouts_show_what_is_behind(void **state) {
    (void)state;
    ln_texture holes = texels(2, (const uint8_t[]){255, 0, 0, 100, 255, 0, 0, 110});
    add_square(MAKE(material, .specular = LN_ZERO, .blend = LN_BLEND_CUTOUT, .alpha_cutoff = 0.41F,
                    .textures[LN_TEXTURE_BASE_COLOR] = holes),
               (ln_transform){.position.z = 1});
    add_wall(matte((ln_color){0, 0, 1, 1}));
    add_sun(0, 1);
    shoot();
    expect_light(-0.5F, 0, (ln_vec3){0, 0, 1});
    expect_light(0.5F, 0, (ln_vec3){1, 0, 0});
}

static void translucents_blend_from_far_to_near(void **state) {
    (void)state;
    const ln_color colors[] = {{1, 0, 0, 0.5F}, {0, 0, 1, 0.5F}, {0, 1, 0, 0.5F}};
    const float depths[] = {2, 1, 3};
    for (int i = 0; i < 3; i++) {
        add_square(MAKE(material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_ALPHA,
                        .base_color = colors[i]),
                   (ln_transform){.position.z = depths[i]});
    }
    shoot();
    expect_light(0, 0, (ln_vec3){0.25F, 0.5F, 0.125F});
    assert_in_range(fixture.shots[0].pixels[32][32][3], 222, 224);
    fixture.draw.moment.view.position.z = 2.5F;
    shoot();
    expect_light(0, 0, (ln_vec3){0.5F, 0, 0.25F});
}

static void backs_are_culled_and_mirrors_keep_their_fronts(void **state) {
    (void)state;
    ln_quat away = turned((ln_vec3){0, 1, 0}, PI);
    add_square(
        matte(white),
        (ln_transform){.position = {-0.5F, 0.5F, 0}, .rotation = away, .scale = {0.4F, 0.4F, 1}});
    add_square(
        MAKE(material, .specular = LN_ZERO, .double_sided = true),
        (ln_transform){.position = {0.5F, 0.5F, 0}, .rotation = away, .scale = {0.4F, 0.4F, 1}});
    add_square(matte(white),
               (ln_transform){.position = {-0.5F, -0.5F, 0}, .scale = {-0.4F, 0.4F, 1}});
    add_square(
        matte(white),
        (ln_transform){.position = {0.5F, -0.5F, 0}, .rotation = away, .scale = {0.4F, 0.4F, -1}});
    add_sun(0, 0.5F);
    shoot();
    expect_light(-0.5F, 0.5F, grey(0));
    expect_light(0.5F, 0.5F, grey(0.5F));
    expect_light(-0.5F, -0.5F, grey(0.5F));
    expect_light(0.5F, -0.5F, grey(0.5F));
}

static float phong_at(float x, float y, float normal_x) {
    // A point light of brightness 1 at (0, 0, 1); albedo 0.5, specular 0.25, exponent 8.
    float squared = x * x + y * y + 1, length = sqrtf(squared),
          normal_z = sqrtf(1 - normal_x * normal_x);
    float cosine = (-x * normal_x + normal_z) / length;
    return (0.5F * cosine + 0.25F * powf(fmaxf(2 * cosine * normal_z - 1 / length, 0), 8)) /
           squared;
}

// A square that is turned away shows its front if that is the clockwise side. Its normals still
// point away, so only the light from behind reaches it.
static void a_clockwise_front_is_drawn_with_its_own_normals(void **state) {
    (void)state;
    ln_material_desc desc = *ln_material_get(fixture.scene, matte((ln_color){1, 1, 1, 1}));
    desc.state.clockwise_front = true;
    ln_material material = {made(ln_material_create(fixture.scene, &desc, &fixture.error).id)};
    add_square(material,
               (ln_transform){.position = {-1, 0, 0}, .rotation = turned((ln_vec3){0, 1, 0}, PI)});
    add_square(material, (ln_transform){.position = {1, 0, 0}});
    add_sun(0, 0.25F);
    add_sun(PI, 0.5F);
    shoot();
    expect_light(-0.5F, 0, grey(0.5F));
    expect_light(0.5F, 0, grey(0));
}

static void phong_gouraud_and_flat_light_at_their_own_places(void **state) {
    (void)state;
    ln_mesh_desc square = square_desc();
    const ln_vec3 leaning[] = {{0.6F, 0, 0.8F}, {0.6F, 0, 0.8F}, {0.6F, 0, 0.8F}, {0.6F, 0, 0.8F}};
    square.normals = leaning;
    ln_material_desc desc = {
        .base_color = {0.5F, 0.5F, 0.5F, 1}, .specular_color = grey(0.25F), .shininess = 8};
    ln_material material = ln_material_create(fixture.scene, &desc, NULL);
    (void)MAKE(instance, .mesh = ln_mesh_create(fixture.scene, &square, NULL),
               .material = material);
    (void)MAKE(light, .node = node_at((ln_vec3){0, 0, 1}, (ln_quat){0}), .intensity = PI);

    ln_vec2 p = pixel_center(12, 30);
    float right = (p.x + 1) / 2;
    const float expected[] = {[LN_SHADING_PHONG] = phong_at(p.x, p.y, 0.6F),
                              [LN_SHADING_GOURAUD] = (1 - right) * phong_at(-1, 1, 0.6F) +
                                                     right * phong_at(1, 1, 0.6F),
                              [LN_SHADING_FLAT] = phong_at(p.x, p.y, 0)};
    for (desc.shading = LN_SHADING_PHONG; desc.shading <= LN_SHADING_FLAT; desc.shading++) {
        assert_true(ln_material_set(fixture.scene, material, &desc, NULL));
        shoot();
        expect_pixel(12, 30, grey(expected[desc.shading]));
    }
}

static void lines_and_points_without_normals_are_unlit(void **state) {
    (void)state;
    ln_vec2 p = pixel_center(10, 20), q = pixel_center(40, 50);
    const ln_vec3 line[] = {{-1, p.y, 0}, {1, p.y, 0}}, point = {q.x, q.y, 0};
    ln_material material = matte((ln_color){0.5F, 0.25F, 1, 1});
    (void)MAKE(instance, .material = material,
               .mesh =
                   MAKE(mesh, .topology = LN_TOPOLOGY_LINES, .vertex_count = 2, .positions = line));
    (void)MAKE(
        instance, .material = material,
        .mesh = MAKE(mesh, .topology = LN_TOPOLOGY_POINTS, .vertex_count = 1, .positions = &point));
    shoot();
    expect_pixel(10, 20, (ln_vec3){0.5F, 0.25F, 1});
    expect_pixel(40, 50, (ln_vec3){0.5F, 0.25F, 1});
    expect_pixel(10, 21, grey(0));
}

// Sides of 7 and 5 halve to 3 and 2, then to 1. Only an area filter in linear light gives the mean.
static void the_last_mip_is_the_mean_of_the_light(void **state) {
    (void)state;
    uint8_t pixels[5 * 7 * 4] = {0};
    for (int i = 0; i < 35; i++) {
        pixels[4 * i] = i % 7 == 6 ? 255 : 0;
        pixels[4 * i + 1] = i / 7 == 2 ? 255 : 0;
        pixels[4 * i + 2] = i % 2 ? 255 : 0;
    }
    ln_texture tiny = {.image = image_of(7, 5, pixels), .scale = {500, 500}};
    add_wall(MAKE(material, .shading = LN_SHADING_UNLIT, .textures[LN_TEXTURE_BASE_COLOR] = tiny));
    shoot();
    expect_light(0, 0, (ln_vec3){1 / 7.0F, 1 / 5.0F, 17 / 35.0F});
}

static void anisotropy_keeps_stripes_along_a_slant(void **state) {
    (void)state;
    uint8_t stripes[64 * 64 * 4];
    for (size_t i = 0; i < sizeof stripes; i++)
        stripes[i] = i / 4 % 8 < 4 ? 255 : 0;
    ln_texture slanted = {.image = image_of(64, 64, stripes), .scale = {1, 8}};
    add_wall(
        MAKE(material, .shading = LN_SHADING_UNLIT, .textures[LN_TEXTURE_BASE_COLOR] = slanted));
    fixture.draw.settings.anisotropy = 1;
    shoot();
    expect_pixel(33, 32, grey(0.5F));
    fixture.draw.settings.anisotropy = 16;
    shoot();
    assert_true(fixture.shots[0].pixels[32][33][0] > 230 &&
                fixture.shots[0].pixels[32][37][0] < 130);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(unlit_textures_keep_their_bytes_and_corners),
        RENDER_TEST(colours_multiply_and_uv_sets_are_apart),
        RENDER_TEST(texture_transforms_scale_then_rotate_then_offset),
        RENDER_TEST(normal_maps_point_right_and_up),
        RENDER_TEST(compressed_textures_decode_and_bc5_normals_get_their_z),
        RENDER_TEST(parallax_shifts_by_depth_and_angle),
        RENDER_TEST(tint_masks_recolour_their_regions),
        RENDER_TEST(subsurface_light_wraps_past_the_terminator),
        RENDER_TEST(occlusion_darkens_ambient_light_alone_and_emission_adds),
        RENDER_TEST(cutouts_show_what_is_behind),
        RENDER_TEST(translucents_blend_from_far_to_near),
        RENDER_TEST(backs_are_culled_and_mirrors_keep_their_fronts),
        RENDER_TEST(a_clockwise_front_is_drawn_with_its_own_normals),
        RENDER_TEST(phong_gouraud_and_flat_light_at_their_own_places),
        RENDER_TEST(lines_and_points_without_normals_are_unlit),
        RENDER_TEST(the_last_mip_is_the_mean_of_the_light),
        RENDER_TEST(anisotropy_keeps_stripes_along_a_slant),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
