/* Mistakes with task and mesh shaders. */
#include "mistakes.h"

#include "cloth.glsl.h"

static void set_cloth(rig *r) {
    rhi_graphics_pipeline_desc desc = {"cloth", .colors[0].format = RHI_FORMAT_RGBA8_UNORM};
    rhi_pipeline_destroy(r->device, r->draw);
    OK(rhi_shader_create(r->device, &(rhi_shader_desc){"cloth", RHI_BYTES(cloth_package)},
                         &desc.shader));
    OK(rhi_graphics_pipeline_create(r->device, &desc, &r->draw));
    rhi_shader_destroy(r->device, desc.shader);
    rig_begin_pass(r);
    rhi_cmd_set_pipeline(r->list, r->draw);
}

static void prepare_cloth(rig *r) {
    set_cloth(r);
    rhi_cmd_push_constants(r->list, 0, &(uint32_t){3}, 4);
}

static void the_largest_mesh_draws(rig *r) {
    prepare_cloth(r);
    rhi_cmd_draw_mesh_tasks(r->list, 2048, 1024, 2);
    rhi_cmd_draw_mesh_tasks_indirect(r->list,
                                     &(rhi_indirect_desc){r->geometry, 4, 21, r->geometry, 252});
}

static void vertices_for_a_mesh_pipeline(rig *r) {
    prepare_cloth(r);
    rhi_cmd_draw_mesh_tasks(r->list, 1, 1, 1);
    rhi_cmd_draw(r->list, 3, 1, 0, 0);
}

static void meshes_for_a_vertex_pipeline(rig *r) {
    rig_prepare_draw(r);
    rhi_cmd_draw_mesh_tasks(r->list, 1, 1, 1);
}

static void meshes_without_push_constants(rig *r) {
    set_cloth(r);
    rhi_cmd_draw_mesh_tasks(r->list, 1, 1, 1);
}

static void too_many_mesh_workgroups(rig *r) {
    prepare_cloth(r);
    rhi_cmd_draw_mesh_tasks(r->list, 2048, 1024, 3);
}

static void mesh_arguments_past_the_end(rig *r) {
    prepare_cloth(r);
    rhi_cmd_draw_mesh_tasks_indirect(r->list,
                                     &(rhi_indirect_desc){r->geometry, 8, .draw_count = 21});
}

static void meshes_on_a_port_without_them(rig *r) {
    rhi_backend table = *rhi_null_backend();
    table.cmd_draw_mesh_tasks = NULL;
    rhi_device *device;
    rhi_list *list;
    OK(rhi_device_create(
        &(rhi_device_desc){.backend_table = &table, .messages = sink_into(&r->inbox)}, &device));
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
