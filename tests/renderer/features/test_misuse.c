// Mistakes in a game's passes and resources. A failed draw drops the renderer's pipelines, so these
// run on the null backend, where compiling them again is free.
#include "support.h"

#include "add.glsl.h"

typedef enum mistake {
    UNKNOWN_RESOURCE,
    READ_AND_WRITTEN,
    READ_BEFORE_WRITTEN,
    BUFFER_READ_BEFORE_WRITTEN,
    BUFFER_AS_ATTACHMENT,
    GAP_IN_COLORS,
    SIZES_DIFFER,
    DEPTH_AS_COLOR,
    COLOR_AS_DEPTH,
    COLOR_TWICE,
    RESOLVE_OF_ONE_SAMPLE,
    DEPTH_AS_STORAGE,
    IMPORT_LACKS_USAGE,
    DATA_IS_NULL,
    BINDS_UNLISTED,
    BINDS_NULL_SHADER,
    BINDS_TOO_FEW,
    // The graph can't tie these to a pass.
    BAD_COMMAND,
    EMPTY_TEXTURE,
    COMPRESSED_TEXTURE,
    UPLOAD_IS_NULL,
    IMPORT_IS_NULL,
    WRONG_REPLACEMENT,
    MISTAKE_COUNT
} mistake;

static const char *const names[MISTAKE_COUNT] = {
    [BAD_COMMAND] = "the frame",           [EMPTY_TEXTURE] = "'odd one'",
    [COMPRESSED_TEXTURE] = "'odd one'",    [UPLOAD_IS_NULL] = "'odd one'",
    [IMPORT_IS_NULL] = "imported texture", [WRONG_REPLACEMENT] = "hook 0"};

static struct {
    rhi_device *device;
    ln_renderer *renderer;
    rhi_shader shader;
    rhi_texture sampled;
    mistake mistake;
} null;

static void ignore(void *user, const rhi_message *message) {
    (void)user, (void)message;
}

static void open_null_device(bool validate) {
    rhi_device_desc desc = {.backend = "null", .validate = validate, .messages.receive = ignore};
    OK(rhi_device_create(&desc, &null.device));
    null.renderer = ln_renderer_create(
        &(ln_renderer_desc){.device = null.device, .scene = fixture.scene}, NULL);
    OK(rhi_shader_create(null.device, &(rhi_shader_desc){"add", RHI_BYTES(add_package)},
                         &null.shader));
    OK(rhi_texture_create(null.device, &(rhi_texture_desc){.width = SIDE, .height = SIDE},
                          &null.sampled));
}

static void close_null_device(void) {
    ln_renderer_destroy(null.renderer);
    rhi_device_destroy(null.device);
}

static bool draws(void) {
    return ln_renderer_draw_to_memory(null.renderer, &fixture.draw, SIDE, SIDE,
                                      fixture.shots[0].pixels[0][0], &fixture.error);
}

// Returns whether the draw failed with those words. Checks that a plain draw then works.
static bool is_refused_with(const char *words) {
    fixture.error = (ln_error){0};
    bool refused = !draws() && strstr(fixture.error.message, words);
    if (!refused)
        print_error("\"%s\" lacks \"%s\"\n", fixture.error.message, words);
    ln_draw_desc wrong = fixture.draw;
    fixture.draw = (ln_draw_desc){.moment = wrong.moment, .settings = wrong.settings};
    assert_true(draws());
    assert_int_equal(ln_renderer_stats(null.renderer).visible_instances, 1);
    fixture.draw = wrong;
    return refused;
}

static void record_mistake(ln_recorder *recorder, const void *data) {
    if (null.mistake == BINDS_UNLISTED)
        ln_sampled(recorder, *(const ln_resource *)data, RHI_FILTER_LINEAR);
    if (null.mistake == BINDS_NULL_SHADER || null.mistake == BINDS_TOO_FEW)
        ln_bind_group(recorder, null.mistake == BINDS_TOO_FEW ? null.shader : (rhi_shader){0}, 0,
                      NULL, 0);
    if (null.mistake == BAD_COMMAND)
        rhi_cmd_set_pipeline(ln_recorder_list(recorder), (rhi_pipeline){0});
}

static ln_resource odd_texture(ln_graph *graph, rhi_format format, uint32_t side) {
    return ln_graph_create_texture(graph, &(ln_target_desc){"odd one", format, side, side, 1});
}

static void make_mistake(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                         void *user) {
    (void)view, (void)user;
    ln_pass pass = {"culprit", record_mistake, RHI_BYTES(textures->depth),
                    .colors = {textures->color}};
    ln_resource buffer = ln_graph_create_buffer(graph, "spare", 16, 0);
    switch (null.mistake) {
    case UNKNOWN_RESOURCE: pass.reads[0] = 9999; break;
    case READ_AND_WRITTEN: pass.reads[0] = textures->color; break;
    case READ_BEFORE_WRITTEN: pass.reads[0] = odd_texture(graph, LN_COLOR_FORMAT, 8); break;
    case BUFFER_READ_BEFORE_WRITTEN: pass.reads[0] = buffer; break;
    case BUFFER_AS_ATTACHMENT: pass.colors[1] = buffer; break;
    case GAP_IN_COLORS: pass.colors[2] = textures->normals; break;
    case SIZES_DIFFER: pass.colors[1] = odd_texture(graph, LN_COLOR_FORMAT, 8); break;
    case DEPTH_AS_COLOR: pass.colors[1] = textures->depth; break;
    case COLOR_AS_DEPTH: pass.depth = textures->normals; break;
    case COLOR_TWICE: pass.colors[1] = textures->color; break;
    case RESOLVE_OF_ONE_SAMPLE: pass.resolve = textures->normals; break;
    case DEPTH_AS_STORAGE: pass.writes[0] = textures->depth; break;
    case IMPORT_LACKS_USAGE:
        pass.colors[1] = ln_graph_import_texture(graph, null.sampled, 0, 0);
        break;
    case DATA_IS_NULL: pass.data.data = NULL; break;
    case EMPTY_TEXTURE: odd_texture(graph, LN_COLOR_FORMAT, 0); break;
    case COMPRESSED_TEXTURE: pass.colors[1] = odd_texture(graph, RHI_FORMAT_BC1_UNORM, SIDE); break;
    case UPLOAD_IS_NULL: ln_graph_upload(graph, "odd one", (rhi_bytes){NULL, 16}, 0); break;
    case IMPORT_IS_NULL: ln_graph_import_texture(graph, (rhi_texture){0}, 0, 0); break;
    case WRONG_REPLACEMENT: textures->color = textures->motion; break;
    default: break;
    }
    ln_graph_add(graph, &pass);
}

static void a_mistake_names_its_pass_and_the_next_draw_works(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    int missed = 0;
    for (int run = 0; run < 4; run++) {
        open_null_device(run % 2);
        const ln_hook hook = {.point = run < 2 ? LN_AFTER_OPAQUE : LN_AFTER_TONEMAP, make_mistake};
        fixture.draw.settings.thread_count = run < 2 ? 4 : 1;
        fixture.draw.hooks = &hook;
        fixture.draw.hook_count = 1;
        for (null.mistake = 0; null.mistake < MISTAKE_COUNT; null.mistake++) {
            if (!is_refused_with(names[null.mistake] ? names[null.mistake] : "pass 'culprit'")) {
                print_error("in run %d of mistake %d\n", run, null.mistake);
                missed++;
            }
        }
        close_null_device();
    }
    assert_int_equal(missed, 0);
}

static void wrong_external_vertices_are_an_error(void **state) {
    (void)state;
    ln_mesh_desc square = square_desc();
    square.name = "cloth";
    ln_mesh mesh = ln_mesh_create(fixture.scene, &square, NULL);
    (void)MAKE(instance, .mesh = mesh, .material = unlit(CLAY));
    for (int validate = 0; validate < 2; validate++) {
        open_null_device(validate);
        ln_external_vertices external = {mesh, .vertex_count = 4, .bounds = {grey(-1), grey(1)}};
        rhi_buffer_desc desc = {.size = 4 * sizeof(ln_vertex) - 4, .usage = RHI_BUFFER_STORAGE};
        OK(rhi_buffer_create(null.device, &desc, &external.buffer));
        fixture.draw.vertices = &external;
        fixture.draw.vertices_count = 1;
        assert_true(is_refused_with("mesh 'cloth'"));
        rhi_buffer_destroy(null.device, external.buffer);
        assert_true(is_refused_with("mesh 'cloth'"));
        external.vertex_count = 3;
        assert_true(is_refused_with("mesh 'cloth' has 4"));
        close_null_device();
    }
}

static void wrong_views_and_picks_are_an_error(void **state) {
    (void)state;
    add_wall(unlit(CLAY));
    open_null_device(false);
    const ln_render_settings hdr = {.tonemap = LN_TONEMAP_HDR};
    const ln_view_desc wrong[] = {{.viewport = {60, 0, 8, 8}}, {.viewport = {UINT32_MAX, 0, 8, 8}},
                                  {.viewport = {4, 4, 0, 8}},  {.jitter = {NAN, 0}},
                                  {.settings = &hdr},          {.target = null.sampled}};
    ln_view_desc views[LN_MAX_VIEWS + 1] = {0};
    fixture.draw.views = views;
    fixture.draw.view_count = COUNT(views);
    assert_true(is_refused_with("33 views"));
    fixture.draw.view_count = 2;
    for (uint32_t i = 0; i < COUNT(wrong); i++) {
        views[1] = wrong[i];
        assert_true(is_refused_with("views[1]"));
    }
    views[0] = views[1] = (ln_view_desc){.skip = true};
    assert_true(is_refused_with("every view is skipped"));
    fixture.draw.view_count = 0;
    fixture.draw.picks = &(ln_pick){.x = SIDE};
    fixture.draw.pick_count = 1;
    assert_true(is_refused_with("picks[0]"));
    close_null_device();
}

int run_misuse_tests(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(a_mistake_names_its_pass_and_the_next_draw_works),
        RENDER_TEST(wrong_external_vertices_are_an_error),
        RENDER_TEST(wrong_views_and_picks_are_an_error),
    };
    return cmocka_run_group_tests_name("misuse", tests, NULL, NULL);
}
