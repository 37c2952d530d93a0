// Draws billboards and particles. The scene's quads are the vertex data, just as they are.
#include "passes/frame.h"

#include <string.h>

#define HALO_RAYS 128

void ln_describe_quads(rhi_graphics_pipeline_desc *desc) {
    const rhi_vertex_attribute inputs[] = {
        {RHI_FORMAT_RGB32_FLOAT, offsetof(ln_quad, center), 0},
        {RHI_FORMAT_RGB32_FLOAT, offsetof(ln_quad, right), 0},
        {RHI_FORMAT_RGB32_FLOAT, offsetof(ln_quad, up), 0},
        {RHI_FORMAT_RGBA32_FLOAT, offsetof(ln_quad, uv_center), 0},
        {RHI_FORMAT_RGBA32_FLOAT, offsetof(ln_quad, color), 0},
    };
    memcpy(desc->attributes, inputs, sizeof inputs);
    desc->vertex_buffers[0].per_instance = true;
    desc->vertex_buffers[0].stride = sizeof(ln_quad);
}

static ln_draw_state state_of(const ln_renderer *r, const ln_quad_batch *batch, ln_mesh_pass pass) {
    const ln_material_traits *traits = &ln_sprite_material(r, batch)->traits;
    ln_draw_state state = {
        .program = pass == LN_DRAW_BEND ? LN_PROGRAM_sprite_bend : LN_PROGRAM_sprite_sheen,
        .vertices = LN_VERTICES_QUADS,
        .topology = RHI_TOPOLOGY_TRIANGLE_STRIP,
        .cull = (uint8_t)(traits->cull == LN_CULL_DEFAULT ? RHI_CULL_NONE : ln_cull_of(traits)),
        .blend = LN_BLEND_ADD,
        .compare = traits->no_depth_test ? RHI_COMPARE_OFF : RHI_COMPARE_GREATER_EQUAL,
    };
    // Elsewhere the mirror can share the camera's pipelines.
    if (state.cull != RHI_CULL_NONE || traits->override)
        state.clockwise = traits->clockwise != ln_viewpoint_mirrors(&r->camera);
    if (pass != LN_DRAW_SHADED)
        return state;
    state.program = batch->halo ? LN_PROGRAM_sprite_halo : LN_PROGRAM_sprite;
    state.blend = traits->blend;
    state.override = traits->override;
    state.depth_write = traits->writes_depth;
    if (ln_is_sprite_mesh(r, batch)) {
        state.program = traits->own_shader ? traits->forward_program : LN_PROGRAM_translucent;
        state.vertices = LN_VERTICES_SPRITE_MESH;
        state.topology = RHI_TOPOLOGY_TRIANGLES;
    }
    return state;
}

static void set_quads(ln_renderer *r) {
    if (!r->quads.data) {
        r->quads = ln_gpu_stage(&r->gpu, r->scene->quad_count * sizeof(ln_quad));
        if (!r->quads.data)
            return;
        memcpy(r->quads.data, r->scene->quads, r->scene->quad_count * sizeof(ln_quad));
    }
    rhi_cmd_set_vertex_buffer(r->gpu.list, 0, r->quads.buffer, r->quads.offset);
}

static void change_pipeline(ln_sprite_drawer *drawer, ln_draw_state state) {
    ln_renderer *r = drawer->r;
    bool same_vertices = drawer->started && drawer->state.vertices == state.vertices;
    bool as_mesh = state.vertices == LN_VERTICES_SPRITE_MESH;
    const rhi_layout *layout = same_vertices ? r->gpu.layout : NULL;
    if (!ln_gpu_use(&r->gpu, state))
        return;
    if (!same_vertices && !as_mesh)
        set_quads(r);
    drawer->state = state;
    drawer->started = true;
    if (r->gpu.layout == layout)
        return;
    ln_mesh_constants constants = ln_mesh_constants_of(&r->camera);
    ln_gpu_push(&r->gpu, &constants, sizeof constants);
    if (as_mesh)
        ln_bind_frame_for_sprite_meshes(r);
    else
        ln_bind_frame(r);
    if (ln_gpu_uses_group(&r->gpu, 2))
        ln_bind_lighting(r);
    if (ln_gpu_uses_group(&r->gpu, 3))
        ln_bind_backdrop(r);
    drawer->material = (rhi_bind_group){0};
    drawer->tinted = false;
}

ln_halo_constants ln_halo_constants_of(const ln_renderer *r, const ln_quad_batch *batch) {
    return (ln_halo_constants){.center =
                                   ln_subtract(ln_box_center(batch->halo_source), r->camera.origin),
                               .extent = ln_box_extent(batch->halo_source),
                               .rays = HALO_RAYS};
}

static void push_details(ln_sprite_drawer *drawer, const ln_quad_batch *batch,
                         const ln_vec4 *tint) {
    bool halo = drawer->state.program == LN_PROGRAM_sprite_halo;
    if (!halo && !tint && !drawer->tinted)
        return;
    const struct {
        ln_vec4 tint;
        ln_halo_constants halo;
    } constants = {tint ? *tint : (ln_vec4){1, 1, 1, 1}, ln_halo_constants_of(drawer->r, batch)};
    rhi_cmd_push_constants(drawer->r->gpu.list, offsetof(ln_mesh_constants, tint), &constants,
                           halo ? sizeof constants : sizeof constants.tint);
    drawer->tinted = tint != NULL;
}

void ln_draw_sprites(ln_sprite_drawer *drawer, uint32_t first, uint32_t count, ln_mesh_pass pass,
                     const ln_vec4 *tint) {
    ln_renderer *r = drawer->r;
    ln_gpu *gpu = &r->gpu;
    ln_quad_batch batch = r->scene->batches[first];
    for (uint32_t i = 1; i < count; i++)
        batch.count += r->scene->batches[first + i].count;
    const ln_material_entry *material = ln_sprite_material(r, &batch);
    ln_draw_state state = state_of(r, &batch, pass);
    if (!drawer->started || memcmp(&state, &drawer->state, sizeof state) != 0)
        change_pipeline(drawer, state);
    if (!ln_gpu_ok(gpu))
        return;
    push_details(drawer, &batch, tint);
    if (drawer->material.id != material->group.id)
        rhi_cmd_set_bind_group(gpu->list, material->group, NULL, 0);
    drawer->material = material->group;
    if (state.vertices == LN_VERTICES_SPRITE_MESH)
        ln_draw_sprite_mesh(r, &batch, first);
    else
        rhi_cmd_draw(gpu->list, 4, batch.count, 0, batch.first);
    gpu->stats.draw_calls++;
    gpu->stats.triangles += 2 * (uint64_t)batch.count;
}
