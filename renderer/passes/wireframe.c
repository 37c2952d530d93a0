// Wireframes. The meshes are drawn once, into a texture that keeps each pixel's greatest coverage,
// so an edge that two triangles share is no heavier than any other. That is laid over the finished
// picture, where neither tone mapping nor anti-aliasing can alter it.
#include "passes/frame.h"

#include "base/error.h"
#include "scene/objects.h"

enum {
    VERTICES_PER_EDGE = 6,
    WIDEST_LINE = 64
};

// See wire_coverage.glsl.
typedef struct edge_constants {
    ln_mat4 eye_to_clip;
    uint32_t first_index, first_vertex, corners;
    float culled_side, width;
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
    rhi_cull cull = ln_cull_of(&r->materials.entries.items[batch->material].traits);
    if (cull == RHI_CULL_NONE || r->settings.wireframe.mode == LN_WIREFRAME_XRAY)
        return 0;
    return (cull == RHI_CULL_FRONT) != batch->mirrored ? 1.0F : -1.0F;
}

static void record_edges(ln_renderer *r, const ln_pass *pass) {
    ln_gpu *gpu = &r->gpu;
    const ln_draw_list *list = &r->camera_draws;
    ln_draw_state state = {.program = LN_PROGRAM_wire_coverage,
                           .vertices = LN_VERTICES_PLAIN,
                           .compare = pass->depth ? RHI_COMPARE_GREATER_EQUAL : RHI_COMPARE_OFF,
                           .keeps_greatest = true};
    if (list->draws.count == 0 || !ln_gpu_use(gpu, state))
        return;
    ln_bind_frame(r);
    rhi_cmd_set_vertex_buffer(gpu->list, 0, list->stream.buffer, list->stream.offset);
    edge_constants constants = {.eye_to_clip = ln_viewpoint_matrix(&r->camera),
                                .width = r->settings.wireframe.width};
    ln_vertex_store bound = LN_STORE_COUNT;
    for (uint32_t i = 0; i < list->draws.count; i++) {
        ln_draw draw = list->draws.items[i];
        const ln_batch *batch = &r->instances.batches.items[draw.batch];
        const ln_mesh_entry *mesh = &r->geometry.meshes.items[batch->mesh];
        if (mesh->topology == RHI_TOPOLOGY_POINTS)
            continue;
        if (batch->store != bound) {
            bound = batch->store;
            const rhi_binding buffers[] = {{.buffer = r->geometry.indices.handle},
                                           {.buffer = r->geometry.stores[bound].positions.handle}};
            ln_gpu_bind(gpu, 1, buffers, LN_COUNT_OF(buffers));
        }
        bool lines = mesh->topology == RHI_TOPOLOGY_LINES;
        constants.first_index = mesh->first_index;
        constants.first_vertex =
            bound == LN_STORE_DEFORMED ? batch->first_deformed_vertex : mesh->first_vertex;
        constants.corners = lines ? 2 : 3;
        constants.culled_side = lines ? 0 : culled_side(r, batch);
        ln_gpu_push(gpu, &constants, sizeof constants);
        if (!ln_gpu_ok(gpu))
            return;
        uint32_t edges = lines ? mesh->index_count / 2 : mesh->index_count;
        rhi_cmd_draw(gpu->list, edges * VERTICES_PER_EDGE, draw.count, 0, draw.first);
        gpu->stats.draw_calls++;
        gpu->stats.triangles += 2 * (uint64_t)edges * draw.count;
    }
}

static void record_overlay(ln_renderer *r, const ln_pass *pass) {
    const rhi_binding bindings[] = {ln_read_exact(r, pass->reads[0]),
                                    ln_read_exact(r, pass->reads[1])};
    rhi_format format = ln_graph_desc(&r->graph, pass->colors[0])->format;
    const struct {
        ln_color color, background;
        uint32_t has_picture, decodes;
    } constants = {r->settings.wireframe.color, r->settings.wireframe.background,
                   pass->reads[1] != 0, format != rhi_format_without_srgb(format)};
    ln_gpu_use(&r->gpu, (ln_draw_state){.program = LN_PROGRAM_wire_overlay});
    ln_gpu_bind(&r->gpu, 0, bindings, LN_COUNT_OF(bindings));
    ln_gpu_push(&r->gpu, &constants, sizeof constants);
    ln_gpu_draw_fullscreen(&r->gpu);
}

// Where the picture isn't read, the graph drops the passes that would have shaded it.
void ln_add_wireframe_passes(ln_renderer *r, ln_target output) {
    ln_wireframe_mode mode = r->settings.wireframe.mode;
    ln_target coverage = ln_screen_target(r, "wire coverage", RHI_FORMAT_R8_UNORM, 1);
    ln_graph_add(&r->graph,
                 &(ln_pass){.name = "wireframe",
                            .record = record_edges,
                            .colors = {coverage},
                            .depth = mode == LN_WIREFRAME_XRAY ? 0 : r->targets.scene_depth,
                            .depth_read_only = true});
    ln_graph_add(&r->graph,
                 &(ln_pass){.name = "wire overlay",
                            .record = record_overlay,
                            .reads = {coverage, mode == LN_WIREFRAME_OVER ? r->targets.output : 0},
                            .colors = {output},
                            .covers_all = true});
}
