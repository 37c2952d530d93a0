/* 10,000 blocks, each with a texture of its own, in one draw. Every texture has a slot in the
 * device's bindless table, and a block's record holds that slot's index. */
#include <string.h>

#include "kit/matrices.h"

#include "bindless.glsl.h"

enum {
    SIDE = 100,
    BLOCK_COUNT = SIDE * SIDE,
    TEXELS = 8, /* along a texture's edge */
};

typedef struct block {
    float x, z;
    uint32_t picture;
    float height;
} block;

typedef struct state {
    rhi_shader shader;
    rhi_pipeline pipeline;
    rhi_sampler sampler;
    rhi_slot sampler_slot;
    rhi_texture textures[BLOCK_COUNT];
    rhi_slot slots[BLOCK_COUNT];
    block blocks[BLOCK_COUNT];
    rhi_buffer buffer;
    rhi_bind_group group;
} state;

/* A mirrored figure within a border, in a colour of its own. */
static status make_texture(rhi_device *device, uint32_t number, rhi_texture *texture) {
    uint8_t texels[TEXELS][TEXELS][4];
    ln_vec3 color = rainbow(chance(number, 0));
    for (uint32_t y = 0; y < TEXELS; y++) {
        for (uint32_t x = 0; x < TEXELS; x++) {
            uint32_t from_edge = x < TEXELS / 2 ? x : TEXELS - 1 - x;
            bool is_inside = from_edge && y && y < TEXELS - 1;
            bool is_figure = is_inside && chance(number, y * TEXELS + from_edge) < 0.5F;
            float scale = is_figure ? 40 : 190, base = is_figure ? 215 : 20;
            const uint8_t texel[] = {(uint8_t)(base + scale * color.x),
                                     (uint8_t)(base + scale * color.y),
                                     (uint8_t)(base + scale * color.z), 255};
            memcpy(texels[y][x], texel, sizeof texel);
        }
    }
    rhi_texture_desc desc = {.width = TEXELS, .height = TEXELS, .data = RHI_BYTES(texels)};
    return status_of(rhi_texture_create(device, &desc, texture));
}

static status make_blocks(rhi_device *device, state *self) {
    rhi_sampler_desc sampler = {.mag_filter = RHI_FILTER_NEAREST,
                                .address_u = RHI_ADDRESS_CLAMP,
                                .address_v = RHI_ADDRESS_CLAMP};
    TRY_RHI(rhi_sampler_create(device, &sampler, &self->sampler));
    TRY_RHI(
        rhi_slot_create(device, &(rhi_slot_desc){.sampler = self->sampler}, &self->sampler_slot));
    for (uint32_t i = 0; i < BLOCK_COUNT; i++) {
        TRY(make_texture(device, i, &self->textures[i]));
        TRY_RHI(rhi_slot_create(device, &(rhi_slot_desc){.texture = self->textures[i]},
                                &self->slots[i]));
        uint32_t column = i % SIDE, row = i / SIDE;
        self->blocks[i] = (block){
            .x = 0.15F * SIDE - (float)column,
            .z = 0.15F * SIDE - (float)row,
            .picture = rhi_slot_pair(rhi_slot_get_index(device, self->slots[i]),
                                     rhi_slot_get_index(device, self->sampler_slot)),
            .height = 0.3F * chance(i, 1),
        };
    }
    rhi_buffer_desc desc = {.usage = RHI_BUFFER_STORAGE, .data = RHI_BYTES(self->blocks)};
    return status_of(rhi_buffer_create(device, &desc, &self->buffer));
}

static status start(sample_host *host) {
    state *self = host->state;
    rhi_shader_desc shader = {.package = RHI_BYTES(bindless_package)};
    TRY_RHI(rhi_shader_create(host->device, &shader, &self->shader));
    TRY(make_blocks(host->device, self));
    rhi_bind_group_desc group = {.shader = self->shader, .bindings = {{.buffer = self->buffer}}};
    TRY_RHI(rhi_bind_group_create(host->device, &group, &self->group));
    rhi_graphics_pipeline_desc desc = {.shader = self->shader,
                                       .sample_count = SAMPLE_MSAA,
                                       .colors = {{.format = host->format}},
                                       .depth = {.compare = RHI_COMPARE_LESS, .write = true},
                                       .depth_format = SAMPLE_DEPTH_FORMAT};
    return status_of(rhi_graphics_pipeline_create(host->device, &desc, &self->pipeline));
}

static status draw(sample_host *host, const sample_frame *frame) {
    const state *self = host->state;
    struct {
        mat4 to_clip;
        float phase;
    } constants = {.phase = angle_at(frame, 4)};
    float turn = 0.25F * PI + 0.3F * sinf(angle_at(frame, 20));
    camera_matrix(frame, (vec3){22 * cosf(turn), 7.5F, 22 * sinf(turn)}, constants.to_clip);
    rhi_list *list;
    TRY_RHI(rhi_list_begin(host->device, NULL, &list));
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors = {{.texture = frame->multisampled,
                                                          .clear = {0.06F, 0.07F, 0.1F, 1},
                                                          .resolve = frame->target}},
                                              .depth = {frame->depth, .clear_depth = 1}});
    rhi_cmd_set_pipeline(list, self->pipeline);
    rhi_cmd_set_bind_group(list, self->group, NULL, 0);
    rhi_cmd_push_constants(list, 0, &constants, sizeof(mat4) + sizeof(float));
    rhi_cmd_draw(list, 18, BLOCK_COUNT, 0, 0);
    rhi_cmd_end_pass(list);
    return status_of(rhi_list_submit(list));
}

/* Each slot goes before its resource. Neither needs a wait for the GPU. */
static void stop(sample_host *host) {
    const state *self = host->state;
    for (uint32_t i = 0; i < BLOCK_COUNT; i++) {
        rhi_slot_destroy(host->device, self->slots[i]);
        rhi_texture_destroy(host->device, self->textures[i]);
    }
    rhi_slot_destroy(host->device, self->sampler_slot);
    rhi_sampler_destroy(host->device, self->sampler);
    rhi_bind_group_destroy(host->device, self->group);
    rhi_buffer_destroy(host->device, self->buffer);
    rhi_pipeline_destroy(host->device, self->pipeline);
    rhi_shader_destroy(host->device, self->shader);
}

const sample bindless_sample = {"bindless",    "10,000 objects with 10,000 textures, in one draw",
                                sizeof(state), start,
                                draw,          stop};
