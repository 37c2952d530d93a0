// The shadow atlas. A map stays in it, and isn't drawn again, until its view changes, a caster
// within it does, or its room is needed.
#include "passes/frame.h"

#include <string.h>

enum {
    WORDS_PER_ROW = LN_MAX_ATLAS_SIDE / LN_MIN_SHADOW_SIDE / 64
};

// The word that holds a map's bits in one row. A map is aligned to its size, so none straddles two.
static uint64_t *row_word(const ln_shadows *shadows, uint32_t x, uint32_t y) {
    return &shadows->taken
                .items[y / LN_MIN_SHADOW_SIDE * WORDS_PER_ROW + x / LN_MIN_SHADOW_SIDE / 64];
}

static uint64_t row_mask(uint32_t x, uint32_t side) {
    return (((uint64_t)1 << side / LN_MIN_SHADOW_SIDE) - 1) << x / LN_MIN_SHADOW_SIDE % 64;
}

static void toggle_room(ln_shadows *shadows, const ln_shadow_map *map) {
    for (uint32_t y = map->y; y < map->y + map->view.side; y += LN_MIN_SHADOW_SIDE)
        *row_word(shadows, map->x, y) ^= row_mask(map->x, map->view.side);
}

// Tries the squares of the map's size in reading order, from `*next` on.
static bool take_room(ln_shadows *shadows, ln_shadow_map *map, uint32_t *next) {
    uint32_t side = map->view.side, across = shadows->atlas_side / side;
    for (; *next < across * across; ++*next) {
        map->x = *next % across * side;
        map->y = *next / across * side;
        uint64_t taken = 0;
        for (uint32_t y = map->y; y < map->y + side; y += LN_MIN_SHADOW_SIDE)
            taken |= *row_word(shadows, map->x, y);
        if (!(taken & row_mask(map->x, side))) {
            toggle_room(shadows, map);
            return true;
        }
    }
    return false;
}

// Drops the maps that this frame doesn't want; or, with `only_stale`, those that are also outdated.
static void evict(ln_shadows *shadows, bool only_stale) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < shadows->maps.count; i++) {
        const ln_shadow_map *map = &shadows->maps.items[i];
        if (map->wanted || (only_stale && !map->stale))
            shadows->maps.items[kept++] = *map;
        else
            toggle_room(shadows, map);
    }
    shadows->maps.count = kept;
}

static void forget_maps(ln_shadows *shadows) {
    shadows->maps.count = 0;
    memset(shadows->taken.items, 0, shadows->taken.count * sizeof *shadows->taken.items);
    for (uint32_t i = 0; i < shadows->requests.count; i++)
        shadows->requests.items[i].placed = false;
}

static bool is_in_frustum(const void *frustum, ln_bounds bounds) {
    return ln_frustum_touches(frustum, bounds);
}

static void find_stale_maps(ln_renderer *r) {
    ln_box_tree *disturbed = &r->instances.disturbed;
    ln_gpu_allocated(&r->gpu, ln_box_tree_build(disturbed, r->shadows.maps.count));
    for (uint32_t m = 0; m < r->shadows.maps.count; m++) {
        ln_shadow_map *map = &r->shadows.maps.items[m];
        map->wanted = false;
        map->stale |= map->has_cutouts && r->materials.cutouts_changed;
        ln_box_search search = {
            .tree = disturbed, .touches = is_in_frustum, .shape = &map->frustum};
        map->stale = map->stale || ln_box_search_next(&search);
    }
}

static void grow_atlas(ln_renderer *r) {
    ln_shadows *shadows = &r->shadows;
    uint64_t area = 0;
    for (uint32_t i = 0; i < shadows->requests.count; i++)
        area +=
            (uint64_t)shadows->requests.items[i].view.side * shadows->requests.items[i].view.side;
    uint32_t side = LN_MAX(shadows->atlas_side, LN_MIN_SHADOW_SIDE);
    while ((uint64_t)side * side < area)
        side *= 2;
    shadows->atlas_is_new = side != shadows->atlas_side;
    uint32_t words = side / LN_MIN_SHADOW_SIDE * WORDS_PER_ROW;
    if (!shadows->atlas_is_new ||
        !ln_gpu_allocated(&r->gpu, ln_array_resize(&shadows->taken, words)))
        return;
    rhi_texture_desc desc = {.label = "shadow atlas",
                             .format = LN_DEPTH_FORMAT,
                             .width = side,
                             .height = side,
                             .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_TARGET};
    rhi_texture_destroy(r->gpu.device, shadows->atlas);
    shadows->atlas = ln_gpu_texture(&r->gpu, &desc);
    shadows->atlas_side = side;
    forget_maps(shadows);
}

static bool same_view(const ln_shadow_view *a, const ln_shadow_view *b) {
    // Bit for bit: a zero that changed its sign only costs a redraw.
    return memcmp((const void *)a, (const void *)b, sizeof *a) == 0;
}

static void serve(ln_shadow_request *request, ln_shadow_map *map) {
    if (!same_view(&map->view, &request->view))
        map->stale = true;
    map->view = request->view;
    map->wanted = request->placed = true;
    request->tile.corner = (ln_vec2){(float)map->x, (float)map->y};
}

// A light's face may have left maps of several sizes.
static uint64_t key_of(uint32_t light, uint32_t face, uint32_t side) {
    return (uint64_t)light << 32 | side << 3 | face;
}

static void reuse_maps(ln_shadows *shadows) {
    ln_number_map_clear(&shadows->map_of_face);
    for (uint32_t m = 0; m < shadows->maps.count; m++) {
        const ln_shadow_map *map = &shadows->maps.items[m];
        ln_number_map_put(&shadows->map_of_face, key_of(map->light, map->face, map->view.side), m);
    }
    for (uint32_t i = 0, m; i < shadows->requests.count; i++) {
        ln_shadow_request *request = &shadows->requests.items[i];
        uint64_t key = key_of(request->light, request->face, request->view.side);
        if (ln_number_map_get(&shadows->map_of_face, key, &m))
            serve(request, &shadows->maps.items[m]);
    }
}

// Largest first, which in an empty atlas can't fail.
static bool place_the_rest(ln_shadows *shadows) {
    for (uint32_t side = shadows->atlas_side; side >= LN_MIN_SHADOW_SIDE; side /= 2) {
        for (uint32_t i = 0, next = 0; i < shadows->requests.count; i++) {
            ln_shadow_request *request = &shadows->requests.items[i];
            if (request->placed || request->view.side != side)
                continue;
            ln_shadow_map map = {.view = request->view,
                                 .light = request->light,
                                 .face = request->face,
                                 .stale = true};
            if (!take_room(shadows, &map, &next))
                return false;
            serve(request, &map);
            shadows->maps.items[shadows->maps.count++] = map;
        }
    }
    return true;
}

static void stage_tiles(ln_renderer *r) {
    ln_shadows *shadows = &r->shadows;
    uint64_t size = (shadows->requests.count + 1) * sizeof(struct ln_gpu_shadow_tile);
    ln_gpu_reserve(&r->gpu, &shadows->tiles, size, RHI_BUFFER_STORAGE, "shadow tiles");
    struct ln_gpu_shadow_tile *tiles = ln_gpu_write(&r->gpu, shadows->tiles, 0, size);
    if (!tiles)
        return;
    tiles[0] = (struct ln_gpu_shadow_tile){.side = LN_MIN_SHADOW_SIDE, .scale = 1};
    for (uint32_t i = 0; i < shadows->requests.count; i++)
        tiles[i + 1] = shadows->requests.items[i].tile;
}

void ln_shadows_update(ln_renderer *r) {
    ln_shadows *shadows = &r->shadows;
    ln_request_shadows(r);
    find_stale_maps(r);
    grow_atlas(r);
    size_t most = (size_t)shadows->maps.count + shadows->requests.count;
    if (!ln_gpu_allocated(&r->gpu, ln_array_reserve(&shadows->maps, most) &&
                                       ln_number_map_reserve(&shadows->map_of_face, most)))
        return;
    reuse_maps(shadows);
    evict(shadows, true);
    if (!place_the_rest(shadows)) {
        evict(shadows, false);
        if (!place_the_rest(shadows)) {
            forget_maps(shadows);
            place_the_rest(shadows);
        }
    }
    stage_tiles(r);
    r->uniforms.shadow_texel = 1.0F / (float)shadows->atlas_side;
    r->gpu.stats.shadow_maps = shadows->requests.count;
}

static void draw_map(ln_renderer *r, ln_shadow_map *map) {
    ln_gpu *gpu = &r->gpu;
    uint32_t side = map->view.side;
    rhi_cmd_set_viewport(gpu->list,
                         &(rhi_viewport){(float)map->x, (float)map->y, (float)side, (float)side});
    rhi_cmd_set_scissor(gpu->list, &(rhi_rect){map->x, map->y, side, side});
    if (!r->shadows.atlas_is_new) {
        ln_gpu_use(gpu, (ln_draw_state){.program = LN_PROGRAM_clear_depth,
                                        .compare = RHI_COMPARE_ALWAYS,
                                        .depth_write = true});
        ln_gpu_draw_fullscreen(gpu);
    }
    ln_draw_list *list = &r->shadow_draws;
    ln_cull(r, &map->view.viewpoint, map->view.casters, list);
    ln_draw_layers(r, list, LN_DRAW_SHADOW, LN_OPAQUE_LAYERS | 1U << LN_LAYER_OWN_STATE);

    map->frustum = ln_viewpoint_frustum(&map->view.viewpoint);
    map->stale = map->has_cutouts = false;
    for (uint32_t i = 0; i < list->draws.count; i++) {
        const ln_batch *batch = &r->instances.batches.items[list->draws.items[i].batch];
        map->has_cutouts |= r->materials.entries.items[batch->material].traits.cutout;
    }
    gpu->stats.shadow_maps_drawn++;
}

static void record_shadows(ln_renderer *r, const ln_pass *pass) {
    (void)pass;
    for (uint32_t i = 0; i < r->shadows.maps.count; i++) {
        if (r->shadows.maps.items[i].stale)
            draw_map(r, &r->shadows.maps.items[i]);
    }
}

void ln_add_shadow_pass(ln_renderer *r) {
    const ln_shadows *shadows = &r->shadows;
    r->targets.shadow_atlas = ln_graph_import(
        &r->graph, r->gpu.device, shadows->atlas,
        shadows->atlas_is_new ? RHI_STATE_UNDEFINED : RHI_STATE_SHADER_READ, RHI_STATE_SHADER_READ);
    bool needed = shadows->atlas_is_new;
    for (uint32_t i = 0; i < shadows->maps.count; i++)
        needed |= shadows->maps.items[i].stale;
    if (needed)
        ln_graph_add(&r->graph, &(ln_pass){.name = "shadows",
                                           .record = record_shadows,
                                           .depth = r->targets.shadow_atlas});
}

void ln_shadows_free(ln_shadows *shadows, rhi_device *device) {
    rhi_texture_destroy(device, shadows->atlas);
    rhi_buffer_destroy(device, shadows->tiles.handle);
    ln_array_free(&shadows->requests);
    ln_array_free(&shadows->sides);
    ln_array_free(&shadows->maps);
    ln_array_free(&shadows->taken);
    ln_number_map_free(&shadows->map_of_face);
}
