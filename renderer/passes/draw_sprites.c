// Draws billboards and particles.
#include "passes/drawer.h"

#define HALO_RAYS 128

static const ln_vec2 corners[] = {{-1, -1}, {1, -1}, {-1, 1}, {-1, 1}, {1, -1}, {1, 1}};

ln_draw_state ln_added_sprite_state(const ln_render_view *view, const ln_quad_batch *batch,
                                    ln_program program) {
    const ln_material_traits *traits = ln_sprite_traits(view, batch);
    ln_draw_state state = {
        .program = (uint8_t)program,
        .vertices = LN_VERTICES_QUADS,
        .topology = RHI_TOPOLOGY_TRIANGLE_STRIP,
        .cull = (uint8_t)(traits->cull == LN_CULL_DEFAULT ? RHI_CULL_NONE : ln_cull_of(traits)),
        .blend = LN_BLEND_ADD,
        .compare = traits->no_depth_test ? RHI_COMPARE_OFF : RHI_COMPARE_GREATER_EQUAL,
    };
    // Elsewhere a reflection can share the camera's pipelines.
    if (state.cull != RHI_CULL_NONE || traits->override)
        state.clockwise = traits->clockwise != view->draws.mirrors;
    return state;
}

ln_draw_state ln_shaded_sprite_state(const ln_render_view *view, const ln_quad_batch *batch) {
    const ln_material_traits *traits = ln_sprite_traits(view, batch);
    ln_draw_state state = ln_added_sprite_state(
        view, batch, batch->halo ? LN_PROGRAM_sprite_halo : LN_PROGRAM_sprite);
    state.blend = traits->blend;
    state.override = traits->override;
    state.depth_write = traits->writes_depth;
    if (ln_is_sprite_mesh(view, batch)) {
        state.program = traits->own_shader ? traits->forward_program : LN_PROGRAM_translucent;
        state.vertices = LN_VERTICES_SPRITE_MESH;
        state.topology = RHI_TOPOLOGY_TRIANGLES;
    }
    return state;
}

ln_halo_constants ln_halo_constants_of(const ln_render_view *view, const ln_quad_batch *batch) {
    return (ln_halo_constants){
        .center = ln_subtract(ln_box_center(batch->halo_source), view->viewpoint.origin),
        .extent = ln_box_extent(batch->halo_source),
        .rays = HALO_RAYS};
}

// As the vertex stage in quads.glsl does.
static void write_corners(const ln_quad *quad, uint32_t instance, ln_sprite_vertex *vertices) {
    ln_sprite_vertex vertex = {.instance = instance, .color = quad->color};
    ln_vec3 normal = ln_cross(quad->right, quad->up), right = quad->right;
    ln_normalize(&normal);
    ln_normalize(&right);
    ln_pack_tangent_frame(normal,
                          (ln_vec4){right.x, right.y, right.z, quad->uv_extent.y > 0 ? -1.0F : 1},
                          vertex.frame);
    for (size_t i = 0; i < LN_COUNT_OF(corners); i++) {
        ln_vec2 at = corners[i];
        vertex.position =
            ln_add(quad->center, ln_add(ln_scale(quad->right, at.x), ln_scale(quad->up, at.y)));
        vertex.uv = (ln_vec2){quad->uv_center.x + quad->uv_extent.x * at.x,
                              quad->uv_center.y + quad->uv_extent.y * at.y};
        vertices[i] = vertex;
    }
}

static void draw_as_mesh(ln_drawer *drawer, const ln_quad_batch *batch, uint32_t instance) {
    const uint32_t each = LN_COUNT_OF(corners), count = each * batch->count;
    ln_staged staged = ln_stage(drawer->recorder, count * sizeof(ln_sprite_vertex));
    ln_sprite_vertex *vertices = staged.data;
    if (!vertices)
        return;
    const ln_quad *quads = drawer->view->sprites->quads.items + batch->first;
    for (size_t i = 0; i < batch->count; i++)
        write_corners(&quads[i], instance, vertices + each * i);
    ln_drawer_set_stream(drawer, staged);
    rhi_cmd_draw(drawer->recorder->list, count, 1, 0, 0);
}

void ln_draw_sprites(ln_drawer *drawer, ln_draw_state state, uint32_t first, uint32_t count,
                     const ln_vec4 *tint) {
    ln_recorder *recorder = drawer->recorder;
    const ln_render_view *view = drawer->view;
    ln_quad_batch batch = view->sprites->batches.items[first];
    for (uint32_t i = 1; i < count; i++)
        batch.count += view->sprites->batches.items[first + i].count;
    if (!ln_drawer_use(drawer, state, ln_material_entry_of(view->resident, batch.material)->group,
                       tint))
        return;
    if (state.program == LN_PROGRAM_sprite_halo) {
        ln_halo_constants halo = ln_halo_constants_of(view, &batch);
        ln_push_extra(recorder, &halo, sizeof halo);
    }
    if (state.vertices == LN_VERTICES_SPRITE_MESH) {
        draw_as_mesh(drawer, &batch, first);
    } else {
        ln_drawer_set_stream(drawer, view->sprite_vertices);
        rhi_cmd_draw(recorder->list, 4, batch.count, 0, batch.first);
    }
    recorder->stats.draw_calls++;
    recorder->stats.triangles += 2 * (uint64_t)batch.count;
}
