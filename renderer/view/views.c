// Places a frame's cameras and their reflections, and finds what each of them sees.
#include "view/view.h"

#include <string.h>

enum {
    VIEWS_PER_CAMERA = 2 + LN_MAX_MIRRORS, // with itself and its water
    SPRITE_LISTS_PER_CAMERA = 1 + LN_MAX_MIRRORS,
};

bool ln_views_begin(ln_views *views, ln_recorder *recorder, uint32_t camera_count) {
    views->count = 0;
    views->camera_count = camera_count;
    views->items = ln_frame_new(recorder, ln_render_view, camera_count * VIEWS_PER_CAMERA);
    uint32_t lists = LN_MAX(views->sprites.count, camera_count * SPRITE_LISTS_PER_CAMERA);
    return ln_allocated(recorder, ln_array_resize(&views->sprites, lists));
}

static ln_view complete_camera(ln_view view, ln_bounds scene_bounds) {
    ln_lens *lens = &view.lens;
    ln_quat q = view.rotation;
    if (q.x == 0 && q.y == 0 && q.z == 0)
        view.rotation.w = 1;
    if (lens->fov == 0)
        lens->fov = LN_PI / 4;
    // Reversed float depth is as precise with a very near plane.
    if (lens->near_plane == 0 && lens->ortho_height == 0) {
        float size = ln_box_radius(scene_bounds);
        size = lens->far_plane != 0 ? glm_min(size, lens->far_plane) : size;
        lens->near_plane = exp2f(floorf(log2f(glm_clamp(size / 1024, 1e-9F, 0.05F))));
    }
    return view;
}

// An orthographic projection needs one, so it goes well beyond all that there is.
static void choose_far_plane(ln_viewpoint *viewpoint, ln_bounds bounds, const ln_quads *sprites) {
    for (uint32_t i = 0; i < sprites->batches.count; i++)
        bounds = ln_bounds_union(bounds, sprites->batches.items[i].bounds);
    float far_side = ln_viewpoint_depths(viewpoint, bounds).max;
    viewpoint->far_plane = viewpoint->near_plane +
                           2 * glm_max(far_side - viewpoint->near_plane, viewpoint->half_height);
}

ln_render_view *ln_views_add_camera(ln_views *views, ln_recorder *recorder, ln_scene *scene,
                                    const ln_resident *resident, const ln_lighting *lighting,
                                    const ln_view_desc *desc, uint32_t index) {
    ln_render_view *view = &views->items[views->count++];
    ln_view camera = complete_camera(desc->camera, resident->instances.bounds);
    float width = (float)desc->viewport.width, height = (float)desc->viewport.height;
    *view = (ln_render_view){.resident = resident,
                             .lighting = lighting,
                             .camera = view,
                             .index = index,
                             .settings = *desc->settings,
                             .width = desc->viewport.width,
                             .height = desc->viewport.height,
                             .layers = desc->layers,
                             .reflected_layers = desc->reflected_layers,
                             .viewpoint = ln_viewpoint_of(&camera, width / height),
                             .jitter = desc->jitter,
                             .sprites = &views->sprites.items[index * SPRITE_LISTS_PER_CAMERA]};
    view->sprites->eye = camera;
    ln_viewpoint *viewpoint = &view->viewpoint;
    viewpoint->shift = (ln_vec2){2 * desc->jitter.x / width, -2 * desc->jitter.y / height};
    if (viewpoint->perspective == 0 && viewpoint->far_plane == 0) {
        ln_gather_quads(scene, view->sprites, view->layers, NULL, 0, ln_error_of(recorder));
        choose_far_plane(viewpoint, resident->instances.bounds, view->sprites);
    }
    if (scene->environment.fog_culls && scene->environment.fog.color.a >= 1)
        viewpoint->reach = glm_min(viewpoint->reach, scene->environment.fog.end);
    return view;
}

// A mirror image is left-handed, so the eye that sprites face has its right turned round.
static ln_view eye_of(const ln_viewpoint *v) {
    const ln_mat4 axes = {{-v->right.x, -v->right.y, -v->right.z, 0, v->up.x, v->up.y, v->up.z, 0,
                           -v->forward.x, -v->forward.y, -v->forward.z, 0, 0, 0, 0, 1}};
    return (ln_view){.position = v->origin, .rotation = ln_rotation_of(&axes)};
}

// The plane that clips a reflection also tilts its depths, which only forward shading allows for.
ln_render_view *ln_views_add_reflection(ln_views *views, const ln_render_view *camera,
                                        ln_view_kind kind, ln_vec4 plane, float clip_height) {
    ln_render_view *view = &views->items[views->count++];
    *view = *camera;
    view->kind = kind;
    view->layers = camera->reflected_layers;
    view->mirror_count = 0;
    view->water = (ln_mirror){0};
    view->viewpoint = ln_viewpoint_reflected(camera->viewpoint, plane, clip_height);
    // A far plane that was chosen for the camera may fall short of what its reflection sees.
    if (camera->viewpoint.perspective == 0 && camera->viewpoint.reach > camera->viewpoint.far_plane)
        choose_far_plane(&view->viewpoint, camera->resident->instances.bounds, camera->sprites);
    view->settings.pipeline = LN_PIPELINE_FORWARD;
    view->settings.no_occlusion = true;
    if (camera->settings.pipeline != LN_PIPELINE_FORWARD)
        view->settings.msaa = 1;
    if (kind == LN_VIEW_MIRROR) {
        view->sprites = camera->sprites + 1 + camera->mirror_count;
        view->sprites->eye = eye_of(&view->viewpoint);
    }
    return view;
}

typedef struct preparation {
    ln_views *views;
    ln_recorder *recorder;
    ln_scene *scene;
    ln_resident *resident;
    ln_lighting *lighting;
    ln_error sprite_error;
} preparation;

static bool gather_sprites(ln_scene *scene, const ln_render_view *view, ln_error *error) {
    ln_frustum frustums[2] = {ln_viewpoint_frustum(&view->viewpoint)};
    if (view->water.view)
        frustums[1] = ln_viewpoint_frustum(&view->water.view->viewpoint);
    return ln_gather_quads(scene, view->sprites, view->layers, frustums, view->water.view ? 2 : 1,
                           error);
}

// Two jobs. The second writes only the sprites, which the first doesn't read.
static void prepare(void *context, uint32_t job) {
    preparation *p = context;
    ln_render_view *views = p->views->items, *end = views + p->views->count;
    if (job == 1) {
        for (const ln_render_view *view = views; view < end; view++) {
            if (view->kind != LN_VIEW_WATER && !gather_sprites(p->scene, view, &p->sprite_error))
                return;
        }
        return;
    }
    ln_lighting_update(p->lighting, p->recorder, p->resident, views, p->views->count);
    for (ln_render_view *view = views; view < end; view++) {
        ln_find_fog_areas(p->recorder, view);
        ln_cull(p->recorder, &p->resident->instances, &view->viewpoint, LN_SEEN_BY_CAMERA,
                view->layers, &view->draws);
        ln_upload_view_uniforms(p->recorder, view);
    }
}

// The quads are the vertex data, just as they are.
static ln_staged stage_sprites(ln_recorder *recorder, const ln_quads *sprites) {
    size_t size = sprites->quads.count * sizeof(ln_quad);
    ln_staged staged = size > 0 ? ln_stage(recorder, size) : (ln_staged){0};
    if (staged.data)
        memcpy(staged.data, sprites->quads.items, size);
    return staged;
}

bool ln_views_prepare(ln_views *views, ln_recorder *recorder, ln_scene *scene,
                      ln_resident *resident, ln_lighting *lighting, ln_workers *workers) {
    if (!ln_ok(recorder))
        return false;
    preparation p = {views, recorder, scene, resident, lighting, {.code = LN_OK}};
    ln_workers_run(workers, 2, prepare, &p);
    if (p.sprite_error.code != LN_OK && ln_ok(recorder))
        recorder->error = p.sprite_error;
    uint32_t drawn = 1;
    for (ln_render_view *view = views->items; view < views->items + views->count; view++) {
        view->sprite_vertices = view->kind == LN_VIEW_WATER
                                    ? view->camera->sprite_vertices
                                    : stage_sprites(recorder, view->sprites);
        drawn += view->sprites->batches.count + view->draws.instance_count;
        if (view->kind == LN_VIEW_CAMERA) {
            recorder->stats.visible_instances += view->draws.instance_count;
            recorder->stats.visible_lights += view->lights.count;
        }
    }
    if (resident->materials.any_light_level)
        ln_allocated(recorder, ln_index_lights(scene, drawn, &lighting->reaches));
    return ln_ok(recorder);
}

void ln_views_free(ln_views *views) {
    for (uint32_t i = 0; i < views->sprites.count; i++)
        ln_quads_free(&views->sprites.items[i]);
    ln_array_free(&views->sprites);
}
