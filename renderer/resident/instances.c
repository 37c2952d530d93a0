// Instances: their records on the GPU, and their order in batches.
#include "resident/resident.h"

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
    KEY_QUEUE,
};

enum {
    // From this many changes in a frame, a dispatch takes the place of a copy for each.
    SCATTERED_CHANGES = 16,
    // From this size, an opaque batch is ordered so that its groups are compact.
    LARGE_BATCH = 256,
};

// As scatter.glsl reads it.
struct ln_instance_change {
    uint32_t slot, unused[3];
    struct ln_gpu_instance record;
};

typedef struct updater {
    ln_instances *instances;
    const ln_materials *materials;
    const ln_meshes *meshes;
    ln_recorder *recorder;
    const ln_scene *scene;
    bool scatters;
} updater;

static bool is_mirror(const ln_mat4 *world) {
    return ln_dot(ln_cross(ln_column(world, 0), ln_column(world, 1)), ln_column(world, 2)) < 0;
}

static bool is_deformed(const ln_scene *scene, const ln_instance_record *instance) {
    const ln_mesh_record *mesh = ln_pool_get(&scene->meshes, instance->desc.mesh.id);
    if (instance->skinned || mesh->desc.morph_target_count == 0)
        return instance->skinned && mesh->desc.joints;
    const ln_node_record *node = ln_pool_get(&scene->nodes, instance->desc.node.id);
    return node && node->desc.morph_weight_count > 0;
}

static uint64_t key_of(const updater *u, const ln_instance_record *instance, bool mirrors) {
    uint32_t mesh_slot =
        instance && instance->visible ? ln_pool_slot(&u->scene->meshes, instance->desc.mesh.id) : 0;
    if (!mesh_slot || u->meshes->entries.items[mesh_slot].index_count == 0)
        return 0;
    const ln_mesh_entry *mesh = &u->meshes->entries.items[mesh_slot];
    uint32_t material = ln_pool_slot(&u->scene->materials, instance->desc.material.id);
    const ln_material_traits *traits = &u->materials->entries.items[material].traits;
    uint64_t queue =
        mesh->has_normals ? traits->queue : LN_MAX(traits->queue, LN_QUEUE_OPAQUE_FORWARD);
    uint64_t store =
        mesh->external.id || is_deformed(u->scene, instance) ? LN_STORE_DEFORMED : mesh->store;
    uint64_t mirrored = !instance->desc.keep_winding && mirrors;
    return queue << KEY_QUEUE | (uint64_t)traits->cutout << KEY_CUTOUT |
           (uint64_t)traits->forward_program << KEY_PROGRAM | store << KEY_STORE |
           (uint64_t)traits->double_sided << KEY_DOUBLE_SIDED | mirrored << KEY_MIRRORED |
           (uint64_t)material << KEY_MATERIAL | (uint64_t)mesh_slot << KEY_MESH;
}

static ln_vertex_store store_in(uint64_t key) {
    return (ln_vertex_store)(key >> KEY_STORE & 3);
}

static struct ln_gpu_instance pack(const ln_instance_record *instance, uint32_t id, uint64_t key,
                                   bool mirrors) {
    struct ln_gpu_instance packed = {
        .emission = !instance->dark,
        .handedness = mirrors ? -1.0F : 1.0F,
        .has_vertex_colors = store_in(key) != LN_STORE_PLAIN,
        .id = id,
    };
    ln_matrix_rows(&instance->world, packed.rows);
    memcpy(&packed.color, &instance->desc.color, sizeof packed.color);
    return packed;
}

static void upload(const updater *u, uint32_t slot, struct ln_gpu_instance packed) {
    if (u->scatters) {
        struct ln_instance_change change = {.slot = slot, .record = packed};
        ln_allocated(u->recorder, ln_array_push(&u->instances->changes, change));
        return;
    }
    void *staged = ln_write_buffer(u->recorder, u->instances->buffer.handle,
                                   (uint64_t)slot * sizeof packed, sizeof packed);
    if (staged)
        memcpy(staged, &packed, sizeof packed);
}

static inline void note_disturbance(const updater *u, const ln_instance_entry *entry) {
    if (entry->views & (LN_STATIC_CASTER | LN_DYNAMIC_CASTER))
        ln_allocated(u->recorder, ln_array_push(&u->instances->disturbed.boxes,
                                                (ln_tree_box){.bounds = entry->bounds}));
}

static bool can_cast_shadows(const updater *u, uint64_t key) {
    return key >> KEY_QUEUE < LN_QUEUE_DECAL ||
           u->materials->entries.items[key >> KEY_MATERIAL & LN_SLOT_MASK]
               .traits.casts_in_own_state;
}

static void update_instance(const updater *u, uint32_t slot) {
    ln_instances *instances = u->instances;
    ln_instance_entry *entry = &instances->entries.items[slot];
    const ln_instance_record *instance = ln_pool_at(&u->scene->instances, slot);
    bool mirrors = instance && is_mirror(&instance->world);
    uint64_t key = key_of(u, instance, mirrors);
    instances->resorted |= key != entry->key;
    note_disturbance(u, entry);
    // Without its id, it has no motion when it shows again.
    if (entry->key && !key)
        upload(u, slot, (struct ln_gpu_instance){0});
    entry->key = key;
    entry->views = 0;
    if (!key)
        return;
    entry->bounds = instance->bounds;
    const ln_mesh_entry *mesh = &u->meshes->entries.items[key >> KEY_MESH & LN_SLOT_MASK];
    if (store_in(key) == LN_STORE_DEFORMED && mesh->external.id) {
        entry->bounds = ln_bounds_transform(mesh->external_bounds, &instance->world);
        instances->bounds = ln_bounds_union(instances->bounds, entry->bounds);
    }
    entry->layers = instance->desc.layers;
    instances->layers |= entry->layers;
    entry->needs_deforming = true;
    entry->dynamic = instance->desc.dynamic;
    entry->views = LN_SEEN_BY_CAMERA;
    if (!instance->desc.no_shadow && can_cast_shadows(u, key))
        entry->views |= instance->desc.dynamic ? LN_DYNAMIC_CASTER : LN_STATIC_CASTER;
    note_disturbance(u, entry);
    upload(u, slot, pack(instance, u->scene->instances.ids[slot], key, mirrors));
    if (!instances->resorted)
        ln_groups_set(instances, entry);
}

// External vertices may change in any frame.
static void update_external_instances(const updater *u) {
    const ln_pool *pool = &u->scene->instances;
    for (uint32_t i = 0; i < u->meshes->externals.count; i++) {
        const ln_mesh_record *mesh = ln_pool_at(&u->scene->meshes, u->meshes->externals.items[i]);
        for (uint32_t slot = mesh ? mesh->first_instance : 0; slot;) {
            if (pool->stamps[slot] <= u->instances->seen)
                update_instance(u, slot);
            slot = ((const ln_instance_record *)ln_pool_at(pool, slot))->of_mesh.next;
        }
    }
}

// By key, a byte at a time, skipping bytes that are the same in all. Equal keys keep their order.
static void radix_sort(ln_sorted_instance *items, ln_sorted_instance *spare, uint32_t count) {
    uint64_t differing = 0;
    for (uint32_t i = 1; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    ln_sorted_instance *from = items;
    for (uint32_t shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & 0xff))
            continue;
        uint32_t starts[257] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(from[i].key >> shift & 0xff) + 1]++;
        for (uint32_t i = 1; i < 256; i++)
            starts[i] += starts[i - 1];
        ln_sorted_instance *to = from == items ? spare : items;
        for (uint32_t i = 0; i < count; i++)
            to[starts[from[i].key >> shift & 0xff]++] = from[i];
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

// Dynamic instances go last, where their moves loosen no group of still ones.
static void order_large_batches(const updater *u, ln_sorted_instance *sorted,
                                ln_sorted_instance *spare, uint32_t count) {
    const ln_instance_entry *entries = u->instances->entries.items;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint64_t key = sorted[first].key;
        while (end < count && sorted[end].key == key)
            end++;
        if (end - first < LARGE_BATCH || key >> KEY_QUEUE >= LN_QUEUE_DECAL)
            continue;
        for (uint32_t i = first; i < end; i++) {
            if (i + LN_PREFETCH_DISTANCE < end)
                ln_prefetch(&entries[sorted[i + LN_PREFETCH_DISTANCE].slot], sizeof *entries);
            const ln_instance_entry *entry = &entries[sorted[i].slot];
            sorted[i].key = ln_place_on_curve(u->instances->bounds, entry->bounds) |
                            (uint32_t)entry->dynamic << 31;
        }
        radix_sort(sorted + first, spare, end - first);
        for (uint32_t i = first; i < end; i++)
            sorted[i].key = key;
    }
}

static void start_batch(const updater *u, uint64_t key, uint32_t first) {
    ln_instances *instances = u->instances;
    ln_batch batch = {.first = first,
                      .material = key >> KEY_MATERIAL & LN_SLOT_MASK,
                      .mesh = key >> KEY_MESH & LN_SLOT_MASK,
                      .queue = (ln_render_queue)(key >> KEY_QUEUE),
                      .store = store_in(key),
                      .mirrored = key >> KEY_MIRRORED & 1};
    const ln_material_traits *traits = &u->materials->entries.items[batch.material].traits;
    instances->queues |= 1U << batch.queue;
    instances->models |= batch.queue == LN_QUEUE_OPAQUE ? 1U << traits->model : 0;
    instances->any_glow |= traits->glows;
    instances->any_mirror |= traits->planar_mirror;
    instances->any_pbr |= traits->model == LN_MODEL_PBR;
    instances->any_gouraud |= traits->forward_program == LN_PROGRAM_gouraud;
    instances->any_deformed |= batch.store == LN_STORE_DEFORMED;
    ln_allocated(u->recorder, ln_array_push(&instances->batches, batch));
}

static void sort_into_batches(const updater *u) {
    ln_instances *instances = u->instances;
    if (!ln_allocated(u->recorder,
                      ln_array_reserve(&instances->sorting, 2 * instances->entries.count)))
        return;
    ln_sorted_instance *sorted = instances->sorting.items;
    uint32_t count = 0;
    for (uint32_t slot = 1; slot < instances->entries.count; slot++) {
        if (instances->entries.items[slot].key)
            sorted[count++] = (ln_sorted_instance){instances->entries.items[slot].key, slot};
    }
    radix_sort(sorted, sorted + count, count);
    order_large_batches(u, sorted, sorted + count, count);
    ln_allocated(u->recorder,
                 ln_array_resize(&instances->slots, count) && ln_groups_reset(instances, count));
    instances->batches.count = instances->queues = instances->models = 0;
    instances->any_glow = instances->any_deformed = instances->any_pbr = false;
    instances->any_gouraud = instances->any_mirror = false;
    for (uint32_t i = 0; i < count; i++) {
        if (i + LN_PREFETCH_DISTANCE < count)
            ln_prefetch(&instances->entries.items[sorted[i + LN_PREFETCH_DISTANCE].slot],
                        sizeof(ln_instance_entry));
        // A deformed instance has vertices of its own, and so a batch of its own.
        if (i == 0 || sorted[i].key != sorted[i - 1].key ||
            store_in(sorted[i].key) == LN_STORE_DEFORMED)
            start_batch(u, sorted[i].key, i);
        if (!ln_ok(u->recorder))
            return;
        instances->batches.items[instances->batches.count - 1].count++;
        ln_instance_entry *entry = &instances->entries.items[sorted[i].slot];
        entry->place = i;
        instances->slots.items[i] = sorted[i].slot;
        ln_groups_set(instances, entry);
    }
}

static void upload_slots(ln_instances *instances, ln_recorder *recorder, uint32_t view_count) {
    uint64_t size = instances->slots.count * sizeof(uint32_t);
    bool lost = ln_reserve_buffer(recorder, &instances->slot_buffer, (1 + view_count) * size,
                                  RHI_BUFFER_VERTEX | RHI_BUFFER_STORAGE, "sorted instances");
    void *staged = (lost || instances->resorted) && size > 0
                       ? ln_write_buffer(recorder, instances->slot_buffer.handle, 0, size)
                       : NULL;
    if (staged)
        memcpy(staged, instances->slots.items, size);
}

void ln_instances_update(ln_instances *instances, const ln_materials *materials,
                         const ln_meshes *meshes, ln_recorder *recorder, const ln_scene *scene,
                         uint32_t view_count) {
    const ln_pool *pool = &scene->instances;
    uint32_t count = LN_MAX(pool->end, 1);
    if (!ln_allocated(recorder, ln_array_resize(&instances->entries, count)))
        return;
    bool lost = ln_reserve_buffer(recorder, &instances->buffer,
                                  (uint64_t)count * sizeof(struct ln_gpu_instance),
                                  RHI_BUFFER_STORAGE, "instances");
    instances->disturbed.boxes.count = instances->changes.count = 0;
    instances->bounds = ln_scene_bounds(scene);
    instances->resorted = materials->regrouped;

    updater u = {instances, materials, meshes, recorder, scene, false};
    if (lost || materials->regrouped) {
        for (uint32_t slot = 1; slot < count; slot++)
            update_instance(&u, slot);
    } else {
        u.scatters = pool->revision - instances->seen >= SCATTERED_CHANGES;
        ln_changes changes = {.pool = pool, .seen = instances->seen};
        for (uint32_t slot; (slot = ln_changes_next(&changes)) != 0;) {
            uint32_t soon = ln_changes_peek(&changes);
            ln_pool_prefetch(pool, soon);
            ln_prefetch(&instances->entries.items[soon], sizeof(ln_instance_entry));
            update_instance(&u, slot);
        }
        update_external_instances(&u);
    }
    instances->seen = pool->revision;
    if (instances->resorted)
        sort_into_batches(&u);
    ln_groups_refit(instances);
    upload_slots(instances, recorder, view_count);
}

typedef struct scatter_pass {
    ln_resource changes, records;
    uint32_t count;
} scatter_pass;

static void record_scatter(ln_recorder *recorder, const void *data) {
    const scatter_pass *pass = data;
    const rhi_binding bindings[] = {ln_binding_of(recorder, pass->changes),
                                    ln_binding_of(recorder, pass->records)};
    const uint32_t counts[] = {pass->count, sizeof(struct ln_gpu_instance) / sizeof(ln_vec4)};
    ln_set_compute(recorder, LN_PROGRAM_scatter);
    ln_bind(recorder, 0, bindings, LN_COUNT_OF(bindings));
    ln_push(recorder, counts, sizeof counts);
    ln_dispatch(recorder, counts[0], counts[1], 1);
}

void ln_add_instance_scatter(ln_graph *graph, const ln_instances *instances) {
    scatter_pass pass = {.count = instances->changes.count};
    if (pass.count == 0)
        return;
    rhi_bytes changes = {instances->changes.items, pass.count * sizeof *instances->changes.items};
    pass.changes = ln_graph_upload(graph, "instance changes", changes, 0);
    pass.records = ln_graph_import_buffer(graph, instances->buffer.handle);
    ln_graph_add(graph, &(ln_pass){.name = "uploads",
                                   .record = record_scatter,
                                   .data = RHI_BYTES(pass),
                                   .reads = {pass.changes},
                                   .writes = {pass.records}});
}

void ln_instances_free(ln_instances *instances, rhi_device *device) {
    rhi_buffer_destroy(device, instances->buffer.handle);
    rhi_buffer_destroy(device, instances->slot_buffer.handle);
    ln_array_free(&instances->entries);
    ln_array_free(&instances->sorting);
    ln_array_free(&instances->slots);
    ln_array_free(&instances->regions);
    ln_array_free(&instances->group_boxes);
    ln_array_free(&instances->region_boxes);
    ln_array_free(&instances->stale_regions);
    ln_array_free(&instances->changes);
    ln_array_free(&instances->boxes);
    ln_array_free(&instances->batches);
    ln_box_tree_free(&instances->disturbed);
}
