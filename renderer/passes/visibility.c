// Fills the G-buffer in compute. Rasterizing leaves only each pixel's depth and the number of its
// triangle. Then each material has a dispatch over the tiles in which it shows, which fetches those
// triangles again and reads the textures once for each pixel.
#include "passes/frame.h"

#include <string.h>

enum {
    PARTS_OF_TILE = LN_TILE_PIXELS * LN_TILE_PIXELS / 64, // workgroups of gbuffer_resolve.glsl
};

// See Runs in material_tiles.glsl.
typedef struct run_dispatch {
    uint32_t tiles, parts, one, first_id;
} run_dispatch;

static uint32_t tiles_along(uint32_t pixels) {
    return (pixels + LN_TILE_PIXELS - 1) / LN_TILE_PIXELS;
}

static uint32_t tile_count(const ln_renderer *r) {
    return tiles_along(r->width) * tiles_along(r->height);
}

static const ln_batch *batch_of(const ln_renderer *r, uint32_t draw) {
    return &r->instances.batches.items[r->camera_draws.draws.items[draw].batch];
}

static bool share_a_run(const ln_batch *a, const ln_batch *b) {
    return a->material == b->material && a->store == b->store;
}

static bool buffers_can_be_bound(const ln_meshes *geometry) {
    uint64_t largest = geometry->indices.size;
    for (ln_vertex_store store = 0; store < LN_STORE_COUNT; store++)
        largest = LN_MAX(largest, geometry->stores[store].attributes.size);
    return largest <= RHI_MAX_STORAGE_RANGE;
}

// Of the whole scene, so that the answer doesn't change as the camera turns.
static bool triangles_can_be_numbered(const ln_renderer *r) {
    const ln_batch *batches = r->instances.batches.items;
    uint64_t triangles = 0, runs = 0;
    for (uint32_t b = 0; b < r->instances.batches.count && batches[b].layer < LN_LAYER_DECAL; b++) {
        const ln_mesh_entry *mesh = &r->geometry.meshes.items[batches[b].mesh];
        if (mesh->topology != RHI_TOPOLOGY_TRIANGLES)
            return false;
        triangles += (uint64_t)(mesh->index_count / 3) * batches[b].count;
        runs += b == 0 || !share_a_run(&batches[b - 1], &batches[b]);
    }
    return triangles < UINT32_MAX && runs > 0 && runs <= LN_MAX_MATERIAL_RUNS &&
           runs * tile_count(r) * sizeof(uint32_t) <= RHI_MAX_STORAGE_RANGE / 2;
}

bool ln_fills_gbuffer_in_compute(const ln_renderer *r) {
    // Debug views also read the pixels that have no surface, which only a render pass clears.
    return r->settings.gbuffer == LN_GBUFFER_COMPUTE && r->settings.debug_view == LN_DEBUG_NONE &&
           tile_count(r) <= RHI_MAX_WORKGROUP_COUNT &&
           rhi_device_get_format_support(r->gpu.device, LN_SHAPE_FORMAT).caps &
               RHI_FORMAT_CAP_STORAGE &&
           buffers_can_be_bound(&r->geometry) && triangles_can_be_numbered(r);
}

static void number_triangles(ln_renderer *r) {
    ln_visibility *v = &r->visibility;
    const ln_draw_list *list = &r->camera_draws;
    v->draws.count = v->runs.count = 0;
    if (!ln_gpu_allocated(&r->gpu, ln_array_reserve(&v->draws, list->draws.count) &&
                                       ln_array_reserve(&v->runs, list->draws.count)))
        return;
    uint32_t id = 0;
    for (uint32_t i = 0; i < list->draws.count && batch_of(r, i)->layer < LN_LAYER_DECAL; i++) {
        const ln_batch *batch = batch_of(r, i);
        const ln_mesh_entry *mesh = &r->geometry.meshes.items[batch->mesh];
        if (i == 0 || !share_a_run(batch_of(r, i - 1), batch))
            v->runs.items[v->runs.count++] = (ln_material_run){.first_id = id, .first_draw = i};
        v->draws.items[v->draws.count++] = (struct ln_gpu_numbered_draw){
            .first_id = id,
            .triangle_count = mesh->index_count / 3,
            .first_index = mesh->first_index,
            .first_vertex = ln_first_vertex(batch, mesh),
            .first_slot = list->draws.items[i].first +
                          (list->draws.items[i].in_place ? 0 : r->instances.slots.count),
            .attribute_words = (uint32_t)(ln_attribute_size(batch->store) / sizeof(uint32_t)),
            .winding = ln_is_clockwise(r, batch) ? -1.0F : 1.0F};
        id += mesh->index_count / 3 * list->draws.items[i].count;
        ln_material_run *run = &v->runs.items[v->runs.count - 1];
        run->id_count = id - run->first_id;
        run->end_draw = i + 1;
    }
}

static void stage_tables(ln_renderer *r) {
    ln_visibility *v = &r->visibility;
    ln_gpu *gpu = &r->gpu;
    ln_gpu_replace(gpu, &v->draw_buffer,
                   (rhi_bytes){v->draws.items, v->draws.count * sizeof *v->draws.items},
                   "numbered draws");
    // Every pixel reads these, which would be slow from upload memory.
    if (r->camera_draws.streamed_count > 0)
        ln_gpu_copy(gpu, r->instances.slot_buffer, r->instances.slots.count * sizeof(uint32_t),
                    r->camera_draws.stream, r->camera_draws.streamed_count * sizeof(uint32_t));
    ln_gpu_reserve(gpu, &v->tiles, (uint64_t)v->runs.count * tile_count(r) * sizeof(uint32_t),
                   RHI_BUFFER_STORAGE, "material tiles");

    uint64_t bytes = v->runs.count * sizeof(run_dispatch);
    ln_gpu_reserve(gpu, &v->dispatches, bytes, RHI_BUFFER_STORAGE | RHI_BUFFER_INDIRECT,
                   "material dispatches");
    run_dispatch *dispatches = ln_gpu_write(gpu, v->dispatches, 0, bytes);
    for (uint32_t i = 0; i < v->runs.count && dispatches; i++)
        dispatches[i] = (run_dispatch){0, PARTS_OF_TILE, 1, v->runs.items[i].first_id};
}

// What is set, so that a draw or dispatch changes only what it must.
typedef struct bound {
    const rhi_layout *layout;
    ln_draw_state state;
    ln_vertex_store store;
    rhi_bind_group material;
} bound;

// True if the pipeline's layout changed, and with it went group 3.
static bool bind_batch(ln_renderer *r, bound *now, ln_draw_state state, const ln_batch *batch) {
    ln_gpu *gpu = &r->gpu;
    if ((!now->layout || memcmp(&state, &now->state, sizeof state) != 0) && !ln_gpu_use(gpu, state))
        return false;
    bool fresh = now->layout != gpu->layout;
    if (fresh) {
        ln_mesh_constants constants = ln_mesh_constants_of(&r->camera);
        ln_gpu_push(gpu, &constants, sizeof constants);
        ln_bind_frame(r);
        now->material = (rhi_bind_group){0};
    }
    if (fresh || now->store != batch->store) {
        const ln_vertex_buffers *store = &r->geometry.stores[batch->store];
        const rhi_binding meshes[] = {{.buffer = r->instances.slot_buffer.handle},
                                      {.buffer = r->geometry.indices.handle},
                                      {.buffer = store->positions.handle},
                                      {.buffer = store->attributes.handle}};
        ln_gpu_bind(gpu, 2, meshes, LN_COUNT_OF(meshes));
    }
    rhi_bind_group material = r->materials.entries.items[batch->material].group;
    if (state.program != LN_PROGRAM_visibility && now->material.id != material.id) {
        rhi_cmd_set_bind_group(gpu->list, material, NULL, 0);
        now->material = material;
    }
    now->layout = gpu->layout;
    now->state = state;
    now->store = batch->store;
    return fresh;
}

static void draw_numbered(ln_renderer *r, bound *now, uint32_t index) {
    ln_gpu *gpu = &r->gpu;
    const ln_batch *batch = batch_of(r, index);
    const ln_material_traits *traits = &r->materials.entries.items[batch->material].traits;
    ln_draw_state state = {
        .program = traits->cutout ? LN_PROGRAM_visibility_cutout : LN_PROGRAM_visibility,
        .cull = (uint8_t)ln_cull_of(traits),
        .clockwise = ln_is_clockwise(r, batch),
        .compare = RHI_COMPARE_GREATER_EQUAL,
        .depth_write = true,
    };
    bind_batch(r, now, state, batch);
    if (!ln_gpu_ok(gpu))
        return;
    const struct ln_gpu_numbered_draw *draw = &r->visibility.draws.items[index];
    uint32_t instances = r->camera_draws.draws.items[index].count;
    rhi_cmd_push_constants(gpu->list, sizeof(ln_mesh_constants), draw, sizeof *draw);
    rhi_cmd_draw(gpu->list, 3 * draw->triangle_count, instances, 0, 0);
    gpu->stats.draw_calls++;
    gpu->stats.triangles += (uint64_t)draw->triangle_count * instances;
}

static void record_visibility(ln_renderer *r, const ln_pass *pass) {
    (void)pass;
    ln_draw_list *list = &r->camera_draws;
    if (!ln_order_opaque_draws(r, list))
        return;
    bound now = {0};
    for (uint32_t i = 0; i < list->order.count; i++)
        draw_numbered(r, &now, list->order.items[i]);
}

static void change_tile_buffers(ln_renderer *r, rhi_state before, rhi_state after) {
    const rhi_barrier barriers[] = {
        {.buffer = r->visibility.dispatches.handle, .before = before, .after = after},
        {.buffer = r->visibility.tiles.handle, .before = before, .after = after}};
    rhi_cmd_barriers(r->gpu.list, barriers, LN_COUNT_OF(barriers));
}

static void list_tiles(ln_renderer *r, const ln_pass *pass) {
    const ln_visibility *v = &r->visibility;
    const rhi_binding bindings[] = {ln_read_exact(r, pass->reads[0]),
                                    ln_read_exact(r, pass->reads[1]),
                                    {.buffer = v->dispatches.handle},
                                    {.buffer = v->tiles.handle}};
    const uint32_t constants[] = {r->width, r->height, v->runs.count, tile_count(r)};
    change_tile_buffers(r, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
    ln_gpu_use_compute(&r->gpu, LN_PROGRAM_material_tiles);
    ln_gpu_bind(&r->gpu, 0, bindings, LN_COUNT_OF(bindings));
    ln_gpu_push(&r->gpu, constants, sizeof constants);
    ln_gpu_dispatch(&r->gpu, (r->width + 1) / 2, (r->height + 1) / 2, 1);
    change_tile_buffers(r, RHI_STATE_SHADER_WRITE, RHI_STATE_COMMON);
}

static void record_materials(ln_renderer *r, const ln_pass *pass) {
    const ln_visibility *v = &r->visibility;
    ln_gpu *gpu = &r->gpu;
    if (v->runs.count == 0)
        return;
    list_tiles(r, pass);
    rhi_binding bindings[4 + LN_MAX_PASS_WRITES] = {ln_read_exact(r, pass->reads[0]),
                                                    ln_read_exact(r, pass->reads[1]),
                                                    {.buffer = v->draw_buffer.handle},
                                                    {.buffer = v->tiles.handle}};
    rhi_barrier between[LN_MAX_PASS_WRITES];
    for (uint32_t i = 0; i < LN_MAX_PASS_WRITES; i++) {
        bindings[4 + i] = ln_write_to(r, pass->writes[i]);
        between[i] = (rhi_barrier){.texture = bindings[4 + i].texture,
                                   .before = RHI_STATE_SHADER_WRITE,
                                   .after = RHI_STATE_SHADER_WRITE};
    }
    bound now = {0};
    for (uint32_t i = 0; i < v->runs.count; i++) {
        const ln_material_run *run = &v->runs.items[i];
        const ln_batch *batch = batch_of(r, run->first_draw);
        uint8_t raster = r->materials.entries.items[batch->material].traits.gbuffer_program;
        ln_program program = LN_PROGRAM_resolve_pbr + (raster - LN_PROGRAM_gbuffer_pbr);
        if (bind_batch(r, &now, (ln_draw_state){.program = (uint8_t)program}, batch))
            ln_gpu_bind(gpu, 3, bindings, LN_COUNT_OF(bindings));
        if (!ln_gpu_ok(gpu))
            return;
        const uint32_t constants[] = {run->first_id, run->id_count, run->first_draw, run->end_draw,
                                      i * tile_count(r)};
        if (i > 0)
            rhi_cmd_barriers(gpu->list, between, LN_COUNT_OF(between));
        rhi_cmd_push_constants(gpu->list, sizeof(ln_mesh_constants), constants, sizeof constants);
        rhi_cmd_dispatch_indirect(gpu->list, v->dispatches.handle, i * sizeof(run_dispatch));
        gpu->stats.dispatches++;
    }
}

void ln_add_visibility_passes(ln_renderer *r) {
    const ln_frame_targets *t = &r->targets;
    number_triangles(r);
    if (r->visibility.runs.count > 0)
        stage_tables(r);
    ln_target ids = ln_screen_target(r, "triangle numbers", RHI_FORMAT_R32_UINT, 1);
    // This pass only clears the depth, so that the next need not clear the numbers.
    ln_graph_add(&r->graph, &(ln_pass){.name = "visibility", .depth = t->depth});
    ln_graph_add(&r->graph, &(ln_pass){.name = "visibility",
                                       .record = record_visibility,
                                       .colors = {ids},
                                       .covers_all = true,
                                       .depth = t->depth});
    ln_enter_lane(r, LN_LANE_SURFACES);
    ln_graph_add(&r->graph, &(ln_pass){.name = "materials",
                                       .record = record_materials,
                                       .reads = {ids, t->depth},
                                       .writes = {t->albedo, t->specular, t->shape, t->emissive}});
}

void ln_visibility_free(ln_visibility *visibility, rhi_device *device) {
    ln_array_free(&visibility->draws);
    ln_array_free(&visibility->runs);
    rhi_buffer_destroy(device, visibility->draw_buffer.handle);
    rhi_buffer_destroy(device, visibility->dispatches.handle);
    rhi_buffer_destroy(device, visibility->tiles.handle);
}
