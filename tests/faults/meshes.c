/* Faults in task and mesh shaders. */
#include "wrapper.h"

static rhi_result create_pipeline(rhi_be_device *device, const rhi_be_shader *shader,
                                  const rhi_graphics_pipeline_desc *given,
                                  rhi_be_pipeline **pipeline) {
    rhi_graphics_pipeline_desc desc = *given;
    if (PLANTED(mesh_faces_flipped) && shader->info->has_stage[RHI_STAGE_MESH])
        desc.raster.clockwise_front = !desc.raster.clockwise_front;
    return INNER.graphics_pipeline_create(device, shader, &desc, pipeline);
}

static void draw(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    INNER.cmd_draw_mesh_tasks(list, x, y, PLANTED(flat_mesh_draws) ? 1 : z);
}

static void draw_indirect(rhi_be_list *list, const rhi_be_indirect_desc *given) {
    rhi_be_indirect_desc desc = *given;
    if (PLANTED(mesh_arguments_from_the_start))
        desc.offset = 0;
    if (PLANTED(no_mesh_count))
        desc.count_buffer = NULL;
    if (PLANTED(mesh_draws_one_by_one) && !desc.count_buffer)
        desc.draw_count = 1;
    for (uint32_t done = 0; done < given->draw_count; done += desc.draw_count) {
        INNER.cmd_draw_mesh_tasks_indirect(list, &desc);
        desc.offset += sizeof(rhi_dispatch_args);
    }
}

void fault_wrap_meshes(rhi_backend *table) {
    if (!table->cmd_draw_mesh_tasks)
        return;
    table->graphics_pipeline_create = create_pipeline;
    table->cmd_draw_mesh_tasks = draw;
    table->cmd_draw_mesh_tasks_indirect = draw_indirect;
}
