// Blended surfaces, drawn forward from far to near in both pipelines.
#include "passes/frame.h"

static bool drawn_before(const ln_translucent *a, const ln_translucent *b) {
    return a->depth != b->depth ? a->depth > b->depth : a->order < b->order;
}

// Shell sort, as qsort may allocate.
static void sort_far_to_near(ln_translucent *items, uint32_t count) {
    for (uint32_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : (uint32_t)((5 * (uint64_t)gap - 1) / 11);
        for (uint32_t i = gap; i < count; i++) {
            ln_translucent moving = items[i];
            uint32_t at = i;
            for (; at >= gap && drawn_before(&moving, &items[at - gap]); at -= gap)
                items[at] = items[at - gap];
            items[at] = moving;
        }
    }
}

static void list_meshes(ln_renderer *r) {
    const ln_instances *instances = &r->instances;
    ln_frustum frustum = ln_viewpoint_frustum(&r->camera);
    for (uint32_t b = instances->batches.count; b-- > 0;) {
        const ln_batch *batch = &instances->batches.items[b];
        if (batch->layer != LN_LAYER_TRANSLUCENT)
            break;
        for (uint32_t i = batch->first; i < batch->first + batch->count; i++) {
            uint32_t slot = instances->slots.items[i];
            ln_bounds bounds = instances->entries.items[slot].bounds;
            ln_translucent item = {ln_viewpoint_local(&r->camera, ln_box_center(bounds)).z, slot, b,
                                   slot};
            if (ln_frustum_touches(&frustum, bounds))
                ln_gpu_allocated(&r->gpu, ln_array_push(&r->translucents, item));
        }
    }
}

static void record_translucents(ln_renderer *r, const ln_pass *pass) {
    (void)pass;
    const ln_translucent *items = r->translucents.items;
    uint32_t count = r->translucents.count;
    ln_draw_list list = {.viewpoint = &r->camera,
                         .stream = ln_gpu_stage(&r->gpu, count * sizeof(uint32_t))};
    uint32_t *stream = list.stream.data;
    ln_mesh_drawer drawer = {.r = r, .list = &list, .pass = LN_DRAW_SHADED};
    for (uint32_t i = 0; i < count && stream;) {
        const ln_batch *batch = &r->instances.batches.items[items[i].batch];
        bool dims = r->materials.entries.items[batch->material].traits.follows_light_level;
        ln_draw draw = {.batch = items[i].batch, .first = i};
        do {
            stream[i] = items[i].slot;
            draw.count++;
        } while (++i < count && items[i].batch == draw.batch && !dims);
        ln_vec4 tint = {1, 1, 1, 1};
        if (dims) {
            ln_bounds bounds = r->instances.entries.items[items[draw.first].slot].bounds;
            tint.x = tint.y = tint.z = ln_light_level_at(r->scene, ln_box_center(bounds));
        }
        ln_draw_mesh(&drawer, draw, dims ? &tint : NULL);
    }
}

void ln_add_translucent_passes(ln_renderer *r) {
    ln_frame_targets *t = &r->targets;
    if (r->instances.layers & 1U << LN_LAYER_TRANSLUCENT) {
        r->translucents.count = 0;
        list_meshes(r);
        sort_far_to_near(r->translucents.items, r->translucents.count);
        ln_graph_add(&r->graph, &(ln_pass){.name = "translucents",
                                           .record = record_translucents,
                                           .reads = {t->shadow_atlas, t->occlusion},
                                           .colors = {t->color},
                                           .depth = t->depth,
                                           .depth_read_only = true});
    }
    t->scene_color = ln_add_resolve_pass(r);
}
