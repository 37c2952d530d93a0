// Fills the G-buffer in compute. Rasterizing leaves only each pixel's depth and the number of its
// triangle. Then each material has a dispatch over the tiles in which it shows, which fetches those
// triangles again and reads the textures once for each pixel.
#include "passes/drawer.h"

enum {
    PARTS_OF_TILE = LN_TILE_PIXELS * LN_TILE_PIXELS / 64, // workgroups of gbuffer_resolve.glsl
};

// See Runs in material_tiles.glsl.
typedef struct run_dispatch {
    uint32_t tiles, parts, one, first_id;
} run_dispatch;

// Consecutive draws with one material. gbuffer_resolve.glsl takes these as constants.
typedef struct material_run {
    uint32_t first_id, id_count; // of their triangles
    uint32_t first_draw, end_draw;
} material_run;

typedef struct visibility_pass {
    const ln_render_view *view;
    ln_gbuffer gbuffer;
    struct ln_gpu_numbered_draw *draws; // the view's opaque ones
    material_run *runs;
    uint32_t draw_count, run_count;
    ln_resource ids, draw_table, dispatches, tiles;
} visibility_pass;

static uint32_t tiles_along(uint32_t pixels) {
    return (pixels + LN_TILE_PIXELS - 1) / LN_TILE_PIXELS;
}

static uint32_t tile_count(const ln_render_view *view) {
    return tiles_along(view->width) * tiles_along(view->height);
}

static const ln_batch *batch_of(const ln_render_view *view, uint32_t draw) {
    return ln_batch_at(view->resident, view->draws.draws[draw].batch);
}

static bool buffers_can_be_bound(const ln_resident *resident) {
    const ln_meshes *meshes = &resident->meshes;
    uint64_t largest = LN_MAX(meshes->indices.size, resident->instances.slot_buffer.size);
    for (ln_vertex_store store = 0; store < LN_STORE_COUNT; store++)
        largest = LN_MAX(largest, meshes->stores[store].attributes.size);
    return largest <= RHI_MAX_STORAGE_RANGE;
}

// Of the whole scene, so that the answer doesn't change as the camera turns.
static bool triangles_can_be_numbered(const ln_render_view *view) {
    const ln_opaque_totals *all = &view->resident->opaque;
    return !all->any_lines_or_points && all->triangles < UINT32_MAX && all->runs > 0 &&
           all->runs <= LN_MAX_MATERIAL_RUNS &&
           (uint64_t)all->runs * tile_count(view) * sizeof(uint32_t) <= RHI_MAX_STORAGE_RANGE / 2;
}

bool ln_uses_visibility_buffer(const ln_graph *graph, const ln_render_view *view) {
    // Debug views also read the pixels that have no surface, which only a render pass clears.
    return view->settings.gbuffer == LN_GBUFFER_COMPUTE &&
           view->settings.debug_view == LN_DEBUG_NONE &&
           tile_count(view) <= RHI_MAX_WORKGROUP_COUNT &&
           rhi_device_get_format_support(graph->recorder->device, LN_SHAPE_FORMAT).caps &
               RHI_FORMAT_CAP_STORAGE &&
           buffers_can_be_bound(view->resident) && triangles_can_be_numbered(view);
}

// Where the view's stream is copied to in the slot buffer. Every pixel reads it, which would be
// slow from upload memory.
static uint32_t first_streamed_slot(const ln_render_view *view) {
    return (1 + view->index) * view->resident->instances.slots.count;
}

static void number_triangles(visibility_pass *pass) {
    const ln_render_view *view = pass->view;
    const ln_draw_list *list = &view->draws;
    uint32_t id = 0;
    for (uint32_t i = 0; i < list->count && batch_of(view, i)->queue < LN_QUEUE_DECAL; i++) {
        const ln_batch *batch = batch_of(view, i);
        const ln_mesh_entry *mesh = ln_batch_mesh(view->resident, batch);
        ln_draw draw = list->draws[i];
        if (i == 0 || !ln_share_a_run(batch_of(view, i - 1), batch))
            pass->runs[pass->run_count++] = (material_run){.first_id = id, .first_draw = i};
        pass->draws[pass->draw_count++] = (struct ln_gpu_numbered_draw){
            .first_id = id,
            .triangle_count = mesh->index_count / 3,
            .first_index = mesh->first_index,
            .first_vertex = ln_first_vertex(batch, mesh),
            .first_slot = draw.first + (draw.in_place ? 0 : first_streamed_slot(view)),
            .attribute_words = (uint32_t)(ln_attribute_size(batch->store) / sizeof(uint32_t)),
            .winding = ln_is_clockwise(view->resident, batch) ? -1.0F : 1.0F};
        id += mesh->index_count / 3 * draw.count;
        material_run *run = &pass->runs[pass->run_count - 1];
        run->id_count = id - run->first_id;
        run->end_draw = i + 1;
    }
}

static void upload_tables(ln_graph *graph, visibility_pass *pass) {
    const ln_render_view *view = pass->view;
    ln_recorder *recorder = graph->recorder;
    pass->draws = ln_frame_new(recorder, struct ln_gpu_numbered_draw, view->draws.count);
    pass->runs = ln_frame_new(recorder, material_run, view->draws.count);
    run_dispatch *dispatches = ln_frame_new(recorder, run_dispatch, view->draws.count);
    if (!ln_ok(recorder))
        return;
    number_triangles(pass);
    for (uint32_t i = 0; i < pass->run_count; i++)
        dispatches[i] = (run_dispatch){0, PARTS_OF_TILE, 1, pass->runs[i].first_id};
    if (view->draws.streamed_count > 0)
        ln_copy_staged(recorder, view->resident->instances.slot_buffer.handle,
                       first_streamed_slot(view) * sizeof(uint32_t), view->draws.stream,
                       view->draws.streamed_count * sizeof(uint32_t));
    pass->draw_table =
        ln_graph_upload(graph, "numbered draws",
                        (rhi_bytes){pass->draws, pass->draw_count * sizeof *pass->draws}, 0);
    pass->dispatches = ln_graph_upload(
        graph, "material dispatches", (rhi_bytes){dispatches, pass->run_count * sizeof *dispatches},
        RHI_BUFFER_INDIRECT);
    pass->tiles =
        ln_graph_create_buffer(graph, "material tiles",
                               (uint64_t)pass->run_count * tile_count(view) * sizeof(uint32_t), 0);
}

// Group 2 is the meshes, as storage buffers. `store` is the one that is bound.
static inline bool use_batch(ln_drawer *drawer, ln_draw_state state, const ln_batch *batch,
                             ln_vertex_store *store) {
    const ln_resident *resident = drawer->view->resident;
    const rhi_layout *layout = drawer->layout;
    if (!ln_drawer_use(drawer, state, resident->materials.entries.items[batch->material].group,
                       NULL))
        return false;
    if (drawer->layout != layout || *store != batch->store) {
        const ln_vertex_buffers *buffers = &resident->meshes.stores[batch->store];
        const rhi_binding meshes[] = {{.buffer = resident->instances.slot_buffer.handle},
                                      {.buffer = resident->meshes.indices.handle},
                                      {.buffer = buffers->positions.handle},
                                      {.buffer = buffers->attributes.handle}};
        ln_bind(drawer->recorder, 2, meshes, LN_COUNT_OF(meshes));
        *store = batch->store;
    }
    return ln_ok(drawer->recorder);
}

static void record_visibility(ln_recorder *recorder, const void *data) {
    const visibility_pass *pass = data;
    const ln_render_view *view = pass->view;
    ln_draw_order order = ln_order_opaque_draws(recorder, view->resident, &view->draws);
    ln_drawer drawer = ln_drawer_of(recorder, view);
    ln_vertex_store store = LN_STORE_COUNT;
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t index = order.indices[i], instances = view->draws.draws[index].count;
        const ln_batch *batch = batch_of(view, index);
        ln_draw_state state = ln_mesh_state(&drawer, batch);
        state.program = ln_batch_traits(view->resident, batch)->cutout
                            ? LN_PROGRAM_visibility_cutout
                            : LN_PROGRAM_visibility;
        state.vertices = LN_VERTICES_NONE;
        state.depth_write = true;
        if (!use_batch(&drawer, state, batch, &store))
            return;
        const struct ln_gpu_numbered_draw *draw = &pass->draws[index];
        ln_push_extra(recorder, draw, sizeof *draw);
        rhi_cmd_draw(recorder->list, 3 * draw->triangle_count, instances, 0, 0);
        recorder->stats.draw_calls++;
        recorder->stats.triangles += (uint64_t)draw->triangle_count * instances;
    }
}

static void record_tiles(ln_recorder *recorder, const void *data) {
    const visibility_pass *pass = data;
    const ln_render_view *view = pass->view;
    if (pass->run_count == 0)
        return;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->ids, RHI_FILTER_NEAREST),
                                    ln_sampled(recorder, pass->gbuffer.depth, RHI_FILTER_NEAREST),
                                    ln_binding_of(recorder, pass->dispatches),
                                    ln_binding_of(recorder, pass->tiles)};
    const uint32_t constants[] = {view->width, view->height, pass->run_count, tile_count(view)};
    ln_set_compute(recorder, LN_PROGRAM_material_tiles);
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
    ln_push(recorder, constants, sizeof constants);
    ln_dispatch(recorder, (view->width + 1) / 2, (view->height + 1) / 2, 1);
}

static void record_materials(ln_recorder *recorder, const void *data) {
    const visibility_pass *pass = data;
    const ln_render_view *view = pass->view;
    const ln_gbuffer *g = &pass->gbuffer;
    const rhi_binding bindings[] = {ln_sampled(recorder, pass->ids, RHI_FILTER_NEAREST),
                                    ln_sampled(recorder, g->depth, RHI_FILTER_NEAREST),
                                    ln_binding_of(recorder, pass->draw_table),
                                    ln_binding_of(recorder, pass->tiles),
                                    ln_binding_of(recorder, g->albedo),
                                    ln_binding_of(recorder, g->specular),
                                    ln_binding_of(recorder, g->shape),
                                    ln_binding_of(recorder, g->emissive)};
    rhi_barrier between[4];
    for (uint32_t i = 0; i < LN_COUNT_OF(between); i++)
        between[i] = (rhi_barrier){.texture = bindings[4 + i].texture,
                                   .before = RHI_STATE_SHADER_WRITE,
                                   .after = RHI_STATE_SHADER_WRITE};
    rhi_buffer dispatches = ln_binding_of(recorder, pass->dispatches).buffer;
    ln_drawer drawer = ln_drawer_of(recorder, view);
    ln_drawer_set_inputs(&drawer, bindings, LN_COUNT_OF(bindings));
    ln_vertex_store store = LN_STORE_COUNT;
    for (uint32_t i = 0; i < pass->run_count; i++) {
        const material_run *run = &pass->runs[i];
        const ln_batch *batch = batch_of(view, run->first_draw);
        ln_draw_state state = {.program = ln_batch_traits(view->resident, batch)->resolve_program};
        if (!use_batch(&drawer, state, batch, &store))
            return;
        const uint32_t constants[] = {run->first_id, run->id_count, run->first_draw, run->end_draw,
                                      i * tile_count(view)};
        if (i > 0)
            rhi_cmd_barriers(recorder->list, between, LN_COUNT_OF(between));
        ln_push_extra(recorder, constants, sizeof constants);
        rhi_cmd_dispatch_indirect(recorder->list, dispatches, i * sizeof(run_dispatch));
        recorder->stats.dispatches++;
    }
}

void ln_add_visibility_buffer(ln_graph *graph, const ln_render_view *view, ln_gbuffer gbuffer) {
    visibility_pass pass = {.view = view, .gbuffer = gbuffer};
    upload_tables(graph, &pass);
    pass.ids = ln_view_texture(graph, view, "triangle numbers", RHI_FORMAT_R32_UINT);
    // This pass only clears the depth, so that the next need not clear the numbers.
    ln_graph_add(graph, &(ln_pass){.name = "visibility", .depth = gbuffer.depth});
    ln_graph_add(graph, &(ln_pass){.name = "visibility",
                                   .record = record_visibility,
                                   .data = RHI_BYTES(pass),
                                   .colors = {pass.ids},
                                   .covers_all = true,
                                   .depth = gbuffer.depth});
    ln_graph_set_job(graph, LN_JOB_SURFACES);
    ln_graph_add(graph, &(ln_pass){.name = "materials",
                                   .record = record_tiles,
                                   .data = RHI_BYTES(pass),
                                   .reads = {pass.ids, gbuffer.depth},
                                   .writes = {pass.dispatches, pass.tiles}});
    ln_graph_add(
        graph,
        &(ln_pass){.name = "materials",
                   .record = record_materials,
                   .data = RHI_BYTES(pass),
                   .reads = {pass.ids, gbuffer.depth, pass.draw_table, pass.dispatches, pass.tiles},
                   .writes = {gbuffer.albedo, gbuffer.specular, gbuffer.shape, gbuffer.emissive}});
}
