// Blended meshes and sprites, drawn forward from far to near in both pipelines.
#include "passes/frame.h"

// A sheet of water has no one depth, so it splits the rest into what is beyond it and before it.
enum {
    BEYOND_WATER,
    IN_WATER,
    BEFORE_WATER
};

static bool drawn_before(const ln_translucent *a, const ln_translucent *b) {
    if (a->side != b->side)
        return a->side < b->side;
    return a->depth != b->depth ? a->depth > b->depth : a->order < b->order;
}

// Shell sort, as qsort may allocate.
void ln_sort_translucents(ln_translucent *items, uint32_t count) {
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

static void list_item(ln_renderer *r, ln_bounds bounds, ln_translucent item, bool water) {
    ln_vec3 center = ln_box_center(bounds);
    float height = r->mirror.entered ? 0 : ln_plane_height(r->mirror.plane, center);
    item.side = height < 0 ? BEYOND_WATER : BEFORE_WATER;
    if (water && fabsf(height) < LN_MIRROR_THICKNESS)
        item.side = IN_WATER;
    item.depth = ln_viewpoint_local(&r->camera, center).z;
    ln_gpu_allocated(&r->gpu, ln_array_push(&r->translucents, item));
}

static const ln_material_traits *mesh_traits(const ln_renderer *r, uint32_t batch) {
    return &r->materials.entries.items[r->instances.batches.items[batch].material].traits;
}

static void list_meshes(ln_renderer *r) {
    const ln_instances *instances = &r->instances;
    for (uint32_t b = instances->batches.count; b-- > 0;) {
        const ln_batch *batch = &instances->batches.items[b];
        if (batch->layer != LN_LAYER_TRANSLUCENT)
            break;
        bool water = mesh_traits(r, b)->water;
        if (water && r->mirror.entered)
            continue;
        for (uint32_t i = batch->first; i < batch->first + batch->count; i++) {
            uint32_t slot = instances->slots.items[i];
            if (ln_list_sees(&r->camera_draws, i))
                list_item(r, instances->entries.items[slot].bounds,
                          (ln_translucent){.order = slot, .batch = b, .slot = slot}, water);
        }
    }
}

static void list_sprites(ln_renderer *r, const ln_frustum *frustum) {
    for (uint32_t b = 0; b < r->scene->batch_count; b++) {
        const ln_quad_batch *batch = &r->scene->batches[b];
        ln_translucent item = {.order = r->scene->instances.end + b, .batch = b};
        if (ln_sprite_material(r, batch)->traits.layer != LN_LAYER_OWN_STATE &&
            ln_frustum_touches(frustum, batch->bounds) &&
            (!batch->halo || ln_frustum_touches(frustum, batch->halo_source)))
            list_item(r, batch->bounds, item, false);
    }
}

// Items of one kind and material share most of their state. 0 for those whose order matters.
static uint32_t sum_group(const ln_renderer *r, const ln_translucent *item) {
    const ln_quad_batch *sprites = item->slot ? NULL : &r->scene->batches[item->batch];
    uint32_t material = sprites ? ln_pool_slot(&r->scene->materials, sprites->material.id)
                                : r->instances.batches.items[item->batch].material;
    const ln_material_traits *traits = &r->materials.entries.items[material].traits;
    if (traits->blend != LN_BLEND_ADD || traits->override || traits->writes_depth)
        return 0;
    return (sprites ? 2U + sprites->halo : 1U) << LN_SLOT_BITS | material;
}

// Neighbours that only add light may be drawn in any order, so they are sorted by state instead.
static void regroup_sums(const ln_renderer *r, ln_translucent *items, uint32_t count) {
    for (uint32_t first = 0, end = 0; first < count; first = ++end) {
        for (uint32_t group; end < count && (group = sum_group(r, &items[end])) != 0; end++) {
            items[end].side = group;
            items[end].depth = 0;
        }
        ln_sort_translucents(items + first, end - first);
    }
}

void ln_bind_backdrop(ln_renderer *r) {
    const ln_frame_targets *t = &r->targets;
    const rhi_binding bindings[] = {ln_read_exact(r, t->scene_depth),
                                    ln_read_smooth(r, t->backdrop), ln_read_smooth(r, t->mirror)};
    ln_gpu_bind(&r->gpu, 3, bindings, LN_COUNT_OF(bindings));
}

typedef struct painter {
    ln_renderer *r;
    ln_mesh_drawer meshes;
    ln_sprite_drawer sprites;
    bool splats;
} painter;

static bool is_splatted(const painter *p, const ln_translucent *sprites) {
    return p->splats && p->r->splats.places.items[sprites->batch];
}

// `count` items from `first` are instances of one mesh batch, or batches of sprites in a row.
static void paint(painter *p, uint32_t first, uint32_t count) {
    ln_renderer *r = p->r;
    const ln_translucent *item = &r->translucents.items[first];
    const ln_quad_batch *sprites = item->slot ? NULL : &r->scene->batches[item->batch];
    const ln_material_traits *traits =
        sprites ? &ln_sprite_material(r, sprites)->traits : mesh_traits(r, item->batch);
    ln_vec4 dimmed = {1, 1, 1, 1};
    const ln_vec4 *tint = traits->follows_light_level ? &dimmed : NULL;
    if (tint) {
        ln_bounds bounds =
            sprites ? sprites->bounds : r->instances.entries.items[item->slot].bounds;
        dimmed.x = dimmed.y = dimmed.z =
            ln_light_level_at(r->scene, &r->light_reaches, ln_box_center(bounds));
    }
    if (sprites && is_splatted(p, item)) {
        ln_graph_suspend(&r->graph, &r->gpu);
        ln_splat(r, item->batch, tint);
        return;
    }
    if (ln_graph_resume(&r->graph, &r->gpu))
        p->meshes.started = p->sprites.started = false;
    static const ln_mesh_pass passes[] = {LN_DRAW_BEND, LN_DRAW_SHADED, LN_DRAW_SHEEN};
    const bool wanted[] = {traits->refracts && r->targets.backdrop, true, traits->reflects};
    for (size_t i = 0; i < LN_COUNT_OF(passes); i++) {
        p->meshes.pass = passes[i];
        if (wanted[i] && sprites)
            ln_draw_sprites(&p->sprites, item->batch, count, passes[i], tint);
        else if (wanted[i])
            ln_draw_mesh(&p->meshes, (ln_draw){item->batch, first, count, false}, tint);
    }
    *(sprites ? &p->meshes.started : &p->sprites.started) = false;
}

// The quads of consecutive batches are consecutive too.
static bool can_share_a_draw(const painter *p, const ln_translucent *a, const ln_translucent *b) {
    if (a->slot || b->slot)
        return a->slot && b->slot && a->batch == b->batch &&
               !mesh_traits(p->r, a->batch)->follows_light_level;
    const ln_quad_batch *sprites = &p->r->scene->batches[a->batch];
    if (b->batch != a->batch + 1 || sprites[0].material.id != sprites[1].material.id ||
        sprites[0].halo || sprites[1].halo || is_splatted(p, a) || is_splatted(p, b))
        return false;
    const ln_material_traits *traits = &ln_sprite_material(p->r, sprites)->traits;
    return !traits->follows_light_level && !traits->refracts && !traits->reflects;
}

static void record_translucents(ln_renderer *r, const ln_pass *pass) {
    ln_frustum frustum = ln_viewpoint_frustum(&r->camera);
    r->translucents.count = 0;
    list_meshes(r);
    list_sprites(r, &frustum);
    ln_translucent *items = r->translucents.items;
    uint32_t count = r->translucents.count;
    ln_sort_translucents(items, count);
    regroup_sums(r, items, count);

    ln_draw_list list = {.viewpoint = &r->camera,
                         .stream = ln_gpu_stage(&r->gpu, count * sizeof(uint32_t))};
    uint32_t *stream = list.stream.data;
    for (uint32_t i = 0; i < count && stream; i++)
        stream[i] = items[i].slot;
    painter p = {r, {.r = r, .list = &list}, {.r = r}, pass->suspends};
    for (uint32_t first = 0, end = 1; first < count && ln_gpu_ok(&r->gpu); first = end++) {
        while (end < count && can_share_a_draw(&p, &items[end - 1], &items[end]))
            end++;
        paint(&p, first, end - first);
    }
}

static void record_copy(ln_renderer *r, const ln_pass *pass) {
    const rhi_binding bindings[] = {ln_read_exact(r, pass->reads[0]),
                                    ln_write_to(r, pass->writes[0])};
    ln_gpu_use_compute(&r->gpu, LN_PROGRAM_copy);
    ln_gpu_bind(&r->gpu, 0, bindings, LN_COUNT_OF(bindings));
    ln_gpu_dispatch(&r->gpu, r->width, r->height, 1);
}

static ln_target add_backdrop_pass(ln_renderer *r) {
    ln_target resolved = ln_add_resolve_pass(r);
    if (resolved != r->targets.color)
        return resolved;
    ln_target copy = ln_screen_target(r, "backdrop", LN_HDR_FORMAT, 1);
    ln_graph_add(&r->graph, &(ln_pass){.name = "backdrop",
                                       .record = record_copy,
                                       .reads = {resolved},
                                       .writes = {copy}});
    return copy;
}

void ln_add_translucent_passes(ln_renderer *r) {
    ln_frame_targets *t = &r->targets;
    bool any_sprites = r->scene->billboards.live_count + r->scene->emitters.live_count > 0;
    if (any_sprites || r->instances.layers & 1U << LN_LAYER_TRANSLUCENT) {
        bool refracts = false, reflects = false, dims = false;
        for (uint32_t i = 0; i < r->materials.entries.count; i++) {
            refracts |= r->materials.entries.items[i].traits.refracts;
            reflects |= r->materials.entries.items[i].traits.reflects;
            dims |= r->materials.entries.items[i].traits.follows_light_level;
        }
        // The mirror's passes, which are added first, record with the same index.
        uint32_t searches = 1 + r->scene->batch_count + r->camera_draws.instance_count;
        if (dims && !r->mirror.entered)
            ln_gpu_allocated(&r->gpu, ln_index_lights(r->scene, searches, &r->light_reaches));
        t->backdrop = refracts && !r->mirror.entered ? add_backdrop_pass(r) : 0;
        // Unless it is read, a multisampled frame needs no second depth pass.
        ln_target depth = any_sprites || refracts || reflects ? t->scene_depth : 0;
        ln_add_halo_pass(r, false);
        bool splats = any_sprites && ln_splats_choose(r);
        ln_graph_add(&r->graph,
                     &(ln_pass){.name = "translucents",
                                .record = record_translucents,
                                .reads = {LN_LIGHTING_READS(t), depth, t->backdrop, t->mirror},
                                .colors = {t->color},
                                .depth = t->depth,
                                .depth_read_only = true,
                                .suspends = splats});
    }
    t->scene_color = ln_add_resolve_pass(r);
}
