#include "fixture.h"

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

rhi_graphics_pipeline_desc fixture_pipeline_desc(const fixture *f) {
    return (rhi_graphics_pipeline_desc){.label = "draw",
                                        .shader = f->draw_shader,
                                        .attributes[0].format = RHI_FORMAT_RG32_FLOAT,
                                        .colors[0].format = RHI_FORMAT_RGBA8_UNORM};
}

static void create_resources(fixture *f) {
    static const uint32_t texels[8 * 8 + 4 * 4] = {0};
    rhi_buffer_usage reads =
        RHI_BUFFER_VERTEX | RHI_BUFFER_INDEX | RHI_BUFFER_UNIFORM | RHI_BUFFER_INDIRECT;
    OK(rhi_buffer_create(f->device, &(rhi_buffer_desc){"geometry", 256, .usage = reads},
                         &f->geometry));
    OK(rhi_buffer_create(f->device, &(rhi_buffer_desc){"words", 1024, .usage = RHI_BUFFER_STORAGE},
                         &f->words));
    OK(rhi_buffer_create(f->device,
                         &(rhi_buffer_desc){"results", 4096, .memory = RHI_MEMORY_READBACK},
                         &f->results));
    OK(rhi_texture_create(f->device,
                          &(rhi_texture_desc){"target", .width = 16, .height = 16,
                                              .usage = RHI_TEXTURE_TARGET | RHI_TEXTURE_SAMPLED},
                          &f->target));
    OK(rhi_texture_create(f->device,
                          &(rhi_texture_desc){"picture", .width = 8, .height = 8, .mip_count = 2,
                                              .data = RHI_BYTES(texels)},
                          &f->picture));
    OK(rhi_sampler_create(f->device, NULL, &f->sampler));
}

static void create_programs(fixture *f) {
    OK(rhi_shader_create(f->device, &(rhi_shader_desc){"draw", RHI_BYTES(draw_package)},
                         &f->draw_shader));
    OK(rhi_shader_create(f->device, &(rhi_shader_desc){"fill", RHI_BYTES(fill_package)},
                         &f->fill_shader));
    rhi_graphics_pipeline_desc draw = fixture_pipeline_desc(f);
    OK(rhi_graphics_pipeline_create(f->device, &draw, &f->draw));
    OK(rhi_compute_pipeline_create(
        f->device, &(rhi_compute_pipeline_desc){.label = "fill", .shader = f->fill_shader},
        &f->fill));
    OK(rhi_bind_group_create(
        f->device, &(rhi_bind_group_desc){"frame", f->draw_shader, 0, {{.buffer = f->geometry}}},
        &f->frame_group));
    OK(rhi_bind_group_create(
        f->device,
        &(rhi_bind_group_desc){
            "material", f->draw_shader, 1, {{.texture = f->picture, .sampler = f->sampler}}},
        &f->picture_group));
    OK(rhi_bind_group_create(
        f->device, &(rhi_bind_group_desc){"output", f->fill_shader, 0, {{.buffer = f->words}}},
        &f->words_group));
}

void fixture_open(fixture *f) {
    *f = (fixture){0};
    OK(rhi_device_create(
        &(rhi_device_desc){.backend = "null", .validate = true, .messages = sink_into(&f->inbox)},
        &f->device));
    create_resources(f);
    create_programs(f);
    OK(rhi_query_pool_create(f->device, &(rhi_query_pool_desc){"clock", RHI_QUERY_TIMESTAMP, 4},
                             &f->timestamps));
    OK(rhi_query_pool_create(f->device, &(rhi_query_pool_desc){"seen", RHI_QUERY_OCCLUSION, 4},
                             &f->occlusion));
    OK(rhi_fence_create(f->device, &(rhi_fence_desc){.label = "gate"}, &f->fence));
    OK(rhi_swapchain_create(f->device, &(rhi_swapchain_desc){"window", .width = 16, .height = 16},
                            &f->swapchain));
    OK(rhi_list_begin(f->device, NULL, &f->list));
    rhi_cmd_texture_barrier(f->list, f->target, RHI_STATE_UNDEFINED, RHI_STATE_COLOR_TARGET);
    OK(fixture_submit(f, RHI_QUEUE_GRAPHICS));
    OK(rhi_device_wait_idle(f->device));
    assert_int_equal(f->inbox.count, 0);
}

void fixture_close(fixture *f) {
    rhi_list_discard(f->list);
    rhi_swapchain_destroy(f->device, f->swapchain);
    rhi_fence_destroy(f->device, f->fence);
    rhi_query_pool_destroy(f->device, f->occlusion);
    rhi_query_pool_destroy(f->device, f->timestamps);
    rhi_bind_group_destroy(f->device, f->words_group);
    rhi_bind_group_destroy(f->device, f->picture_group);
    rhi_bind_group_destroy(f->device, f->frame_group);
    rhi_pipeline_destroy(f->device, f->fill);
    rhi_pipeline_destroy(f->device, f->draw);
    rhi_shader_destroy(f->device, f->fill_shader);
    rhi_shader_destroy(f->device, f->draw_shader);
    rhi_sampler_destroy(f->device, f->sampler);
    rhi_texture_destroy(f->device, f->picture);
    rhi_texture_destroy(f->device, f->target);
    rhi_buffer_destroy(f->device, f->results);
    rhi_buffer_destroy(f->device, f->words);
    rhi_buffer_destroy(f->device, f->geometry);
    rhi_device_destroy(f->device);
    f->device = NULL;
}

rhi_result fixture_submit(fixture *f, rhi_queue next_queue) {
    rhi_result result = rhi_list_submit(f->list);
    OK(rhi_list_begin(f->device, &(rhi_list_desc){"work", next_queue}, &f->list));
    return result;
}

void fixture_begin_pass(fixture *f) {
    rhi_cmd_begin_pass(f->list, &(rhi_pass_desc){"scene", .colors[0].texture = f->target});
}

void fixture_prepare_draw(fixture *f) {
    fixture_begin_pass(f);
    rhi_cmd_set_pipeline(f->list, f->draw);
    rhi_cmd_set_bind_group(f->list, f->frame_group, (uint32_t[]){0}, 1);
    rhi_cmd_set_bind_group(f->list, f->picture_group, NULL, 0);
    rhi_cmd_push_constants(f->list, 0, (float[4]){0}, 16);
    rhi_cmd_set_vertex_buffer(f->list, 0, f->geometry, 0);
    rhi_cmd_set_index_buffer(f->list, f->geometry, 0, RHI_INDEX_UINT16);
}

void fixture_dispatch(fixture *f) {
    rhi_cmd_set_pipeline(f->list, f->fill);
    rhi_cmd_set_bind_group(f->list, f->words_group, NULL, 0);
    rhi_cmd_dispatch(f->list, 1, 1, 1);
}

rhi_heap fixture_create_aliases(fixture *f, rhi_buffer pair[2]) {
    rhi_heap heap;
    OK(rhi_heap_create(f->device, &(rhi_heap_desc){.size = 65536}, &heap));
    for (int i = 0; i < 2; i++)
        OK(rhi_buffer_create(
            f->device, &(rhi_buffer_desc){i ? "second" : "first", 256, .placement.heap = heap},
            &pair[i]));
    return heap;
}
