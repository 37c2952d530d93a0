// The sprite batch. Every sprite is written once, straight into the vertex buffer. Sorting moves
// only their places, which follow them there.
#include "overlay/batch.h"
#include "overlay/sort.h"
#include "overlay/texture.h"

#include "sprite.glsl.h"
#include "sprite_sorted.glsl.h"

#include <math.h>

enum {
    DEFAULT_CAPACITY = 4096,
    PLACES_PER_QUAD = sizeof(ln_sprite_quad) / sizeof(uint32_t),
    MOST_SORTED = LN_RING_MAX_QUADS / (PLACES_PER_QUAD + 1) * PLACES_PER_QUAD,
    FETCHED_AHEAD = 32,
    IDLE_PASSES_KEPT = 256 // before a texture's bind groups are dropped
};

static bool create_objects(ln_sprite_batch *batch, uint32_t capacity, ln_error *error) {
    static const uint8_t white[4] = {255, 255, 255, 255};
    rhi_result result = ln_ring_open(&batch->ring, batch->device, capacity);
    if (result == RHI_OK)
        result = rhi_shader_create(
            batch->device, &(rhi_shader_desc){"sprite", RHI_BYTES(sprite_package)}, &batch->shader);
    if (result == RHI_OK)
        result = rhi_shader_create(
            batch->device, &(rhi_shader_desc){"sorted sprite", RHI_BYTES(sprite_sorted_package)},
            &batch->sorted_shader);
    if (result == RHI_OK)
        result = rhi_texture_create(
            batch->device,
            &(rhi_texture_desc){
                .label = "white", .width = 1, .height = 1, .data = RHI_BYTES(white)},
            &batch->white);
    for (uint32_t i = 0; i < LN_SPRITE_SAMPLERS && result == RHI_OK; i++) {
        rhi_filter filter = i & 1 ? RHI_FILTER_NEAREST : RHI_FILTER_LINEAR;
        rhi_address address = i & 2 ? RHI_ADDRESS_REPEAT : RHI_ADDRESS_CLAMP;
        rhi_sampler_desc desc = {.label = "sprite",
                                 .min_filter = filter,
                                 .mag_filter = filter,
                                 .mip_filter = filter,
                                 .address_u = address,
                                 .address_v = address};
        result = rhi_sampler_create(batch->device, &desc, &batch->samplers[i]);
    }
    return ln_overlay_check(result, "creating a sprite batch", error);
}

ln_sprite_batch *ln_sprite_batch_create(const ln_sprite_batch_desc *desc, ln_error *error) {
    if (!desc || !desc->device || desc->capacity > LN_RING_MAX_QUADS) {
        ln_fail_argument(error, "a sprite batch needs a device, and a capacity of at most %d",
                         LN_RING_MAX_QUADS);
        return NULL;
    }
    ln_sprite_batch *batch = calloc(1, sizeof *batch);
    if (!batch) {
        ln_fail_memory(error);
        return NULL;
    }
    batch->device = desc->device;
    if (create_objects(batch, desc->capacity ? desc->capacity : DEFAULT_CAPACITY, error))
        return batch;
    ln_sprite_batch_destroy(batch);
    return NULL;
}

void ln_sprite_batch_destroy(ln_sprite_batch *batch) {
    if (!batch)
        return;
    rhi_list_discard(batch->list);
    ln_sprites_forget_textures(batch, 0);
    for (uint32_t i = 0; i < batch->pipelines.count; i++)
        rhi_pipeline_destroy(batch->device, batch->pipelines.items[i].pipeline);
    for (uint32_t i = 0; i < LN_SPRITE_SAMPLERS; i++)
        rhi_sampler_destroy(batch->device, batch->samplers[i]);
    rhi_texture_destroy(batch->device, batch->white);
    rhi_shader_destroy(batch->device, batch->shader);
    rhi_shader_destroy(batch->device, batch->sorted_shader);
    rhi_bind_group_destroy(batch->device, batch->quads_group);
    ln_ring_close(&batch->ring);
    free(batch->pipelines.items);
    free(batch->known.items);
    ln_number_map_free(&batch->known_of_id);
    free(batch->used.items);
    free(batch->textures.items);
    free(batch->keys.items);
    free(batch->spare_keys.items);
    free(batch);
}

static bool choose_pipeline(ln_sprite_batch *batch, const rhi_texture_desc *target, bool sorts,
                            ln_error *error) {
    for (uint32_t i = 0; i < batch->pipelines.count; i++) {
        const ln_target_pipeline *made = &batch->pipelines.items[i];
        batch->pipeline = made->pipeline;
        if (made->format == target->format && made->sample_count == target->sample_count &&
            made->sorts == sorts)
            return true;
    }
    const rhi_blend over = {RHI_FACTOR_ONE, RHI_FACTOR_ONE_MINUS_SOURCE_ALPHA, RHI_BLEND_ADD};
    rhi_graphics_pipeline_desc desc = {
        .label = "sprites",
        .shader = batch->shader,
        .attributes = {{RHI_FORMAT_RGBA32_FLOAT, offsetof(ln_sprite_quad, dest), 0},
                       {RHI_FORMAT_RGBA32_FLOAT, offsetof(ln_sprite_quad, uv), 0},
                       {RHI_FORMAT_RGB32_FLOAT, offsetof(ln_sprite_quad, pivot), 0},
                       {RHI_FORMAT_RGBA32_FLOAT, offsetof(ln_sprite_quad, tint), 0},
                       {RHI_FORMAT_R32_UINT, offsetof(ln_sprite_quad, switches), 0}},
        .vertex_buffers = {{sizeof(ln_sprite_quad), true}},
        .topology = RHI_TOPOLOGY_TRIANGLE_STRIP,
        .colors = {{.format = target->format, .color = over, .alpha = over}},
        .sample_count = target->sample_count,
    };
    if (sorts) {
        desc.shader = batch->sorted_shader;
        memset(desc.attributes, 0, sizeof desc.attributes);
        desc.attributes[0].format = RHI_FORMAT_R32_UINT;
        desc.vertex_buffers[0].stride = sizeof(uint32_t);
    }
    if (!ln_array_reserve(&batch->pipelines, (size_t)batch->pipelines.count + 1))
        return ln_fail_memory(error);
    if (!ln_overlay_check(rhi_graphics_pipeline_create(batch->device, &desc, &batch->pipeline),
                          "creating the sprite pipeline", error))
        return false;
    batch->pipelines.items[batch->pipelines.count++] =
        (ln_target_pipeline){target->format, target->sample_count, sorts, batch->pipeline};
    return true;
}

static void begin_pass(ln_sprite_batch *batch, const rhi_texture_desc *target) {
    const ln_sprites_desc *desc = &batch->desc;
    ln_color clear = desc->clear_color;
    bool clears = desc->clear || desc->before == RHI_STATE_UNDEFINED;
    rhi_cmd_texture_barrier(batch->list, desc->target, desc->before, RHI_STATE_COLOR_TARGET);
    rhi_cmd_begin_pass(
        batch->list, &(rhi_pass_desc){.label = "sprites",
                                      .colors = {{.texture = desc->target,
                                                  .load = clears ? RHI_LOAD_CLEAR : RHI_LOAD_KEEP,
                                                  .clear = {clear.r, clear.g, clear.b, clear.a}}}});
    if (desc->scissor.x || desc->scissor.y || desc->scissor.width || desc->scissor.height) {
        rhi_rect within = {.x = LN_MIN(desc->scissor.x, target->width),
                           .y = LN_MIN(desc->scissor.y, target->height)};
        within.width = LN_MIN(desc->scissor.width, target->width - within.x);
        within.height = LN_MIN(desc->scissor.height, target->height - within.y);
        rhi_cmd_set_scissor(batch->list, &within);
    }
    float zoom = desc->zoom == 0 && !signbit(desc->zoom) ? 1 : desc->zoom;
    float x = 2 * zoom / (float)target->width, y = -2 * zoom / (float)target->height;
    batch->camera = (ln_vec4){x, y, -1 - desc->scroll.x * x, 1 - desc->scroll.y * y};
}

bool ln_sprites_begin(ln_sprite_batch *batch, const ln_sprites_desc *desc, ln_error *error) {
    if (batch->list)
        return ln_fail_argument(error, "ln_sprites_begin was called twice with no end between");
    const rhi_texture_desc *target =
        desc->target.id ? rhi_texture_get_desc(batch->device, desc->target) : NULL;
    if (!target || !(target->usage & RHI_TEXTURE_TARGET) ||
        !(rhi_device_get_format_support(batch->device, target->format).caps & RHI_FORMAT_CAP_BLEND))
        return ln_fail_argument(error, "sprites need a live colour target that can be blended");
    if ((unsigned)desc->order > LN_SPRITES_FRONT_TO_BACK)
        return ln_fail_argument(error, "%d is not an ln_sprite_order", (int)desc->order);
    if (!choose_pipeline(batch, target, desc->order >= LN_SPRITES_BY_TEXTURE, error) ||
        !ln_overlay_check(
            rhi_list_begin(batch->device, &(rhi_list_desc){.label = "sprites"}, &batch->list),
            "beginning sprites", error))
        return false;
    batch->pass++;
    batch->desc = *desc;
    batch->error.code = LN_OK;
    batch->stats = (ln_sprite_stats){0};
    batch->used.count = batch->keys.count = batch->sorted_limit = batch->run_length = 0;
    ln_sprites_forget_textures(batch, IDLE_PASSES_KEPT);
    begin_pass(batch, target);
    return true;
}

static void draw_run(ln_sprite_batch *batch) {
    if (!batch->run_length)
        return;
    rhi_list *list = batch->list;
    if (!batch->stats.draw_calls++ || batch->desc.order == LN_SPRITES_IMMEDIATE) {
        rhi_cmd_set_pipeline(list, batch->pipeline);
        rhi_cmd_push_constants(list, 0, &batch->camera, sizeof batch->camera);
    }
    rhi_cmd_set_bind_group(list, batch->used.items[batch->run_texture].group, NULL, 0);
    rhi_cmd_set_vertex_buffer(list, 0, batch->ring.buffer, 0);
    rhi_cmd_draw(list, 4, batch->run_length, 0, batch->ring.head - batch->run_length);
    batch->run_length = 0;
}

static bool make_room(ln_sprite_batch *batch, uint64_t count, uint32_t carried) {
    if (count + carried > LN_RING_MAX_QUADS)
        return ln_fail_argument(&batch->error, "at most %d sprites can be sorted together",
                                MOST_SORTED);
    return ln_overlay_check(ln_ring_make_room(&batch->ring, (uint32_t)count, carried),
                            "growing the sprites' vertex buffer", &batch->error);
}

// `expected` quads are known to follow, this one included, so the ring grows once for all of them.
static inline ln_sprite_quad *next_quad(ln_sprite_batch *batch, uint32_t texture,
                                        uint32_t expected) {
    if (texture != batch->run_texture || !batch->ring.room) {
        draw_run(batch);
        batch->run_texture = texture;
        if (!batch->ring.room && !make_room(batch, LN_MIN(expected, LN_RING_MAX_QUADS), 0))
            return NULL;
    }
    batch->run_length++;
    return ln_ring_take(&batch->ring, 1);
}

static uint64_t quads_for_places(uint64_t count) {
    return (count + PLACES_PER_QUAD - 1) / PLACES_PER_QUAD;
}

// Sorted quads and their places lie in one piece. Moving that means reading memory that may be
// write-combined, so a pass starts with the room that the largest before it needed.
static bool make_sorted_room(ln_sprite_batch *batch, uint32_t count) {
    uint32_t held = batch->keys.count;
    uint64_t total = (uint64_t)held + count, needed = total + quads_for_places(total);
    if (needed > batch->sorted_room)
        batch->sorted_room =
            (uint32_t)LN_MIN(held ? needed + needed / 2 : needed, LN_RING_MAX_QUADS);
    uint64_t room = LN_MAX(needed, batch->sorted_room);
    if (!make_room(batch, room - held, held))
        return false;
    uint32_t limit = (uint32_t)(room - (room + PLACES_PER_QUAD) / (PLACES_PER_QUAD + 1));
    if (!ln_array_reserve(&batch->keys, limit) || !ln_array_reserve(&batch->textures, limit))
        return ln_fail_memory(&batch->error);
    batch->sorted_limit = limit;
    return true;
}

static inline bool is_unset(const void *pair_of_floats) {
    uint64_t bits;
    memcpy(&bits, pair_of_floats, sizeof bits);
    return !bits;
}

// `quad` may be write-combined memory, so it is written once and never read.
static inline void write_quad(ln_sprite_quad *quad, const ln_sprite *sprite,
                              const ln_used_texture *texture) {
    ln_rect source = sprite->source, dest = sprite->dest;
    if (is_unset(&source.width)) {
        source.width = texture->size.x;
        source.height = texture->size.y;
    }
    if (is_unset(&dest.width)) {
        dest.width = source.width;
        dest.height = source.height;
    }
    if (!is_unset(&sprite->scale)) {
        dest.width *= sprite->scale.x;
        dest.height *= sprite->scale.y;
    }
    ln_vec2 texel = texture->texel;
    quad->dest = dest;
    quad->uv = (ln_rect){source.x * texel.x, source.y * texel.y, source.width * texel.x,
                         source.height * texel.y};
    quad->pivot = sprite->pivot;
    quad->turns = sprite->rotation * 0.159154943F;
    quad->switches = (uint32_t)sprite->flip_x | (uint32_t)sprite->flip_y << 8 |
                     (uint32_t)sprite->premultiplied << 16 | (uint32_t)sprite->blend << 24;
    quad->tint = is_unset(&sprite->tint.r) && is_unset(&sprite->tint.b) ? (ln_color){1, 1, 1, 1}
                                                                        : sprite->tint;
}

static inline bool take_texture(ln_sprite_batch *batch, const ln_sprite *sprite) {
    return (sprite->texture.id == batch->current.id && batch->used.count) ||
           ln_sprites_use_texture(batch, sprite->texture);
}

// Sprites mostly lie in an array, even when they are added one by one, and a long one comes from
// memory faster than the processor's own guesses fetch it. Any address may be fetched.
static inline void fetch_ahead(const ln_sprite *sprite) {
#ifdef __GNUC__
    uintptr_t ahead = (uintptr_t)sprite + FETCHED_AHEAD * sizeof *sprite;
    __builtin_prefetch((const void *)ahead); // NOLINT(performance-no-int-to-ptr)
    __builtin_prefetch(
        (const void *)(ahead + sizeof *sprite / 2)); // NOLINT(performance-no-int-to-ptr)
#else
    (void)sprite;
#endif
}

static inline void add_sorted(ln_sprite_batch *batch, const ln_sprite *sprites, uint32_t count) {
    uint32_t first = batch->keys.count;
    if (count > batch->sorted_limit - first && !make_sorted_room(batch, count))
        return;
    ln_sprite_quad *quads = ln_ring_take(&batch->ring, count);
    uint32_t *keys = batch->keys.items + first, *textures = batch->textures.items + first;
    bool by_texture = batch->desc.order == LN_SPRITES_BY_TEXTURE;
    uint32_t reversal = batch->desc.order == LN_SPRITES_BACK_TO_FRONT ? UINT32_MAX : 0;
    batch->keys.count += count;
    for (uint32_t i = 0; i < count && take_texture(batch, &sprites[i]);) {
        uint32_t id = batch->current.id, place = batch->current_place;
        ln_used_texture texture = batch->used.items[place];
        do {
            fetch_ahead(&sprites[i]);
            textures[i] = place;
            keys[i] = by_texture ? place : ln_sort_key_of(sprites[i].depth) ^ reversal;
            write_quad(&quads[i], &sprites[i], &texture);
        } while (++i < count && sprites[i].texture.id == id);
    }
}

static void add_in_order(ln_sprite_batch *batch, const ln_sprite *sprites, uint32_t count) {
    for (uint32_t i = 0; i < count && take_texture(batch, &sprites[i]); i++) {
        fetch_ahead(&sprites[i]);
        ln_sprite_quad *quad = next_quad(batch, batch->current_place, count - i);
        if (!quad)
            return;
        write_quad(quad, &sprites[i], &batch->used.items[batch->current_place]);
    }
    if (batch->desc.order == LN_SPRITES_IMMEDIATE)
        draw_run(batch);
}

void ln_sprites_add(ln_sprite_batch *batch, const ln_sprite *sprites, uint32_t count) {
    if (!batch->list || batch->error.code || !count)
        return;
    if (batch->desc.order >= LN_SPRITES_BY_TEXTURE)
        add_sorted(batch, sprites, count);
    else
        add_in_order(batch, sprites, count);
    batch->stats.sprites += count;
}

rhi_list *ln_sprites_list(ln_sprite_batch *batch) {
    return batch->list;
}

static bool bind_quads(ln_sprite_batch *batch) {
    if (batch->bound_buffer.id != batch->ring.buffer.id) {
        rhi_bind_group_destroy(batch->device, batch->quads_group);
        rhi_bind_group_desc desc = {.label = "sprites",
                                    .shader = batch->sorted_shader,
                                    .group = 1,
                                    .bindings = {{.buffer = batch->ring.buffer}}};
        if (!ln_overlay_check(rhi_bind_group_create(batch->device, &desc, &batch->quads_group),
                              "binding the sprites' vertex buffer", &batch->error))
            return false;
        batch->bound_buffer = batch->ring.buffer;
    }
    rhi_cmd_set_bind_group(batch->list, batch->quads_group, NULL, 0);
    return true;
}

static void draw_sorted(ln_sprite_batch *batch) {
    rhi_list *list = batch->list;
    uint32_t count = batch->keys.count, first_quad = batch->ring.head - count;
    if (!ln_array_reserve(&batch->spare_keys, 2 * (size_t)count)) {
        ln_fail_memory(&batch->error);
        return;
    }
    rhi_cmd_set_pipeline(list, batch->pipeline);
    rhi_cmd_push_constants(list, 0, &batch->camera, sizeof batch->camera);
    rhi_cmd_set_vertex_buffer(list, 0, batch->ring.buffer,
                              batch->ring.head * sizeof(ln_sprite_quad));
    if (!bind_quads(batch))
        return;
    const uint32_t *order =
        ln_sort_keys(batch->keys.items, batch->spare_keys.items, count, first_quad);
    memcpy(ln_ring_take(&batch->ring, (uint32_t)quads_for_places(count)), order,
           count * sizeof *order);
    const uint32_t *textures = batch->textures.items;
    for (uint32_t first = 0, end; first < count; first = end) {
        uint32_t texture = textures[order[first] - first_quad];
        end = batch->used.count == 1 ? count : first + 1;
        while (end < count && textures[order[end] - first_quad] == texture)
            end++;
        rhi_cmd_set_bind_group(list, batch->used.items[texture].group, NULL, 0);
        rhi_cmd_draw(list, 4, end - first, 0, first);
        batch->stats.draw_calls++;
    }
}

bool ln_sprites_end(ln_sprite_batch *batch, ln_error *error) {
    rhi_list *list = batch->list;
    if (!list)
        return ln_fail_argument(error, "ln_sprites_end was called with no ln_sprites_begin");
    if (!batch->error.code && batch->keys.count)
        draw_sorted(batch);
    draw_run(batch);
    rhi_cmd_end_pass(list);
    batch->list = NULL;
    if (batch->error.code) {
        rhi_list_discard(list);
        return ln_fail(error, batch->error.code, "%s", batch->error.message);
    }
    if (batch->desc.after && batch->desc.after != RHI_STATE_COLOR_TARGET)
        rhi_cmd_texture_barrier(list, batch->desc.target, RHI_STATE_COLOR_TARGET,
                                batch->desc.after);
    return ln_overlay_check(ln_ring_submit(&batch->ring, list), "drawing sprites", error);
}

ln_sprite_stats ln_sprites_stats(const ln_sprite_batch *batch) {
    ln_sprite_stats stats = batch->stats;
    stats.capacity = batch->ring.capacity;
    return stats;
}
