// Motion vectors. With the wide camera, a metre in the plane z = 0 is a quarter of the picture.
#include "user_passes.h"

static void watch_motion(void) {
    static probe motion = {.texture = MOTION};
    static ln_hook hook;
    hook = probe_hook(LN_AFTER_TRANSLUCENTS, &motion);
    fixture.draw.hooks = &hook;
    fixture.draw.hook_count = 1;
    use_wide_camera();
}

static void next_frame(void) {
    shoot_into(fixture.renderer, &fixture.shots[0]);
}

#define expect_motion(view, column, row, u, v) \
    expect_near(xyz(probed(view, column, row)), 5e-4F, (ln_vec3){u, v, 0})

static void a_moving_camera_moves_near_things_most_and_the_sky_not_at_all(void **state) {
    (void)state;
    add_tile(unlit(CLAY), (ln_vec3){-1, 0, 0}, 0.8F);
    add_tile(unlit(CLAY), (ln_vec3){2, 0, -2}, 1.6F);
    watch_motion();
    for (int i = 0; use_pipeline(i); i++) {
        fixture.draw.moment.view.position = (ln_vec3){-0.4F, -0.2F, 2};
        next_frame();
        fixture.draw.moment.view.position = (ln_vec3){0, 0, 2};
        next_frame();
        expect_motion(0, 16, 32, 0.1F, -0.05F);
        expect_motion(0, 48, 32, 0.05F, -0.025F);
        expect_motion(0, 32, 2, 0, 0);
        next_frame();
        expect_motion(0, 16, 32, 0, 0);
    }
}

static void a_turning_camera_moves_the_sky_too(void **state) {
    (void)state;
    add_tile(unlit(CLAY), (ln_vec3){-1, 0, 0}, 0.8F);
    watch_motion();
    for (int i = 0; use_pipeline(i); i++) {
        fixture.draw.moment.view.rotation = turned(Y_AXIS, 0.2F);
        next_frame();
        fixture.draw.moment.view.rotation = (ln_quat){0};
        next_frame();
        for (int column = 16; column <= 48; column += 32) {
            ln_vec2 now = pixel_center(column, 24);
            float angle = atanf(now.x);
            ln_vec2 was = {tanf(angle + 0.2F), now.y * cosf(angle) / cosf(angle + 0.2F)};
            expect_motion(0, column, 24, (was.x - now.x) / 2, (now.y - was.y) / 2);
        }
    }
}

static void a_moved_node_has_motion_in_each_view_without_the_jitter(void **state) {
    (void)state;
    ln_mesh mesh = square_mesh();
    ln_material material = unlit(CLAY);
    ln_node moved = node_at(BLACK, (ln_quat){0});
    (void)MAKE(instance, .node = moved, .mesh = mesh, .material = material);
    (void)MAKE(instance, .node = MAKE(node, .transform = {{0, 0, -2}, .scale = grey(9)}),
               .mesh = mesh, .material = material);
    watch_motion();
    ln_view_desc views[] = {{.camera = fixture.draw.moment.view, .viewport = {0, 0, 32, 32}},
                            {.camera.lens.ortho_height = 8, .viewport = {32, 0, 32, 32}}};
    fixture.draw.views = views;
    fixture.draw.view_count = COUNT(views);
    for (int run = 0; run < 4; run++) {
        use_pipeline(run % 3);
        fixture.draw.settings.msaa = run == 3 ? 4 : 1;
        move_node(moved, (ln_vec3){-0.4F, 0.2F, 0});
        views[0].jitter = views[1].jitter = (ln_vec2){0.5F, -0.25F};
        views[1].camera.position = (ln_vec3){0, -1, 2};
        next_frame();
        move_node(moved, BLACK);
        views[0].jitter = views[1].jitter = (ln_vec2){-0.5F, 0.75F};
        views[1].camera.position.y = 0;
        next_frame();
        expect_motion(0, 16, 16, -0.1F, -0.05F);
        expect_motion(0, 2, 2, 0, 0);
        expect_motion(1, 16, 16, -0.05F, -0.15F);
        expect_motion(1, 2, 2, 0, -0.125F);
        next_frame();
        expect_motion(0, 16, 16, 0, 0);
    }
}

// Only the top edge moves, so a point's motion grows with its height.
static void skinned_vertices_have_their_own_motion(void **state) {
    (void)state;
    ln_mesh_desc square = square_desc();
    const ln_vertex_joints foot = {{0}, {1}}, top = {{1}, {1}}, weights[] = {foot, foot, top, top};
    square.joints = weights;
    const ln_node joints[] = {node_at(BLACK, (ln_quat){0}), node_at(BLACK, (ln_quat){0})};
    (void)MAKE(instance, .mesh = ln_mesh_create(fixture.scene, &square, NULL),
               .material = unlit(CLAY), .skin = MAKE(skin, .joints = joints, .joint_count = 2));
    watch_motion();
    for (int i = 0; use_pipeline(i); i++) {
        move_node(joints[1], (ln_vec3){0.8F, 0, 0});
        next_frame();
        move_node(joints[1], BLACK);
        next_frame();
        for (int row = 18; row < 48; row += 13)
            expect_motion(0, 32, row, 0.2F * (pixel_center(32, row).y + 0.5F), 0);
        next_frame();
        expect_motion(0, 32, 18, 0, 0);
    }
}

static void external_vertices_have_their_own_motion(void **state) {
    (void)state;
    ln_mesh mesh = square_mesh();
    (void)MAKE(instance, .mesh = mesh, .material = unlit(CLAY));
    rhi_buffer buffers[2];
    for (int raised = 0; raised < 2; raised++) {
        ln_vertex vertices[4];
        for (int i = 0; i < 4; i++) {
            ln_vec3 p = ln_mesh_get(fixture.scene, mesh)->positions[i];
            vertices[i] =
                (ln_vertex){{p.x, p.y + 0.4F * (float)raised, 0, 0}, {0, 0, 1, 0}, {1, 0, 0, 1}};
        }
        buffers[raised] = create_storage(RHI_BYTES(vertices));
    }
    ln_external_vertices external = {mesh, .vertex_count = 4, .bounds = {grey(-2), grey(2)}};
    fixture.draw.vertices = &external;
    fixture.draw.vertices_count = 1;
    watch_motion();
    for (int i = 0; use_pipeline(i); i++) {
        for (int raised = 0; raised < 2; raised++) {
            external.buffer = buffers[raised];
            next_frame();
        }
        expect_motion(0, 32, 32, 0, 0.1F);
        next_frame();
        expect_motion(0, 32, 32, 0, 0);
    }
    rhi_buffer_destroy(fixture.device, buffers[0]);
    rhi_buffer_destroy(fixture.device, buffers[1]);
}

static void set_hidden(ln_instance instance, bool hidden) {
    ln_instance_desc desc = *ln_instance_get(fixture.scene, instance);
    desc.hidden = hidden;
    assert_true(ln_instance_set(fixture.scene, instance, &desc, NULL));
}

static void what_was_not_there_has_only_the_cameras_motion(void **state) {
    (void)state;
    ln_material material = unlit(CLAY);
    watch_motion();
    for (int i = 0; use_pipeline(i); i++) {
        ln_instance old = add_tile(material, (ln_vec3){-1, 1, 0}, 0.5F);
        ln_instance shown = add_tile(material, (ln_vec3){1, 1, 0}, 0.5F);
        next_frame();
        set_hidden(shown, true);
        fixture.draw.moment.view.position.x = -0.4F;
        next_frame();
        // The first new instance takes over the old one's slot.
        ln_instance_destroy(fixture.scene, old);
        ln_instance first = add_tile(material, (ln_vec3){-1, -1, 0}, 0.5F);
        ln_instance second = add_tile(material, BLACK, 0.4F);
        move_node(node_of(shown), (ln_vec3){1, -1, 0});
        set_hidden(shown, false);
        fixture.draw.moment.view.position.x = 0;
        next_frame();
        expect_motion(0, 16, 48, 0.1F, 0);
        expect_motion(0, 32, 32, 0.1F, 0);
        expect_motion(0, 48, 48, 0.1F, 0);
        ln_instance_destroy(fixture.scene, first);
        ln_instance_destroy(fixture.scene, second);
        ln_instance_destroy(fixture.scene, shown);
    }
}

static void objects_are_still_after_a_draw_without_motion_vectors(void **state) {
    (void)state;
    ln_node node = add_wall(unlit(CLAY));
    watch_motion();
    next_frame();
    move_node(node, (ln_vec3){0.2F, 0, 0});
    fixture.draw.hook_count = 0;
    fixture.draw.moment.view.position.y = 0.4F;
    next_frame();
    move_node(node, (ln_vec3){0.4F, 0, 0});
    watch_motion();
    next_frame();
    expect_motion(0, 32, 32, 0, 0.1F);
}

int run_motion_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(a_moving_camera_moves_near_things_most_and_the_sky_not_at_all),
        RENDER_TEST(a_turning_camera_moves_the_sky_too),
        RENDER_TEST(a_moved_node_has_motion_in_each_view_without_the_jitter),
        RENDER_TEST(skinned_vertices_have_their_own_motion),
        RENDER_TEST(external_vertices_have_their_own_motion),
        RENDER_TEST(what_was_not_there_has_only_the_cameras_motion),
        RENDER_TEST(objects_are_still_after_a_draw_without_motion_vectors),
    };
    return cmocka_run_group_tests_name("motion", tests, NULL, NULL);
}
