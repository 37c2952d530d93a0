// Wireframes, and materials with a state or a shader of their own, against worked-out pixels.
#include "fixture.h"
#include "scratch.h"

#define PIXEL (2.0F / SIDE)

static const ln_vec3 black = {0, 0, 0};

static ln_material flat(ln_color color) {
    return MAKE(material, .name = "flat", .shading = LN_SHADING_UNLIT, .base_color = color);
}

static void use_wires(ln_wireframe_mode mode, float width) {
    fixture.draw.settings.wireframe = (ln_wireframe){mode, width, .color = {1, 1, 1, 1}};
}

// Its edges lie between pixels 15 and 16, and between 47 and 48.
static ln_node add_half_square(ln_material material, float z) {
    return add_square(material, (ln_transform){.position.z = z, .scale = {0.5F, 0.5F, 1}});
}

static void lines_have_their_width_and_soft_sides(void **state) {
    (void)state;
    add_half_square(flat((ln_color){1, 0, 0, 1}), 0);
    use_wires(LN_WIREFRAME_OVER, 4.5F);
    shoot();
    const float coverage[] = {0, 0.25F, 1, 1, 1, 1, 0.25F, 0};
    for (int i = 0; i < 8; i++) {
        float c = coverage[i];
        expect_encoded(12 + i, 24, 1, (ln_vec3){i < 4 ? c : 1, c, c});
    }
    // The diagonal, which both triangles draw, is no heavier.
    float diagonal = 2.75F - 3 / sqrtf(2);
    expect_encoded(32, 34, 1, (ln_vec3){1, diagonal, diagonal});
    use_wires(LN_WIREFRAME_ALONE, 0.5F);
    shoot();
    expect_encoded(15, 24, 1, grey(0.25F));
    expect_encoded(24, 24, 0, black);
}

static void a_large_mesh_keeps_its_last_edges(void **state) {
    (void)state;
    enum {
        COUNT = (RHI_MAX_SHADER_INDEX / 6 / 3 + 2) * 3 // at 6 vertices an edge, just past one draw
    };
    static uint32_t indices[COUNT];
    const ln_vec3 corners[] = {{9, 9, 0}, {-0.5F, -0.5F, 0}, {0.5F, -0.5F, 0}, {-0.5F, 0.5F, 0}};
    for (uint32_t i = 0; i < 3; i++)
        indices[COUNT - 3 + i] = 1 + i;
    const ln_vec3 normals[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    (void)MAKE(instance,
               .mesh = MAKE(mesh, .vertex_count = 4, .positions = corners, .normals = normals,
                            .indices = indices, .index_count = COUNT));
    use_wires(LN_WIREFRAME_XRAY, 4);
    picture shot;
    shoot_into(fixture.renderer, &shot);
    assert_true(channel_of(&shot, 32 * SIDE + 16, 0) == 1);
    assert_true(channel_of(&shot, 32 * SIDE + 8, 0) == 0);
}

static void the_compute_gbuffer_numbers_a_very_large_mesh(void **state) {
    (void)state;
    enum {
        COUNT = (RHI_MAX_SHADER_INDEX / 3 + 2) * 3
    };
    static uint32_t indices[COUNT];
    const ln_vec3 corners[] = {{9, 9, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}};
    const ln_vec3 normals[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    for (uint32_t i = 0; i < 3; i++)
        indices[COUNT - 3 + i] = 1 + i;
    ln_mesh_desc desc = square_desc();
    ln_mesh mesh = {made(ln_mesh_create(fixture.scene, &desc, &fixture.error).id)};
    (void)MAKE(instance, .mesh = mesh, .material = matte((ln_color){1, 1, 1, 1}));
    add_sun(0, 1);
    fixture.draw.settings.pipeline = LN_PIPELINE_DEFERRED;
    fixture.draw.settings.gbuffer = LN_GBUFFER_COMPUTE;
    uint32_t dispatches[2];
    for (int large = 0; large < 2; large++) {
        desc = (ln_mesh_desc){.vertex_count = 4, .positions = corners, .normals = normals};
        desc.index_count = large ? COUNT : 3;
        desc.indices = indices + COUNT - desc.index_count;
        assert_true(ln_mesh_set(fixture.scene, mesh, &desc, NULL));
        picture shot;
        shoot_into(fixture.renderer, &shot);
        if (!large) // a first frame may have more to prepare
            shoot_into(fixture.renderer, &shot);
        dispatches[large] = ln_renderer_stats(fixture.renderer).dispatches;
        assert_true(channel_of(&shot, 48 * SIDE + 16, 0) > 0.99F);
        assert_true(channel_of(&shot, 16 * SIDE + 48, 0) == 0);
    }
    assert_int_equal(dispatches[1], dispatches[0]);
}

static void hidden_edges_show_only_in_xray(void **state) {
    (void)state;
    ln_material white = flat((ln_color){1, 1, 1, 1});
    add_wall(white);
    add_half_square(white, -1);
    add_square(white, (ln_transform){.position = {0, 0, 1},
                                     .rotation = turned((ln_vec3){0, 1, 0}, PI),
                                     .scale = {0.25F, 0.25F, 1}});
    for (ln_wireframe_mode mode = LN_WIREFRAME_ALONE; mode <= LN_WIREFRAME_XRAY; mode++) {
        use_wires(mode, 2);
        shoot();
        expect_encoded(16, 24, 1, grey(mode == LN_WIREFRAME_XRAY));
        expect_encoded(24, 28, 1, grey(mode == LN_WIREFRAME_XRAY)); // on a back face
    }
}

static void a_line_that_passes_the_eye_stays_whole(void **state) {
    (void)state;
    static const ln_vec3 corners[] = {{0, -1, 50}, {40, -1, -20}, {0, -1, -20}};
    ln_mesh floor = MAKE(mesh, .vertex_count = 3, .positions = corners);
    (void)MAKE(instance, .mesh = floor, .material = flat((ln_color){1, 0, 0, 1}));
    use_perspective((ln_vec3){0}, (ln_vec3){0, 0, -1}, PI / 2);
    use_wires(LN_WIREFRAME_ALONE, 4);
    shoot();
    for (int row = 40; row < SIDE; row++)
        for (int column = 28; column < 36; column++)
            expect_encoded(column, row, 2, grey(column >= 30 && column < 34));
}

static void wires_follow_a_skin(void **state) {
    (void)state;
    static const ln_vertex_joints joints[] = {{{0}, {1}}, {{0}, {1}}, {{0}, {1}}, {{0}, {1}}};
    ln_mesh_desc square = square_desc();
    square.joints = joints;
    ln_node bone = MAKE(node, .transform = {.position.x = 4 * PIXEL, .scale = {0.5F, 0.5F, 1}});
    (void)MAKE(instance, .mesh = ln_mesh_create(fixture.scene, &square, NULL),
               .skin = MAKE(skin, .joints = &bone, .joint_count = 1));
    use_wires(LN_WIREFRAME_ALONE, 2);
    shoot();
    expect_encoded(16, 24, 0, black);
    expect_encoded(20, 24, 1, grey(1));
}

// For the material "flat".
static bool script(const char *properties) {
    char text[256], path[512];
    snprintf(text, sizeof text, "lantern-materials 1\nmaterial flat { %s }", properties);
    snprintf(path, sizeof path, SCRATCH "%s.lmat", rhi_device_get_info(fixture.device)->backend);
    write_bytes(path, text, strlen(text));
    ln_script_report *report = ln_renderer_load_materials(fixture.renderer, path, &fixture.error);
    ln_script_report_destroy(report);
    return report != NULL;
}

static void render_state_reaches_the_picture(void **state) {
    (void)state;
    add_wall(MAKE(material, .shading = LN_SHADING_UNLIT, .base_color = {0.5F, 0.5F, 0.5F, 1}));
    ln_node node = add_half_square(flat((ln_color){0.25F, 0.75F, 0.125F, 0.5F}), 0);
    static const struct {
        const char *properties;
        float z;
        ln_vec3 light;
    } cases[] = {
        {"", 1, {0.25F, 0.75F, 0.125F}},
        {"cull front", 1, {0.5F, 0.5F, 0.5F}},
        {"depth_test farther", 1, {0.5F, 0.5F, 0.5F}},
        {"depth_test farther", -1, {0.25F, 0.75F, 0.125F}},
        {"depth_test nearer", 0, {0.5F, 0.5F, 0.5F}},
        {"depth_test nearer; depth_bias 64", 0, {0.25F, 0.75F, 0.125F}},
        {"color_blend one one min", 1, {0.25F, 0.5F, 0.125F}},
        {"color_blend source_alpha one reverse_subtract", 1, {0.375F, 0.125F, 0.4375F}},
        {"front_face clockwise", 1, {0.5F, 0.5F, 0.5F}},
        {"front_face clockwise; cull front", 1, {0.25F, 0.75F, 0.125F}},
        {"wireframe on", 1, {0.5F, 0.5F, 0.5F}},
        {"depth_test nearer; depth_bias 1e8; depth_bias_clamp 1e-6", -1, {0.5F, 0.5F, 0.5F}},
        {"depth_test nearer; depth_bias 1e8", -1, {0.25F, 0.75F, 0.125F}},
        {"color_blend constant one_minus_constant; blend_constant 1 0.5 0",
         1,
         {0.25F, 0.625F, 0.5F}},
        {"blend add; color_write r", 1, {0.75F, 0.5F, 0.5F}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_true(script(cases[i].properties));
        ln_node_set_transform(fixture.scene, node, &(ln_transform){.position.z = cases[i].z});
        shoot();
        expect_light(0.1F, 0.2F, cases[i].light);
    }
    // Its right side passes the eye.
    ln_node_set_transform(
        fixture.scene, node,
        &(ln_transform){.position.z = 4.9F, .rotation = turned((ln_vec3){0, 1, 0}, -PI / 4)});
    for (int clamps = 0; clamps < 2; clamps++) {
        assert_true(script(clamps ? "depth_clamp on" : "depth_write on"));
        shoot();
        expect_light(0.4F, 0.2F, clamps ? cases[0].light : grey(0.5F));
    }
}

// The wall shows where the small square has marked the stencil, whichever was made first.
static void a_stencil_masks_what_is_drawn_later(void **state) {
    (void)state;
    const ln_vec3 red = {1, 0, 0};
    add_wall(
        MAKE(material, .name = "wall", .shading = LN_SHADING_UNLIT, .base_color = {1, 0, 0, 1}));
    add_half_square(flat((ln_color){0, 1, 0, 1}), 1);
    shoot();
    uint64_t plain_bytes = fixture.stats.target_bytes_unaliased;
    static const struct {
        const char *mask, *wall;
        bool inside, outside;
    } cases[] = {
        {"stencil { reference 5; pass replace }", "order 1; stencil { reference 5; test equal }",
         true, false},
        {"stencil { reference 5; pass replace }",
         "order 1; stencil { reference 5; test not_equal }", false, true},
        {"order 2; stencil { reference 5; pass replace }",
         "order 1; stencil { reference 5; test equal }", false, false},
        {"stencil { pass invert; write_mask 0x0c }",
         "blend add; stencil { reference 0xf4; read_mask 7; test equal }", true, false},
        {"blend add; depth_test never; stencil { depth_fail increment_clamp }",
         "order 1; stencil { test less }", true, false},
        {"front_face clockwise; cull none; stencil { pass invert; back { pass keep } }",
         "order 1; stencil { test equal }", true, true},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[200];
        snprintf(text, sizeof text, "color_write none; depth_write off; %s }\nmaterial wall { %s",
                 cases[i].mask, cases[i].wall);
        assert_true(script(text));
        shoot();
        expect_light(0.1F, 0.2F, cases[i].inside ? red : black);
        expect_light(0.8F, 0.2F, cases[i].outside ? red : black);
    }
    // Where every texture takes 64 KiB, one this small holds a stencil at no cost.
    assert_true(fixture.stats.target_bytes_unaliased > plain_bytes || plain_bytes % 65536 == 0);
    assert_true(script("}\nmaterial wall {"));
    shoot();
    assert_int_equal(fixture.stats.target_bytes_unaliased, plain_bytes);
}

static void a_blended_surface_may_write_depth(void **state) {
    (void)state;
    add_wall(MAKE(material, .shading = LN_SHADING_UNLIT, .blend = LN_BLEND_ADD,
                  .base_color = {0.5F, 0, 0, 1}));
    add_half_square(flat((ln_color){0, 0.5F, 0, 1}), 1);
    assert_true(script("blend add; depth_write on"));
    shoot();
    expect_light(0.1F, 0.2F, (ln_vec3){0, 0.5F, 0});
    expect_light(0.8F, 0.2F, (ln_vec3){0.5F, 0, 0});
}

static void own_shaders_draw_and_reload(void **state) {
    (void)state;
    add_half_square(flat((ln_color){1, 0.5F, 0, 1}), 0);
    add_sun(0, 0.6F);
    assert_true(script("shader toon.lsp; parameter 0 4"));
    shoot();
    expect_light(0.1F, 0.2F, (ln_vec3){0.75F, 0.375F, 0});

    assert_false(script("shader stranger.lsp"));
    expect_in(fixture.error.message, "stranger.lsp: the shader must include");
    shoot();
    expect_light(0.1F, 0.2F, (ln_vec3){0.75F, 0.375F, 0});

    assert_true(script("shader shift.lsp; parameter 0 0.5; depth_write on"));
    shoot();
    ln_vec2 at = pixel_center(56, 24);
    expect_pixel(56, 24, (ln_vec3){at.x, 0.5F - at.y, at.x});
    expect_pixel(24, 24, black);
}

// From -0.5 to 0.5, as add_half_square's.
static ln_node add_billboard(ln_material material, float z) {
    ln_node node = MAKE(node, .transform.position.z = z);
    (void)MAKE(billboard, .node = node, .material = material, .facing = LN_BILLBOARD_FIXED);
    return node;
}

static void add_grey_wall(void) {
    add_wall(MAKE(material, .name = "wall", .shading = LN_SHADING_UNLIT,
                  .base_color = {0.5F, 0.5F, 0.5F, 1}));
}

static void billboards_take_the_render_state(void **state) {
    (void)state;
    add_grey_wall();
    ln_node node = add_billboard(flat((ln_color){0.25F, 0.75F, 0.125F, 0.5F}), 0);
    static const struct {
        const char *properties;
        float z;
        ln_vec3 light;
    } cases[] = {
        {"cull back", 1, {0.25F, 0.75F, 0.125F}},
        {"cull front", 1, {0.5F, 0.5F, 0.5F}},
        {"front_face clockwise; cull back", 1, {0.5F, 0.5F, 0.5F}},
        {"depth_test farther", 1, {0.5F, 0.5F, 0.5F}},
        {"depth_test farther", -1, {0.25F, 0.75F, 0.125F}},
        {"depth_test nearer; depth_bias 1e8", -1, {0.25F, 0.75F, 0.125F}},
        {"color_blend source_alpha one reverse_subtract", 1, {0.375F, 0.125F, 0.4375F}},
        {"wireframe on", 1, {0.5F, 0.5F, 0.5F}},
        {"blend add; color_write r", 1, {0.75F, 0.5F, 0.5F}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_true(script(cases[i].properties));
        ln_node_set_transform(fixture.scene, node, &(ln_transform){.position.z = cases[i].z});
        shoot();
        expect_light(0.1F, 0.2F, cases[i].light);
    }
}

static void billboards_write_depth_and_stencil_in_their_order(void **state) {
    (void)state;
    add_grey_wall();
    add_billboard(flat((ln_color){0, 0.25F, 0, 1}), 1);
    assert_true(script("blend add; depth_write on }\nmaterial wall { blend add"));
    shoot();
    expect_light(0.1F, 0.2F, (ln_vec3){0, 0.25F, 0});
    expect_light(0.8F, 0.2F, grey(0.5F));
    for (int order = 0; order <= 2; order += 2) {
        char text[200];
        snprintf(text, sizeof text,
                 "order %d; color_write none; depth_write off; stencil { pass invert } }\n"
                 "material wall { order 1; stencil { test not_equal }",
                 order);
        assert_true(script(text));
        shoot();
        expect_light(0.1F, 0.2F, grey(order == 0 ? 0.5F : 0));
        expect_light(0.8F, 0.2F, black);
    }
}

// They fill the view, so the compute G-buffer would otherwise blend them in compute.
static void particles_take_the_render_state_and_shader(void **state) {
    (void)state;
    (void)MAKE(emitter, .material = flat((ln_color){0.25F, 0.25F, 0.25F, 1}), .max_particles = 2,
               .rate = 100, .life = {9, 9}, .min_size = {1, 1});
    fixture.draw.moment.time = 1;
    assert_true(script("blend add; color_write g"));
    shoot();
    expect_light(0.1F, 0.2F, (ln_vec3){0, 0.5F, 0});
    add_sun(0, 0.6F);
    assert_true(script("blend add; shader toon.lsp; parameter 0 4"));
    shoot();
    expect_light(0.1F, 0.2F, grey(2 * 0.75F * 0.25F));
}

static void billboards_take_a_shader(void **state) {
    (void)state;
    add_billboard(flat((ln_color){1, 0.5F, 0, 1}), 0);
    for (int writes = 0; writes < 2; writes++) {
        assert_true(script(writes ? "shader shift.lsp; parameter 0 0.5; depth_write on"
                                  : "shader shift.lsp; parameter 0 0.5"));
        shoot();
        ln_vec2 at = pixel_center(56, 24);
        expect_pixel(56, 24, (ln_vec3){at.x, 0.5F + at.y, at.x});
        expect_pixel(24, 24, black);
    }
}

// A black square hides the left half of its source.
static void a_halo_fades_with_a_shader_or_an_order(void **state) {
    (void)state;
    (void)MAKE(billboard, .material = flat((ln_color){0.8F, 0.8F, 0.8F, 1}), .halo = true,
               .size = {2, 2}, .halo_source_size = grey(0.4F));
    add_square(MAKE(material, .shading = LN_SHADING_UNLIT, .base_color = {0, 0, 0, 1}),
               (ln_transform){.position = {-1, 0, 1}});
    add_sun(0, 0.6F);
    const char *const cases[] = {"blend add", "blend add; order 1",
                                 "blend add; shader toon.lsp; parameter 0 4",
                                 "blend add; shader toon.lsp; parameter 0 4; order 1"};
    for (int i = 0; i < 4; i++) {
        assert_true(script(cases[i]));
        fixture.draw.settings.msaa = i == 3 ? 4 : 1;
        shoot();
        expect_encoded(56, 8, 3, encoded(grey(0.5F * 0.8F * (i < 2 ? 1 : 0.75F))));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(lines_have_their_width_and_soft_sides),
        RENDER_TEST(a_large_mesh_keeps_its_last_edges),
        RENDER_TEST(hidden_edges_show_only_in_xray),
        RENDER_TEST(a_line_that_passes_the_eye_stays_whole),
        RENDER_TEST(wires_follow_a_skin),
        RENDER_TEST(render_state_reaches_the_picture),
        RENDER_TEST(a_stencil_masks_what_is_drawn_later),
        RENDER_TEST(a_blended_surface_may_write_depth),
        RENDER_TEST(own_shaders_draw_and_reload),
        RENDER_TEST(billboards_take_the_render_state),
        RENDER_TEST(billboards_write_depth_and_stencil_in_their_order),
        RENDER_TEST(particles_take_the_render_state_and_shader),
        RENDER_TEST(billboards_take_a_shader),
        RENDER_TEST(a_halo_fades_with_a_shader_or_an_order),
        RENDER_TEST(the_compute_gbuffer_numbers_a_very_large_mesh),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
