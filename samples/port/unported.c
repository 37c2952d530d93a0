/* What is left to port, in the order in which the kit first needs it. Each function fails with its
 * own name. Move it to a file of your own as you write it. */
#include "port.h"

static rhi_result unported(const rhi_be_device *device, const char *function) {
    device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                         "%s is not ported yet", function);
    return RHI_ERROR_UNSUPPORTED;
}

/* ---- Stage `pass` ---- */

void port_cmd_begin_pass(rhi_be_list *list, const rhi_be_pass_desc *desc) {
    list->result = unported(list->device, __func__);
}

void port_cmd_end_pass(rhi_be_list *list) {
    list->result = unported(list->device, __func__);
}

void port_cmd_set_viewport(rhi_be_list *list, const rhi_viewport *viewport) {
    list->result = unported(list->device, __func__);
}

void port_cmd_set_scissor(rhi_be_list *list, const rhi_rect *scissor) {
    list->result = unported(list->device, __func__);
}

void port_cmd_set_stencil_reference(rhi_be_list *list, uint8_t reference) {
    list->result = unported(list->device, __func__);
}

void port_cmd_set_blend_constant(rhi_be_list *list, const float color[4]) {
    list->result = unported(list->device, __func__);
}

/* ---- Stage `draw` ---- */

rhi_result port_layout_create(rhi_be_device *device, const rhi_layout *desc,
                              rhi_be_layout **layout) {
    return unported(device, __func__);
}

void port_layout_destroy(rhi_be_device *device, rhi_be_layout *layout) {
    unported(device, __func__);
}

rhi_result port_graphics_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                         const rhi_graphics_pipeline_desc *desc,
                                         rhi_be_pipeline **pipeline) {
    return unported(device, __func__);
}

void port_pipeline_destroy(rhi_be_device *device, rhi_be_pipeline *pipeline) {
    unported(device, __func__);
}

void port_cmd_set_pipeline(rhi_be_list *list, rhi_be_pipeline *pipeline) {
    list->result = unported(list->device, __func__);
}

void port_cmd_push_constants(rhi_be_list *list, uint32_t offset, const void *data, uint32_t size) {
    list->result = unported(list->device, __func__);
}

void port_cmd_draw(rhi_be_list *list, uint32_t vertex_count, uint32_t instance_count,
                   uint32_t first_vertex, uint32_t first_instance) {
    list->result = unported(list->device, __func__);
}

/* ---- Stage `vertex` ---- */

void port_cmd_set_vertex_buffer(rhi_be_list *list, uint32_t slot, rhi_be_buffer *buffer,
                                uint64_t offset) {
    list->result = unported(list->device, __func__);
}

void port_cmd_set_index_buffer(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset,
                               rhi_index_type type) {
    list->result = unported(list->device, __func__);
}

void port_cmd_draw_indexed(rhi_be_list *list, uint32_t index_count, uint32_t instance_count,
                           uint32_t first_index, int32_t base_vertex, uint32_t first_instance) {
    list->result = unported(list->device, __func__);
}

/* ---- Stage `compute` ---- */

rhi_result port_compute_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                        const rhi_compute_pipeline_desc *desc,
                                        rhi_be_pipeline **pipeline) {
    return unported(device, __func__);
}

rhi_result port_bind_group_create(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                                  rhi_be_bind_group **group) {
    return unported(device, __func__);
}

void port_bind_group_destroy(rhi_be_device *device, rhi_be_bind_group *group) {
    unported(device, __func__);
}

void port_cmd_set_bind_group(rhi_be_list *list, rhi_be_bind_group *group, const uint32_t *offsets,
                             uint32_t offset_count) {
    list->result = unported(list->device, __func__);
}

void port_cmd_dispatch(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    list->result = unported(list->device, __func__);
}

/* ---- Stage `indirect` ---- */

void port_cmd_draw_indirect(rhi_be_list *list, const rhi_be_indirect_desc *desc) {
    list->result = unported(list->device, __func__);
}

void port_cmd_dispatch_indirect(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset) {
    list->result = unported(list->device, __func__);
}
