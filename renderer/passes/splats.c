// Sprites that cover much of the picture, such as fog close by, are blended by a compute shader. It
// writes each pixel once, where a rasterizer would blend it for every layer.
#include "passes/frame.h"

#define MOST_QUADS 512 // in a frame; see splat.glsl

// What a dispatch costs, and each quad in it, in layers of the picture that could be rasterized.
#define DISPATCH_COST 0.5F
#define QUAD_COST 0.01F

// See Quad in splat.glsl.
typedef struct ln_splat_quad {
    ln_vec3 across;
    float depth_across;
    ln_vec3 along;
    float depth_along;
    ln_vec3 divisor;
    float depth;
    ln_vec2 uv_center, uv_extent;
    ln_color color;
} ln_splat_quad;

static ln_vec3 turned(const ln_viewpoint *camera, ln_vec3 v) {
    return (ln_vec3){ln_dot(v, camera->right), ln_dot(v, camera->up), ln_dot(v, camera->forward)};
}

static ln_splat_quad project(const ln_viewpoint *camera, const ln_quad *quad) {
    ln_vec3 center = ln_viewpoint_local(camera, quad->center);
    ln_vec3 right = turned(camera, quad->right), up = turned(camera, quad->up);
    // Parallel rays meet it as the eye's would meet its outline, laid flat at a depth of 1.
    ln_splat_quad projected = {.depth_across = right.z,
                               .depth_along = up.z,
                               .depth = center.z,
                               .uv_center = quad->uv_center,
                               .uv_extent = quad->uv_extent,
                               .color = quad->color};
    if (camera->perspective == 0) {
        center.z = 1;
        right.z = up.z = 0;
    }
    projected.across = ln_cross(up, center);
    projected.along = ln_cross(center, right);
    projected.divisor = ln_cross(right, up);
    return projected;
}

static float clipped_span(float center, float reach, float limit) {
    return glm_max(glm_min(center + reach, limit) - glm_max(center - reach, -limit), 0) /
           (2 * limit);
}

// Roughly, as a share of the picture.
static float cover_of(const ln_viewpoint *camera, const ln_quad *quad) {
    ln_vec3 center = ln_viewpoint_local(camera, quad->center);
    if (center.z < camera->near_plane)
        return 0;
    float scale = camera->perspective != 0 ? center.z : 1;
    ln_vec3 right = turned(camera, quad->right), up = turned(camera, quad->up);
    float across = sqrtf(right.x * right.x + up.x * up.x);
    float high = sqrtf(right.y * right.y + up.y * up.y);
    return clipped_span(center.x, across, camera->half_width * scale) *
           clipped_span(center.y, high, camera->half_height * scale);
}

// No quad within the bounds covers more.
static float most_cover(const ln_viewpoint *camera, ln_bounds bounds) {
    float radius = ln_box_radius(bounds);
    float nearest = ln_viewpoint_local(camera, ln_box_center(bounds)).z - radius;
    float scale = camera->perspective != 0 ? nearest : 1;
    return scale > 0 ? radius * radius / (camera->half_width * camera->half_height * scale * scale)
                     : 1;
}

static bool pays_to_splat(const ln_renderer *r, const ln_quad_batch *batch) {
    const ln_material_traits *traits = &ln_sprite_material(r, batch)->traits;
    float cost = DISPATCH_COST + QUAD_COST * (float)batch->count;
    if (batch->halo || traits->refracts || traits->reflects || traits->override ||
        traits->cull > LN_CULL_NONE ||
        most_cover(&r->camera, batch->bounds) * (float)batch->count < cost)
        return false;
    float cover = 0;
    for (uint32_t i = 0; i < batch->count; i++)
        cover += cover_of(&r->camera, &r->scene->quads[batch->first + i]);
    return cover > cost;
}

bool ln_splats_choose(ln_renderer *r) {
    ln_splats *splats = &r->splats;
    const ln_scene *scene = r->scene;
    if (r->mirror.entered || r->settings.pipeline != LN_PIPELINE_DEFERRED ||
        r->settings.gbuffer != LN_GBUFFER_COMPUTE)
        return false;
    splats->quads.count = splats->places.count = 0;
    if (!ln_gpu_allocated(&r->gpu, ln_array_resize(&splats->places, scene->batch_count)))
        return false;
    for (uint32_t b = 0; b < scene->batch_count; b++) {
        const ln_quad_batch *batch = &scene->batches[b];
        uint32_t first = splats->quads.count;
        if (batch->count <= MOST_QUADS - first && pays_to_splat(r, batch) &&
            ln_gpu_allocated(&r->gpu, ln_array_resize(&splats->quads, first + batch->count))) {
            for (uint32_t i = 0; i < batch->count; i++)
                splats->quads.items[first + i] =
                    project(&r->camera, &scene->quads[batch->first + i]);
            splats->places.items[b] = first + 1;
        }
    }
    ln_gpu_reserve(&r->gpu, &splats->buffer, MOST_QUADS * sizeof(ln_splat_quad), RHI_BUFFER_UNIFORM,
                   "large sprites");
    ln_gpu_replace(&r->gpu, &splats->buffer,
                   (rhi_bytes){splats->quads.items, splats->quads.count * sizeof(ln_splat_quad)},
                   "large sprites");
    return true;
}

void ln_splat(ln_renderer *r, uint32_t batch, const ln_vec4 *tint) {
    ln_gpu *gpu = &r->gpu;
    const ln_quad_batch *sprites = &r->scene->batches[batch];
    const ln_material_entry *material = ln_sprite_material(r, sprites);
    struct {
        ln_mesh_constants view;
        uint32_t first, end;
        float tests_depth;
    } constants = {ln_mesh_constants_of(&r->camera), r->splats.places.items[batch] - 1, 0,
                   material->traits.no_depth_test ? 0 : 1};
    constants.end = constants.first + sprites->count;
    if (tint)
        constants.view.tint = *tint;
    const rhi_binding bindings[] = {{.buffer = r->splats.buffer.handle},
                                    ln_read_exact(r, r->targets.scene_depth),
                                    ln_write_to(r, r->targets.color)};
    if (!ln_gpu_use_compute(gpu, LN_PROGRAM_splat))
        return;
    ln_bind_frame(r);
    rhi_cmd_set_bind_group(gpu->list, material->group, NULL, 0);
    ln_gpu_bind(gpu, 2, bindings, LN_COUNT_OF(bindings));
    ln_gpu_push(gpu, &constants, sizeof constants);
    ln_gpu_dispatch(gpu, r->width, r->height, 1);
}

void ln_splats_free(ln_splats *splats, rhi_device *device) {
    ln_array_free(&splats->quads);
    ln_array_free(&splats->places);
    rhi_buffer_destroy(device, splats->buffer.handle);
}
