// The public calls, and the order of a frame.
#include "passes/frame.h"

#include "base/error.h"
#include "formats/sources.h"

#include <string.h>

// The largest value that a half float holds, with room for blending.
#define HDR_LIMIT 6e4F

ln_renderer *ln_renderer_create(const ln_renderer_desc *desc, ln_error *error) {
    if (!desc || !desc->device || !desc->scene) {
        ln_fail_argument(error, "a renderer needs a device and a scene");
        return NULL;
    }
    for (uint32_t i = 0; i < desc->shader_count; i++) {
        if (!ln_check_replacement(desc->device, desc->shaders ? &desc->shaders[i] : NULL, error))
            return NULL;
    }
    ln_renderer *r = calloc(1, sizeof *r);
    if (!r) {
        ln_fail_memory(error);
        return NULL;
    }
    if (rhi_device_get_info(desc->device)->capturing &&
        !ln_sources_begin_capture(desc->scene, error)) {
        free(r);
        return NULL;
    }
    r->gpu.device = desc->device;
    r->gpu.replacements = desc->shaders;
    r->gpu.replacement_count = desc->shader_count;
    r->scene = desc->scene;
    return r;
}

// Back to a new renderer. After a failed frame this is how no half-made state survives.
static void reset(ln_renderer *r) {
    rhi_device *device = r->gpu.device;
    ln_scene *scene = r->scene;
    const rhi_shader_desc *replacements = r->gpu.replacements;
    uint32_t replacement_count = r->gpu.replacement_count;
    ln_lanes_free(&r->lanes);
    ln_gpu_free(&r->gpu);
    ln_materials_free(&r->materials, device);
    ln_graph_free(&r->graph, device);
    ln_textures_free(&r->textures, device);
    ln_meshes_free(&r->geometry, device);
    ln_instances_free(&r->instances, device);
    ln_deformer_free(&r->deformer, device);
    ln_lights_free(&r->lights, device);
    ln_light_images_free(&r->light_images, device);
    ln_box_tree_free(&r->light_reaches);
    ln_shadows_free(&r->shadows, device);
    ln_sky_light_free(&r->sky_light, device);
    ln_mirror_free(&r->mirror, device);
    ln_splats_free(&r->splats, device);
    ln_sprite_meshes_free(&r->sprite_meshes, device);
    ln_array_free(&r->own_state_sprites);
    ln_visibility_free(&r->visibility, device);
    ln_array_free(&r->fog_areas);
    rhi_buffer_destroy(device, r->fog_area_buffer.handle);
    rhi_buffer_destroy(device, r->uniform_buffer.handle);
    rhi_texture_destroy(device, r->own_target);
    ln_draw_list_free(&r->camera_draws);
    ln_draw_list_free(&r->shadow_draws);
    ln_array_free(&r->translucents);
    memset(r, 0, sizeof *r);
    r->gpu.device = device;
    r->gpu.replacements = replacements;
    r->gpu.replacement_count = replacement_count;
    r->scene = scene;
}

void ln_renderer_destroy(ln_renderer *renderer) {
    if (!renderer)
        return;
    if (rhi_device_get_info(renderer->gpu.device)->capturing)
        ln_sources_end_capture(renderer->scene);
    reset(renderer);
    free(renderer);
}

static bool is_amount(float value) {
    return value >= 0 && value <= FLT_MAX;
}

static float or_default(float value, float fallback) {
    return value == 0 && !signbit(value) ? fallback : value;
}

static bool choose_settings(ln_renderer *r, ln_render_settings s, ln_error *error) {
    if (s.pipeline > LN_PIPELINE_DEFERRED || s.tonemap > LN_TONEMAP_REINHARD ||
        s.debug_view > LN_DEBUG_OCCLUSION || s.gbuffer > LN_GBUFFER_COMPUTE)
        return ln_fail_argument(error, "unknown pipeline, G-buffer fill, tone map or debug view");
    if (!is_amount(s.exposure) || !is_amount(s.shadow_distance) || !is_amount(s.bloom) ||
        s.bloom > 1 || !is_amount(s.occlusion_radius) || s.occlusion_radius > 1)
        return ln_fail_argument(error, "exposure and shadow distance can't be negative, and bloom "
                                       "and occlusion radius run from 0 to 1");
    rhi_device *device = r->gpu.device;
    uint32_t counts = rhi_device_get_format_support(device, LN_HDR_FORMAT).sample_counts &
                      rhi_device_get_format_support(device, LN_DEPTH_FORMAT).sample_counts;
    if (s.msaa == 0)
        s.msaa = counts & 4 ? 4 : 1;
    if (s.msaa & (s.msaa - 1))
        return ln_fail_argument(error, "msaa is %u, which isn't a power of two", s.msaa);
    if (s.pipeline == LN_PIPELINE_FORWARD && !(counts & s.msaa))
        return ln_fail_unsupported(error, "%s can't draw with %u samples a pixel",
                                   rhi_device_get_info(device)->adapter.name, s.msaa);
    rhi_adapter_type adapter = rhi_device_get_info(device)->adapter.type;
    if (s.anisotropy == 0)
        s.anisotropy = adapter == RHI_ADAPTER_SOFTWARE ? 1 : 8;
    if (s.gbuffer == LN_GBUFFER_DEFAULT)
        s.gbuffer = adapter == RHI_ADAPTER_SOFTWARE || adapter == RHI_ADAPTER_INTEGRATED
                        ? LN_GBUFFER_RASTER
                        : LN_GBUFFER_COMPUTE;
    if (s.tonemap == LN_TONEMAP_DEFAULT)
        s.tonemap = ln_scene_is_linear(r) ? LN_TONEMAP_ACES : LN_TONEMAP_NONE;
    if (s.thread_count == 0)
        s.thread_count = ln_default_thread_count(r);
    s.exposure = or_default(s.exposure, 1);
    s.occlusion_radius = or_default(s.occlusion_radius, 0.2F);
    s.no_occlusion |= s.occlusion_radius == 0;
    s.no_shadows |= or_default(s.shadow_distance, FLT_MAX) == 0;
    r->settings = s;
    return ln_complete_wireframe(&r->settings.wireframe, error);
}

static bool check_view(const ln_view *view, ln_error *error) {
    const ln_lens *lens = &view->lens;
    if (!ln_all_finite(view, sizeof *view))
        return ln_fail_argument(error, "the view has a number that isn't finite");
    if (lens->fov < 0 || lens->fov >= LN_PI || lens->ortho_height < 0)
        return ln_fail_argument(error,
                                "the field of view must be between 0 and 180 degrees, and an "
                                "orthographic height above 0");
    if ((lens->near_plane < 0 && lens->ortho_height == 0) ||
        (lens->far_plane != 0 && lens->far_plane <= lens->near_plane))
        return ln_fail_argument(error, "the near plane must lie between the eye and the far plane");
    return true;
}

static void place_camera(ln_renderer *r, ln_view view) {
    ln_lens *lens = &view.lens;
    ln_quat q = view.rotation;
    if (q.x == 0 && q.y == 0 && q.z == 0)
        view.rotation.w = 1;
    if (lens->fov == 0)
        lens->fov = LN_PI / 4;
    // Reversed float depth is as precise with a very near plane.
    if (lens->near_plane == 0 && lens->ortho_height == 0) {
        float size = ln_box_radius(ln_instances_bounds(&r->instances));
        size = lens->far_plane != 0 ? glm_min(size, lens->far_plane) : size;
        lens->near_plane = exp2f(floorf(log2f(glm_clamp(size / 1024, 1e-9F, 0.05F))));
    }
    ln_viewpoint *camera = &r->camera;
    *camera = ln_viewpoint_of(&view, (float)r->width / (float)r->height);
    if (camera->perspective == 0 && camera->far_plane == 0) {
        ln_bounds bounds = ln_instances_bounds(&r->instances);
        ln_gather_quads(r->scene, NULL, 0, &r->gpu.error);
        for (uint32_t i = 0; i < r->scene->batch_count; i++)
            bounds = ln_bounds_union(bounds, r->scene->batches[i].bounds);
        float far_side = ln_viewpoint_depths(camera, bounds).max;
        camera->far_plane =
            camera->near_plane + 2 * glm_max(far_side - camera->near_plane, camera->half_height);
    }
    const ln_environment *environment = &r->scene->environment;
    if (environment->fog_culls && environment->fog.color.a >= 1)
        camera->reach = glm_min(camera->reach, environment->fog.end);
}

void ln_set_view_uniforms(ln_renderer *r) {
    const ln_viewpoint *camera = &r->camera;
    struct ln_gpu_frame *u = &r->uniforms;
    u->eye = camera->origin;
    u->right = camera->right;
    u->up = camera->up;
    u->forward = camera->forward;
    u->half_width = camera->half_width;
    u->half_height = camera->half_height;
    u->perspective = camera->perspective;
    u->depth_map = ln_viewpoint_depth_map(camera);
    u->size = (ln_vec2){(float)r->width, (float)r->height};
    u->pixel_size = (ln_vec2){1 / u->size.x, 1 / u->size.y};
    // The plane that clips the mirror's view also tilts its depths.
    u->depth_plane = ln_viewpoint_depth_plane(camera);
}

static void start_uniforms(ln_renderer *r) {
    const ln_fog *fog = &r->scene->environment.fog;
    r->uniforms = (struct ln_gpu_frame){
        .time = (float)r->scene->moment.time,
        .color_limit = ln_scene_is_linear(r) ? HDR_LIMIT : 1,
        .fog_color = {fog->color.r, fog->color.g, fog->color.b, glm_clamp_zo(fog->color.a)},
        .fog_start = fog->start,
        .fog_scale = 1 / glm_max(fog->end - fog->start, 1e-6F),
        .fog_exponent = fog->exponent,
    };
    ln_set_view_uniforms(r);
}

enum {
    UNIFORMS_STRIDE = (sizeof(struct ln_gpu_frame) + RHI_BINDING_ALIGNMENT - 1) /
                      RHI_BINDING_ALIGNMENT * RHI_BINDING_ALIGNMENT
};

// The second copy is for sprites. They are not in the depth pass, so the occlusion and decals at
// their pixels are those of other surfaces.
void ln_stage_uniforms(ln_renderer *r) {
    union {
        struct ln_gpu_frame frame;
        uint8_t padding[UNIFORMS_STRIDE];
    } copies[2];
    memset(copies, 0, sizeof copies);
    copies[0].frame = copies[1].frame = r->uniforms;
    copies[1].frame.has_decals = copies[1].frame.occlusion_radius = 0;
    ln_gpu_reserve(&r->gpu, &r->uniform_buffer, sizeof copies, RHI_BUFFER_UNIFORM,
                   "frame uniforms");
    ln_gpu_replace(&r->gpu, &r->uniform_buffer, (rhi_bytes){copies, sizeof copies},
                   "frame uniforms");
}

static void bind_frame(ln_renderer *r, uint64_t offset, rhi_buffer instances) {
    const rhi_binding bindings[] = {{.buffer = r->uniform_buffer.handle, .offset = offset},
                                    {.buffer = instances},
                                    {.buffer = r->fog_area_buffer.handle}};
    ln_gpu_bind(&r->gpu, 0, bindings, LN_COUNT_OF(bindings));
}

void ln_bind_frame(ln_renderer *r) {
    bind_frame(r, 0, r->instances.buffer.handle);
}

void ln_bind_frame_for_sprite_meshes(ln_renderer *r) {
    bind_frame(r, UNIFORMS_STRIDE, r->sprite_meshes.buffer.handle);
}

static bool update_content(ln_renderer *r) {
    ln_gpu *gpu = &r->gpu;
    const ln_scene *scene = r->scene;
    ln_lanes_prepare(r);
    ln_textures_update(&r->textures, gpu, scene);
    ln_materials_update(&r->materials, &r->textures, gpu, scene, r->settings.anisotropy);
    ln_meshes_update(&r->geometry, gpu, scene);
    ln_instances_update(&r->instances, &r->materials, &r->geometry, gpu, scene);
    ln_deformer_update(&r->deformer, &r->instances, &r->geometry, gpu, scene);
    uint32_t sky = ln_shown_image(scene, scene->environment.sky);
    r->sky = sky ? ln_image_texture(&r->textures, gpu, scene, sky, true) : (rhi_texture){0};
    return ln_gpu_ok(gpu);
}

typedef struct view_search {
    ln_renderer *r;
    ln_scene *scene;
    ln_frustum frustums[2];
    uint32_t frustum_count;
    ln_error *quad_error;
} view_search;

// Two jobs. The second touches only the scene's quads, which the first doesn't read.
static void search_view(void *context, uint32_t job) {
    view_search *search = context;
    if (job == 1) {
        ln_gather_quads(search->scene, search->frustums, search->frustum_count, search->quad_error);
        return;
    }
    ln_renderer *r = search->r;
    ln_sky_light_update(r);
    ln_fog_areas_update(r);
    ln_lights_update(r);
    ln_cull(r, &r->camera, LN_SEEN_BY_CAMERA, &r->camera_draws);
}

static bool update_view(ln_renderer *r, ln_view view) {
    place_camera(r, view);
    start_uniforms(r);
    ln_mirror_place(r);
    ln_error quad_error;
    quad_error.code = LN_OK;
    view_search search = {
        .quad_error = &quad_error,
        .r = r,
        .scene = r->scene,
        .frustums = {ln_viewpoint_frustum(&r->camera), ln_viewpoint_frustum(&r->mirror.camera)},
        .frustum_count = r->mirror.visible ? 2 : 1};
    ln_lanes_run(r, 2, search_view, &search);
    r->quads = (ln_staged){0};
    r->gpu.stats.visible_instances = r->camera_draws.instance_count;
    if (quad_error.code != LN_OK && ln_gpu_ok(&r->gpu))
        r->gpu.error = quad_error;
    ln_sprite_meshes_update(r);
    ln_list_own_state_sprites(r);
    return ln_gpu_ok(&r->gpu);
}

static void add_picture_passes(ln_renderer *r) {
    ln_add_shadow_pass(r);
    if (r->settings.debug_view != LN_DEBUG_NONE) {
        ln_add_debug_passes(r);
        return;
    }
    ln_add_mirror_passes(r);
    if (r->settings.pipeline == LN_PIPELINE_DEFERRED)
        ln_add_deferred_passes(r);
    else
        ln_add_forward_passes(r);
    ln_add_own_state_pass(r);
    ln_enter_lane(r, LN_LANE_TRANSLUCENTS);
    ln_add_translucent_passes(r);
    ln_enter_lane(r, LN_LANE_POST);
    ln_add_post_passes(r);
}

static void add_passes(ln_renderer *r, const ln_draw_desc *desc) {
    ln_graph_begin(&r->graph);
    r->targets = (ln_frame_targets){
        .output = ln_graph_import(&r->graph, r->gpu.device, desc->target, desc->before,
                                  desc->after ? desc->after : RHI_STATE_COLOR_TARGET)};
    ln_target output = r->targets.output;
    // Of a picture that nobody reads, the graph keeps only the depth.
    if (r->settings.wireframe.mode > LN_WIREFRAME_OVER)
        r->targets.output = ln_screen_target(r, "unseen picture", RHI_FORMAT_RGBA8_UNORM, 1);
    add_picture_passes(r);
    if (r->settings.wireframe.mode != LN_WIREFRAME_OFF)
        ln_add_wireframe_pass(r, output);
}

static void record_frame(ln_renderer *r, const ln_draw_desc *desc) {
    ln_gpu *gpu = &r->gpu;
    gpu->stats.prepare_ms = ln_lap_ms(&gpu->step_start);
    gpu->span_start = gpu->step_start;
    add_passes(r, desc);
    ln_stage_uniforms(r);
    ln_lanes_record(r);
    gpu->stats.record_ms = ln_lap_ms(&gpu->step_start);
}

static bool report_failure(ln_renderer *r, ln_error *error) {
    if (error)
        *error = r->gpu.error;
    reset(r);
    return false;
}

bool ln_renderer_draw(ln_renderer *renderer, const ln_draw_desc *desc, ln_error *error) {
    ln_renderer *r = renderer;
    const rhi_texture_desc *target =
        desc->target.id ? rhi_texture_get_desc(r->gpu.device, desc->target) : NULL;
    rhi_numeric numeric = target ? rhi_format_describe(target->format)->numeric : RHI_NUMERIC_NONE;
    if (!target || !(target->usage & RHI_TEXTURE_TARGET) || target->sample_count > 1 ||
        (numeric != RHI_NUMERIC_UNORM && numeric != RHI_NUMERIC_SRGB &&
         numeric != RHI_NUMERIC_FLOAT))
        return ln_fail_argument(error, "the target must be a live, single-sampled colour texture "
                                       "with RHI_TEXTURE_TARGET");
    double start = ln_now_ms();
    if (!choose_settings(r, desc->settings, error) || !check_view(&desc->moment.view, error) ||
        !ln_evaluate_objects(r->scene, &desc->moment, error))
        return false;
    double evaluate_ms = ln_lap_ms(&start);
    r->width = target->width;
    r->height = target->height;
    r->output_is_storage = target->usage & RHI_TEXTURE_STORAGE && target->type == RHI_TEXTURE_2D &&
                           target->format == RHI_FORMAT_RGBA8_UNORM && target->mip_count == 1;
    if (ln_gpu_begin_frame(&r->gpu, r->settings.time_passes) && update_content(r) &&
        update_view(r, desc->moment.view))
        record_frame(r, desc);
    r->gpu.stats.evaluate_ms = evaluate_ms;
    return ln_lanes_end_frame(r) || report_failure(r, error);
}

bool ln_renderer_draw_to_memory(ln_renderer *renderer, const ln_draw_desc *desc, uint32_t width,
                                uint32_t height, uint8_t *pixels, ln_error *error) {
    ln_gpu *gpu = &renderer->gpu;
    if (!pixels || width == 0 || height == 0 || LN_MAX(width, height) > RHI_MAX_TEXTURE_EXTENT)
        return ln_fail_argument(error, "a picture needs memory, and sides from 1 to %d pixels",
                                RHI_MAX_TEXTURE_EXTENT);
    rhi_texture *target = &renderer->own_target;
    const rhi_texture_desc *old = target->id ? rhi_texture_get_desc(gpu->device, *target) : NULL;
    if (!old || old->width != width || old->height != height) {
        rhi_texture_destroy(gpu->device, *target);
        renderer->own_target_state = RHI_STATE_UNDEFINED;
        *target = ln_gpu_texture(
            gpu, &(rhi_texture_desc){.label = "picture",
                                     .width = width,
                                     .height = height,
                                     .usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_STORAGE});
        if (!ln_gpu_ok(gpu))
            return report_failure(renderer, error);
    }
    ln_draw_desc own = *desc;
    own.target = *target;
    own.before = renderer->own_target_state;
    own.after = RHI_STATE_COPY_SOURCE;
    if (!ln_renderer_draw(renderer, &own, error))
        return false;
    renderer->own_target_state = own.after;
    rhi_result result = rhi_texture_read(gpu->device, &(rhi_texture_region){.texture = own.target},
                                         own.after, pixels, (size_t)width * height * 4);
    return ln_gpu_check(gpu, result, "reading the picture") || report_failure(renderer, error);
}

ln_render_stats ln_renderer_stats(ln_renderer *renderer) {
    ln_gpu_read_times(&renderer->gpu);
    return renderer->gpu.stats;
}
