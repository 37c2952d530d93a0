// Meshes, packed into shared vertex and index buffers. Space is handed out from the end; when it
// runs out, the live meshes are laid out afresh.
#include "passes/content.h"

#include "base/error.h"

#include <string.h>

// A plain vertex stops after uv0.
typedef struct attributes {
    int16_t frame[4];
    ln_vec2 uv0, uv1;
    uint16_t color[4];
} attributes;

size_t ln_attribute_size(ln_vertex_store store) {
    return store == LN_STORE_PLAIN ? offsetof(attributes, uv1) : sizeof(attributes);
}

void ln_describe_vertices(ln_vertex_layout layout, rhi_graphics_pipeline_desc *desc) {
    if (layout == LN_VERTICES_NONE)
        return;
    // One shader serves both layouts: in a plain vertex, what is missing aliases what is there.
    bool rich = layout == LN_VERTICES_RICH;
    const rhi_vertex_attribute inputs[] = {
        {RHI_FORMAT_R32_UINT, 0, 0},
        {RHI_FORMAT_RGB32_FLOAT, 0, 1},
        {RHI_FORMAT_RGBA16_SNORM, offsetof(attributes, frame), 2},
        {RHI_FORMAT_RG32_FLOAT, offsetof(attributes, uv0), 2},
        {RHI_FORMAT_RG32_FLOAT, rich ? offsetof(attributes, uv1) : offsetof(attributes, uv0), 2},
        {RHI_FORMAT_RGBA16_UNORM, rich ? offsetof(attributes, color) : 0, 2},
    };
    memcpy(desc->attributes, inputs, sizeof inputs);
    desc->vertex_buffers[0].per_instance = true;
    desc->vertex_buffers[2].stride =
        (uint32_t)ln_attribute_size(rich ? LN_STORE_RICH : LN_STORE_PLAIN);
}

static ln_vec2 octahedral(ln_vec3 n) {
    float scale = 1 / (fabsf(n.x) + fabsf(n.y) + fabsf(n.z) + 1e-20F);
    ln_vec2 p = {n.x * scale, n.y * scale};
    if (n.z >= 0)
        return p;
    return (ln_vec2){copysignf(1 - fabsf(p.y), p.x), copysignf(1 - fabsf(p.x), p.y)};
}

static int16_t snorm(float value) {
    return (int16_t)(value * 32767 + copysignf(0.5F, value));
}

static uint16_t unorm(float value) {
    return (uint16_t)(glm_clamp_zo(value) * 65535 + 0.5F);
}

// Both directions are octahedral. The last number is moved to 0.5..1, and signed by the tangent's
// w.
void ln_pack_frame(ln_vec3 normal, ln_vec4 tangent, int16_t frame[4]) {
    ln_vec2 n = octahedral(normal);
    ln_vec2 t = octahedral((ln_vec3){tangent.x, tangent.y, tangent.z});
    frame[0] = snorm(n.x);
    frame[1] = snorm(n.y);
    frame[2] = snorm(t.x);
    frame[3] = snorm((t.y + 3) * (tangent.w < 0 ? -0.25F : 0.25F));
}

static attributes pack_vertex(const ln_mesh_desc *mesh, uint32_t i) {
    attributes vertex = {.color = {UINT16_MAX, UINT16_MAX, UINT16_MAX, UINT16_MAX}};
    ln_pack_frame(mesh->normals ? mesh->normals[i] : (ln_vec3){0, 0, 1},
                  mesh->tangents ? mesh->tangents[i] : (ln_vec4){1, 0, 0, 1}, vertex.frame);
    if (mesh->uvs[0])
        vertex.uv0 = mesh->uvs[0][i];
    vertex.uv1 = mesh->uvs[1] ? mesh->uvs[1][i] : vertex.uv0;
    if (mesh->colors) {
        ln_color c = mesh->colors[i];
        const uint16_t color[] = {unorm(c.r), unorm(c.g), unorm(c.b), unorm(c.a)};
        memcpy(vertex.color, color, sizeof color);
    }
    return vertex;
}

static void upload(ln_gpu *gpu, ln_buffer buffer, uint64_t first, const void *items, size_t count,
                   size_t item_size) {
    rhi_bytes data = {items, count * item_size};
    if (ln_gpu_ok(gpu) && count > 0)
        ln_gpu_check(gpu, rhi_buffer_upload(gpu->device, buffer.handle, first * item_size, data),
                     "uploading a mesh");
    gpu->stats.uploaded_bytes += data.size;
}

void ln_meshes_upload_vertices(ln_meshes *geometry, ln_gpu *gpu, const ln_mesh_desc *mesh,
                               ln_vertex_store store, uint32_t first_vertex) {
    enum {
        CHUNK = 65536
    };
    const ln_vertex_buffers *buffers = &geometry->stores[store];
    size_t size = ln_attribute_size(store);
    if (!ln_gpu_allocated(
            gpu, ln_array_reserve(&geometry->scratch, LN_MIN(mesh->vertex_count, CHUNK) * size)))
        return;
    upload(gpu, buffers->positions, first_vertex, mesh->positions, mesh->vertex_count,
           sizeof(ln_vec3));
    for (uint32_t done = 0; done < mesh->vertex_count; done += CHUNK) {
        uint32_t count = LN_MIN(mesh->vertex_count - done, CHUNK);
        for (uint32_t i = 0; i < count; i++) {
            attributes vertex = pack_vertex(mesh, done + i);
            memcpy(geometry->scratch.items + i * size, &vertex, size);
        }
        upload(gpu, buffers->attributes, (uint64_t)first_vertex + done, geometry->scratch.items,
               count, size);
    }
}

bool ln_meshes_reserve(ln_meshes *geometry, ln_gpu *gpu, ln_vertex_store store, uint64_t vertices) {
    if (vertices > INT32_MAX && ln_gpu_ok(gpu))
        return ln_fail_unsupported(&gpu->error, "the scene has more than 2^31 vertices");
    ln_vertex_buffers *buffers = &geometry->stores[store];
    rhi_buffer_usage usage = RHI_BUFFER_VERTEX | RHI_BUFFER_STORAGE;
    bool lost =
        ln_gpu_reserve(gpu, &buffers->positions, vertices * sizeof(ln_vec3), usage, "positions");
    lost |= ln_gpu_reserve(gpu, &buffers->attributes, vertices * ln_attribute_size(store), usage,
                           "vertex attributes");
    return lost;
}

static ln_vertex_store store_of(const ln_mesh_desc *mesh) {
    return mesh->uvs[1] || mesh->colors ? LN_STORE_RICH : LN_STORE_PLAIN;
}

// Gives a changed mesh room, which is its old room if its size is the same.
static void place(ln_meshes *geometry, ln_mesh_entry *entry, const ln_mesh_desc *mesh) {
    ln_vertex_store store = store_of(mesh);
    if (entry->vertex_count != mesh->vertex_count || entry->store != store) {
        entry->first_vertex = (uint32_t)geometry->stores[store].used;
        geometry->stores[store].used += mesh->vertex_count;
    }
    if (entry->index_count != mesh->index_count) {
        entry->first_index = (uint32_t)geometry->used_indices;
        geometry->used_indices += mesh->index_count;
    }
    entry->vertex_count = mesh->vertex_count;
    entry->index_count = mesh->index_count;
    entry->store = (uint8_t)store;
    entry->has_normals = mesh->normals != NULL;
    entry->topology = mesh->topology == LN_TOPOLOGY_POINTS  ? RHI_TOPOLOGY_POINTS
                      : mesh->topology == LN_TOPOLOGY_LINES ? RHI_TOPOLOGY_LINES
                                                            : RHI_TOPOLOGY_TRIANGLES;
}

static void place_changes(ln_meshes *geometry, ln_gpu *gpu, const ln_pool *pool, uint64_t seen) {
    ln_changes changes = {.pool = pool, .seen = seen};
    for (uint32_t slot; (slot = ln_changes_next(&changes)) != 0;) {
        ln_mesh_entry *entry = &geometry->meshes.items[slot];
        const ln_mesh_record *record = ln_pool_at(pool, slot);
        rhi_buffer_destroy(gpu->device, entry->rest);
        entry->rest = (rhi_buffer){0};
        if (!record || seen == 0)
            *entry = (ln_mesh_entry){0};
        if (record)
            place(geometry, entry, &record->desc);
    }
}

static bool everything_fits(const ln_meshes *geometry) {
    bool fits = geometry->used_indices * sizeof(uint32_t) <= geometry->indices.size;
    for (ln_vertex_store store = 0; store < LN_STORE_DEFORMED; store++) {
        const ln_vertex_buffers *buffers = &geometry->stores[store];
        fits = fits && buffers->used * sizeof(ln_vec3) <= buffers->positions.size &&
               buffers->used * ln_attribute_size(store) <= buffers->attributes.size;
    }
    return fits;
}

void ln_meshes_update(ln_meshes *geometry, ln_gpu *gpu, const ln_scene *scene) {
    const ln_pool *pool = &scene->meshes;
    geometry->changed = geometry->seen != pool->revision;
    if (!geometry->changed || !ln_gpu_allocated(gpu, ln_array_resize(&geometry->meshes, pool->end)))
        return;
    place_changes(geometry, gpu, pool, geometry->seen);
    if (!everything_fits(geometry)) {
        geometry->seen = geometry->used_indices = 0;
        geometry->stores[LN_STORE_PLAIN].used = geometry->stores[LN_STORE_RICH].used = 0;
        place_changes(geometry, gpu, pool, 0);
        for (ln_vertex_store store = 0; store < LN_STORE_DEFORMED; store++)
            ln_meshes_reserve(geometry, gpu, store, geometry->stores[store].used);
        ln_gpu_reserve(gpu, &geometry->indices, geometry->used_indices * sizeof(uint32_t),
                       RHI_BUFFER_INDEX | RHI_BUFFER_STORAGE, "indices");
    }
    ln_changes changes = {.pool = pool, .seen = geometry->seen};
    for (uint32_t slot; (slot = ln_changes_next(&changes)) != 0;) {
        const ln_mesh_entry *entry = &geometry->meshes.items[slot];
        const ln_mesh_record *record = ln_pool_at(pool, slot);
        if (!record)
            continue;
        ln_meshes_upload_vertices(geometry, gpu, &record->desc, entry->store, entry->first_vertex);
        upload(gpu, geometry->indices, entry->first_index, record->desc.indices, entry->index_count,
               sizeof(uint32_t));
    }
    geometry->seen = pool->revision;
}

void ln_meshes_free(ln_meshes *geometry, rhi_device *device) {
    for (uint32_t i = 0; i < geometry->meshes.count; i++)
        rhi_buffer_destroy(device, geometry->meshes.items[i].rest);
    for (uint32_t i = 0; i < LN_STORE_COUNT; i++) {
        rhi_buffer_destroy(device, geometry->stores[i].positions.handle);
        rhi_buffer_destroy(device, geometry->stores[i].attributes.handle);
    }
    rhi_buffer_destroy(device, geometry->indices.handle);
    ln_array_free(&geometry->meshes);
    ln_array_free(&geometry->scratch);
}
