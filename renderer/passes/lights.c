// The visible lights, as lights.glsl reads them.
#include "passes/frame.h"

static void pack_spot(const ln_light_desc *desc, struct ln_gpu_light *packed) {
    ln_vec2 tangents = ln_spot_tangents(desc);
    packed->zoom_x = 1 / tangents.x;
    packed->zoom_y = 1 / tangents.y;
    float edge = cosf(desc->outer_angle);
    if (desc->falloff == LN_FALLOFF_RAMP) {
        packed->cone_scale = 1 / fmaxf(1 - edge, 1e-6F);
        packed->cone_offset = desc->near_plane;
    } else {
        packed->cone_scale = 1 / fmaxf(cosf(desc->inner_angle) - edge, 1e-3F);
        packed->cone_offset = -edge * packed->cone_scale;
    }
}

static bool is_local(const ln_light_desc *desc) {
    return desc->kind == LN_LIGHT_POINT || desc->kind == LN_LIGHT_SPOT;
}

static struct ln_gpu_light pack_light(const ln_renderer *r, const ln_light_record *light) {
    const ln_light_desc *desc = &light->desc;
    bool ramp = desc->falloff == LN_FALLOFF_RAMP;
    bool local = is_local(desc);
    // A directional light sits at the world's origin, where its cascades are anchored.
    ln_vec3 position = desc->kind == LN_LIGHT_DIRECTIONAL ? (ln_vec3){0} : light->position;
    struct ln_gpu_light packed = {
        .position = ln_subtract(position, r->camera.origin),
        .inverse_range_squared = local ? 1 / (light->range * light->range) : 0,
        .color = ln_scale(light->color,
                          desc->intensity / (ramp || desc->kind == LN_LIGHT_BOX ? 1 : LN_PI)),
        .specular = light->specular,
        .axis_x = desc->kind == LN_LIGHT_BOX ? ln_box_light_extent(desc) : light->axes[0],
        .axis_y = light->axes[1],
        .bits = desc->kind | (desc->box_replaces ? LN_GPU_LIGHT_REPLACES : 0),
    };
    if (desc->kind == LN_LIGHT_SPOT)
        pack_spot(desc, &packed);
    if (local && ramp)
        packed.bits |= LN_GPU_LIGHT_RAMP;
    return packed;
}

void ln_lights_stage(ln_lights *lights, ln_gpu *gpu) {
    ln_gpu_replace(
        gpu, &lights->buffer,
        (rhi_bytes){lights->packed.items, lights->packed.count * sizeof(struct ln_gpu_light)},
        "lights");
    ln_gpu_replace(
        gpu, &lights->rect_buffer,
        (rhi_bytes){lights->rects.items, lights->rects.count * sizeof(struct ln_gpu_light_rects)},
        "light images");
    ln_gpu_replace(
        gpu, &lights->clusters,
        (rhi_bytes){lights->cluster_words.items, lights->cluster_words.count * sizeof(uint32_t)},
        "light clusters");
}

void ln_lights_update(ln_renderer *r) {
    ln_lights *lights = &r->lights;
    ln_gpu *gpu = &r->gpu;
    ln_cluster_lights(r);
    ln_mirror_find_lights(r);
    ln_light_images_begin(r);
    if (!ln_gpu_allocated(gpu, ln_array_resize(&lights->packed, lights->visible.count)))
        return;
    for (uint32_t i = 0; i < lights->visible.count; i++) {
        const ln_visible_light *light = &lights->visible.items[i];
        if (i + LN_PREFETCH_DISTANCE < lights->visible.count)
            ln_prefetch(light[LN_PREFETCH_DISTANCE].record, sizeof *light->record);
        lights->packed.items[i] = pack_light(r, light->record);
        const ln_light_desc *desc = &light->record->desc;
        if (is_local(desc) && (desc->falloff == LN_FALLOFF_RAMP || desc->gobo.id))
            ln_request_light_images(r, i);
    }
    ln_light_images_end(r);
    ln_shadows_update(r);
    ln_lights_stage(lights, gpu);
    gpu->stats.visible_lights = lights->visible.count;
}

void ln_bind_lighting(ln_renderer *r) {
    ln_gpu *gpu = &r->gpu;
    const ln_sky_light *sky = &r->sky_light;
    rhi_sampler_desc comparing = {.address_u = RHI_ADDRESS_CLAMP,
                                  .address_v = RHI_ADDRESS_CLAMP,
                                  .mip_filter = RHI_FILTER_NEAREST,
                                  .compare = RHI_COMPARE_GREATER_EQUAL};
    rhi_binding bindings[] = {
        {.buffer = r->lights.buffer.handle},
        {.buffer = r->lights.clusters.handle},
        {.buffer = r->shadows.tiles.handle},
        {.texture = r->shadows.atlas, .sampler = ln_gpu_sampler(gpu, &comparing)},
        ln_gpu_smooth(gpu, r->light_images.layers.texture),
        sky->source.id ? ln_gpu_smooth(gpu, sky->irradiance)
                       : ln_gpu_exact(gpu, r->textures.white_cube),
        sky->source.id ? ln_gpu_smooth(gpu, sky->radiance)
                       : ln_gpu_exact(gpu, r->textures.white_cube),
        ln_gpu_smooth(gpu, sky->brdf_table.id ? sky->brdf_table : r->textures.white),
        ln_read_exact(r, r->targets.occlusion),
        ln_read_exact(r, r->targets.occlusion ? r->targets.scene_depth : 0),
        ln_read_exact(r, r->targets.decals[0]),
        ln_read_exact(r, r->targets.decals[1]),
        ln_gpu_smooth(gpu, r->light_images.atlas.texture),
        {.buffer = r->lights.rect_buffer.handle},
    };
    // A material's shader declares those that its release had.
    for (uint32_t i = 0; i < LN_COUNT_OF(bindings) && ln_gpu_ok(gpu); i++) {
        if (gpu->layout->groups[2][i].type == RHI_BINDING_NONE)
            bindings[i] = (rhi_binding){0};
    }
    ln_gpu_bind(gpu, 2, bindings, LN_COUNT_OF(bindings));
}

void ln_lights_free(ln_lights *lights, rhi_device *device) {
    rhi_buffer_destroy(device, lights->buffer.handle);
    rhi_buffer_destroy(device, lights->clusters.handle);
    rhi_buffer_destroy(device, lights->rect_buffer.handle);
    ln_array_free(&lights->rects);
    ln_array_free(&lights->found);
    ln_array_free(&lights->visible);
    ln_array_free(&lights->packed);
    ln_array_free(&lights->cluster_words);
}
