// What the sprite batch's files share.
#ifndef LANTERN_OVERLAY_BATCH_H
#define LANTERN_OVERLAY_BATCH_H

#include "base/array.h"
#include "base/number_map.h"
#include "overlay/ring.h"

#include <lantern/sprites.h>

enum {
    LN_SPRITE_SAMPLERS = 4 // by filter and tiling
};

typedef struct ln_known_texture {
    rhi_texture texture;
    ln_vec2 size, texel;
    rhi_bind_group groups[LN_SPRITE_SAMPLERS];
    uint64_t pass;  // the last to use it
    uint32_t place; // in that pass's `used`
} ln_known_texture;

typedef struct ln_used_texture {
    rhi_bind_group group;
    ln_vec2 size, texel;
} ln_used_texture;

typedef struct ln_target_pipeline {
    rhi_format format;
    uint32_t sample_count;
    bool sorts;
    rhi_pipeline pipeline;
} ln_target_pipeline;

struct ln_sprite_batch {
    rhi_device *device;
    rhi_shader shader, sorted_shader;
    rhi_texture white;
    rhi_sampler samplers[LN_SPRITE_SAMPLERS];
    LN_ARRAY(ln_target_pipeline) pipelines;
    LN_ARRAY(ln_known_texture) known;
    ln_number_map known_of_id;
    ln_sprite_ring ring;
    rhi_buffer bound_buffer; // the ring's, when `quads_group` was made
    rhi_bind_group quads_group;
    uint32_t sorted_room; // the most quads that a sorted pass has needed in one piece
    uint64_t pass;

    // From begin to end.
    rhi_list *list;
    ln_sprites_desc desc;
    rhi_pipeline pipeline;
    ln_vec4 camera;
    ln_error error; // the first
    ln_sprite_stats stats;
    LN_ARRAY(ln_used_texture) used;
    rhi_texture current; // the last sprite's, as it was given
    uint32_t current_place;
    uint32_t run_length, run_texture; // of the undrawn quads just before the ring's head
    // Of the quads there that wait to be sorted.
    uint32_t sorted_limit; // how many there is room for, with their places
    LN_ARRAY(uint32_t) keys, spare_keys;
    LN_ARRAY(uint32_t) textures; // in `used`
};

// Makes it the batch's `current`. Null is the white texel.
bool ln_sprites_use_texture(ln_sprite_batch *batch, rhi_texture texture);
// Drops the bind groups of textures that are gone, or have been idle for so long.
void ln_sprites_forget_textures(ln_sprite_batch *batch, uint64_t least_idle_passes);

#endif
