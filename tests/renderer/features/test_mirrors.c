// Planar mirrors. A test chooses where an image is to appear, and puts an object at that point's
// reflection. The wide camera sees a mirror at z = 0 from -1 to 1 in columns and rows 16 to 47.
#include "support.h"

#include "material_of_1_0.h"

#define MIRROR(...) MAKE(material, .mirror = 1, __VA_ARGS__)

typedef struct plane {
    ln_vec3 point, normal; // of any length
} plane;

#define WALL ((plane){BLACK, Z_AXIS})

static ln_material plain_mirror(void) {
    return MIRROR(.shading = LN_SHADING_UNLIT, .base_color = {0, 0, 1, 1});
}

static ln_material metal_mirror(ln_vec3 color) {
    return MIRROR(.base_color = with_alpha(color, 1), .metallic = 1, .roughness = LN_ZERO);
}

static ln_vec3 reflection_of(ln_vec3 point, plane in) {
    float height = dot(weighted(point, 1, in.point, -1), in.normal) / dot(in.normal, in.normal);
    return weighted(point, 1, in.normal, -2 * height);
}

// What a pixel shows at a depth, for a camera that looks down -Z at the square from -1 to 1, or
// with a field of view of 90 degrees.
static ln_vec3 point_at(int column, int row, float depth) {
    const ln_view *view = &fixture.draw.moment.view;
    float spread = view->lens.ortho_height != 0 ? 1 : depth;
    ln_vec2 at = pixel_center(column, row);
    return weighted(view->position, 1, (ln_vec3){at.x * spread, at.y * spread, -depth}, 1);
}

// A square whose image is about 3 pixels wide, around that pixel and at that depth.
static void add_object(ln_vec3 color, plane mirror, int column, int row, float depth) {
    ln_vec3 image = point_at(column, row, depth), center = reflection_of(image, mirror);
    ln_vec3 front = reflection_of(weighted(image, 1, Z_AXIS, 1), mirror);
    float pixel = point_at(column + 1, row, depth).x - image.x;
    add_square(unlit(color), (ln_transform){center, ln_view_look_at(front, center).rotation,
                                            .scale = grey(1.5F * pixel)});
}

#define expect_image(column, row, color, around) \
    do {                                         \
        expect_pixel(column, row, color);        \
        expect_pixel((column)-1, row, color);    \
        expect_pixel(column, (row) + 1, color);  \
        expect_pixel((column)-2, row, around);   \
        expect_pixel((column) + 2, row, around); \
        expect_pixel(column, (row)-2, around);   \
        expect_pixel(column, (row) + 2, around); \
    } while (0)

static void metal_tints_its_image(void **state) {
    (void)state;
    use_wide_camera();
    const ln_vec3 gold = {1, 0.8F, 0.4F};
    add_wall(metal_mirror(gold));
    add_object(CLAY, WALL, 38, 27, 6);
    shoot();
    expect_image(38, 27, times(CLAY, gold), BLACK);
}

static void a_dielectric_reflects_by_fresnels_law(void **state) {
    (void)state;
    use_wide_camera();
    const plane floor = {{0, -1, 0}, Y_AXIS};
    add_square(MIRROR(.base_color = {0, 0, 0, 1}, .roughness = LN_ZERO),
               (ln_transform){floor.point, turned(X_AXIS, -PI / 2), .scale = grey(9)});
    add_object(grey(1), floor, 32, 40, 9);
    add_object(grey(1), floor, 40, 60, 2);
    shoot();
    for (int i = 0; i < 2; i++) {
        int column = i ? 40 : 32, row = i ? 60 : 40;
        ln_vec2 at = pixel_center(column, row);
        float cosine = -at.y / sqrtf(at.x * at.x + at.y * at.y + 1);
        expect_encoded(column, row, 3, encoded(grey(0.04F + 0.96F * powf(1 - cosine, 5))));
    }
}

static void other_shading_is_replaced_by_a_tinted_share(void **state) {
    (void)state;
    const ln_vec3 tint = {1, 0.5F, 0.25F}, own = {0.1F, 0.2F, 0.8F};
    const ln_material_desc descs[] = {
        {.shading = LN_SHADING_UNLIT, .base_color = with_alpha(own, 1)},
        {.shading = LN_SHADING_PHONG, .emissive = own},
        {.emissive = own, .shader = {material_of_1_0, sizeof material_of_1_0}}};
    for (uint32_t i = 0; i < COUNT(descs); i++) {
        reset_fixture(NULL);
        use_wide_camera();
        ln_material_desc desc = descs[i];
        desc.mirror = 0.75F;
        desc.specular_color = tint;
        add_wall((ln_material){made(ln_material_create(fixture.scene, &desc, &fixture.error).id)});
        add_object(CLAY, WALL, 38, 27, 6);
        shoot();
        expect_image(38, 27, weighted(times(CLAY, tint), 0.75F, own, 0.25F),
                     times(own, grey(0.25F)));
    }
}

static void a_blended_pane_reflects_as_far_as_it_covers(void **state) {
    (void)state;
    use_wide_camera();
    add_wall(MAKE(material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_ALPHA,
                  .base_color = {0, 0, 1, 0.5F}, .mirror = 0.5F));
    add_tile(unlit(GREEN), (ln_vec3){0, 0, -1}, 3);
    add_object(RED, WALL, 38, 27, 6);
    shoot();
    const ln_vec3 pane = weighted(BLUE, 0.5F, GREEN, 0.5F);
    expect_image(38, 27, weighted(pane, 0.75F, RED, 0.25F), times(pane, grey(0.75F)));
}

static void a_glass_pane_adds_all_of_its_reflection(void **state) {
    (void)state;
    use_wide_camera();
    add_wall(MIRROR(.blend = LN_BLEND_PREMULTIPLIED, .base_color = {0, 0, 0, 0.1F},
                    .roughness = LN_ZERO));
    add_tile(unlit(GREEN), (ln_vec3){0, 0, -1}, 3);
    add_object(RED, WALL, 38, 27, 6);
    shoot();
    expect_image(38, 27, weighted(GREEN, 0.9F, RED, 0.04F), times(GREEN, grey(0.9F)));
}

static void instances_of_one_batch_have_their_own_planes(void **state) {
    (void)state;
    use_wide_camera();
    ln_mesh mesh = square_mesh();
    ln_material material = plain_mirror();
    const plane left = {{-1.2F, 0, 0}, Z_AXIS},
                right = {{1.8F, 0, -1}, {-sinf(0.3F), 0, cosf(0.3F)}};
    (void)MAKE(instance, .node = node_at(left.point, (ln_quat){0}), .mesh = mesh,
               .material = material);
    (void)MAKE(instance, .node = node_at(right.point, turned(Y_AXIS, -0.3F)), .mesh = mesh,
               .material = material);
    add_object(RED, left, 14, 27, 6);
    add_object(GREEN, right, 50, 35, 9);
    shoot();
    expect_image(14, 27, RED, BLACK);
    expect_image(50, 35, GREEN, BLACK);
    fixture.draw.settings.msaa = 4;
    shoot();
    expect_pixel(14, 27, RED);
    expect_pixel(50, 35, GREEN);
}

static void mirrors_beyond_the_nearest_eight_reflect_the_environment(void **state) {
    (void)state;
    use_wide_camera();
    const ln_vec3 ambient = {0.2F, 0.3F, 0.7F};
    set_environment((ln_environment){.ambient = ambient});
    add_square(unlit(CLAY), (ln_transform){{0, 0, 3}, turned(Y_AXIS, PI), .scale = grey(50)});
    ln_material metal = metal_mirror(grey(1));
    for (int i = 0; i < 10; i++) {
        float depth = (float)(2 + i * 7 % 10);
        add_tile(metal, point_at(20 + i % 5 * 6, 28 + i / 5 * 8, depth), depth / 16);
    }
    shoot();
    for (int i = 0; i < 10; i++)
        expect_pixel(20 + i % 5 * 6, 28 + i / 5 * 8, i * 7 % 10 < LN_MAX_MIRRORS ? CLAY : ambient);
}

static void a_slab_reflects_in_the_face_that_is_seen(void **state) {
    (void)state;
    ln_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = (ln_vec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
    const uint32_t indices[] = {4, 5, 7, 4, 7, 6, 1, 0, 2, 1, 2, 3, 5, 1, 3, 5, 3, 7,
                                0, 4, 6, 0, 6, 2, 6, 7, 3, 6, 3, 2, 0, 1, 5, 0, 5, 4};
    // A cube, flattened along its Z or its X, and seen from either side.
    for (int side = 0; side < 4; side++) {
        ln_transform place = {{0, 0, -0.3F},
                              turned(Y_AXIS, PI / 2 * (float)side),
                              .scale = side % 2 ? (ln_vec3){0.3F, 1, 1} : (ln_vec3){1, 1, 0.3F}};
        reset_fixture(NULL);
        use_wide_camera();
        (void)MAKE(instance, .material = plain_mirror(), .node = MAKE(node, .transform = place),
                   .mesh = MAKE(mesh, .vertex_count = 8, .positions = corners, .indices = indices,
                                .index_count = COUNT(indices)));
        add_object(CLAY, WALL, 44, 20, 4.5F);
        shoot();
        expect_image(44, 20, CLAY, BLACK);
    }
}

// The parent's scale comes after the child's turn, so it shears the mirror's axes.
static void a_mirror_may_be_scaled_or_mirrored(void **state) {
    (void)state;
    const ln_vec3 scales[] = {{2, 1, 1}, {-2, 1, 1}, {1, -1, 0.5F}, {1, 1, -1}};
    for (uint32_t i = 0; i < COUNT(scales); i++) {
        reset_fixture(NULL);
        use_wide_camera();
        ln_vec3 scale = scales[i];
        float angle = scale.z < 0 ? PI + 0.3F : 0.3F;
        ln_node node = MAKE(node, .parent = MAKE(node, .transform.scale = scale),
                            .transform.rotation = turned(Y_AXIS, angle));
        (void)MAKE(instance, .node = node, .mesh = square_mesh(), .material = plain_mirror());
        add_object(CLAY, (plane){BLACK, {sinf(angle) / scale.x, 0, cosf(angle) / scale.z}}, 38, 27,
                   6);
        shoot();
        expect_image(38, 27, CLAY, BLACK);
    }
}

// The second object is far off to the side, well beyond the depth of all that the camera faces.
static void an_orthographic_view_has_mirrors(void **state) {
    (void)state;
    const plane mirror = {BLACK, {1, 0, 1}};
    add_square(plain_mirror(), (ln_transform){.rotation = turned(Y_AXIS, PI / 4)});
    add_object(RED, mirror, 38, 27, 8);
    add_object(GREEN, mirror, 24, 40, 60);
    shoot();
    expect_image(38, 27, RED, BLACK);
    expect_image(24, 40, GREEN, BLACK);
}

static void what_is_behind_a_mirror_does_not_show(void **state) {
    (void)state;
    use_wide_camera();
    add_wall(plain_mirror());
    // They face away from the camera. The first reaches through the plane, beside the mirror.
    add_square(unlit(RED), (ln_transform){{0, 0, -1}, turned(Y_AXIS, PI + 0.5F), .scale = grey(3)});
    add_square(translucent(GREEN, 1),
               (ln_transform){{0, 0, -1}, turned(Y_AXIS, PI - 0.5F), .scale = grey(3)});
    add_object(CLAY, WALL, 38, 27, 6);
    shoot();
    expect_image(38, 27, CLAY, BLACK);
}

static void a_mirror_shows_the_views_reflected_layers(void **state) {
    (void)state;
    use_wide_camera();
    add_wall(plain_mirror());
    ln_node node = MAKE(node, .transform = {{0, 0, 4}, turned(Y_AXIS, PI), .scale = grey(1)});
    (void)MAKE(instance, .node = node, .mesh = square_mesh(), .material = unlit(RED), .layers = 2);
    ln_view_desc view = {fixture.draw.moment.view, .layers = 1};
    fixture.draw.views = &view;
    fixture.draw.view_count = 1;
    shoot();
    expect_pixel(32, 32, BLACK);
    view.reflected_layers = 2;
    shoot();
    expect_pixel(32, 32, RED);
}

static void fog_counts_the_whole_path(void **state) {
    (void)state;
    for (int metal = 0; metal < 2; metal++) {
        reset_fixture(NULL);
        use_wide_camera();
        set_environment((ln_environment){.fog = {{0, 0.5F, 1, 1}, .start = 0, .end = 10}});
        add_wall(metal ? metal_mirror(grey(1)) : plain_mirror());
        add_object(CLAY, WALL, 38, 27, 6);
        shoot();
        expect_pixel(38, 27, weighted(CLAY, 0.4F, (ln_vec3){0, 0.5F, 1}, 0.6F));
    }
}

static void sprites_face_a_mirror(void **state) {
    (void)state;
    use_wide_camera();
    add_wall(plain_mirror());
    const float width = 3 * 6.0F / 32;
    (void)MAKE(billboard, .node = node_at(reflection_of(point_at(38, 27, 6), WALL), (ln_quat){0}),
               .material = translucent(RED, 1), .size = {width, width});
    (void)MAKE(emitter, .node = node_at(reflection_of(point_at(24, 40, 6), WALL), (ln_quat){0}),
               .material = translucent(GREEN, 1), .min_size = {width / 2, width / 2});
    fixture.draw.moment.time = 0.5;
    shoot();
    expect_image(38, 27, RED, BLACK);
    expect_image(24, 40, GREEN, BLACK);
}

// The light comes at 45 degrees past a tile, onto a wall with a decal. All are behind the camera.
static void shadows_and_decals_behind_the_camera_are_reflected(void **state) {
    (void)state;
    for (int spot = 0; spot < 2; spot++) {
        reset_fixture(NULL);
        use_wide_camera();
        add_wall(plain_mirror());
        ln_quat back = turned(Y_AXIS, PI);
        add_square(matte((ln_color){1, 1, 1, 1}),
                   (ln_transform){{0, 0, 4}, back, .scale = grey(4)});
        add_square(unlit(RED), (ln_transform){{-1, 0, 3}, back, .scale = grey(0.4F)});
        const ln_vec3 marked = reflection_of(point_at(32, 42, 6), WALL);
        (void)MAKE(decal, .node = node_at(marked, back), .material = unlit(CLAY));
        const ln_vec3 lamp = {-1.9F, 0, 2.1F}, path = weighted(marked, 1, lamp, -1);
        float lit = sqrtf(0.5F);
        if (spot) {
            (void)MAKE(light, .node = node_at(lamp, turned(Y_AXIS, -0.75F * PI)), .intensity = 20,
                       .kind = LN_LIGHT_SPOT, .inner_angle = 0.9F, .outer_angle = 1, .range = 100,
                       .cast_shadows = true, .shadow_size = 256);
            lit = 20 / PI * path.z / powf(dot(path, path), 1.5F);
        } else {
            add_shadowing_sun(-0.75F * PI);
        }
        shoot();
        expect_pixel(25, 32, RED);
        expect_pixel(32, 32, BLACK);
        expect_pixel(32, 42, times(CLAY, grey(lit)));
    }
}

int run_mirror_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(metal_tints_its_image),
        RENDER_TEST(a_dielectric_reflects_by_fresnels_law),
        RENDER_TEST(other_shading_is_replaced_by_a_tinted_share),
        RENDER_TEST(a_blended_pane_reflects_as_far_as_it_covers),
        RENDER_TEST(a_glass_pane_adds_all_of_its_reflection),
        RENDER_TEST(instances_of_one_batch_have_their_own_planes),
        RENDER_TEST(mirrors_beyond_the_nearest_eight_reflect_the_environment),
        RENDER_TEST(a_slab_reflects_in_the_face_that_is_seen),
        RENDER_TEST(a_mirror_may_be_scaled_or_mirrored),
        RENDER_TEST(an_orthographic_view_has_mirrors),
        RENDER_TEST(what_is_behind_a_mirror_does_not_show),
        RENDER_TEST(a_mirror_shows_the_views_reflected_layers),
        RENDER_TEST(fog_counts_the_whole_path),
        RENDER_TEST(sprites_face_a_mirror),
        RENDER_TEST(shadows_and_decals_behind_the_camera_are_reflected),
    };
    return cmocka_run_group_tests_name("mirrors", tests, NULL, NULL);
}
