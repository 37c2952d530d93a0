#include "rig.h"

#include <stdio.h>

#include "draw.glsl.h"
#include "fill.glsl.h"

static void receive(void *user, const rhi_message *message) {
    inbox *messages = user;
    if (messages->count++ == 0) {
        messages->first_id = message->id;
        snprintf(messages->first_text, sizeof messages->first_text, "%s", message->text);
    }
}

rhi_message_sink sink_into(inbox *messages) {
    return (rhi_message_sink){receive, messages};
}

rhi_graphics_pipeline_desc rig_pipeline_desc(const rig *r) {
    return (rhi_graphics_pipeline_desc){.label = "draw",
                                        .shader = r->draw_shader,
                                        .attributes[0].format = RHI_FORMAT_RG32_FLOAT,
                                        .colors[0].format = RHI_FORMAT_RGBA8_UNORM};
}

static void create_resources(rig *r) {
    static const uint32_t texels[8 * 8 + 4 * 4] = {0};
    rhi_buffer_usage reads =
        RHI_BUFFER_VERTEX | RHI_BUFFER_INDEX | RHI_BUFFER_UNIFORM | RHI_BUFFER_INDIRECT;
    OK(rhi_buffer_create(r->device, &(rhi_buffer_desc){"geometry", 256, .usage = reads},
                         &r->geometry));
    OK(rhi_buffer_create(r->device, &(rhi_buffer_desc){"words", 1024, .usage = RHI_BUFFER_STORAGE},
                         &r->words));
    OK(rhi_buffer_create(r->device,
                         &(rhi_buffer_desc){"results", 4096, .memory = RHI_MEMORY_READBACK},
                         &r->results));
    OK(rhi_texture_create(r->device,
                          &(rhi_texture_desc){"target", .width = 16, .height = 16,
                                              .usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED},
                          &r->target));
    OK(rhi_texture_create(r->device,
                          &(rhi_texture_desc){"picture", .width = 8, .height = 8, .mip_count = 2,
                                              .data = RHI_BYTES(texels)},
                          &r->picture));
    OK(rhi_sampler_create(r->device, NULL, &r->sampler));
}

static void create_programs(rig *r) {
    OK(rhi_shader_create(r->device, &(rhi_shader_desc){"draw", RHI_BYTES(draw_package)},
                         &r->draw_shader));
    OK(rhi_shader_create(r->device, &(rhi_shader_desc){"fill", RHI_BYTES(fill_package)},
                         &r->fill_shader));
    rhi_graphics_pipeline_desc draw = rig_pipeline_desc(r);
    OK(rhi_graphics_pipeline_create(r->device, &draw, &r->draw));
    OK(rhi_compute_pipeline_create(
        r->device, &(rhi_compute_pipeline_desc){.label = "fill", .shader = r->fill_shader},
        &r->fill));
    OK(rhi_bind_group_create(
        r->device, &(rhi_bind_group_desc){"frame", r->draw_shader, 0, {{.buffer = r->geometry}}},
        &r->frame_group));
    OK(rhi_bind_group_create(
        r->device,
        &(rhi_bind_group_desc){
            "material", r->draw_shader, 1, {{.texture = r->picture, .sampler = r->sampler}}},
        &r->picture_group));
    OK(rhi_bind_group_create(
        r->device, &(rhi_bind_group_desc){"output", r->fill_shader, 0, {{.buffer = r->words}}},
        &r->words_group));
}

void rig_open(rig *r) {
    *r = (rig){0};
    OK(rhi_device_create(
        &(rhi_device_desc){.backend = "null", .validate = true, .messages = sink_into(&r->inbox)},
        &r->device));
    create_resources(r);
    create_programs(r);
    OK(rhi_query_pool_create(r->device, &(rhi_query_pool_desc){"clock", RHI_QUERY_TIMESTAMP, 4},
                             &r->timestamps));
    OK(rhi_query_pool_create(r->device, &(rhi_query_pool_desc){"seen", RHI_QUERY_OCCLUSION, 4},
                             &r->occlusion));
    OK(rhi_fence_create(r->device, &(rhi_fence_desc){.label = "gate"}, &r->fence));
    OK(rhi_swapchain_create(r->device, &(rhi_swapchain_desc){"window", .width = 16, .height = 16},
                            &r->swapchain));
    OK(rhi_list_begin(r->device, NULL, &r->list));
    rhi_cmd_texture_barrier(r->list, r->target, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    OK(rig_submit(r, RHI_QUEUE_GRAPHICS));
    OK(rhi_device_wait_idle(r->device));
    assert_int_equal(r->inbox.count, 0);
}

void rig_close(rig *r) {
    rhi_list_discard(r->list);
    rhi_swapchain_destroy(r->device, r->swapchain);
    rhi_fence_destroy(r->device, r->fence);
    rhi_query_pool_destroy(r->device, r->occlusion);
    rhi_query_pool_destroy(r->device, r->timestamps);
    rhi_bind_group_destroy(r->device, r->words_group);
    rhi_bind_group_destroy(r->device, r->picture_group);
    rhi_bind_group_destroy(r->device, r->frame_group);
    rhi_pipeline_destroy(r->device, r->fill);
    rhi_pipeline_destroy(r->device, r->draw);
    rhi_shader_destroy(r->device, r->fill_shader);
    rhi_shader_destroy(r->device, r->draw_shader);
    rhi_sampler_destroy(r->device, r->sampler);
    rhi_texture_destroy(r->device, r->picture);
    rhi_texture_destroy(r->device, r->target);
    rhi_buffer_destroy(r->device, r->results);
    rhi_buffer_destroy(r->device, r->words);
    rhi_buffer_destroy(r->device, r->geometry);
    rhi_device_destroy(r->device);
    r->device = NULL;
}

rhi_result rig_submit(rig *r, rhi_queue next_queue) {
    rhi_result result = rhi_list_submit(r->list);
    OK(rhi_list_begin(r->device, &(rhi_list_desc){"work", next_queue}, &r->list));
    return result;
}

void rig_begin_pass(rig *r) {
    rhi_cmd_begin_pass(r->list, &(rhi_pass_desc){"scene", .colors[0].texture = r->target});
}

void rig_prepare_draw(rig *r) {
    rig_begin_pass(r);
    rhi_cmd_set_pipeline(r->list, r->draw);
    rhi_cmd_set_bind_group(r->list, r->frame_group, (uint32_t[]){0}, 1);
    rhi_cmd_set_bind_group(r->list, r->picture_group, NULL, 0);
    rhi_cmd_push_constants(r->list, 0, (float[4]){0}, 16);
    rhi_cmd_set_vertex_buffer(r->list, 0, r->geometry, 0);
    rhi_cmd_set_index_buffer(r->list, r->geometry, 0, RHI_INDEX_UINT16);
}

void rig_dispatch(rig *r) {
    rhi_cmd_set_pipeline(r->list, r->fill);
    rhi_cmd_set_bind_group(r->list, r->words_group, NULL, 0);
    rhi_cmd_dispatch(r->list, 1, 1, 1);
}

rhi_heap rig_create_aliases(rig *r, rhi_buffer pair[2]) {
    rhi_heap heap;
    OK(rhi_heap_create(r->device, &(rhi_heap_desc){.size = 65536}, &heap));
    for (int i = 0; i < 2; i++)
        OK(rhi_buffer_create(
            r->device, &(rhi_buffer_desc){i ? "second" : "first", 256, .placement.heap = heap},
            &pair[i]));
    return heap;
}
