// With the compute G-buffer, sprites that cover much of the picture are blended in compute.
#include "support.h"

static uint32_t count_dispatches(void) {
    use_pipeline(2);
    shoot_into(fixture.renderer, &fixture.shots[2]);
    return ln_renderer_stats(fixture.renderer).dispatches;
}

// From far to near: a wall, a pane over the top half, the sprite, a pane over the left half, and an
// opaque tile. The sprite is half red on the left, and a quarter white on the right.
static void a_large_sprite_is_blended_in_its_turn_as_if_rasterized(void **state) {
    (void)state;
    add_tile(unlit(CLAY), (ln_vec3){0, 0, -1}, 4);
    add_tile(translucent(GREEN, 0.5F), (ln_vec3){0, 4, -0.5F}, 4);
    add_tile(translucent(BLUE, 0.5F), (ln_vec3){-4, 0, 0.5F}, 4);
    add_tile(unlit(RED), (ln_vec3){0, 0, 1}, 0.125F);
    ln_billboard_desc sprite = {
        .node = node_at(BLACK, turned(Y_AXIS, 0.1F)),
        .facing = LN_BILLBOARD_FIXED,
        .material = MAKE(material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_ALPHA,
                         .textures = {texels(2, (uint8_t[]){255, 0, 0, 128, 255, 255, 255, 64})})};
    ln_billboard billboard = ln_billboard_create(fixture.scene, &sprite, NULL);
    ln_view_desc view = {.camera = fixture.draw.moment.view, .jitter = {0.75F, -0.75F}};
    fixture.draw.views = &view;
    fixture.draw.view_count = 1;
    for (int perspective = 0; perspective < 2; perspective++) {
        if (perspective)
            view.camera = (ln_view){{0, 0, 2}, .lens.fov = PI / 2};
        sprite.size = (ln_vec2){0.2F, 0.2F};
        assert_true(ln_billboard_set(fixture.scene, billboard, &sprite, NULL));
        shoot();
        uint32_t dispatches = count_dispatches();
        sprite.size = perspective ? (ln_vec2){3.5F, 3.5F} : (ln_vec2){1.75F, 1.75F};
        assert_true(ln_billboard_set(fixture.scene, billboard, &sprite, NULL));
        shoot();
        assert_int_equal(count_dispatches(), dispatches + 1);

        const ln_vec3 top = weighted(CLAY, 0.5F, GREEN, 0.5F);
        expect_pixel(16, 16, weighted(weighted(top, 0.5F, RED, 0.5F), 0.5F, BLUE, 0.5F));
        expect_pixel(48, 48, weighted(CLAY, 0.75F, grey(1), 0.25F));
        expect_pixel(33, 32, RED);
        for (int i = 0; i < SIDE * SIDE; i++)
            expect_encoded(i % SIDE, i / SIDE, 1, color_at(&fixture.shots[1], i % SIDE, i / SIDE));
    }
}

int run_large_sprite_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(a_large_sprite_is_blended_in_its_turn_as_if_rasterized),
    };
    return cmocka_run_group_tests_name("large sprites", tests, NULL, NULL);
}
