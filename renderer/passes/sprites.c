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

static ln_draw_state state_of(const ln_quad_batch *batch, const ln_material_traits *traits,
                              ln_mesh_pass pass) {
    ln_draw_state state = {
        .program = pass == LN_DRAW_BEND ? LN_PROGRAM_sprite_bend : LN_PROGRAM_sprite_sheen,
        .vertices = LN_VERTICES_QUADS,
        .topology = RHI_TOPOLOGY_TRIANGLE_STRIP,
        .cull = RHI_CULL_NONE,
        .blend = LN_BLEND_ADD,
        .compare = traits->no_depth_test ? RHI_COMPARE_OFF : RHI_COMPARE_GREATER_EQUAL,
    };
    if (pass == LN_DRAW_SHADED) {
        state.program = batch->halo ? LN_PROGRAM_sprite_halo : LN_PROGRAM_sprite;
        state.blend = traits->blend;
    }
    return state;
}

static ln_vec4 widened(ln_vec3 v) {
    return (ln_vec4){v.x, v.y, v.z, 0};
}

static void change_pipeline(ln_sprite_drawer *drawer, ln_draw_state state) {
    ln_renderer *r = drawer->r;
    if (!r->quads.data) {
        r->quads = ln_gpu_stage(&r->gpu, r->scene->quad_count * sizeof(ln_quad));
        if (r->quads.data)
            memcpy(r->quads.data, r->scene->quads, r->scene->quad_count * sizeof(ln_quad));
    }
    const rhi_layout *layout = drawer->started ? r->gpu.layout : NULL;
    if (!ln_gpu_use(&r->gpu, state))
        return;
    if (!drawer->started)
        rhi_cmd_set_vertex_buffer(r->gpu.list, 0, r->quads.buffer, r->quads.offset);
    drawer->state = state;
    drawer->started = true;
    if (r->gpu.layout == layout)
        return;
    ln_mesh_constants constants = ln_mesh_constants_of(&r->camera);
    ln_gpu_push(&r->gpu, &constants, sizeof constants);
    ln_bind_frame(r);
    if (ln_gpu_uses_group(&r->gpu, 3))
        ln_bind_backdrop(r);
    drawer->material = (rhi_bind_group){0};
    drawer->tinted = false;
}

static void push_details(ln_sprite_drawer *drawer, const ln_quad_batch *batch,
                         const ln_vec4 *tint) {
    bool halo = drawer->state.program == LN_PROGRAM_sprite_halo;
    if (!halo && !tint && !drawer->tinted)
        return;
    ln_vec3 extent = ln_box_extent(batch->halo_source);
    const ln_vec4 constants[] = {
        tint ? *tint : (ln_vec4){1, 1, 1, 1},
        widened(ln_subtract(ln_box_center(batch->halo_source), drawer->r->camera.origin)),
        {extent.x, extent.y, extent.z, HALO_RAYS}};
    rhi_cmd_push_constants(drawer->r->gpu.list, offsetof(ln_mesh_constants, tint), constants,
                           halo ? sizeof constants : sizeof constants[0]);
    drawer->tinted = tint != NULL;
}

void ln_draw_sprites(ln_sprite_drawer *drawer, const ln_quad_batch *batch, ln_mesh_pass pass,
                     const ln_vec4 *tint) {
    ln_renderer *r = drawer->r;
    ln_gpu *gpu = &r->gpu;
    const ln_material_entry *material = ln_sprite_material(r, batch);
    ln_draw_state state = state_of(batch, &material->traits, pass);
    if (!drawer->started || memcmp(&state, &drawer->state, sizeof state) != 0)
        change_pipeline(drawer, state);
    if (!ln_gpu_ok(gpu))
        return;
    push_details(drawer, batch, tint);
    if (drawer->material.id != material->group.id)
        rhi_cmd_set_bind_group(gpu->list, material->group, NULL, 0);
    drawer->material = material->group;
    rhi_cmd_draw(gpu->list, 4, batch->count, 0, batch->first);
    gpu->stats.draw_calls++;
    gpu->stats.triangles += 2 * (uint64_t)batch->count;
}
