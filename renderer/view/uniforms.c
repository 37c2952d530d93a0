// Bind group 0 of frame.glsl.
#include "view/view.h"

#include <string.h>

// The largest value that a half float holds, with room for blending.
#define HDR_LIMIT 6e4F

enum {
    VARIANTS = (LN_HAS_SSAO | LN_HAS_DECALS) + 1,
    STRIDE = (sizeof(struct ln_gpu_frame) + RHI_BINDING_ALIGNMENT - 1) / RHI_BINDING_ALIGNMENT *
             RHI_BINDING_ALIGNMENT
};

static void set_camera(const ln_render_view *view, struct ln_gpu_frame *u) {
    const ln_viewpoint *viewpoint = &view->viewpoint;
    u->eye = viewpoint->origin;
    u->right = viewpoint->right;
    u->up = viewpoint->up;
    u->forward = viewpoint->forward;
    u->half_width = viewpoint->half_width;
    u->half_height = viewpoint->half_height;
    u->perspective = viewpoint->perspective;
    u->depth_map = ln_viewpoint_depth_map(viewpoint);
    u->depth_plane = ln_viewpoint_depth_plane(viewpoint);
    u->size = (ln_vec2){(float)view->width, (float)view->height};
    u->pixel_size = (ln_vec2){1 / u->size.x, 1 / u->size.y};
    u->jitter = (ln_vec2){viewpoint->shift.x * u->size.x / 2, -viewpoint->shift.y * u->size.y / 2};
    u->water_plane = view->water.view ? view->water.plane : (ln_vec4){.w = 1};
    u->water_plane.w = ln_plane_height(u->water_plane, viewpoint->origin);
}

static void set_scene(const ln_resident *resident, struct ln_gpu_frame *u) {
    const ln_fog *fog = &resident->scene->environment.fog;
    u->time = (float)resident->scene->moment.time;
    u->color_limit = ln_is_linear(resident) ? HDR_LIMIT : 1;
    u->fog_color = (ln_vec4){fog->color.r, fog->color.g, fog->color.b, glm_clamp_zo(fog->color.a)};
    u->fog_start = fog->start;
    u->fog_scale = 1 / glm_max(fog->end - fog->start, 1e-6F);
    u->fog_exponent = fog->exponent;
}

void ln_upload_view_uniforms(ln_recorder *recorder, ln_render_view *view) {
    set_camera(view, &view->uniforms);
    set_scene(view->resident, &view->uniforms);
    float radius = glm_max(view->settings.occlusion_radius * (float)view->height, 2);
    uint32_t may_have = (view->settings.no_occlusion ? 0 : LN_HAS_SSAO) |
                        (ln_has_decals(view->resident) ? LN_HAS_DECALS : 0);
    view->uniform_buffer =
        ln_frame_buffer(recorder, "view uniforms", VARIANTS * STRIDE, RHI_BUFFER_UNIFORM);
    for (uint32_t has = 0; has < VARIANTS; has++) {
        if (has & ~may_have)
            continue;
        struct ln_gpu_frame variant = view->uniforms;
        variant.occlusion_radius = has & LN_HAS_SSAO ? radius : 0;
        variant.has_decals = has & LN_HAS_DECALS ? 1.0F : 0;
        void *staged =
            ln_write_buffer(recorder, view->uniform_buffer, has * STRIDE, sizeof variant);
        if (staged)
            memcpy(staged, &variant, sizeof variant);
    }
}

void ln_bind_view(ln_recorder *recorder, const ln_render_view *view, uint32_t has,
                  rhi_buffer instances) {
    const rhi_binding bindings[] = {
        {.buffer = view->uniform_buffer, .offset = (uint64_t)has * STRIDE},
        {.buffer = instances.id ? instances : view->resident->instances.buffer.handle},
        {.buffer = view->fog_areas}};
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
}
