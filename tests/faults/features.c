/* Faults in fills, the budget and the optional parts of passes, pipelines and swapchains. */
#include "wrapper.h"

static rhi_backend next;

static rhi_result device_create(const rhi_host *host, const rhi_be_device_desc *desc,
                                rhi_be_device_info *info, rhi_be_device **device) {
    rhi_result result = next.device_create(host, desc, info, device);
    info->features |= (PLANTED(claims_etc2) ? RHI_FEATURE_ETC2 : 0) |
                      (PLANTED(claims_astc) ? RHI_FEATURE_ASTC : 0) |
                      (PLANTED(hdr_in_name_only) ? RHI_FEATURE_HDR_SWAPCHAINS : 0);
    return result;
}

static void format_support(rhi_be_device *device, rhi_format format, rhi_format_support *support) {
    if (!(PLANTED(claims_etc2) && format == RHI_FORMAT_EAC_RG11_SNORM) &&
        !(PLANTED(claims_astc) && format == RHI_FORMAT_ASTC_12X12_SRGB))
        next.format_support(device, format, support);
}

static rhi_blend_factor first_source(rhi_blend_factor factor) {
    return factor < RHI_FACTOR_SOURCE1_COLOR
               ? factor
               : factor - RHI_FACTOR_SOURCE1_COLOR + RHI_FACTOR_SOURCE_COLOR;
}

static rhi_result graphics_pipeline_create(rhi_be_device *device, const rhi_be_shader *shader,
                                           const rhi_graphics_pipeline_desc *given,
                                           rhi_be_pipeline **pipeline) {
    rhi_graphics_pipeline_desc desc = *given;
    if (PLANTED(restart_only_at_32_bits) && desc.primitive_restart == RHI_RESTART_UINT16)
        desc.primitive_restart = RHI_RESTART_NONE;
    if (PLANTED(second_source_is_the_first))
        desc.colors[0].color.dest = first_source(desc.colors[0].color.dest);
    if (PLANTED(depth_needs_color) && !desc.colors[0].format && desc.sample_count == 1)
        desc.depth.write = false;
    return next.graphics_pipeline_create(device, shader, &desc, pipeline);
}

static _Thread_local bool has_no_target;

static void begin_pass(rhi_be_list *list, const rhi_be_pass_desc *given) {
    rhi_be_pass_desc desc = *given;
    has_no_target = !desc.color_count && !desc.depth.view;
    if (PLANTED(stencil_loads_as_depth))
        desc.depth.stencil_load = desc.depth.load;
    next.cmd_begin_pass(list, &desc);
}

static void draw(rhi_be_list *list, uint32_t vertex_count, uint32_t instance_count,
                 uint32_t first_vertex, uint32_t first_instance) {
    if (!(PLANTED(draws_need_a_target) && has_no_target))
        next.cmd_draw(list, vertex_count, instance_count, first_vertex, first_instance);
}

static void fill_buffer(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset, uint64_t size,
                        uint32_t word) {
    next.cmd_fill_buffer(list, buffer, offset, size,
                         PLANTED(fill_by_bytes) ? (word & 0xff) * 0x01010101 : word);
}

static void memory_budget(rhi_be_device *device, rhi_memory_budget *budget) {
    (void)device;
    *budget = (rhi_memory_budget){budget->budget_bytes >> 10, budget->used_bytes >> 10, true};
}

static rhi_result swapchain_create(rhi_be_device *device, const rhi_swapchain_desc *given,
                                   rhi_format *format, rhi_be_swapchain **swapchain) {
    rhi_swapchain_desc desc = *given;
    desc.color_space = RHI_COLOR_SPACE_SRGB;
    rhi_result result = next.swapchain_create(device, &desc, format, swapchain);
    if (given->color_space)
        *format = RHI_FORMAT_RGB10A2_UNORM;
    return result;
}

void fault_wrap_features(rhi_backend *table) {
    next = *table;
    table->device_create = device_create;
    table->format_support = format_support;
    table->graphics_pipeline_create = graphics_pipeline_create;
    table->cmd_begin_pass = begin_pass;
    table->cmd_draw = draw;
    if (table->cmd_fill_buffer)
        table->cmd_fill_buffer = fill_buffer;
    if (PLANTED(budget_in_kilobytes))
        table->memory_budget = memory_budget;
    if (PLANTED(hdr_in_name_only) && table->swapchain_create)
        table->swapchain_create = swapchain_create;
}
