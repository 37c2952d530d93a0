/* Three queues, and the CPU waits for none. The copy queue fills a texture's first mip, the compute
 * queue makes the others, and the graphics queue draws. One fence counts the steps. */
#include "kit/props.h"
#include "kit/tile.h"

#include "mipmaps_show.glsl.h"
#include "mipmaps_shrink.glsl.h"

enum {
    MIP_COUNT = 9,
    COPIED = 1, /* the fence's values */
    SHRUNK = 2
};

typedef struct state {
    rhi_fence progress;
    rhi_buffer staging;
    rhi_binding tile;
    rhi_shader shrink_shader, show_shader;
    rhi_pipeline shrink, show;
    rhi_bind_group groups[MIP_COUNT]; /* the first shows the tile; each other makes its mip */
} state;

static status copy_first_mip(rhi_device *device, state *self) {
    rhi_buffer_desc staging = {.size = TILE_BYTES, .memory = RHI_MEMORY_UPLOAD};
    TRY_RHI(rhi_buffer_create(device, &staging, &self->staging));
    paint_tile(rhi_buffer_get_mapping(device, self->staging));
    rhi_texture tile = self->tile.texture;
    rhi_list *list;
    TRY_RHI(rhi_list_begin(device, &(rhi_list_desc){.queue = RHI_QUEUE_COPY}, &list));
    rhi_cmd_texture_barrier(list, tile, RHI_STATE_UNDEFINED, RHI_STATE_COPY_DEST);
    rhi_cmd_copy_buffer_to_texture(list, &(rhi_texture_region){.texture = tile},
                                   &(rhi_buffer_texels){.buffer = self->staging});
    /* The copy queue hands its resources over in COMMON. */
    rhi_cmd_texture_barrier(list, tile, RHI_STATE_COPY_DEST, RHI_STATE_COMMON);
    return status_of(rhi_submit(device, &(rhi_submit_desc){.queue = RHI_QUEUE_COPY,
                                                           .lists = &list,
                                                           .list_count = 1,
                                                           .signals = {{self->progress, COPIED}}}));
}

static void move_mip(rhi_list *list, const state *self, uint32_t mip, rhi_state before,
                     rhi_state after) {
    rhi_barrier barrier = {.texture = self->tile.texture,
                           .range = {.first_mip = mip, .mip_count = 1},
                           .before = before,
                           .after = after};
    rhi_cmd_barriers(list, &barrier, 1);
}

static status compute_other_mips(rhi_device *device, state *self) {
    for (uint32_t mip = 1; mip < MIP_COUNT; mip++) {
        rhi_bind_group_desc desc = {
            .shader = self->shrink_shader,
            .bindings = {self->tile, {.texture = self->tile.texture, .range.first_mip = mip}}};
        desc.bindings[0].range = (rhi_texture_range){.first_mip = mip - 1, .mip_count = 1};
        TRY_RHI(rhi_bind_group_create(device, &desc, &self->groups[mip]));
    }
    rhi_list *list;
    TRY_RHI(rhi_list_begin(device, &(rhi_list_desc){.queue = RHI_QUEUE_COMPUTE}, &list));
    rhi_cmd_set_pipeline(list, self->shrink);
    move_mip(list, self, 0, RHI_STATE_COMMON, RHI_STATE_SHADER_READ);
    for (uint32_t mip = 1; mip < MIP_COUNT; mip++) {
        uint32_t side = TILE_SIDE >> mip;
        move_mip(list, self, mip, RHI_STATE_COMMON, RHI_STATE_SHADER_WRITE);
        rhi_cmd_set_bind_group(list, self->groups[mip], NULL, 0);
        rhi_cmd_push_constants(list, 0, &side, sizeof side);
        rhi_cmd_dispatch(list, (side + 7) / 8, (side + 7) / 8, 1);
        move_mip(list, self, mip, RHI_STATE_SHADER_WRITE, RHI_STATE_SHADER_READ);
    }
    return status_of(rhi_submit(device, &(rhi_submit_desc){.queue = RHI_QUEUE_COMPUTE,
                                                           .lists = &list,
                                                           .list_count = 1,
                                                           .waits = {{self->progress, COPIED}},
                                                           .signals = {{self->progress, SHRUNK}}}));
}

static status start(sample_host *host) {
    rhi_device *device = host->device;
    state *self = host->state;
    rhi_texture_desc tile = {.width = TILE_SIDE,
                             .height = TILE_SIDE,
                             .mip_count = MIP_COUNT,
                             .usage = RHI_TEXTURE_SAMPLED | RHI_TEXTURE_STORAGE};
    rhi_shader_desc shrinking = {.package = RHI_BYTES(mipmaps_shrink_package)};
    rhi_shader_desc showing = {.package = RHI_BYTES(mipmaps_show_package)};
    TRY_RHI(rhi_fence_create(device, NULL, &self->progress));
    TRY_RHI(rhi_texture_create(device, &tile, &self->tile.texture));
    TRY_RHI(rhi_sampler_create(device, &(rhi_sampler_desc){0}, &self->tile.sampler));
    TRY_RHI(rhi_shader_create(device, &shrinking, &self->shrink_shader));
    TRY_RHI(rhi_shader_create(device, &showing, &self->show_shader));

    rhi_compute_pipeline_desc shrink = {.shader = self->shrink_shader};
    rhi_graphics_pipeline_desc show = {.shader = self->show_shader,
                                       .colors = {{.format = host->format}}};
    rhi_bind_group_desc group = {.shader = self->show_shader, .bindings = {self->tile}};
    TRY_RHI(rhi_compute_pipeline_create(device, &shrink, &self->shrink));
    TRY_RHI(rhi_graphics_pipeline_create(device, &show, &self->show));
    TRY_RHI(rhi_bind_group_create(device, &group, &self->groups[0]));
    TRY(copy_first_mip(device, self));
    return compute_other_mips(device, self);
}

static status draw(sample_host *host, const sample_frame *frame) {
    static const label labels[] = {{"one mip", {-0.4F, -0.16F}}, {"nine mips", {0.4F, -0.16F}}};
    const state *self = host->state;
    const float view[] = {frame->width, frame->height, (float)fmod(frame->time / 2, 1)};
    rhi_list *list;
    TRY_RHI(rhi_list_begin(host->device, NULL, &list));
    rhi_cmd_begin_pass(list, &(rhi_pass_desc){.colors = {{.texture = frame->target}}});
    rhi_cmd_set_pipeline(list, self->show);
    rhi_cmd_set_bind_group(list, self->groups[0], NULL, 0);
    rhi_cmd_push_constants(list, 0, view, sizeof view);
    rhi_cmd_draw(list, 3, 1, 0, 0);
    rhi_cmd_end_pass(list);
    rhi_submit_desc submit = {.lists = &list, .list_count = 1, .waits = {{self->progress, SHRUNK}}};
    TRY_RHI(rhi_submit(host->device, &submit));
    return draw_labels(host, frame, labels, COUNT_OF(labels));
}

static void stop(sample_host *host) {
    const state *self = host->state;
    for (int i = 0; i < MIP_COUNT; i++)
        rhi_bind_group_destroy(host->device, self->groups[i]);
    rhi_pipeline_destroy(host->device, self->shrink);
    rhi_pipeline_destroy(host->device, self->show);
    rhi_shader_destroy(host->device, self->shrink_shader);
    rhi_shader_destroy(host->device, self->show_shader);
    rhi_sampler_destroy(host->device, self->tile.sampler);
    rhi_texture_destroy(host->device, self->tile.texture);
    rhi_buffer_destroy(host->device, self->staging);
    rhi_fence_destroy(host->device, self->progress);
}

const sample mipmaps_sample = {
    "mipmaps",     "copied, computed and drawn on three queues, with a fence",
    sizeof(state), start,
    draw,          stop};
