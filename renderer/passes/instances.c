// Instances: their records on the GPU, and their order in batches.
#include "passes/content.h"

#include "gpu_types.h"

#include <string.h>

// The fields of a sort key, from the lowest.
enum {
    KEY_MESH = 0,
    KEY_MATERIAL = LN_SLOT_BITS,
    KEY_MIRRORED = 2 * LN_SLOT_BITS,
    KEY_DOUBLE_SIDED,
    KEY_STORE,
    KEY_PROGRAM = KEY_STORE + 2,
    KEY_CUTOUT = KEY_PROGRAM + 8,
    KEY_LAYER,
};

typedef struct updater {
    ln_instances *instances;
    const ln_materials *materials;
    const ln_meshes *geometry;
    ln_gpu *gpu;
    const ln_scene *scene;
} updater;

static bool mirrors(const ln_mat4 *world) {
    return ln_dot(ln_cross(ln_column(world, 0), ln_column(world, 1)), ln_column(world, 2)) < 0;
}

static bool is_deformed(const ln_scene *scene, const ln_instance_record *instance) {
    const ln_mesh_record *mesh = ln_pool_get(&scene->meshes, instance->desc.mesh.id);
    if (instance->skinned || mesh->desc.morph_target_count == 0)
        return instance->skinned && mesh->desc.joints;
    const ln_node_record *node = ln_pool_get(&scene->nodes, instance->desc.node.id);
    return node && node->desc.morph_weight_count > 0;
}

static uint64_t key_of(const updater *u, const ln_instance_record *instance) {
    uint32_t mesh_slot =
        instance && instance->visible ? ln_pool_slot(&u->scene->meshes, instance->desc.mesh.id) : 0;
    if (!mesh_slot || u->geometry->meshes.items[mesh_slot].index_count == 0)
        return 0;
    const ln_mesh_entry *mesh = &u->geometry->meshes.items[mesh_slot];
    uint32_t material = ln_pool_slot(&u->scene->materials, instance->desc.material.id);
    const ln_material_traits *traits = &u->materials->entries.items[material].traits;
    uint64_t layer =
        mesh->has_normals ? traits->layer : LN_MAX(traits->layer, LN_LAYER_OPAQUE_FORWARD);
    uint64_t store = is_deformed(u->scene, instance) ? LN_STORE_DEFORMED : mesh->store;
    uint64_t mirrored = !instance->desc.keep_winding && mirrors(&instance->world);
    return layer << KEY_LAYER | (uint64_t)traits->cutout << KEY_CUTOUT |
           (uint64_t)traits->forward_program << KEY_PROGRAM | store << KEY_STORE |
           (uint64_t)traits->double_sided << KEY_DOUBLE_SIDED | mirrored << KEY_MIRRORED |
           (uint64_t)material << KEY_MATERIAL | (uint64_t)mesh_slot << KEY_MESH;
}

static ln_vertex_store store_in(uint64_t key) {
    return (ln_vertex_store)(key >> KEY_STORE & 3);
}

static void set_box(ln_instances *instances, const ln_instance_entry *entry) {
    ln_box_block *block = &instances->boxes.items[entry->place / 4];
    uint32_t lane = entry->place % 4;
    ln_vec3 center = ln_box_center(entry->bounds), extent = ln_box_extent(entry->bounds);
    block->center[0][lane] = center.x;
    block->center[1][lane] = center.y;
    block->center[2][lane] = center.z;
    block->extent[0][lane] = extent.x;
    block->extent[1][lane] = extent.y;
    block->extent[2][lane] = extent.z;
    instances->views.items[entry->place] = entry->views;
}

static void upload_instance(const updater *u, uint32_t slot, const ln_instance_record *instance,
                            uint64_t key) {
    struct ln_gpu_instance packed = {
        .emission = !instance->dark,
        .handedness = mirrors(&instance->world) ? -1.0F : 1.0F,
        .has_vertex_colors = store_in(key) != LN_STORE_PLAIN,
    };
    ln_matrix_rows(&instance->world, packed.rows);
    memcpy(&packed.color, &instance->desc.color, sizeof packed.color);
    void *staged =
        ln_gpu_write(u->gpu, u->instances->buffer, (uint64_t)slot * sizeof packed, sizeof packed);
    if (staged)
        memcpy(staged, &packed, sizeof packed);
}

static void note_disturbance(const updater *u, const ln_instance_entry *entry) {
    if (entry->views & (LN_STATIC_CASTER | LN_DYNAMIC_CASTER))
        ln_gpu_allocated(u->gpu, ln_array_push(&u->instances->disturbed, entry->bounds));
}

static void update_instance(const updater *u, uint32_t slot) {
    ln_instances *instances = u->instances;
    ln_instance_entry *entry = &instances->entries.items[slot];
    const ln_instance_record *instance = ln_pool_at(&u->scene->instances, slot);
    uint64_t key = key_of(u, instance);
    instances->resorted |= key != entry->key;
    instances->bounds_known = false;
    note_disturbance(u, entry);
    entry->key = key;
    entry->views = 0;
    if (!key)
        return;
    entry->bounds = instance->bounds;
    entry->needs_deforming = true;
    entry->views = LN_SEEN_BY_CAMERA;
    if (!instance->desc.no_shadow && key >> KEY_LAYER < LN_LAYER_DECAL)
        entry->views |= instance->desc.dynamic ? LN_DYNAMIC_CASTER : LN_STATIC_CASTER;
    note_disturbance(u, entry);
    upload_instance(u, slot, instance, key);
    if (!instances->resorted)
        set_box(instances, entry);
}

static int compare_instances(const void *left, const void *right) {
    const ln_sorted_instance *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->slot < b->slot ? -1 : 1;
}

static void start_batch(const updater *u, uint64_t key, uint32_t first) {
    ln_instances *instances = u->instances;
    ln_batch batch = {.first = first,
                      .material = key >> KEY_MATERIAL & LN_SLOT_MASK,
                      .mesh = key >> KEY_MESH & LN_SLOT_MASK,
                      .layer = (ln_layer)(key >> KEY_LAYER),
                      .store = store_in(key),
                      .mirrored = key >> KEY_MIRRORED & 1};
    const ln_material_traits *traits = &u->materials->entries.items[batch.material].traits;
    instances->layers |= 1U << batch.layer;
    instances->models |= batch.layer == LN_LAYER_OPAQUE ? 1U << traits->model : 0;
    instances->any_glow |= traits->glows;
    instances->any_pbr |= traits->model == LN_MODEL_PBR;
    instances->any_deformed |= batch.store == LN_STORE_DEFORMED;
    ln_gpu_allocated(u->gpu, ln_array_push(&instances->batches, batch));
}

static void sort_into_batches(const updater *u) {
    ln_instances *instances = u->instances;
    if (!ln_gpu_allocated(u->gpu, ln_array_reserve(&instances->sorting, instances->entries.count)))
        return;
    ln_sorted_instance *sorted = instances->sorting.items;
    uint32_t count = 0;
    for (uint32_t slot = 1; slot < instances->entries.count; slot++) {
        if (instances->entries.items[slot].key)
            sorted[count++] = (ln_sorted_instance){instances->entries.items[slot].key, slot};
    }
    qsort(sorted, count, sizeof *sorted, compare_instances);
    ln_gpu_allocated(u->gpu, ln_array_resize(&instances->slots, count) &&
                                 ln_array_resize(&instances->views, count) &&
                                 ln_array_resize(&instances->boxes, (count + 3) / 4));
    instances->batches.count = instances->layers = instances->models = 0;
    instances->any_glow = instances->any_deformed = instances->any_pbr = false;
    for (uint32_t i = 0; i < count; i++) {
        // A deformed instance has vertices of its own, and so a batch of its own.
        if (i == 0 || sorted[i].key != sorted[i - 1].key ||
            store_in(sorted[i].key) == LN_STORE_DEFORMED)
            start_batch(u, sorted[i].key, i);
        if (!ln_gpu_ok(u->gpu))
            return;
        instances->batches.items[instances->batches.count - 1].count++;
        ln_instance_entry *entry = &instances->entries.items[sorted[i].slot];
        entry->place = i;
        instances->slots.items[i] = sorted[i].slot;
        set_box(instances, entry);
    }
}

void ln_instances_update(ln_instances *instances, const ln_materials *materials,
                         const ln_meshes *geometry, ln_gpu *gpu, const ln_scene *scene) {
    const ln_pool *pool = &scene->instances;
    uint32_t count = LN_MAX(pool->end, 1);
    if (!ln_gpu_allocated(gpu, ln_array_resize(&instances->entries, count)))
        return;
    bool lost =
        ln_gpu_reserve(gpu, &instances->buffer, (uint64_t)count * sizeof(struct ln_gpu_instance),
                       RHI_BUFFER_STORAGE, "instances");
    instances->disturbed.count = 0;
    instances->resorted = materials->regrouped;

    updater u = {instances, materials, geometry, gpu, scene};
    if (lost || materials->regrouped) {
        for (uint32_t slot = 1; slot < count; slot++)
            update_instance(&u, slot);
    } else {
        ln_changes changes = {.pool = pool, .seen = instances->seen};
        for (uint32_t slot; (slot = ln_changes_next(&changes)) != 0;)
            update_instance(&u, slot);
    }
    instances->seen = pool->revision;
    if (instances->resorted)
        sort_into_batches(&u);
}

ln_bounds ln_instances_bounds(ln_instances *instances) {
    if (instances->bounds_known)
        return instances->bounds;
    ln_bounds bounds = LN_EMPTY_BOUNDS;
    for (uint32_t slot = 1; slot < instances->entries.count; slot++) {
        if (instances->entries.items[slot].key)
            bounds = ln_bounds_union(bounds, instances->entries.items[slot].bounds);
    }
    instances->bounds = bounds;
    instances->bounds_known = true;
    return bounds;
}

void ln_instances_free(ln_instances *instances, rhi_device *device) {
    rhi_buffer_destroy(device, instances->buffer.handle);
    ln_array_free(&instances->entries);
    ln_array_free(&instances->sorting);
    ln_array_free(&instances->slots);
    ln_array_free(&instances->views);
    ln_array_free(&instances->boxes);
    ln_array_free(&instances->batches);
    ln_array_free(&instances->disturbed);
}
