/* Loading, saving and drawing. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <lantern/font.h>
#include <lantern/renderer.h>
#include <lantern/save.h>

#include "fragile.h"
#include "game_frame.h"
#include "sweep.h"

enum {
    SIDE = 32
};

static struct {
    ln_error error;
    ln_scene *scene;
    ln_load_report *report;
    ln_script_report *script;
    bool has_tried_loading;

    rhi_device *device;
    rhi_texture target, sprite_texture;
    ln_renderer *renderer;
    ln_sprite_batch *batch;
    ln_font *font;
    uint64_t drawn; /* a hash of what each frame gave */
} world;

static struct {
    const char *path;
    ln_scene *scene;
    ln_view view;
} shown;

/* Thousands of trials save a scene, and need not wait for the disk. */
int fsync(int file) {
    (void)file;
    return 0;
}

static rhi_result result_of(bool succeeded) {
    return sweep_result(succeeded, &world.error);
}

static rhi_result create_scene(void) {
    return result_of((world.scene = ln_scene_create(&world.error)) != NULL);
}

static uint64_t hash_counts(void) {
    ln_scene_counts counts = ln_scene_count(world.scene);
    const uint64_t values[] = {counts.triangles,
                               counts.images,
                               counts.materials,
                               counts.meshes,
                               counts.nodes,
                               counts.instances,
                               counts.lights,
                               counts.clips,
                               counts.emitters,
                               world.report->warning_count,
                               world.report->missing_count};
    return sweep_hash(0, values, sizeof values);
}

static rhi_result load_once(void) {
    ln_load_desc desc = {.path = sweeping->path,
                         .thread_count = sweeping->threads ? sweeping->threads : 1};
    world.report = ln_load(world.scene, &desc, &world.error);
    ln_scene_counts counts = ln_scene_count(world.scene);
    if (!world.report && counts.nodes + counts.meshes + counts.images + counts.materials)
        sweep_complain("a failed load changed the scene");
    return result_of(world.report != NULL);
}

/* A second try works in the scene that the first left. Its objects may then lie in another order,
 * so a new scene takes over for the comparison of saved bytes. */
static rhi_result load(void) {
    bool is_second_try = world.has_tried_loading;
    world.has_tried_loading = true;
    rhi_result result = load_once();
    if (result != RHI_OK || !is_second_try)
        return result;
    uint64_t contents = hash_counts();
    ln_load_report_destroy(world.report);
    ln_scene_destroy(world.scene);
    result = create_scene() == RHI_OK ? load_once() : RHI_ERROR_INVALID_ARGUMENT;
    if (result == RHI_OK && hash_counts() != contents)
        sweep_complain("the second try loaded something else");
    return result;
}

static rhi_result evaluate(void) {
    return result_of(ln_scene_evaluate(world.scene, &(ln_moment){.time = 1.5}, &world.error));
}

static rhi_result save(void) {
    ln_save_desc desc = {.path = sweep_scratch_file(), .report = world.report};
    return result_of(ln_save(world.scene, &desc, &world.error));
}

static rhi_result apply_script(void) {
    ln_script_report *script = ln_load_materials(world.scene, sweeping->path, &world.error);
    if (script) {
        ln_script_report_destroy(world.script);
        world.script = script;
    }
    return result_of(script != NULL);
}

/* A saved scene holds everything that was loaded. */
static uint64_t hash_saved_scene(void) {
    uint64_t hash = world.report ? world.report->warning_count + world.report->missing_count : 0;
    FILE *file = fopen(sweep_scratch_file(), "rb");
    char bytes[4096];
    for (size_t size; file && (size = fread(bytes, 1, sizeof bytes, file)) != 0;)
        hash = sweep_hash(hash, bytes, size);
    if (!file || fclose(file) != 0)
        sweep_complain("the saved scene is missing");
    return hash;
}

static rhi_result create_device(void) {
    rhi_device_desc desc = sweep_device_desc();
    return rhi_device_create(&desc, &world.device);
}

static rhi_result create_target(void) {
    rhi_texture_desc desc = {.width = SIDE, .height = SIDE, .usage = RHI_TEXTURE_TARGET};
    return rhi_texture_create(world.device, &desc, &world.target);
}

/* Loading has sweeps of its own, so the trials that draw a file share one scene of it. */
static rhi_result find_shown_scene(void) {
    if (shown.path == sweeping->path)
        return RHI_OK;
    ln_scene_destroy(shown.scene);
    shown.path = sweeping->path;
    shown.scene = ln_scene_create(&world.error);
    ln_load_report *report =
        shown.scene ? ln_load(shown.scene, &(ln_load_desc){.path = shown.path}, &world.error)
                    : NULL;
    if (!report)
        return result_of(false);
    if (report->first_clip.id)
        ln_clip_play(shown.scene, report->first_clip, NULL);
    shown.view = report->map ? ln_camera_view(shown.scene, report->camera)
                             : ln_view_framing(ln_scene_bounds(shown.scene), 1);
    ln_load_report_destroy(report);
    return result_of(add_mirror_and_decal(shown.scene, shown.view, &world.error));
}

static rhi_result create_renderer(void) {
    ln_renderer_desc desc = {.device = world.device, .scene = shown.scene};
    return result_of((world.renderer = ln_renderer_create(&desc, &world.error)) != NULL);
}

static rhi_result draw(ln_render_settings settings, bool as_a_game) {
    uint8_t pixels[SIDE * SIDE * 4] = {0};
    ln_draw_desc desc = {.moment.view = shown.view, .settings = settings};
    game_frame frame = {0};
    if (as_a_game)
        describe_game_frame(&frame, SIDE, SIDE, &desc);
    if (!ln_renderer_draw_to_memory(world.renderer, &desc, SIDE, SIDE, pixels, &world.error))
        return result_of(false);
    ln_render_stats stats = ln_renderer_stats(world.renderer);
    uint32_t visible[] = {stats.visible_instances, stats.visible_lights, stats.shadow_maps};
    world.drawn = sweep_hash(world.drawn, visible, sizeof visible);
    if (rhi_device_get_info(world.device)->adapter.type != RHI_ADAPTER_NULL)
        world.drawn = sweep_hash(world.drawn, pixels, sizeof pixels);
    if (!stats.visible_instances)
        sweep_complain("nothing is in view");
    return RHI_OK;
}

static rhi_result draw_forward(void) {
    return draw((ln_render_settings){.bloom = 0.05F, .time_passes = true}, false);
}

static rhi_result draw_deferred(void) {
    return draw((ln_render_settings){.pipeline = LN_PIPELINE_DEFERRED,
                                     .thread_count = 2,
                                     .wireframe.mode = LN_WIREFRAME_OVER},
                true);
}

static rhi_result create_batch(void) {
    ln_sprite_batch_desc desc = {.device = world.device, .capacity = 4};
    return result_of((world.batch = ln_sprite_batch_create(&desc, &world.error)) != NULL);
}

static rhi_result load_font(const char *path) {
    ln_font_destroy(world.font);
    return result_of((world.font = ln_font_load(world.device, path, &world.error)) != NULL);
}

static rhi_result load_text_font(void) {
    return load_font(TESTS_FOLDER "/overlay/files/text.fnt");
}

static rhi_result load_xml_font(void) {
    return load_font(TESTS_FOLDER "/overlay/files/xml.fnt");
}

static rhi_result load_sprite_texture(void) {
    world.sprite_texture = ln_sprite_texture_load(
        world.device, TESTS_FOLDER "/formats/files/orange.jpg", &world.error);
    return result_of(world.sprite_texture.id != 0);
}

/* More sprites than the batch has room for at first. */
static rhi_result draw_sprites(ln_sprite_order order) {
    uint64_t work = fragile_work_recorded();
    ln_sprites_desc desc = {.target = world.target, .order = order};
    desc.before = order == LN_SPRITES_IMMEDIATE ? RHI_STATE_COLOR_TARGET : RHI_STATE_UNDEFINED;
    if (!ln_sprites_begin(world.batch, &desc, &world.error))
        return result_of(false);
    for (uint32_t i = 0; i < 40; i++)
        ln_sprites_add(world.batch,
                       &(ln_sprite){.texture = i % 2 ? world.sprite_texture : (rhi_texture){0},
                                    .dest = {(float)i, 0, 2, 2},
                                    .depth = (float)(i % 7)},
                       1);
    ln_sprites_add_text(world.batch, &(ln_text){.font = world.font, .text = "AB"});
    if (!ln_sprites_end(world.batch, &world.error))
        return result_of(false);
    uint32_t sprites = ln_sprites_stats(world.batch).sprites;
    world.drawn = sweep_hash(world.drawn, &sprites, sizeof sprites);
    if (fragile_work_recorded() == work)
        sweep_complain("no sprite was drawn");
    return RHI_OK;
}

static rhi_result draw_sorted_sprites(void) {
    return draw_sprites(LN_SPRITES_BACK_TO_FRONT);
}

static rhi_result draw_immediate_sprites(void) {
    return draw_sprites(LN_SPRITES_IMMEDIATE);
}

static uint64_t hash_frames(void) {
    return world.drawn;
}

static void clean_up(void) {
    ln_font_destroy(world.font);
    ln_sprite_batch_destroy(world.batch);
    ln_renderer_destroy(world.renderer);
    if (world.device) {
        rhi_texture_destroy(world.device, world.sprite_texture);
        rhi_texture_destroy(world.device, world.target);
        rhi_device_destroy(world.device);
    } else {
        remove(sweep_scratch_file());
    }
    ln_script_report_destroy(world.script);
    ln_load_report_destroy(world.report);
    ln_scene_destroy(world.scene);
    memset(&world, 0, sizeof world);
}

static const scenario_step loading_steps[] = {
    STEP(create_scene), STEP(load), STEP(evaluate), STEP(save), {0}};
static const scenario_step script_steps[] = {
    STEP(create_scene), STEP(apply_script), STEP(apply_script), STEP(save), {0}};
static const scenario_step drawing_steps[] = {STEP(create_device),   STEP(find_shown_scene),
                                              STEP(create_renderer), STEP(draw_forward),
                                              STEP(draw_deferred),   {0}};
static const scenario_step sprite_steps[] = {
    STEP(create_device),       STEP(create_target),          STEP(create_batch),
    STEP(load_xml_font),       STEP(load_text_font),         STEP(load_sprite_texture),
    STEP(draw_sorted_sprites), STEP(draw_immediate_sprites), {0}};

const scenario loading_scenario = {loading_steps, hash_saved_scene, clean_up};
const scenario script_scenario = {script_steps, hash_saved_scene, clean_up};
const scenario drawing_scenario = {drawing_steps, hash_frames, clean_up};
const scenario sprite_scenario = {sprite_steps, hash_frames, clean_up};
