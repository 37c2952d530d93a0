// Fog areas, as fog.glsl reads them.
#include "passes/frame.h"

#include <string.h>

// False if the box has no volume.
static bool invert_placement(const ln_mat4 *world, ln_vec4 rows[3]) {
    mat4 matrix;
    memcpy(matrix, world->m, sizeof matrix);
    glm_mat4_inv(matrix, matrix);
    ln_mat4 inverse;
    memcpy(inverse.m, matrix, sizeof matrix);
    ln_matrix_rows(&inverse, rows);
    return ln_all_finite(rows, 3 * sizeof *rows);
}

static bool is_in_view(const ln_renderer *r, const ln_mat4 *world) {
    const ln_bounds cube = {{-0.5F, -0.5F, -0.5F}, {0.5F, 0.5F, 0.5F}};
    ln_bounds bounds = ln_bounds_transform(cube, world);
    ln_frustum seen = ln_viewpoint_frustum(&r->camera);
    ln_frustum mirrored = r->mirror.visible ? ln_viewpoint_frustum(&r->mirror.camera) : seen;
    return ln_frustum_touches(&seen, bounds) || ln_frustum_touches(&mirrored, bounds);
}

static void add_area(ln_renderer *r, const ln_fog_area_desc *desc) {
    static const ln_mat4 identity = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    const ln_node_record *node = ln_pool_get(&r->scene->nodes, desc->node.id);
    const ln_mat4 *world = node ? &node->world : &identity;
    const ln_fog *fog = &desc->fog;
    struct ln_gpu_fog_area area = {
        .color = {fog->color.r, fog->color.g, fog->color.b, glm_clamp_zo(fog->color.a)},
        .start = fog->start,
        .scale = 1 / glm_max(fog->end - fog->start, 1e-6F),
        .exponent = fog->exponent,
        .flags = (desc->endless_from_outside ? LN_FOG_ENDLESS_FROM_OUTSIDE : 0) |
                 (desc->endless_from_inside ? LN_FOG_ENDLESS_FROM_INSIDE : 0),
    };
    if ((!node || node->visible) && is_in_view(r, world) && invert_placement(world, area.rows))
        ln_gpu_allocated(&r->gpu, ln_array_push(&r->fog_areas, area));
}

void ln_fog_areas_update(ln_renderer *r) {
    const ln_pool *pool = &r->scene->fog_areas;
    r->fog_areas.count = 0;
    for (uint32_t slot = 1; slot < pool->end; slot++) {
        const ln_fog_area_record *record = ln_pool_at(pool, slot);
        if (record)
            add_area(r, &record->desc);
    }
    r->uniforms.fog_area_count = r->fog_areas.count;
    rhi_bytes bytes = {r->fog_areas.items, r->fog_areas.count * sizeof(struct ln_gpu_fog_area)};
    ln_gpu_replace(&r->gpu, &r->fog_area_buffer, bytes, "fog areas");
}
