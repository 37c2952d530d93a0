// Water's reflection: the forward pipeline again, at half size, from the camera's image in the
// nearest water. While its passes are added and recorded, its view takes the camera's place in the
// renderer, so no pass has to know of it.
#include "passes/frame.h"

#include <string.h>

// The mirror keeps a little of what is below the surface, or ripples would open gaps at the shore.
#define SHORE_MARGIN 0.02F

static void swap_bytes(void *a, void *b, size_t size) {
    for (uint8_t *left = a, *right = b; size > 0; size--, left++, right++) {
        uint8_t kept = *left;
        *left = *right;
        *right = kept;
    }
}

static void swap_views(ln_renderer *r) {
#define SWAP(field) swap_bytes(&r->field, &r->mirror.field, sizeof r->field)
    SWAP(settings);
    SWAP(width);
    SWAP(height);
    SWAP(camera);
    SWAP(uniforms);
    SWAP(uniform_buffer);
    SWAP(lights);
    SWAP(targets);
    SWAP(camera_draws);
    SWAP(translucents);
#undef SWAP
    r->mirror.entered = !r->mirror.entered;
}

// That of the mesh's first triangle, facing the same way.
static bool find_plane(const ln_scene *scene, uint32_t slot, ln_vec4 *plane) {
    const ln_instance_record *instance = ln_pool_at(&scene->instances, slot);
    const ln_mesh_desc *mesh = ln_mesh_get(scene, instance->desc.mesh);
    if (mesh->topology != LN_TOPOLOGY_TRIANGLES)
        return false;
    ln_vec3 p[3];
    for (int i = 0; i < 3; i++)
        p[i] = ln_transform_point(&instance->world, mesh->positions[mesh->indices[i]]);
    ln_vec3 normal = ln_cross(ln_subtract(p[1], p[0]), ln_subtract(p[2], p[0]));
    if (!ln_normalize(&normal))
        return false;
    *plane = (ln_vec4){normal.x, normal.y, normal.z, -ln_dot(normal, p[0])};
    return true;
}

static float distance_squared(ln_bounds bounds, ln_vec3 point) {
    ln_vec3 gap = {point.x - glm_clamp(point.x, bounds.min.x, bounds.max.x),
                   point.y - glm_clamp(point.y, bounds.min.y, bounds.max.y),
                   point.z - glm_clamp(point.z, bounds.min.z, bounds.max.z)};
    return ln_dot(gap, gap);
}

static void consider_water(ln_renderer *r, const ln_batch *batch, const ln_material_traits *traits,
                           float *nearest) {
    ln_frustum frustum = ln_viewpoint_frustum(&r->camera);
    for (uint32_t i = batch->first; i < batch->first + batch->count; i++) {
        uint32_t slot = r->instances.slots.items[i];
        ln_bounds bounds = r->instances.entries.items[slot].bounds;
        float distance = distance_squared(bounds, r->camera.origin);
        ln_vec4 p;
        if (distance >= *nearest || !ln_frustum_touches(&frustum, bounds) ||
            !find_plane(r->scene, slot, &p))
            continue;
        bool behind = ln_plane_height(p, r->camera.origin) < 0;
        if (behind != batch->mirrored && !traits->double_sided)
            continue;
        *nearest = distance;
        r->mirror.plane = behind ? (ln_vec4){-p.x, -p.y, -p.z, -p.w} : p;
        r->mirror.visible = traits->mirrors;
    }
}

static ln_vec3 reflected(ln_vec3 v, ln_vec3 normal, float height) {
    return ln_subtract(v, ln_scale(normal, 2 * height));
}

static ln_viewpoint mirror_image(ln_viewpoint camera, ln_vec4 plane) {
    ln_vec3 normal = {plane.x, plane.y, plane.z};
    float height = ln_plane_height(plane, camera.origin);
    camera.origin = reflected(camera.origin, normal, height);
    camera.right = reflected(camera.right, normal, ln_dot(camera.right, normal));
    camera.up = reflected(camera.up, normal, ln_dot(camera.up, normal));
    camera.forward = reflected(camera.forward, normal, ln_dot(camera.forward, normal));
    camera.clip_plane = plane;
    camera.clip_plane.w += glm_min(SHORE_MARGIN, height / 2);
    return camera;
}

void ln_mirror_place(ln_renderer *r) {
    ln_mirror *mirror = &r->mirror;
    mirror->in_scene = mirror->visible = false;
    mirror->plane = (ln_vec4){0};
    float nearest = FLT_MAX;
    for (uint32_t b = r->instances.batches.count; b-- > 0;) {
        const ln_batch *batch = &r->instances.batches.items[b];
        if (batch->layer != LN_LAYER_TRANSLUCENT)
            break;
        const ln_material_traits *traits = &r->materials.entries.items[batch->material].traits;
        mirror->in_scene |= traits->mirrors;
        if (traits->water)
            consider_water(r, batch, traits, &nearest);
    }
    ln_vec4 plane = mirror->plane;
    plane.w = mirror->visible ? ln_plane_height(plane, r->camera.origin) : 0;
    r->uniforms.mirror_plane = mirror->visible ? plane : (ln_vec4){.w = 1};
    mirror->camera = mirror_image(r->camera, mirror->plane);
    mirror->width = (r->width + 1) / 2;
    mirror->height = (r->height + 1) / 2;
    mirror->settings = r->settings;
    mirror->settings.msaa = 1;
    mirror->settings.no_occlusion = true;
}

void ln_mirror_find_lights(ln_renderer *r) {
    ln_mirror *mirror = &r->mirror;
    ln_lights *lights = &r->lights;
    if (!mirror->visible)
        return;
    mirror->uniforms = r->uniforms;
    swap_views(r);
    ln_set_view_uniforms(r);
    ln_cluster_lights(r);
    swap_views(r);

    mirror->light_places.count = 0;
    if (!ln_gpu_allocated(&r->gpu, ln_array_resize(&mirror->light_places, r->scene->lights.end)))
        return;
    uint32_t *places = mirror->light_places.items;
    for (uint32_t i = 0; i < lights->visible.count; i++)
        places[ln_slot(lights->visible.items[i].id)] = i + 1;
    for (uint32_t i = 0; i < mirror->lights.visible.count; i++) {
        ln_visible_light light = mirror->lights.visible.items[i];
        if (!places[ln_slot(light.id)] &&
            ln_gpu_allocated(&r->gpu, ln_array_push(&lights->visible, light)))
            places[ln_slot(light.id)] = lights->visible.count;
    }
}

// The camera's lights, already given their images and shadows, as offsets from the other eye.
static void borrow_lights(ln_renderer *r) {
    ln_mirror *mirror = &r->mirror;
    ln_lights *lights = &mirror->lights;
    uint32_t rect_count = r->lights.rects.count > 0 ? lights->visible.count : 0;
    if (!ln_gpu_allocated(&r->gpu, ln_array_resize(&lights->packed, lights->visible.count) &&
                                       ln_array_resize(&lights->rects, rect_count)))
        return;
    ln_vec3 shift = ln_subtract(r->camera.origin, mirror->camera.origin);
    for (uint32_t i = 0; i < lights->visible.count; i++) {
        uint32_t place = mirror->light_places.items[ln_slot(lights->visible.items[i].id)];
        lights->packed.items[i] = r->lights.packed.items[place - 1];
        lights->packed.items[i].position = ln_add(lights->packed.items[i].position, shift);
        if (rect_count > 0)
            lights->rects.items[i] = r->lights.rects.items[place - 1];
    }
    ln_lights_stage(lights, &r->gpu);
    mirror->uniforms.shadow_texel = r->uniforms.shadow_texel;
    mirror->uniforms.light_atlas_texel = r->uniforms.light_atlas_texel;
}

static void record_mirrored(ln_renderer *r, const ln_pass *pass) {
    if (!r->mirror.visible)
        return;
    swap_views(r);
    r->mirror.records[pass - r->graph.passes](r, pass);
    swap_views(r);
}

void ln_add_mirror_passes(ln_renderer *r) {
    ln_mirror *mirror = &r->mirror;
    if (!mirror->in_scene)
        return;
    if (mirror->visible)
        borrow_lights(r);
    mirror->targets = (ln_frame_targets){.shadow_atlas = r->targets.shadow_atlas};
    uint32_t first = r->graph.pass_count;
    swap_views(r);
    ln_add_forward_passes(r);
    ln_add_own_state_pass(r);
    ln_add_translucent_passes(r);
    if (mirror->visible) {
        ln_cull(r, &r->camera, LN_SEEN_BY_CAMERA, &r->camera_draws);
        ln_stage_uniforms(r);
    }
    swap_views(r);
    r->targets.mirror = mirror->targets.scene_color;
    for (uint32_t p = first; p < r->graph.pass_count; p++) {
        ln_pass *pass = &r->graph.passes[p];
        mirror->records[p] = pass->record;
        pass->record = record_mirrored;
        pass->name = "mirror";
    }
}

void ln_mirror_free(ln_mirror *mirror, rhi_device *device) {
    ln_lights_free(&mirror->lights, device);
    rhi_buffer_destroy(device, mirror->uniform_buffer.handle);
    ln_draw_list_free(&mirror->camera_draws);
    ln_array_free(&mirror->translucents);
    ln_array_free(&mirror->light_places);
}
