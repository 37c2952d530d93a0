// The renderer's use of the heap, on the null backend. The linker sends every allocation of ours
// here.
#include "fixture.h"
#include "showcase.h"

static struct {
    _Atomic long count, failing; // the allocation with that number fails
    _Atomic size_t bytes;
} heap;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

static bool grants(size_t size) {
    heap.bytes += size;
    return ++heap.count != heap.failing;
}

void *__wrap_malloc(size_t size) {
    return grants(size) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return grants(count * size) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *memory, size_t size) {
    return grants(size) ? __real_realloc(memory, size) : NULL;
}

static void ignore(void *user, const rhi_message *message) {
    (void)user;
    (void)message;
}

// Without validation, which allocates.
static ln_renderer_desc open_device(void) {
    ln_renderer_desc desc = {.scene = fixture.scene};
    rhi_device_desc device = {.backend = "null", .messages.receive = ignore};
    assert_int_equal(rhi_device_create(&device, &desc.device), RHI_OK);
    rhi_texture_desc target = {.width = SIDE, .height = SIDE, .usage = RHI_TEXTURE_TARGET};
    assert_int_equal(rhi_texture_create(desc.device, &target, &fixture.draw.target), RHI_OK);
    return desc;
}

static void a_steady_frame_allocates_nothing(void **state) {
    (void)state;
    build_showcase();
    add_wall(MAKE(material, .blend = LN_BLEND_ALPHA));
    ln_renderer_desc desc = open_device();
    ln_renderer *renderer = ln_renderer_create(&desc, NULL);
    fixture.draw.settings =
        (ln_render_settings){.bloom = 0.05F, .time_passes = true, .thread_count = 2};
    for (; fixture.draw.settings.pipeline <= LN_PIPELINE_DEFERRED;
         fixture.draw.settings.pipeline++) {
        for (int frame = 0; frame < 60; frame++) {
            heap.count = frame == 10 ? 0 : heap.count;
            fixture.draw.moment.time += 0.03;
            fixture.draw.moment.view.position.x += 0.002F;
            assert_true(ln_renderer_draw(renderer, &fixture.draw, NULL));
            assert_true(frame > 0 || heap.count > 0 ||
                        fixture.draw.settings.pipeline == LN_PIPELINE_DEFERRED);
        }
        assert_true(ln_renderer_stats(renderer).shadow_maps_drawn > 0);
        assert_int_equal(heap.count, 0);
    }
    ln_renderer_destroy(renderer);
    rhi_device_destroy(desc.device);
}

// Its passes only touch their resources.
static void add_user_passes(ln_graph *graph, const ln_view_info *view, ln_view_textures *textures,
                            void *user) {
    (void)user;
    ln_resource uniforms = ln_graph_upload(graph, "view", RHI_BYTES(*view), RHI_BUFFER_UNIFORM);
    ln_resource buffer = ln_graph_create_buffer(graph, "scratch", 256, 0);
    ln_resource color = ln_graph_create_texture(
        graph, &(ln_target_desc){"result", LN_COLOR_FORMAT, view->width, view->height, 1});
    ln_graph_add(graph, &(ln_pass){.name = "first", .reads = {uniforms}, .writes = {buffer}});
    ln_graph_add(graph,
                 &(ln_pass){.name = "second",
                            .reads = {buffer, textures->color, textures->normals, textures->motion},
                            .colors = {color}});
    textures->color = color;
}

// The showcase in two views, with a hook, a decal and a mirror. Returns the mirror's node.
static ln_node build_game_frame(ln_view_desc views[2]) {
    static const ln_hook hook = {.point = LN_AFTER_TRANSLUCENTS, .add_passes = add_user_passes};
    build_showcase();
    (void)MAKE(decal, .material = MAKE(material, .blend = LN_BLEND_ALPHA));
    for (uint32_t i = 0; i < 2; i++)
        views[i] = (ln_view_desc){fixture.draw.moment.view, .viewport = {0, 32 * i, SIDE, 32}};
    fixture.draw.views = views;
    fixture.draw.view_count = 2;
    fixture.draw.hooks = &hook;
    fixture.draw.hook_count = 1;
    return add_wall(MAKE(material, .mirror = 1, .metallic = 1, .roughness = 0.1F));
}

static void nor_does_one_with_views_hooks_decals_and_a_passing_mirror(void **state) {
    (void)state;
    ln_view_desc views[2];
    ln_node mirror = build_game_frame(views);
    ln_renderer_desc desc = open_device();
    ln_renderer *renderer = ln_renderer_create(&desc, NULL);
    fixture.draw.settings = (ln_render_settings){.bloom = 0.05F, .thread_count = 2};
    for (; fixture.draw.settings.pipeline <= LN_PIPELINE_DEFERRED;
         fixture.draw.settings.pipeline++) {
        uint32_t draw_calls[2];
        for (int frame = 0; frame < 120; frame++) {
            int away = frame / 12 % 2;
            heap.count = frame == 48 ? 0 : heap.count;
            ln_node_set_transform(fixture.scene, mirror,
                                  &(ln_transform){.position.z = away ? 5 : 0});
            fixture.draw.moment.time += 0.03;
            assert_true(ln_renderer_draw(renderer, &fixture.draw, NULL));
            draw_calls[away] = ln_renderer_stats(renderer).draw_calls;
        }
        assert_true(draw_calls[0] > draw_calls[1] + 10);
        assert_int_equal(heap.count, 0);
    }
    ln_renderer_destroy(renderer);
    rhi_device_destroy(desc.device);
}

static size_t bytes_for_instances(int count) {
    reset_fixture(NULL);
    ln_mesh mesh = sphere_mesh();
    for (int i = 0; i < count; i++)
        (void)MAKE(instance, .mesh = mesh);
    ln_renderer_desc desc = open_device();
    heap.bytes = 0;
    ln_renderer *renderer = ln_renderer_create(&desc, NULL);
    assert_true(ln_renderer_draw(renderer, &fixture.draw, NULL));
    ln_renderer_destroy(renderer);
    rhi_device_destroy(desc.device);
    return heap.bytes;
}

static void memory_grows_in_proportion(void **state) {
    (void)state;
    size_t few = bytes_for_instances(10000);
    assert_in_range(bytes_for_instances(100000), few + 1, 10 * few);
}

static void fail_each_allocation(uint32_t thread_count, uint32_t visible_instances) {
    assert_true(ln_scene_evaluate(fixture.scene, &fixture.draw.moment, NULL));
    ln_renderer_desc desc = open_device();
    fixture.draw.settings = (ln_render_settings){.bloom = 0.05F, .thread_count = thread_count};
    long failures = 0;
    for (long failing = 1;; failing++) {
        ln_renderer *renderer = ln_renderer_create(&desc, NULL);
        heap.count = 0;
        heap.failing = failing;
        bool drawn = ln_renderer_draw(renderer, &fixture.draw, &fixture.error);
        bool reached = heap.count >= failing;
        heap.failing = 0;
        assert_true(drawn || fixture.error.code == LN_ERROR_OUT_OF_MEMORY);
        failures += !drawn;
        assert_true(ln_renderer_draw(renderer, &fixture.draw, NULL));
        assert_int_equal(ln_renderer_stats(renderer).visible_instances, visible_instances);
        ln_renderer_destroy(renderer);
        if (!reached)
            break;
    }
    assert_true(failures > 20);
    rhi_device_destroy(desc.device);
}

static void any_failed_allocation_is_reported_and_survived(void **state) {
    (void)state;
    build_showcase();
    fail_each_allocation(1, 8);
}

static void so_is_one_on_a_recording_thread(void **state) {
    (void)state;
    build_showcase();
    fail_each_allocation(4, 8);
}

static void so_is_one_with_views_hooks_decals_and_a_mirror(void **state) {
    (void)state;
    ln_view_desc views[2];
    build_game_frame(views);
    fail_each_allocation(4, 2 * 9);
}

static void expect_refusal(const char *words) {
    picture shot;
    assert_false(ln_renderer_draw_to_memory(fixture.renderer, &fixture.draw, SIDE, SIDE,
                                            shot.pixels[0][0], &fixture.error));
    assert_int_equal(fixture.error.code, LN_ERROR_UNSUPPORTED);
    assert_non_null(strstr(fixture.error.message, words));
}

static void a_mesh_too_large_to_deform_is_named(void **state) {
    (void)state;
    enum {
        VERTICES = UINT32_MAX / (48 * 1024) + 1 // past any device's range
    };
    static const ln_vec3 positions[VERTICES];
    static const ln_morph_target targets[1024];
    (void)MAKE(instance, .node = MAKE(node, .morph_weights = (float[]){1}, .morph_weight_count = 1),
               .mesh = MAKE(mesh, .name = "face", .topology = LN_TOPOLOGY_POINTS,
                            .vertex_count = VERTICES, .positions = positions,
                            .morph_targets = targets, .morph_target_count = 1024));
    expect_refusal("mesh 'face'");
}

static void too_many_shadows_or_particles_are_an_error(void **state) {
    (void)state;
    for (int i = 0; i < 11000; i++)
        (void)MAKE(light, .cast_shadows = true);
    expect_refusal("need 66000 shadow maps");
    reset_fixture(NULL);
    for (int i = 0; i < 84; i++)
        (void)MAKE(emitter, .max_particles = 100000, .rate = 1e6F, .warm_up = 0.5F);
    expect_refusal("more than 8388608 particles");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RENDER_TEST(a_steady_frame_allocates_nothing),
        RENDER_TEST(nor_does_one_with_views_hooks_decals_and_a_passing_mirror),
        RENDER_TEST(any_failed_allocation_is_reported_and_survived),
        RENDER_TEST(so_is_one_on_a_recording_thread),
        RENDER_TEST(so_is_one_with_views_hooks_decals_and_a_mirror),
        RENDER_TEST(memory_grows_in_proportion),
        RENDER_TEST(a_mesh_too_large_to_deform_is_named),
        RENDER_TEST(too_many_shadows_or_particles_are_an_error),
    };
    return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
