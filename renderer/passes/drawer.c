#include "passes/drawer.h"

// Sprites are not in the depth pass, so the SSAO and decals at their pixels are other surfaces'.
static void bind_shared(ln_drawer *drawer, bool sprite_mesh) {
    ln_recorder *recorder = drawer->recorder;
    ln_mesh_constants constants = ln_mesh_constants_of(&drawer->list->viewpoint);
    ln_push(recorder, &constants, sizeof constants);
    if (!drawer->shading)
        ln_bind_view(recorder, drawer->view, 0, (rhi_buffer){0});
    else if (sprite_mesh)
        ln_bind_shading(recorder, drawer->view,
                        &(ln_shading_inputs){.shadow_atlas = drawer->shading->shadow_atlas},
                        drawer->sprite_instances);
    else
        ln_bind_shading(recorder, drawer->view, drawer->shading, (rhi_buffer){0});
    if (drawer->inputs && ln_uses_group(recorder, 3))
        ln_bind(recorder, 3, drawer->inputs, drawer->input_count);
    drawer->layout = recorder->layout;
    drawer->has_material_group = ln_uses_group(recorder, 1);
    drawer->material = (rhi_bind_group){0};
    drawer->tinted = false;
}

void ln_drawer_change_state(ln_drawer *drawer, ln_draw_state state) {
    bool sprite_mesh = state.vertices == LN_VERTICES_SPRITE_MESH;
    bool was_sprite_mesh = drawer->state.vertices == LN_VERTICES_SPRITE_MESH;
    drawer->state = state;
    if (ln_set_pipeline(drawer->recorder, state) &&
        (drawer->recorder->layout != drawer->layout || sprite_mesh != was_sprite_mesh))
        bind_shared(drawer, sprite_mesh);
}

void ln_push_extra(ln_recorder *recorder, const void *constants, uint32_t size) {
    rhi_cmd_push_constants(recorder->list, sizeof(ln_mesh_constants), constants, size);
}

void ln_drawer_set_stream(ln_drawer *drawer, ln_staged stream) {
    if (stream.buffer.id != drawer->stream.buffer.id || stream.offset != drawer->stream.offset)
        rhi_cmd_set_vertex_buffer(drawer->recorder->list, 0, stream.buffer, stream.offset);
    drawer->stream = stream;
}

void ln_drawer_set_slots(ln_drawer *drawer, ln_draw draw) {
    ln_staged in_place = {.buffer = drawer->view->resident->instances.slot_buffer.handle};
    ln_drawer_set_stream(drawer, draw.in_place ? in_place : drawer->list->stream);
}

bool ln_choose_depth(const ln_material_traits *traits, const ln_batch *batch,
                     const ln_mesh_entry *mesh, ln_draw_state *state) {
    (void)batch, (void)mesh;
    state->program = traits->cutout ? LN_PROGRAM_depth_cutout : LN_PROGRAM_depth;
    state->depth_write = true;
    return true;
}

bool ln_choose_shaded(const ln_material_traits *traits, const ln_batch *batch,
                      const ln_mesh_entry *mesh, ln_draw_state *state) {
    state->program = mesh->has_normals || traits->own_shader || batch->queue == LN_QUEUE_DECAL
                         ? traits->forward_program
                         : LN_PROGRAM_unlit;
    state->override = traits->override;
    state->depth_write = traits->writes_depth;
    state->blend = traits->cutout ? LN_BLEND_OPAQUE : traits->blend;
    if (batch->queue < LN_QUEUE_DECAL)
        state->compare = RHI_COMPARE_EQUAL;
    return true;
}

void ln_draw_instances(ln_drawer *drawer, ln_draw draw) {
    ln_recorder *recorder = drawer->recorder;
    const ln_resident *resident = drawer->view->resident;
    const ln_batch *batch = ln_batch_at(resident, draw.batch);
    const ln_mesh_entry *mesh = ln_batch_mesh(resident, batch);
    const ln_vertex_buffers *store = &resident->meshes.stores[batch->store];
    if (!drawer->store)
        rhi_cmd_set_index_buffer(recorder->list, resident->meshes.indices.handle, 0,
                                 RHI_INDEX_UINT32);
    if (drawer->store != store) {
        rhi_cmd_set_vertex_buffer(recorder->list, 1, store->positions.handle, 0);
        rhi_cmd_set_vertex_buffer(recorder->list, 2, store->attributes.handle, 0);
        drawer->store = store;
    }
    ln_drawer_set_slots(drawer, draw);
    rhi_cmd_draw_indexed(recorder->list, mesh->index_count, draw.count, mesh->first_index,
                         (int32_t)ln_first_vertex(batch, mesh), draw.first);
    recorder->stats.draw_calls++;
    if (mesh->topology == RHI_TOPOLOGY_TRIANGLES)
        recorder->stats.triangles += (uint64_t)(mesh->index_count / 3) * draw.count;
}

void ln_draw_mesh(ln_drawer *drawer, ln_choose_state *choose, ln_draw draw, const ln_vec4 *tint) {
    const ln_resident *resident = drawer->view->resident;
    const ln_batch *batch = ln_batch_at(resident, draw.batch);
    const ln_material_entry *material = &resident->materials.entries.items[batch->material];
    ln_draw_state state = ln_mesh_state(drawer, batch);
    if (choose(&material->traits, batch, ln_batch_mesh(resident, batch), &state) &&
        ln_drawer_use(drawer, state, material->group, tint))
        ln_draw_instances(drawer, draw);
}

void ln_draw_queues(ln_drawer *drawer, ln_choose_state *choose, uint32_t queues) {
    const ln_draw_list *list = drawer->list;
    for (uint32_t i = 0; i < list->count; i++) {
        if (queues >> ln_batch_at(drawer->view->resident, list->draws[i].batch)->queue & 1)
            ln_draw_mesh(drawer, choose, list->draws[i], NULL);
    }
}
