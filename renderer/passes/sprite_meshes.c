// A material's own shader has the vertex stage of a mesh, so its sprites are turned into triangles
// in world space. Each batch is an instance, whose colour a compute shader fades if it is a halo.
#include "passes/frame.h"

#include <string.h>

typedef struct sprite_vertex {
    uint32_t instance;
    ln_vec3 position;
    int16_t frame[4];
    ln_vec2 uv;
    ln_color color;
} sprite_vertex;

static const ln_vec2 corners[] = {{-1, -1}, {1, -1}, {-1, 1}, {-1, 1}, {1, -1}, {1, 1}};

void ln_describe_sprite_mesh(rhi_graphics_pipeline_desc *desc) {
    const rhi_vertex_attribute inputs[] = {
        {RHI_FORMAT_R32_UINT, offsetof(sprite_vertex, instance), 0},
        {RHI_FORMAT_RGB32_FLOAT, offsetof(sprite_vertex, position), 0},
        {RHI_FORMAT_RGBA16_SNORM, offsetof(sprite_vertex, frame), 0},
        {RHI_FORMAT_RG32_FLOAT, offsetof(sprite_vertex, uv), 0},
        {RHI_FORMAT_RG32_FLOAT, offsetof(sprite_vertex, uv), 0},
        {RHI_FORMAT_RGBA32_FLOAT, offsetof(sprite_vertex, color), 0},
    };
    memcpy(desc->attributes, inputs, sizeof inputs);
    desc->vertex_buffers[0].stride = sizeof(sprite_vertex);
}

// The own-state pass writes the depth, which a halo's vertex stage would have to read.
bool ln_is_sprite_mesh(const ln_renderer *r, const ln_quad_batch *batch) {
    const ln_material_traits *traits = &ln_sprite_material(r, batch)->traits;
    return traits->own_shader || (batch->halo && traits->layer == LN_LAYER_OWN_STATE);
}

void ln_sprite_meshes_update(ln_renderer *r) {
    static const struct ln_gpu_instance in_place = {
        .rows = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
        .color = {1, 1, 1, 1},
        .emission = 1,
        .handedness = 1,
        .has_vertex_colors = 1};
    ln_sprite_meshes *meshes = &r->sprite_meshes;
    uint32_t count = 0;
    for (uint32_t b = 0; b < r->scene->batch_count && r->gpu.overrides.count; b++)
        count = ln_is_sprite_mesh(r, &r->scene->batches[b]) ? b + 1 : count;
    if (!ln_gpu_allocated(&r->gpu, ln_array_resize(&meshes->instances, count)) || count == 0)
        return;
    for (uint32_t i = 0; i < count; i++)
        meshes->instances.items[i] = in_place;
    ln_gpu_replace(&r->gpu, &meshes->buffer,
                   (rhi_bytes){meshes->instances.items, count * sizeof in_place},
                   "sprite instances");
}

static bool fades(const ln_renderer *r, uint32_t index, bool own_state) {
    const ln_quad_batch *batch = &r->scene->batches[index];
    return batch->halo && ln_is_sprite_mesh(r, batch) &&
           own_state == (ln_sprite_material(r, batch)->traits.layer == LN_LAYER_OWN_STATE);
}

static void change_state(ln_renderer *r, rhi_state before, rhi_state after) {
    rhi_barrier barrier = {
        .buffer = r->sprite_meshes.buffer.handle, .before = before, .after = after};
    if (ln_gpu_ok(&r->gpu))
        rhi_cmd_barriers(r->gpu.list, &barrier, 1);
}

static void record_halos(ln_renderer *r, const ln_pass *pass) {
    ln_gpu *gpu = &r->gpu;
    const rhi_binding depth = ln_read_exact(r, pass->reads[0]), unused = ln_read_smooth(r, 0);
    rhi_state state = RHI_STATE_COMMON;
    if (!ln_gpu_use_compute(gpu, LN_PROGRAM_halo_fade))
        return;
    ln_bind_frame(r);
    ln_gpu_bind(gpu, 1, &(rhi_binding){.buffer = r->sprite_meshes.buffer.handle}, 1);
    ln_gpu_bind(gpu, 3, (const rhi_binding[]){depth, unused, unused}, 3);
    for (uint32_t b = 0; b < r->sprite_meshes.instances.count; b++) {
        if (!fades(r, b, pass->layers == 1U << LN_LAYER_OWN_STATE))
            continue;
        struct {
            ln_mesh_constants view;
            ln_halo_constants halo;
        } constants = {ln_mesh_constants_of(&r->camera),
                       ln_halo_constants_of(r, &r->scene->batches[b])};
        constants.halo.instance = (float)b;
        change_state(r, state, RHI_STATE_SHADER_WRITE);
        state = RHI_STATE_SHADER_WRITE;
        ln_gpu_push(gpu, &constants, sizeof constants);
        ln_gpu_dispatch(gpu, 1, 1, 1);
    }
    change_state(r, state, RHI_STATE_COMMON);
}

void ln_add_halo_pass(ln_renderer *r, bool own_state) {
    bool any = false;
    for (uint32_t b = 0; b < r->sprite_meshes.instances.count && !any; b++)
        any = fades(r, b, own_state);
    ln_layer layer = own_state ? LN_LAYER_OWN_STATE : LN_LAYER_TRANSLUCENT;
    if (any)
        ln_graph_add(&r->graph, &(ln_pass){.name = "halos",
                                           .record = record_halos,
                                           .reads = {r->targets.scene_depth},
                                           .writes_buffers = true,
                                           .layers = 1U << layer});
}

// As the vertex stage in quads.glsl does.
static void write_corners(const ln_quad *quad, uint32_t instance, sprite_vertex *vertices) {
    sprite_vertex vertex = {.instance = instance, .color = quad->color};
    ln_vec3 normal = ln_cross(quad->right, quad->up), right = quad->right;
    ln_normalize(&normal);
    ln_normalize(&right);
    ln_pack_frame(normal, (ln_vec4){right.x, right.y, right.z, quad->uv_extent.y > 0 ? -1.0F : 1},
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

void ln_draw_sprite_mesh(ln_renderer *r, const ln_quad_batch *batch, uint32_t instance) {
    const uint32_t each = LN_COUNT_OF(corners), count = each * batch->count;
    ln_staged staged = ln_gpu_stage(&r->gpu, count * sizeof(sprite_vertex));
    sprite_vertex *vertices = staged.data;
    if (!vertices)
        return;
    for (size_t i = 0; i < batch->count; i++)
        write_corners(&r->scene->quads[batch->first + i], instance, vertices + each * i);
    rhi_cmd_set_vertex_buffer(r->gpu.list, 0, staged.buffer, staged.offset);
    rhi_cmd_draw(r->gpu.list, count, 1, 0, 0);
}

void ln_sprite_meshes_free(ln_sprite_meshes *meshes, rhi_device *device) {
    ln_array_free(&meshes->instances);
    rhi_buffer_destroy(device, meshes->buffer.handle);
}
