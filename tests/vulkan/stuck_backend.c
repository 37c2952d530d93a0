/* The Vulkan backend with two faults, which the benchmark's checks must notice. */
#define RHI_BACKEND_MODULE
#include "internal.h"

static void draw_first_shape(rhi_be_list *list, uint32_t index_count, uint32_t instance_count,
                             uint32_t first_index, int32_t base_vertex, uint32_t first_instance) {
    (void)first_index;
    rhi_vk_cmd_draw_indexed(list, index_count, instance_count, 0, base_vertex, first_instance);
}

static void copy_to_start(rhi_be_list *list, rhi_be_buffer *dest, uint64_t dest_offset,
                          rhi_be_buffer *source, uint64_t source_offset, uint64_t size) {
    (void)dest_offset;
    rhi_vk_cmd_copy_buffer(list, dest, 0, source, source_offset, size);
}

const rhi_backend *rhi_backend_entry(void) {
    static rhi_backend table;
    table = *rhi_vulkan_backend();
    table.name = "stuck";
    table.cmd_draw_indexed = draw_first_shape;
    table.cmd_copy_buffer = copy_to_start;
    return &table;
}
