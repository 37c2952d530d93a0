// A game's own passes: what they read and write at each point, and HDR output.
#include "user_passes.h"

#define TOP_HALF ((rhi_rect){0, 0, SIDE, SIDE / 2})
#define HALF_FLOAT 2e-3F // the tolerance for values below 2

static void use_hooks(const ln_hook *hooks, uint32_t count) {
    fixture.draw.hooks = hooks;
    fixture.draw.hook_count = count;
}

static const picture *take_picture(void) {
    shoot_into(fixture.renderer, &fixture.shots[0]);
    return &fixture.shots[0];
}

// The left half of the view has a wall at z = 0, behind a half-transparent blue pane at z = 1.
// Depth runs from 1 at z = 4 to 0 at z = -4.
static void add_wall_and_pane(void) {
    add_tile(unlit(CLAY), (ln_vec3){-1, 0, 0}, 1);
    add_tile(translucent(BLUE, 0.5F), (ln_vec3){-1, 0, 1}, 1);
    fixture.draw.moment.view.lens = (ln_lens){.ortho_height = 2, .near_plane = 1, .far_plane = 9};
}

static ln_vec3 through_pane(ln_vec3 color) {
    return weighted(color, 0.5F, BLUE, 0.5F);
}

static void each_point_sees_the_colour_so_far(void **state) {
    (void)state;
    add_wall_and_pane();
    fixture.draw.settings.exposure = 0.5F;
    probe probes[] = {{.slot = 0}, {.slot = 1}, {.slot = 2}, {DEPTH, .slot = 3}};
    const ln_hook hooks[] = {
        probe_hook(LN_AFTER_TONEMAP, &probes[2]), probe_hook(LN_AFTER_TRANSLUCENTS, &probes[1]),
        probe_hook(LN_AFTER_OPAQUE, &probes[0]), probe_hook(LN_AFTER_TONEMAP, &probes[3])};
    ln_vec3 exposed = times(through_pane(CLAY), grey(0.5F));
    for (int run = 0; run < 4; run++) {
        // Without the hook after the opaque surfaces, the translucents stay multisampled.
        const ln_hook later[] = {hooks[0], hooks[1], hooks[3]};
        use_hooks(run % 2 ? later : hooks, run % 2 ? COUNT(later) : COUNT(hooks));
        fixture.draw.settings.msaa = run < 2 ? 1 : 4;
        for (int i = 0; use_pipeline(i); i++) {
            expect_color(take_picture(), 16, 16, exposed);
            expect_near(xyz(probed(0, 16, 16)), HALF_FLOAT, CLAY);
            expect_near(xyz(probed(1, 16, 16)), HALF_FLOAT, through_pane(CLAY));
            expect_near(xyz(probed(2, 16, 16)), HALF_FLOAT, encoded(exposed));
            for (uint32_t slot = 0; slot < 3; slot++)
                assert_true(probed(slot, 16, 16).w == 1 && probed(slot, 48, 16).w == 0);
            assert_float_equal(probed(3, 16, 16).x, 0.5F, 1e-5F);
            assert_true(probed(3, 48, 16).x == 0);
        }
    }
}

typedef struct call_log {
    char letter;
    char *calls;
} call_log;

static void log_call(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                     void *user) {
    (void)graph;
    const call_log *log = user;
    char *end = log->calls + strlen(log->calls);
    end[0] = log->letter;
    end[1] = (char)(view && textures ? '0' + view->index : '-');
}

static void hooks_are_called_in_order_for_their_views(void **state) {
    (void)state;
    char calls[32] = "";
    call_log logs[] = {{'e', calls}, {'b', calls}, {'d', calls}, {'c', calls}, {'a', calls}};
    const ln_hook hooks[] = {{LN_AFTER_TONEMAP, log_call, &logs[0], 0},
                             {LN_AFTER_OPAQUE, log_call, &logs[1], 0},
                             {LN_AFTER_TRANSLUCENTS, log_call, &logs[2], 2},
                             {LN_AFTER_OPAQUE, log_call, &logs[3], 1},
                             {LN_BEFORE_VIEWS, log_call, &logs[4], 0}};
    const ln_view_desc views[2] = {0};
    use_hooks(hooks, COUNT(hooks));
    fixture.draw.views = views;
    fixture.draw.view_count = COUNT(views);
    take_picture();
    assert_string_equal(calls, "a-b0c0e0b1d1e1");
}

// Green over the top half, and then everything at half its strength.
static void paint_and_tint(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                           void *user) {
    (void)view;
    if (*(bool *)user) {
        textures->color = ln_graph_create_texture(
            graph, &(ln_target_desc){"replacement", LN_COLOR_FORMAT, SIDE, SIDE, 1});
        ln_graph_add(graph,
                     &(ln_pass){.name = "red", .colors = {textures->color}, .clear = {1, 0, 0, 1}});
    }
    add_paint(graph, textures->color, LN_COLOR_FORMAT, 0, (paint){{0, 1, 0, 1}, 0, TOP_HALF});
    add_tint(graph, textures->color, grey(0.5F));
}

static ln_vec3 shown_after(ln_hook_point point, ln_vec3 written) {
    ln_vec3 halved = times(written, grey(0.5F));
    return point == LN_AFTER_TONEMAP
               ? halved
               : encoded(point == LN_AFTER_OPAQUE ? through_pane(halved) : halved);
}

static void the_colour_can_be_written_or_replaced_at_each_point(void **state) {
    (void)state;
    add_wall_and_pane();
    const ln_vec3 found[] = {[LN_AFTER_OPAQUE] = CLAY,
                             [LN_AFTER_TRANSLUCENTS] = through_pane(CLAY),
                             [LN_AFTER_TONEMAP] = encoded(through_pane(CLAY))};
    for (ln_hook_point point = LN_AFTER_OPAQUE; point <= LN_AFTER_TONEMAP; point++) {
        for (int run = 0; run < 4; run++) {
            bool replaces = run % 2;
            const ln_hook hook = {point, paint_and_tint, &replaces, 0};
            use_hooks(&hook, 1);
            fixture.draw.settings.msaa = run < 2 ? 1 : 4;
            shoot();
            expect_encoded(16, 16, 1.5F, shown_after(point, GREEN));
            expect_encoded(16, 48, 1.5F, shown_after(point, replaces ? RED : found[point]));
        }
    }
}

// A green surface over the top half at z = 2, which is before the pane.
static void paint_depth(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                        void *user) {
    if (*(bool *)user)
        textures->depth = ln_graph_create_texture(
            graph, &(ln_target_desc){"replacement", view->depth_format, SIDE, SIDE, 1});
    add_paint(graph, textures->color, LN_COLOR_FORMAT, textures->depth,
              (paint){{0, 1, 0, 1}, 0.75F, TOP_HALF});
}

static void translucents_test_against_written_depth(void **state) {
    (void)state;
    add_wall_and_pane();
    // Large enough to be blended in compute, where there is a pass for that.
    (void)MAKE(billboard, .node = node_at((ln_vec3){4, 0, 1}, (ln_quat){0}), .size = {8, 8},
               .facing = LN_BILLBOARD_FIXED, .material = translucent(BLUE, 0.5F));
    probe depth = {.texture = DEPTH};
    for (int run = 0; run < 4; run++) {
        bool replaces = run % 2;
        const ln_hook hooks[] = {{LN_AFTER_OPAQUE, paint_depth, &replaces, 0},
                                 probe_hook(LN_AFTER_TRANSLUCENTS, &depth)};
        use_hooks(hooks, COUNT(hooks));
        fixture.draw.settings.msaa = run < 2 ? 1 : 4;
        shoot();
        expect_pixel(16, 16, GREEN);
        expect_pixel(48, 16, GREEN);
        expect_pixel(16, 48, through_pane(CLAY));
        expect_pixel(48, 48, through_pane(BLACK));
        assert_float_equal(probed(0, 16, 16).x, 0.75F, 1e-5F);
        assert_float_equal(probed(0, 16, 48).x, replaces ? 0 : 0.5F, 1e-5F);
    }
}

static void normals_are_in_the_world(void **state) {
    (void)state;
    // In tangent space this is (2, 3, 6) / 7.
    ln_texture bumps = texels(1, (const uint8_t[]){164, 182, 237, 255});
    const float c = cosf(0.5F), s = sinf(0.5F);
    ln_transform place = {{-0.5F, 0.5F, 0}, turned(Y_AXIS, 0.5F), .scale = grey(0.4F)};
    add_square(MAKE(material, .specular = LN_ZERO, .textures = {[LN_TEXTURE_NORMAL] = bumps}),
               place);
    place.position.x = 0.5F;
    add_square(unlit(CLAY), place);
    place = (ln_transform){{0.5F, -0.5F, 0}, turned(Y_AXIS, PI + 0.5F), .scale = grey(0.4F)};
    add_square(MAKE(material, .shading = LN_SHADING_UNLIT, .double_sided = true), place);
    add_tile(translucent(BLUE, 0.5F), (ln_vec3){0, 0, 1}, 1);
    // Upside down, so that view space isn't the world's.
    fixture.draw.moment.view.rotation = turned(Z_AXIS, PI);
    probe normals = {.texture = NORMALS};
    const ln_hook hook = probe_hook(LN_AFTER_TRANSLUCENTS, &normals);
    use_hooks(&hook, 1);
    for (int i = 0; use_pipeline(i); i++) {
        take_picture();
        expect_near(xyz(probed(0, 48, 48)), 0.01F,
                    (ln_vec3){(2 * c + 6 * s) / 7, 3.0F / 7, (6 * c - 2 * s) / 7});
        expect_near(xyz(probed(0, 16, 48)), 0.01F, (ln_vec3){s, 0, c});
        expect_near(xyz(probed(0, 16, 16)), 0.01F, (ln_vec3){s, 0, c});
        expect_near(xyz(probed(0, 48, 16)), 0, BLACK);
        assert_true(probed(0, 48, 48).w == 1 && probed(0, 16, 48).w == 1 &&
                    probed(0, 48, 16).w == 0);
    }
}

static void paint_vectors(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                          void *user) {
    (void)view;
    if (*(bool *)user) {
        textures->normals = ln_graph_create_texture(
            graph, &(ln_target_desc){"replacement", LN_NORMAL_FORMAT, SIDE, SIDE, 1});
        textures->motion = ln_graph_create_texture(
            graph, &(ln_target_desc){"replacement", LN_MOTION_FORMAT, SIDE, SIDE, 1});
    }
    add_paint(graph, textures->normals, LN_NORMAL_FORMAT, 0, (paint){{0, 1, 0, 1}, 0, TOP_HALF});
    add_paint(graph, textures->motion, LN_MOTION_FORMAT, 0,
              (paint){{0.25F, -0.5F, 0, 0}, 0, TOP_HALF});
}

static void later_hooks_see_written_normals_and_motion(void **state) {
    (void)state;
    add_wall_and_pane();
    probe normals = {NORMALS, .slot = 0}, motion = {MOTION, .slot = 1};
    take_picture();
    for (int run = 0; run < 4; run++) {
        bool replaces = run % 2;
        fixture.draw.settings.msaa = run < 2 ? 1 : 4;
        const ln_hook hooks[] = {{LN_AFTER_OPAQUE, paint_vectors, &replaces, 0},
                                 probe_hook(LN_AFTER_TRANSLUCENTS, &normals),
                                 probe_hook(LN_AFTER_TONEMAP, &motion)};
        use_hooks(hooks, COUNT(hooks));
        for (int i = 0; use_pipeline(i); i++) {
            take_picture();
            expect_near(xyz(probed(0, 16, 16)), 0, Y_AXIS);
            expect_near(xyz(probed(0, 16, 48)), 0.01F, replaces ? BLACK : Z_AXIS);
            expect_near(xyz(probed(1, 16, 16)), 0, (ln_vec3){0.25F, -0.5F, 0});
            expect_near(xyz(probed(1, 16, 48)), 1e-5F, BLACK);
        }
    }
}

// With the division by w.
static ln_vec3 transformed(const ln_mat4 *matrix, ln_vec3 p) {
    float rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] =
            dot((ln_vec3){matrix->m[i], matrix->m[4 + i], matrix->m[8 + i]}, p) + matrix->m[12 + i];
    return times((ln_vec3){rows[0], rows[1], rows[2]}, grey(1 / rows[3]));
}

static void the_matrices_take_a_point_to_its_pixel(void **state) {
    (void)state;
    // The eye looks along -X, so -Z is to its right. The point is 2 right, 1 up and 4 ahead.
    const ln_vec3 point = {-1, 3, -1}, seen = {2, 1, -4};
    add_square(unlit(GREEN), (ln_transform){point, turned(Y_AXIS, PI / 2), .scale = grey(0.3F)});
    ln_view_desc view = {.camera = {{3, 2, 2}, turned(Y_AXIS, PI / 2), {PI / 2, .near_plane = 1}},
                         .viewport = {0, 32, 64, 32},
                         .jitter = {0.5F, 0.25F}};
    probe depth = {.texture = DEPTH};
    const ln_hook hook = probe_hook(LN_AFTER_OPAQUE, &depth);
    use_hooks(&hook, 1);
    fixture.draw.views = &view;
    fixture.draw.view_count = 1;
    take_picture();
    view.camera.position.z = 1;
    expect_color(take_picture(), 40, 32 + 12, GREEN);

    const ln_view_info *info = &depth.view;
    const ln_vec3 clip = {0.25F + 0.5F / 32, 0.25F - 0.25F / 16, 0.25F};
    assert_true(info->width == 64 && info->height == 32 && info->jitter.y == 0.25F);
    assert_float_equal(probed(0, 40, 12).x, clip.z, 1e-5F);
    expect_near(transformed(&info->view, point), 1e-5F, seen);
    expect_near(transformed(&info->inverse_view, seen), 1e-5F, point);
    expect_near(transformed(&info->projection, seen), 1e-5F, clip);
    expect_near(transformed(&info->inverse_projection, clip), 1e-5F, seen);
    expect_near(transformed(&info->view_projection, point), 1e-5F, clip);
    expect_near(transformed(&info->previous_view_projection, point), 1e-5F,
                (ln_vec3){0.375F, 0.25F, 0.25F});
}

// An edge on a pixel's border crosses a centre between 0.45 and 0.55 of a pixel.
static void jitter_moves_edges_right_and_down(void **state) {
    (void)state;
    add_tile(unlit(RED), (ln_vec3){-0.25F, 0.25F, 0}, 0.25F);
    add_tile(unlit(BLUE), (ln_vec3){0.5F, -0.5F, 0}, 0.4F);
    (void)MAKE(decal, .node = node_at((ln_vec3){0.5F, -0.5F, 0}, (ln_quat){0}),
               .material = unlit(GREEN), .size = grey(0.5F));
    const ln_view cameras[] = {fixture.draw.moment.view, {{0, 0, 1}, .lens.fov = PI / 2}};
    const ln_vec2 jitters[] = {{0.45F, 0.55F}, {0.55F, -0.45F}, {-0.55F, 0.45F}, {-0.45F, -0.55F}};
    for (uint32_t i = 0; i < 2 * COUNT(jitters); i++) {
        const ln_view_desc view = {.camera = cameras[i % 2], .jitter = jitters[i / 2]};
        fixture.draw.views = &view;
        fixture.draw.view_count = 1;
        shoot();
        int right = (int)lroundf(view.jitter.x), down = (int)lroundf(view.jitter.y);
        expect_pixel(16 + right, 16 + down, RED);
        expect_pixel(15 + right, 16 + down, BLACK);
        expect_pixel(16 + right, 15 + down, BLACK);
        expect_pixel(40 + right, 40 + down, GREEN);
        expect_pixel(39 + right, 40 + down, BLUE);
        expect_pixel(40 + right, 39 + down, BLUE);
    }
}

typedef struct buffer_chain {
    rhi_buffer total;
    ln_resource sum; // so far in this frame
} buffer_chain;

// Each call adds (1, 2, 3, 4), and the last writes the sum back to the imported buffer.
static void add_link(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                     void *user) {
    (void)textures;
    buffer_chain *chain = user;
    const ln_vec4 step = {1, 2, 3, 4};
    ln_resource before = view ? chain->sum : ln_graph_import_buffer(graph, chain->total);
    chain->sum = ln_graph_create_buffer(graph, "sum", sizeof step, 0);
    add_sum(graph, before, ln_graph_upload(graph, "step", RHI_BYTES(step), 0), chain->sum, 1);
}

static void end_chain(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                      void *user) {
    (void)view, (void)textures;
    const buffer_chain *chain = user;
    add_sum(graph, chain->sum, chain->sum, ln_graph_import_buffer(graph, chain->total), 1);
}

static void buffers_pass_from_hook_to_hook_on_any_threads(void **state) {
    (void)state;
    add_wall_and_pane();
    ln_vec4 total = {0};
    buffer_chain chain = {.total = create_storage(RHI_BYTES(total))};
    const ln_hook hooks[] = {{LN_BEFORE_VIEWS, add_link, &chain, 0},
                             {LN_AFTER_OPAQUE, add_link, &chain, 0},
                             {LN_AFTER_TRANSLUCENTS, add_link, &chain, 0},
                             {LN_AFTER_TONEMAP, end_chain, &chain, 0}};
    use_hooks(hooks, COUNT(hooks));
    fixture.draw.target = create_target(RHI_FORMAT_RGBA8_UNORM, RHI_TEXTURE_STORAGE);
    float wanted = 0;
    for (uint32_t threads = 1; threads <= 4; threads += 3) {
        fixture.draw.settings.thread_count = threads;
        for (int i = 0; use_pipeline(i); i++) {
            draw_frame(); // with no wait, so that frames overlap
            fixture.draw.before = RHI_STATE_COLOR_TARGET;
            wanted = 2 * (wanted + 3);
        }
    }
    OK(rhi_buffer_read(fixture.device, chain.total, 0, &total, sizeof total));
    expect_near(xyz(total), 0, (ln_vec3){wanted, 2 * wanted, 3 * wanted});
    rhi_buffer_destroy(fixture.device, chain.total);
    rhi_texture_destroy(fixture.device, fixture.draw.target);
}

static void count_recording(ln_recorder *recorder, const void *data) {
    (void)recorder;
    ++**(int *const *)data;
}

// counts[0] is of two passes that lead nowhere, and counts[1] of one that writes nothing.
static void add_idle_passes(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                            void *user) {
    (void)view;
    int *unread = user, *kept = unread + 1;
    ln_resource texture =
        ln_graph_create_texture(graph, &(ln_target_desc){"unread", LN_COLOR_FORMAT, 8, 8, 1});
    ln_graph_add(graph,
                 &(ln_pass){"first", count_recording, RHI_BYTES(unread),
                            .reads = {textures->normals, textures->motion}, .colors = {texture}});
    ln_graph_add(graph, &(ln_pass){"second", count_recording, RHI_BYTES(unread), .reads = {texture},
                                   .writes = {ln_graph_create_buffer(graph, "unread", 16, 0)}});
    ln_graph_add(graph, &(ln_pass){"third", count_recording, .data = RHI_BYTES(kept)});
}

static void unread_passes_and_their_inputs_are_dropped(void **state) {
    (void)state;
    add_wall_and_pane();
    for (int i = 0; use_pipeline(i); i++) {
        int counts[2] = {0};
        const ln_hook hook = {LN_AFTER_TRANSLUCENTS, add_idle_passes, counts, 0};
        use_hooks(NULL, 0);
        take_picture();
        uint32_t draw_calls = ln_renderer_stats(fixture.renderer).draw_calls;
        use_hooks(&hook, 1);
        expect_color(take_picture(), 16, 16, through_pane(CLAY));
        assert_true(counts[0] == 0 && counts[1] == 1);
        assert_int_equal(ln_renderer_stats(fixture.renderer).draw_calls, draw_calls);
    }
}

static void hdr_output_is_not_clamped(void **state) {
    (void)state;
    static ln_vec4 pixels[SIDE][SIDE];
    const ln_vec3 light = {40, 4, 0.25F}, exposed = {20, 2, 0.125F};
    // Its left edge is nearly upright, through the middle of the picture.
    add_square(unlit(light), (ln_transform){{2, 0.2F, 0}, turned(Z_AXIS, 0.1F), .scale = grey(2)});
    fixture.draw.target = create_target(RHI_FORMAT_RGBA32_FLOAT, 0);
    fixture.draw.settings.tonemap = LN_TONEMAP_HDR;
    fixture.draw.settings.exposure = 0.5F;
    fixture.draw.settings.no_bloom = false;
    for (int run = 0; run < 3; run++) {
        bool smooths = run == 1, blooms = run == 2;
        fixture.draw.settings.msaa = smooths ? 4 : 1;
        fixture.draw.settings.bloom = blooms ? 0.2F : 0;
        for (int i = 0; use_pipeline(i); i++) {
            draw_frame();
            fixture.draw.before = RHI_STATE_COLOR_TARGET;
            read_texture(fixture.draw.target, fixture.draw.before, pixels, sizeof pixels);
            float mean = 0;
            int partial = 0;
            for (int at = 0; at < SIDE * SIDE; at++) {
                float red = pixels[at / SIDE][at % SIDE].x;
                mean += red / (SIDE * SIDE);
                partial += red > 2 && red < 18;
            }
            // Anti-aliasing and bloom move light about, and lose none.
            assert_float_equal(mean, exposed.x / 2, blooms ? 0.3F : 0.1F);
            if (blooms) {
                assert_true(pixels[32][29].x > 0.2F && pixels[32][60].x > 0.8F * exposed.x);
                continue;
            }
            expect_near(xyz(pixels[32][60]), 0.02F, exposed);
            expect_near(xyz(pixels[32][4]), 0, BLACK);
            assert_true(smooths ? partial > SIDE / 4 : partial == 0);
        }
    }
    rhi_texture_destroy(fixture.device, fixture.draw.target);
}

int run_hook_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(each_point_sees_the_colour_so_far),
        RENDER_TEST(hooks_are_called_in_order_for_their_views),
        RENDER_TEST(the_colour_can_be_written_or_replaced_at_each_point),
        RENDER_TEST(translucents_test_against_written_depth),
        RENDER_TEST(normals_are_in_the_world),
        RENDER_TEST(later_hooks_see_written_normals_and_motion),
        RENDER_TEST(the_matrices_take_a_point_to_its_pixel),
        RENDER_TEST(jitter_moves_edges_right_and_down),
        RENDER_TEST(buffers_pass_from_hook_to_hook_on_any_threads),
        RENDER_TEST(unread_passes_and_their_inputs_are_dropped),
        RENDER_TEST(hdr_output_is_not_clamped),
    };
    return cmocka_run_group_tests_name("hooks", tests, NULL, NULL);
}
