/* What rhi_layout.inputs names: values that HLSL has no way to ask D3D12 for, and so reads from
 * root arguments of their own. */
#include <string.h>

#include "internal.h"

enum {
    SLOT_SIZE = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT,
    SLOTS_IN_PAGE = D3D12_DEFAULT_RESOURCE_PLACEMENT_ALIGNMENT / SLOT_SIZE,
};

_Static_assert(RHI_MAX_CONSTANTS * sizeof(uint32_t) <= SLOT_SIZE, "a slot holds every constant");

/* One pipeline's specialisation constants. */
struct constant_slot {
    D3D12_GPU_VIRTUAL_ADDRESS address;
    void *mapping;
    constant_slot *next_free;
};

/* No buffer takes less than 64 KiB, so pipelines share them. */
struct constant_page {
    ID3D12Resource *native;
    constant_page *older;
    constant_slot slots[SLOTS_IN_PAGE];
};

static rhi_result add_page(rhi_be_device *device) {
    constant_page *page = device->host->allocate(device->host, sizeof *page);
    if (!page)
        return RHI_ERROR_OUT_OF_MEMORY;
    D3D12_RESOURCE_DESC desc = rhi_d3d12_describe_buffer(SLOTS_IN_PAGE * SLOT_SIZE);
    D3D12_RANGE read = {0, 0};
    char *mapping = NULL;
    rhi_result result = rhi_d3d12_create_committed(
        device, "specialisation constants", &desc, D3D12_HEAP_TYPE_UPLOAD,
        D3D12_RESOURCE_STATE_GENERIC_READ, &page->native);
    if (result == RHI_OK)
        result =
            rhi_d3d12_check(device, ID3D12Resource_Map(page->native, 0, &read, (void **)&mapping),
                            "map specialisation constants");
    if (result != RHI_OK) {
        RELEASE(page->native);
        device->host->free(device->host, page);
        return result;
    }
    D3D12_GPU_VIRTUAL_ADDRESS address = ID3D12Resource_GetGPUVirtualAddress(page->native);
    for (size_t i = 0; i < SLOTS_IN_PAGE; i++) {
        page->slots[i] = (constant_slot){address + i * SLOT_SIZE, mapping + i * SLOT_SIZE,
                                         device->free_constant_slots};
        device->free_constant_slots = &page->slots[i];
    }
    page->older = device->constant_pages;
    device->constant_pages = page;
    return RHI_OK;
}

rhi_result rhi_d3d12_inputs_create(rhi_be_device *device, const rhi_be_shader *shader,
                                   rhi_be_pipeline *pipeline) {
    if (!(pipeline->inputs & (RHI_LAYOUT_CONSTANTS | RHI_LAYOUT_WORKGROUP_COUNT)))
        return RHI_OK;
    rhi_mutex_lock(&device->lock);
    rhi_result result = device->free_constant_slots ? RHI_OK : add_page(device);
    if (result == RHI_OK) {
        pipeline->constants = device->free_constant_slots;
        device->free_constant_slots = pipeline->constants->next_free;
        memcpy(pipeline->constants->mapping, shader->constants, sizeof shader->constants);
    }
    rhi_mutex_unlock(&device->lock);
    return result;
}

void rhi_d3d12_inputs_destroy(rhi_be_device *device, rhi_be_pipeline *pipeline) {
    if (!pipeline->constants)
        return;
    rhi_mutex_lock(&device->lock);
    pipeline->constants->next_free = device->free_constant_slots;
    device->free_constant_slots = pipeline->constants;
    rhi_mutex_unlock(&device->lock);
}

void rhi_d3d12_constant_pages_destroy(rhi_be_device *device) {
    while (device->constant_pages) {
        constant_page *page = device->constant_pages;
        device->constant_pages = page->older;
        RELEASE(page->native);
        device->host->free(device->host, page);
    }
}

static void set_root_buffer(rhi_be_list *list, rhi_binding_type type, UINT parameter,
                            D3D12_GPU_VIRTUAL_ADDRESS address) {
    list->set.buffer[type - RHI_BINDING_UNIFORM_BUFFER](list->native, parameter, address);
}

static void set_sizes(rhi_be_list *list, const void *four_words) {
    list->set.constants(list->native, list->layout->sizes_parameter, 4, four_words, 0);
}

void rhi_d3d12_set_inputs(rhi_be_list *list, const rhi_be_pipeline *pipeline) {
    list->constants_address = pipeline->constants ? pipeline->constants->address : 0;
    if (pipeline->inputs & RHI_LAYOUT_CONSTANTS)
        set_root_buffer(list, RHI_BINDING_UNIFORM_BUFFER, list->layout->constants_parameter,
                        list->constants_address);
    if (pipeline->inputs & RHI_LAYOUT_BINDLESS)
        rhi_d3d12_bind_tables(list);
    if (pipeline->inputs & RHI_LAYOUT_POINT_SPRITES)
        rhi_d3d12_set_viewport_input(list);
}

void rhi_d3d12_set_viewport_input(rhi_be_list *list) {
    set_sizes(list, (float[4]){1 / list->viewport_size[0], 1 / list->viewport_size[1]});
}

void rhi_d3d12_set_workgroup_count(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    set_sizes(list, (uint32_t[4]){x, y, z, 0});
    /* A driver may load from it before it looks whether the dispatch is indirect. */
    set_root_buffer(list, RHI_BINDING_READONLY_BUFFER, list->layout->arguments_parameter,
                    list->constants_address);
}

void rhi_d3d12_set_workgroup_arguments(rhi_be_list *list, const rhi_be_buffer *buffer,
                                       uint64_t offset) {
    /* vkd3d makes a Vulkan view of it, which needs more alignment than arguments have. */
    uint32_t within = (uint32_t)(offset % RHI_BINDING_ALIGNMENT);
    set_sizes(list, (uint32_t[4]){within, 0, 0, 1});
    set_root_buffer(list, RHI_BINDING_READONLY_BUFFER, list->layout->arguments_parameter,
                    buffer->address + offset - within);
}
