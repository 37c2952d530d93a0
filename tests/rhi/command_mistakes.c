/* Mistakes with commands, and right uses that look like them. */
#include "mistakes.h"

static void a_right_frame(fixture *f) {
    rhi_cmd_begin_marker(f->list, "frame");
    fixture_prepare_draw(f);
    rhi_cmd_begin_occlusion(f->list, f->occlusion, 0);
    rhi_cmd_draw(f->list, 32, 1, 0, 0);
    rhi_cmd_draw_indexed(f->list, 128, 1, 0, 0, 0);
    rhi_cmd_end_occlusion(f->list, f->occlusion, 0);
    rhi_cmd_end_pass(f->list);
    rhi_cmd_resolve_queries(f->list, f->occlusion, 0, 1, f->results, 0);
    rhi_cmd_end_marker(f->list);
    OK(fixture_submit(f, RHI_QUEUE_GRAPHICS));
}

static void a_destroyed_pipeline(fixture *f) {
    rhi_pipeline_destroy(f->device, f->fill);
    fixture_dispatch(f);
    f->fill.id = 0;
    assert_int_equal(fixture_submit(f, RHI_QUEUE_GRAPHICS), RHI_ERROR_INVALID_ARGUMENT);
}

static void a_group_whose_texture_is_gone(fixture *f) {
    rhi_texture_destroy(f->device, f->picture);
    f->picture.id = 0;
    fixture_prepare_draw(f);
    rhi_cmd_draw(f->list, 3, 1, 0, 0);
}

static void recording_after_the_end(fixture *f) {
    OK(rhi_list_end(f->list));
    rhi_cmd_buffer_barrier(f->list, f->words, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
}

static void a_list_that_ends_in_a_pass(fixture *f) {
    fixture_begin_pass(f);
    fixture_submit(f, RHI_QUEUE_GRAPHICS);
}

static void a_pass_on_the_compute_queue(fixture *f) {
    fixture_submit(f, RHI_QUEUE_COMPUTE);
    fixture_begin_pass(f);
}

static void a_target_state_on_the_compute_queue(fixture *f) {
    fixture_submit(f, RHI_QUEUE_COMPUTE);
    rhi_cmd_texture_barrier(f->list, f->target, RHI_STATE_COLOR_TARGET, RHI_STATE_SHADER_READ);
}

static void a_draw_outside_a_pass(fixture *f) {
    rhi_cmd_draw(f->list, 3, 1, 0, 0);
}

static void a_barrier_inside_a_pass(fixture *f) {
    fixture_begin_pass(f);
    rhi_cmd_buffer_barrier(f->list, f->words, RHI_STATE_COMMON, RHI_STATE_COPY_DEST);
}

static void a_pipeline_kept_from_the_last_pass(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_end_pass(f->list);
    fixture_begin_pass(f);
    rhi_cmd_draw(f->list, 3, 1, 0, 0);
}

static void an_unset_group(fixture *f) {
    rhi_cmd_set_pipeline(f->list, f->fill);
    rhi_cmd_dispatch(f->list, 1, 1, 1);
}

static void half_of_the_push_constants(fixture *f) {
    fixture_begin_pass(f);
    rhi_cmd_set_pipeline(f->list, f->draw);
    rhi_cmd_push_constants(f->list, 0, (float[2]){0}, 8);
    rhi_cmd_draw(f->list, 3, 1, 0, 0);
}

static void a_group_of_another_shader(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_set_bind_group(f->list, f->words_group, NULL, 0);
}

static void a_forgotten_dynamic_offset(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_set_bind_group(f->list, f->frame_group, NULL, 0);
}

static void a_misaligned_dynamic_offset(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_set_bind_group(f->list, f->frame_group, (uint32_t[]){16}, 1);
}

static void a_dynamic_offset_past_the_end(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_set_bind_group(f->list, f->frame_group, (uint32_t[]){256}, 1);
    rhi_cmd_draw(f->list, 3, 1, 0, 0);
}

static void a_pipeline_for_other_targets(fixture *f) {
    rhi_graphics_pipeline_desc desc = fixture_pipeline_desc(f);
    desc.depth_format = RHI_FORMAT_D32_FLOAT;
    rhi_pipeline pipeline;
    rhi_graphics_pipeline_create(f->device, &desc, &pipeline);
    fixture_begin_pass(f);
    rhi_cmd_set_pipeline(f->list, pipeline);
    rhi_pipeline_destroy(f->device, pipeline);
}

static void a_resolve_of_one_sample(fixture *f) {
    rhi_cmd_begin_pass(f->list, &(rhi_pass_desc){.colors[0] = {f->target, .resolve = f->target}});
}

static void a_copy_onto_itself(fixture *f) {
    rhi_cmd_copy_buffer(f->list, f->words, 256, f->words, 0, 16);
}

static void a_storage_buffer_as_vertices(fixture *f) {
    fixture_begin_pass(f);
    rhi_cmd_set_vertex_buffer(f->list, 0, f->words, 0);
}

static void one_vertex_too_many(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_draw(f->list, 32, 1, 1, 0);
}

static void one_index_too_many(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_draw_indexed(f->list, 129, 1, 0, 0, 0);
}

static void indirect_arguments_past_the_end(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_draw_indirect(f->list, &(rhi_indirect_desc){f->geometry, .draw_count = 17});
}

static void a_scissor_outside_the_targets(fixture *f) {
    fixture_begin_pass(f);
    rhi_cmd_set_scissor(f->list, &(rhi_rect){1, 0, 16, 16});
}

static void a_region_outside_its_mip(fixture *f) {
    rhi_cmd_texture_barrier(f->list, f->picture, RHI_STATE_SHADER_READ, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture_to_buffer(f->list, &(rhi_buffer_texels){f->results, .offset = 0},
                                   &(rhi_texture_region){f->picture, .mip = 1, .width = 8});
}

static void a_tightly_packed_copy(fixture *f) {
    rhi_cmd_texture_barrier(f->list, f->picture, RHI_STATE_SHADER_READ, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture_to_buffer(f->list, &(rhi_buffer_texels){f->results, .row_pitch = 32},
                                   &(rhi_texture_region){.texture = f->picture});
}

static void a_misaligned_copy(fixture *f) {
    rhi_cmd_texture_barrier(f->list, f->picture, RHI_STATE_SHADER_READ, RHI_STATE_COPY_SOURCE);
    rhi_cmd_copy_texture_to_buffer(f->list, &(rhi_buffer_texels){f->results, .offset = 256},
                                   &(rhi_texture_region){.texture = f->picture});
}

static void too_many_workgroups(fixture *f) {
    fixture_dispatch(f);
    rhi_cmd_dispatch(f->list, 65536, 1, 1);
}

static void too_high_an_instance_index(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_draw(f->list, 3, 2, 0, UINT32_MAX);
}

static void an_occlusion_query_left_open(fixture *f) {
    fixture_begin_pass(f);
    rhi_cmd_begin_occlusion(f->list, f->occlusion, 0);
    rhi_cmd_end_pass(f->list);
}

static void a_marker_across_a_pass(fixture *f) {
    rhi_cmd_begin_marker(f->list, "outer");
    fixture_begin_pass(f);
    rhi_cmd_end_marker(f->list);
}

static void a_marker_left_open(fixture *f) {
    rhi_cmd_begin_marker(f->list, "outer");
    fixture_submit(f, RHI_QUEUE_GRAPHICS);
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
