/* Mistakes with task and mesh shaders. */
#include "mistakes.h"

#include "cloth.glsl.h"

static void set_cloth(fixture *f) {
    rhi_graphics_pipeline_desc desc = {"cloth", .colors[0].format = RHI_FORMAT_RGBA8_UNORM};
    rhi_pipeline_destroy(f->device, f->draw);
    OK(rhi_shader_create(f->device, &(rhi_shader_desc){"cloth", RHI_BYTES(cloth_package)},
                         &desc.shader));
    OK(rhi_graphics_pipeline_create(f->device, &desc, &f->draw));
    rhi_shader_destroy(f->device, desc.shader);
    fixture_begin_pass(f);
    rhi_cmd_set_pipeline(f->list, f->draw);
}

static void prepare_cloth(fixture *f) {
    set_cloth(f);
    rhi_cmd_push_constants(f->list, 0, &(uint32_t){3}, 4);
}

static void the_largest_mesh_draws(fixture *f) {
    prepare_cloth(f);
    rhi_cmd_draw_mesh_tasks(f->list, 2048, 1024, 2);
    rhi_cmd_draw_mesh_tasks_indirect(f->list,
                                     &(rhi_indirect_desc){f->geometry, 4, 21, f->geometry, 252});
}

static void vertices_for_a_mesh_pipeline(fixture *f) {
    prepare_cloth(f);
    rhi_cmd_draw_mesh_tasks(f->list, 1, 1, 1);
    rhi_cmd_draw(f->list, 3, 1, 0, 0);
}

static void meshes_for_a_vertex_pipeline(fixture *f) {
    fixture_prepare_draw(f);
    rhi_cmd_draw_mesh_tasks(f->list, 1, 1, 1);
}

static void meshes_without_push_constants(fixture *f) {
    set_cloth(f);
    rhi_cmd_draw_mesh_tasks(f->list, 1, 1, 1);
}

static void too_many_mesh_workgroups(fixture *f) {
    prepare_cloth(f);
    rhi_cmd_draw_mesh_tasks(f->list, 2048, 1024, 3);
}

static void mesh_arguments_past_the_end(fixture *f) {
    prepare_cloth(f);
    rhi_cmd_draw_mesh_tasks_indirect(f->list,
                                     &(rhi_indirect_desc){f->geometry, 8, .draw_count = 21});
}

static void meshes_on_a_port_without_them(fixture *f) {
    rhi_backend table = *rhi_null_backend();
    table.cmd_draw_mesh_tasks = NULL;
    rhi_device *device;
    rhi_list *list;
    OK(rhi_device_create(
        &(rhi_device_desc){.backend_table = &table, .messages = sink_into(&f->inbox)}, &device));
    OK(rhi_list_begin(device, NULL, &list));
    rhi_cmd_draw_mesh_tasks(list, 1, 1, 1);
    assert_int_equal(rhi_list_submit(list), RHI_ERROR_UNSUPPORTED);
    rhi_device_destroy(device);
}

const mistake mesh_mistakes[] = {
    MISTAKE(the_largest_mesh_draws, NONE, ""),
    MISTAKE(vertices_for_a_mesh_pipeline, PIPELINE_MISMATCH, "\"cloth\" has a mesh stage"),
    MISTAKE(meshes_for_a_vertex_pipeline, PIPELINE_MISMATCH, "\"draw\" has no mesh stage"),
    MISTAKE(meshes_without_push_constants, NOTHING_BOUND, "4 bytes of push constants"),
    MISTAKE(too_many_mesh_workgroups, PORTABLE_LIMIT, "2048 x 1024 x 3"),
    MISTAKE(mesh_arguments_past_the_end, RANGE, "geometry"),
    MISTAKE(meshes_on_a_port_without_them, UNSUPPORTED, "RHI_FEATURE_MESH_SHADERS"),
    {0},
};
