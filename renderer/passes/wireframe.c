// Wireframes: one pass blends the meshes' edges into the finished picture, where neither tone
// mapping nor anti-aliasing can alter them. Its depth buffer holds each pixel's greatest coverage
// so far, so an edge that two triangles share is blended once.
#include "passes/frame.h"

#include "base/error.h"
#include "scene/objects.h"
#include "scene/pixels.h"

enum {
    VERTICES_PER_EDGE = 6,
    WIDEST_LINE = 64,
    // Of whole triangles. One draw of a large mesh would pass the 2^28 vertices that Direct3D 12 on
    // Windows can number, and draws of this size don't grow the buffer that it numbers them from.
    EDGES_PER_DRAW = RHI_MAX_SHADER_INDEX / VERTICES_PER_EDGE / 3 * 3,
};

// See wireframe.glsl.
typedef struct edge_constants {
    ln_mat4 eye_to_clip;
    ln_color color;
    uint32_t first_index, first_vertex, corners;
    float culled_side, width;
    uint32_t sees_through;
} edge_constants;

bool ln_complete_wireframe(ln_wireframe *wireframe, ln_error *error) {
    LN_DEFAULT(wireframe->width, 1.5F);
    LN_DEFAULT(wireframe->color, (ln_color){1, 0.7F, 0.1F, 1});
    LN_DEFAULT(wireframe->background, (ln_color){0, 0, 0, 1});
    if ((uint32_t)wireframe->mode > LN_WIREFRAME_XRAY ||
        !LN_FINITE_FROM(wireframe, width, background) || wireframe->width < 0 ||
        wireframe->width > WIDEST_LINE)
        return ln_fail_argument(
            error, "a wireframe needs a known mode, finite colours and a width from 0 to %d",
            WIDEST_LINE);
    return true;
}

static float culled_side(const ln_renderer *r, const ln_batch *batch) {
    const ln_material_traits *traits = &r->materials.entries.items[batch->material].traits;
    rhi_cull cull = ln_cull_of(traits);
    if (cull == RHI_CULL_NONE || r->settings.wireframe.mode == LN_WIREFRAME_XRAY)
        return 0;
    return (cull == RHI_CULL_FRONT) != (batch->mirrored != traits->clockwise) ? 1.0F : -1.0F;
}

// What to write, so that the target stores `color`.
static ln_color for_target(const ln_renderer *r, ln_target target, ln_color color) {
    rhi_format format = ln_graph_desc(&r->graph, target)->format;
    float rgb[] = {glm_clamp_zo(color.r), glm_clamp_zo(color.g), glm_clamp_zo(color.b)};
    for (size_t i = 0; i < LN_COUNT_OF(rgb) && format != rhi_format_without_srgb(format); i++)
        rgb[i] = ln_decode_srgb(rgb[i]);
    return (ln_color){rgb[0], rgb[1], rgb[2], glm_clamp_zo(color.a)};
}

static void record_edges(ln_renderer *r, const ln_pass *pass) {
    ln_gpu *gpu = &r->gpu;
    const ln_draw_list *list = &r->camera_draws;
    ln_draw_state state = {.program = LN_PROGRAM_wireframe,
                           .vertices = LN_VERTICES_PLAIN,
                           .compare = RHI_COMPARE_GREATER,
                           .depth_write = true,
                           .blend = LN_BLEND_ALPHA};
    if (list->draws.count == 0 || !ln_gpu_use(gpu, state))
        return;
    ln_bind_frame(r);
    edge_constants constants = {.eye_to_clip = ln_viewpoint_matrix(&r->camera),
                                .color =
                                    for_target(r, pass->colors[0], r->settings.wireframe.color),
                                .width = r->settings.wireframe.width,
                                .sees_through = !pass->reads[0]};
    ln_vertex_store bound = LN_STORE_COUNT;
    for (uint32_t i = 0; i < list->draws.count; i++) {
        ln_draw draw = list->draws.items[i];
        const ln_batch *batch = &r->instances.batches.items[draw.batch];
        const ln_mesh_entry *mesh = &r->geometry.meshes.items[batch->mesh];
        if (i == 0 || draw.in_place != list->draws.items[i - 1].in_place)
            ln_set_instance_stream(r, list, draw);
        if (mesh->topology == RHI_TOPOLOGY_POINTS)
            continue;
        if (batch->store != bound) {
            bound = batch->store;
            const rhi_binding buffers[] = {{.buffer = r->geometry.indices.handle},
                                           {.buffer = r->geometry.stores[bound].positions.handle},
                                           ln_read_exact(r, pass->reads[0])};
            ln_gpu_bind(gpu, 1, buffers, LN_COUNT_OF(buffers));
        }
        bool lines = mesh->topology == RHI_TOPOLOGY_LINES;
        constants.first_vertex =
            bound == LN_STORE_DEFORMED ? batch->first_deformed_vertex : mesh->first_vertex;
        constants.corners = lines ? 2 : 3;
        constants.culled_side = lines ? 0 : culled_side(r, batch);
        uint32_t indices_per_edge = lines ? 2 : 1, edges = mesh->index_count / indices_per_edge;
        for (uint32_t done = 0; done < edges; done += EDGES_PER_DRAW) {
            constants.first_index = mesh->first_index + done * indices_per_edge;
            ln_gpu_push(gpu, &constants, sizeof constants);
            if (!ln_gpu_ok(gpu))
                return;
            rhi_cmd_draw(gpu->list, LN_MIN(edges - done, EDGES_PER_DRAW) * VERTICES_PER_EDGE,
                         draw.count, 0, draw.first);
            gpu->stats.draw_calls++;
        }
        gpu->stats.triangles += 2 * (uint64_t)edges * draw.count;
    }
}

void ln_add_wireframe_pass(ln_renderer *r, ln_target output) {
    const ln_wireframe *wireframe = &r->settings.wireframe;
    ln_color plain = wireframe->background;
    float alpha = glm_clamp_zo(plain.a);
    plain = (ln_color){plain.r * alpha, plain.g * alpha, plain.b * alpha, alpha};
    if (wireframe->mode != LN_WIREFRAME_OVER)
        r->graph.textures[output].has_contents = false;
    ln_graph_add(
        &r->graph,
        &(ln_pass){.name = "wireframe",
                   .record = record_edges,
                   .reads = {wireframe->mode == LN_WIREFRAME_XRAY ? 0 : r->targets.scene_depth},
                   .colors = {output},
                   .clear = for_target(r, output, plain),
                   .depth = ln_screen_target(r, "wire coverage", RHI_FORMAT_D16_UNORM, 1)});
}
