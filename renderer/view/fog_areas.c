// Fog areas, as fog.glsl reads them.
#include "view/view.h"

#include "scene/effects.h"

static struct ln_gpu_fog_area pack(const ln_fog_area_desc *desc) {
    const ln_fog *fog = &desc->fog;
    return (struct ln_gpu_fog_area){
        .color = {fog->color.r, fog->color.g, fog->color.b, glm_clamp_zo(fog->color.a)},
        .start = fog->start,
        .scale = 1 / glm_max(fog->end - fog->start, 1e-6F),
        .exponent = fog->exponent,
        .flags = (desc->endless_from_outside ? LN_FOG_ENDLESS_FROM_OUTSIDE : 0) |
                 (desc->endless_from_inside ? LN_FOG_ENDLESS_FROM_INSIDE : 0),
    };
}

void ln_find_fog_areas(ln_recorder *recorder, ln_render_view *view) {
    const ln_scene *scene = view->resident->scene;
    struct ln_gpu_fog_area *areas =
        ln_frame_new(recorder, struct ln_gpu_fog_area, scene->fog_areas.live_count);
    ln_frustum frustum = ln_viewpoint_frustum(&view->viewpoint);
    uint32_t count = 0;
    for (uint32_t slot = 1; slot < scene->fog_areas.end && areas; slot++) {
        const ln_fog_area_record *record = ln_pool_at(&scene->fog_areas, slot);
        const ln_mat4 *world =
            record ? ln_effect_placement(scene, record->desc.node, (ln_lamp){0}) : NULL;
        if (!world || !ln_frustum_touches(&frustum, ln_bounds_transform(LN_UNIT_CUBE, world)))
            continue;
        areas[count] = pack(&record->desc);
        count += ln_inverse_rows(world, areas[count].rows);
    }
    view->uniforms.fog_area_count = count;
    view->fog_areas = ln_upload(recorder, "fog areas", (rhi_bytes){areas, count * sizeof *areas},
                                RHI_BUFFER_STORAGE);
}
