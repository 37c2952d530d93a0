/* Mistakes with commands, and right uses that look like them. */
#include "mistakes.h"

static void a_right_frame(rig *r) {
    rhi_cmd_begin_marker(r->list, "frame");
    rig_prepare_draw(r);
    rhi_cmd_begin_occlusion(r->list, r->occlusion, 0);
    rhi_cmd_draw(r->list, 32, 1, 0, 0);
    rhi_cmd_draw_indexed(r->list, 128, 1, 0, 0, 0);
    rhi_cmd_end_occlusion(r->list, r->occlusion, 0);
    rhi_cmd_end_pass(r->list);
    rhi_cmd_resolve_queries(r->list, r->occlusion, 0, 1, r->results, 0);
    rhi_cmd_end_marker(r->list);
    OK(rig_submit(r, RHI_QUEUE_GRAPHICS));
}

static void a_destroyed_pipeline(rig *r) {
    rhi_pipeline_destroy(r->device, r->fill);
    rig_dispatch(r);
    r->fill.id = 0;
    assert_int_equal(rig_submit(r, RHI_QUEUE_GRAPHICS), RHI_ERROR_INVALID_ARGUMENT);
}

static void a_group_whose_texture_is_gone(rig *r) {
    rhi_texture_destroy(r->device, r->picture);
    r->picture.id = 0;
    rig_prepare_draw(r);
    rhi_cmd_draw(r->list, 3, 1, 0, 0);
}

static void recording_after_the_end(rig *r) {
    OK(rhi_list_end(r->list));
    rhi_cmd_buffer_barrier(r->list, r->words, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
}

static void a_list_that_ends_in_a_pass(rig *r) {
    rig_begin_pass(r);
    rig_submit(r, RHI_QUEUE_GRAPHICS);
}

static void a_pass_on_the_compute_queue(rig *r) {
    rig_submit(r, RHI_QUEUE_COMPUTE);
    rig_begin_pass(r);
}

static void a_target_state_on_the_compute_queue(rig *r) {
    rig_submit(r, RHI_QUEUE_COMPUTE);
    rhi_cmd_texture_barrier(r->list, r->target, RHI_STATE_COLOR_TARGET, RHI_STATE_SHADER_READ);
}

static void a_draw_outside_a_pass(rig *r) {
    rhi_cmd_draw(r->list, 3, 1, 0, 0);
}

static void a_barrier_inside_a_pass(rig *r) {
    rig_begin_pass(r);
    rhi_cmd_buffer_barrier(r->list, r->words, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
}

static void a_pipeline_kept_from_the_last_pass(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_end_pass(r->list);
    rig_begin_pass(r);
    rhi_cmd_draw(r->list, 3, 1, 0, 0);
}

static void an_unset_group(rig *r) {
    rhi_cmd_set_pipeline(r->list, r->fill);
    rhi_cmd_dispatch(r->list, 1, 1, 1);
}

static void half_of_the_push_constants(rig *r) {
    rig_begin_pass(r);
    rhi_cmd_set_pipeline(r->list, r->draw);
    rhi_cmd_push_constants(r->list, 0, (float[2]){0}, 8);
    rhi_cmd_draw(r->list, 3, 1, 0, 0);
}

static void a_group_of_another_shader(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_set_bind_group(r->list, r->words_group, NULL, 0);
}

static void a_forgotten_dynamic_offset(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_set_bind_group(r->list, r->frame_group, NULL, 0);
}

static void a_misaligned_dynamic_offset(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_set_bind_group(r->list, r->frame_group, (uint32_t[]){16}, 1);
}

static void a_dynamic_offset_past_the_end(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_set_bind_group(r->list, r->frame_group, (uint32_t[]){256}, 1);
    rhi_cmd_draw(r->list, 3, 1, 0, 0);
}

static void a_pipeline_for_other_targets(rig *r) {
    rhi_graphics_pipeline_desc desc = rig_pipeline_desc(r);
    desc.depth_format = RHI_FORMAT_D32_FLOAT;
    rhi_pipeline pipeline;
    rhi_graphics_pipeline_create(r->device, &desc, &pipeline);
    rig_begin_pass(r);
    rhi_cmd_set_pipeline(r->list, pipeline);
    rhi_pipeline_destroy(r->device, pipeline);
}

static void a_resolve_of_one_sample(rig *r) {
    rhi_cmd_begin_pass(r->list, &(rhi_pass_desc){.colors[0] = {r->target, .resolve = r->target}});
}

static void a_copy_onto_itself(rig *r) {
    rhi_cmd_copy_buffer(r->list, r->words, 256, r->words, 0, 16);
}

static void a_storage_buffer_as_vertices(rig *r) {
    rig_begin_pass(r);
    rhi_cmd_set_vertex_buffer(r->list, 0, r->words, 0);
}

static void one_vertex_too_many(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_draw(r->list, 32, 1, 1, 0);
}

static void one_index_too_many(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_draw_indexed(r->list, 129, 1, 0, 0, 0);
}

static void indirect_arguments_past_the_end(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_draw_indirect(r->list, &(rhi_indirect_desc){r->geometry, .draw_count = 17});
}

static void a_scissor_outside_the_targets(rig *r) {
    rig_begin_pass(r);
    rhi_cmd_set_scissor(r->list, &(rhi_rect){1, 0, 16, 16});
}

static void a_region_outside_its_mip(rig *r) {
    rhi_cmd_texture_barrier(r->list, r->picture, RHI_STATE_SHADER_READ, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture_to_buffer(r->list, &(rhi_buffer_texels){r->results, .offset = 0},
                                   &(rhi_texture_region){r->picture, .mip = 1, .width = 8});
}

static void a_tightly_packed_copy(rig *r) {
    rhi_cmd_texture_barrier(r->list, r->picture, RHI_STATE_SHADER_READ, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture_to_buffer(r->list, &(rhi_buffer_texels){r->results, .row_pitch = 32},
                                   &(rhi_texture_region){.texture = r->picture});
}

static void a_misaligned_copy(rig *r) {
    rhi_cmd_texture_barrier(r->list, r->picture, RHI_STATE_SHADER_READ, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture_to_buffer(r->list, &(rhi_buffer_texels){r->results, .offset = 256},
                                   &(rhi_texture_region){.texture = r->picture});
}

static void too_many_workgroups(rig *r) {
    rig_dispatch(r);
    rhi_cmd_dispatch(r->list, 65536, 1, 1);
}

static void too_high_an_instance_index(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_draw(r->list, 3, 2, 0, UINT32_MAX);
}

static void an_occlusion_query_left_open(rig *r) {
    rig_begin_pass(r);
    rhi_cmd_begin_occlusion(r->list, r->occlusion, 0);
    rhi_cmd_end_pass(r->list);
}

static void a_marker_across_a_pass(rig *r) {
    rhi_cmd_begin_marker(r->list, "outer");
    rig_begin_pass(r);
    rhi_cmd_end_marker(r->list);
}

static void a_marker_left_open(rig *r) {
    rhi_cmd_begin_marker(r->list, "outer");
    rig_submit(r, RHI_QUEUE_GRAPHICS);
}

const mistake command_mistakes[] = {
    MISTAKE(a_right_frame, NONE, ""),
    MISTAKE(a_destroyed_pipeline, STALE_HANDLE, "rhi_cmd_set_pipeline"),
    MISTAKE(a_group_whose_texture_is_gone, STALE_HANDLE, "material"),
    MISTAKE(recording_after_the_end, LIST_STATE, "work"),
    MISTAKE(a_list_that_ends_in_a_pass, LIST_STATE, "inside a pass"),
    MISTAKE(a_pass_on_the_compute_queue, WRONG_QUEUE, "graphics queue"),
    MISTAKE(a_target_state_on_the_compute_queue, WRONG_QUEUE, "COLOR_TARGET"),
    MISTAKE(a_draw_outside_a_pass, PASS_SCOPE, "rhi_cmd_begin_pass"),
    MISTAKE(a_barrier_inside_a_pass, PASS_SCOPE, "rhi_cmd_end_pass"),
    MISTAKE(a_pipeline_kept_from_the_last_pass, NOTHING_BOUND, "rhi_cmd_set_pipeline"),
    MISTAKE(an_unset_group, NOTHING_BOUND, "set 0"),
    MISTAKE(half_of_the_push_constants, NOTHING_BOUND, "16 bytes of push constants"),
    MISTAKE(a_group_of_another_shader, BINDING_MISMATCH, "output"),
    MISTAKE(a_forgotten_dynamic_offset, BINDING_MISMATCH, "frame"),
    MISTAKE(a_misaligned_dynamic_offset, ALIGNMENT, "frame"),
    MISTAKE(a_dynamic_offset_past_the_end, RANGE, "geometry"),
    MISTAKE(a_pipeline_for_other_targets, PIPELINE_MISMATCH, "depth_format"),
    MISTAKE(a_resolve_of_one_sample, TARGET_MISMATCH, "multisampled"),
    MISTAKE(a_copy_onto_itself, COPY_MISMATCH, "words"),
    MISTAKE(a_storage_buffer_as_vertices, USAGE, "RHI_BUFFER_VERTEX"),
    MISTAKE(one_vertex_too_many, RANGE, "33 vertices"),
    MISTAKE(one_index_too_many, RANGE, "129 indices"),
    MISTAKE(indirect_arguments_past_the_end, RANGE, "geometry"),
    MISTAKE(a_scissor_outside_the_targets, RANGE, "16x16"),
    MISTAKE(a_region_outside_its_mip, RANGE, "picture"),
    MISTAKE(a_tightly_packed_copy, PITCH, "picture"),
    MISTAKE(a_misaligned_copy, ALIGNMENT, "results"),
    MISTAKE(too_many_workgroups, PORTABLE_LIMIT, "fill"),
    MISTAKE(too_high_an_instance_index, RANGE, "32 bits"),
    MISTAKE(an_occlusion_query_left_open, QUERY_ORDER, "seen"),
    MISTAKE(a_marker_across_a_pass, MARKER, "this pass"),
    MISTAKE(a_marker_left_open, MARKER, "work"),
    {0},
};
