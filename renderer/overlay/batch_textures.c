// The textures that a batch has met, with their sizes and bind groups.
#include "overlay/batch.h"
#include "overlay/texture.h"

void ln_sprites_forget_textures(ln_sprite_batch *batch, uint64_t least_idle_passes) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < batch->known.count; i++) {
        ln_known_texture *known = &batch->known.items[i];
        if (batch->pass - known->pass < least_idle_passes &&
            rhi_texture_get_desc(batch->device, known->texture)) {
            batch->known.items[kept++] = *known;
            continue;
        }
        for (uint32_t j = 0; j < LN_SPRITE_SAMPLERS; j++)
            rhi_bind_group_destroy(batch->device, known->groups[j]);
    }
    if (kept == batch->known.count)
        return;
    batch->known.count = kept;
    ln_number_map_clear(&batch->known_of_id);
    for (uint32_t i = 0; i < kept; i++)
        ln_number_map_put(&batch->known_of_id, batch->known.items[i].texture.id, i);
}

static ln_known_texture *know_texture(ln_sprite_batch *batch, rhi_texture texture) {
    uint32_t at = batch->known.count;
    if (ln_number_map_get(&batch->known_of_id, texture.id, &at))
        return &batch->known.items[at];
    const rhi_texture_desc *desc = rhi_texture_get_desc(batch->device, texture);
    if (!desc || desc->type != RHI_TEXTURE_2D || !(desc->usage & RHI_TEXTURE_SAMPLED)) {
        ln_fail_argument(&batch->error, "a sprite's texture must be alive, 2D and sampled");
        return NULL;
    }
    if (!ln_array_reserve(&batch->known, (size_t)at + 1) ||
        !ln_number_map_put(&batch->known_of_id, texture.id, at)) {
        ln_fail_memory(&batch->error);
        return NULL;
    }
    ln_known_texture *known = &batch->known.items[batch->known.count++];
    ln_vec2 size = {(float)desc->width, (float)desc->height};
    *known =
        (ln_known_texture){.texture = texture, .size = size, .texel = {1 / size.x, 1 / size.y}};
    return known;
}

bool ln_sprites_use_texture(ln_sprite_batch *batch, rhi_texture texture) {
    ln_known_texture *known = know_texture(batch, texture.id ? texture : batch->white);
    if (!known)
        return false;
    if (known->pass != batch->pass) {
        uint32_t sampler = (batch->desc.filter == LN_FILTER_NEAREST) + 2U * batch->desc.tile;
        rhi_bind_group *group = &known->groups[sampler];
        rhi_bind_group_desc desc = {
            .label = "sprite",
            .shader = batch->shader,
            .bindings = {{.texture = known->texture, .sampler = batch->samplers[sampler]}}};
        if (!group->id && !ln_overlay_check(rhi_bind_group_create(batch->device, &desc, group),
                                            "binding a sprite's texture", &batch->error))
            return false;
        known->pass = batch->pass;
        known->place = batch->used.count;
        if (!ln_array_push(&batch->used, (ln_used_texture){*group, known->size, known->texel}))
            return ln_fail_memory(&batch->error);
    }
    batch->current = texture;
    batch->current_place = known->place;
    return true;
}
