// Recording a view's instanced draws.
#include "passes/frame.h"

#include <string.h>

static ln_draw_state state_of(const ln_mesh_drawer *drawer, const ln_batch *batch,
                              const ln_mesh_entry *mesh, const ln_material_traits *traits) {
    ln_draw_state state = {
        .program = traits->cutout ? LN_PROGRAM_depth_cutout : LN_PROGRAM_depth,
        .vertices = batch->store == LN_STORE_PLAIN ? LN_VERTICES_PLAIN : LN_VERTICES_RICH,
        .topology = mesh->topology,
        .cull = (uint8_t)(mesh->topology == RHI_TOPOLOGY_TRIANGLES ? ln_cull_of(traits)
                                                                   : RHI_CULL_NONE),
        .clockwise =
            ln_is_clockwise(drawer->r, batch) != ln_viewpoint_mirrors(drawer->list->viewpoint),
        .compare = RHI_COMPARE_GREATER_EQUAL,
        .depth_write = drawer->pass < LN_DRAW_SHADED,
    };
    switch (drawer->pass) {
    case LN_DRAW_SHADOW:
        state.slope_bias = mesh->topology == RHI_TOPOLOGY_TRIANGLES;
        // A sheet blocks light from either side, but Amnesia's maps shine spots through walls'
        // backs.
        if (traits->model != LN_MODEL_AMNESIA) {
            state.cull = RHI_CULL_NONE;
            state.clockwise = false;
        }
        break;
    case LN_DRAW_DEPTH: break;
    case LN_DRAW_GBUFFER:
        state.program = traits->gbuffer_program;
        // The occluder pass has cut the holes: a discard here would cost the early depth test.
        if (traits->cutout) {
            state.compare = RHI_COMPARE_EQUAL;
            state.depth_write = false;
        }
        break;
    case LN_DRAW_SHADED:
        state.program = mesh->has_normals || traits->own_shader || batch->layer == LN_LAYER_DECAL
                            ? traits->forward_program
                            : LN_PROGRAM_unlit;
        state.override = traits->override;
        state.depth_write = traits->writes_depth;
        state.blend = traits->cutout ? LN_BLEND_OPAQUE : traits->blend;
        if (batch->layer < LN_LAYER_DECAL)
            state.compare = RHI_COMPARE_EQUAL;
        break;
    case LN_DRAW_GLOW:
        state.program = LN_PROGRAM_glow;
        state.blend = LN_BLEND_ADD;
        break;
    case LN_DRAW_BEND:
    case LN_DRAW_SHEEN:
        state.program = drawer->pass == LN_DRAW_BEND ? LN_PROGRAM_translucent_bend
                                                     : LN_PROGRAM_translucent_sheen;
        state.blend = LN_BLEND_ADD;
        break;
    }
    if (traits->no_depth_test)
        state.compare = RHI_COMPARE_OFF;
    return state;
}

static const ln_vec4 no_tint = {1, 1, 1, 1};

static void change_pipeline(ln_mesh_drawer *drawer, ln_draw_state state) {
    ln_renderer *r = drawer->r;
    ln_gpu *gpu = &r->gpu;
    const rhi_layout *layout = drawer->started ? gpu->layout : NULL;
    drawer->state = state;
    if (!ln_gpu_use(gpu, state) || gpu->layout == layout)
        return;
    ln_mesh_constants constants = ln_mesh_constants_of(drawer->list->viewpoint);
    ln_gpu_push(gpu, &constants, sizeof constants);
    ln_bind_frame(r);
    if (ln_gpu_uses_group(gpu, 2))
        ln_bind_lighting(r);
    if (ln_gpu_uses_group(gpu, 3))
        ln_bind_backdrop(r);
    drawer->material = (rhi_bind_group){0};
    drawer->tinted = false;
}

static void set_buffers(ln_mesh_drawer *drawer, ln_vertex_store store) {
    const ln_meshes *geometry = &drawer->r->geometry;
    rhi_list *list = drawer->r->gpu.list;
    if (!drawer->started)
        rhi_cmd_set_index_buffer(list, geometry->indices.handle, 0, RHI_INDEX_UINT32);
    rhi_cmd_set_vertex_buffer(list, 1, geometry->stores[store].positions.handle, 0);
    rhi_cmd_set_vertex_buffer(list, 2, geometry->stores[store].attributes.handle, 0);
    drawer->store = store;
}

void ln_set_instance_stream(ln_renderer *r, const ln_draw_list *list, ln_draw draw) {
    if (draw.in_place)
        rhi_cmd_set_vertex_buffer(r->gpu.list, 0, r->instances.slot_buffer.handle, 0);
    else
        rhi_cmd_set_vertex_buffer(r->gpu.list, 0, list->stream.buffer, list->stream.offset);
}

void ln_draw_mesh(ln_mesh_drawer *drawer, ln_draw draw, const ln_vec4 *tint) {
    ln_renderer *r = drawer->r;
    ln_gpu *gpu = &r->gpu;
    const ln_batch *batch = &r->instances.batches.items[draw.batch];
    const ln_mesh_entry *mesh = &r->geometry.meshes.items[batch->mesh];
    const ln_material_entry *material = &r->materials.entries.items[batch->material];
    if (drawer->pass == LN_DRAW_GLOW && !material->traits.glows)
        return;
    ln_draw_state state = state_of(drawer, batch, mesh, &material->traits);
    if (!drawer->started || memcmp(&state, &drawer->state, sizeof state) != 0)
        change_pipeline(drawer, state);
    if (!ln_gpu_ok(gpu))
        return;
    if (!drawer->started || drawer->store != batch->store)
        set_buffers(drawer, batch->store);
    if (!drawer->started || drawer->in_place != draw.in_place)
        ln_set_instance_stream(r, drawer->list, draw);
    drawer->in_place = draw.in_place;
    drawer->started = true;
    if (drawer->material.id != material->group.id && ln_gpu_uses_group(gpu, 1)) {
        rhi_cmd_set_bind_group(gpu->list, material->group, NULL, 0);
        drawer->material = material->group;
    }
    if (tint || drawer->tinted)
        rhi_cmd_push_constants(gpu->list, offsetof(ln_mesh_constants, tint), tint ? tint : &no_tint,
                               sizeof no_tint);
    drawer->tinted = tint != NULL;

    rhi_cmd_draw_indexed(gpu->list, mesh->index_count, draw.count, mesh->first_index,
                         (int32_t)ln_first_vertex(batch, mesh), draw.first);
    gpu->stats.draw_calls++;
    if (mesh->topology == RHI_TOPOLOGY_TRIANGLES)
        gpu->stats.triangles += (uint64_t)(mesh->index_count / 3) * draw.count;
}

void ln_draw_layers(ln_renderer *r, const ln_draw_list *list, ln_mesh_pass pass, uint32_t layers) {
    ln_mesh_drawer drawer = {.r = r, .list = list, .pass = pass};
    for (uint32_t i = 0; i < list->draws.count; i++) {
        if (layers >> r->instances.batches.items[list->draws.items[i].batch].layer & 1)
            ln_draw_mesh(&drawer, list->draws.items[i], NULL);
    }
}
