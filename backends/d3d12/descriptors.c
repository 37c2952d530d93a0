/* The shader-visible descriptor heaps, and bind groups as ranges of them. */
#include <string.h>

#include "internal.h"

/* The sampler heap has only 2,048 entries, so groups whose samplers are alike share a table. Tables
 * are matched by content, since a group may outlive its samplers. */
struct sampler_table {
    sampler_table *next;
    descriptor_range range;
    uint32_t users;
    D3D12_SAMPLER_DESC samplers[];
};

static rhi_result heap_create(rhi_be_device *device, D3D12_DESCRIPTOR_HEAP_TYPE type, uint32_t size,
                              descriptor_heap *heap) {
    heap->word_count = size / 64;
    heap->used = device->host->allocate(device->host, heap->word_count * sizeof *heap->used);
    if (!heap->used)
        return RHI_ERROR_OUT_OF_MEMORY;
    D3D12_DESCRIPTOR_HEAP_DESC desc = {
        .Type = type, .NumDescriptors = size, .Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
    HRESULT status = ID3D12Device_CreateDescriptorHeap(
        device->native, &desc, &IID_ID3D12DescriptorHeap, (void **)&heap->native);
    if (FAILED(status))
        return rhi_d3d12_check(device, status, "create a descriptor heap");
    heap->native->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap->native, &heap->cpu_start);
    heap->native->lpVtbl->GetGPUDescriptorHandleForHeapStart(heap->native, &heap->gpu_start);
    heap->stride = ID3D12Device_GetDescriptorHandleIncrementSize(device->native, type);
    return RHI_OK;
}

rhi_result rhi_d3d12_descriptor_heaps_create(rhi_be_device *device) {
    uint32_t size = device->is_software ? SOFTWARE_VIEW_HEAP_SIZE : VIEW_HEAP_SIZE;
    rhi_result result =
        heap_create(device, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, size, &device->views);
    if (result != RHI_OK)
        return result;
    return heap_create(device, D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, SAMPLER_HEAP_SIZE,
                       &device->samplers);
}

void rhi_d3d12_descriptor_heaps_destroy(rhi_be_device *device) {
    RELEASE(device->views.native);
    RELEASE(device->samplers.native);
    device->host->free(device->host, device->views.used);
    device->host->free(device->host, device->samplers.used);
}

static uint64_t range_bits(descriptor_range range) {
    return ((UINT64_C(1) << range.count) - 1) << range.first % 64;
}

/* A range has at most RHI_MAX_BINDINGS descriptors, and lies within one word of the bitmap. */
static bool range_allocate(descriptor_heap *heap, uint32_t count, descriptor_range *range) {
    for (uint32_t tried = 0; tried < heap->word_count; tried++) {
        uint32_t word = (heap->next_word + tried) % heap->word_count;
        uint64_t starts = ~heap->used[word];
        for (uint32_t length = 1; length < count && starts; length++)
            starts &= starts >> 1;
        if (!starts)
            continue;
        *range = (descriptor_range){word * 64, count};
        for (; !(starts & 1); starts >>= 1)
            range->first++;
        heap->used[word] |= range_bits(*range);
        heap->next_word = word;
        return true;
    }
    return false;
}

static void range_free(descriptor_heap *heap, descriptor_range range) {
    heap->used[range.first / 64] &= ~range_bits(range);
}

static D3D12_CPU_DESCRIPTOR_HANDLE cpu_handle(const descriptor_heap *heap, uint32_t index) {
    return (D3D12_CPU_DESCRIPTOR_HANDLE){heap->cpu_start.ptr + (SIZE_T)index * heap->stride};
}

static D3D12_GPU_DESCRIPTOR_HANDLE gpu_handle(const descriptor_heap *heap, uint32_t index) {
    return (D3D12_GPU_DESCRIPTOR_HANDLE){heap->gpu_start.ptr + (UINT64)index * heap->stride};
}

static sampler_table *sampler_table_acquire(rhi_be_device *device,
                                            const D3D12_SAMPLER_DESC *samplers, uint32_t count) {
    size_t size = count * sizeof *samplers;
    for (sampler_table *table = device->sampler_tables; table; table = table->next) {
        if (table->range.count == count && memcmp(table->samplers, samplers, size) == 0) {
            table->users++;
            return table;
        }
    }

    sampler_table *table = device->host->allocate(device->host, sizeof *table + size);
    if (!table)
        return NULL;
    if (!range_allocate(&device->samplers, count, &table->range)) {
        device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                             "all %d sampler descriptors are in use; bind groups share them only "
                             "where their lists of samplers are alike, so use fewer combinations",
                             SAMPLER_HEAP_SIZE);
        device->host->free(device->host, table);
        return NULL;
    }
    memcpy(table->samplers, samplers, size);
    for (uint32_t i = 0; i < count; i++)
        ID3D12Device_CreateSampler(device->native, &samplers[i],
                                   cpu_handle(&device->samplers, table->range.first + i));
    table->users = 1;
    table->next = device->sampler_tables;
    device->sampler_tables = table;
    return table;
}

static void sampler_table_release(rhi_be_device *device, sampler_table *table) {
    if (--table->users)
        return;
    sampler_table **link = &device->sampler_tables;
    while (*link != table)
        link = &(*link)->next;
    *link = table->next;
    range_free(&device->samplers, table->range);
    device->host->free(device->host, table);
}

static void write_binding(rhi_be_device *device, rhi_binding_type type,
                          const rhi_be_binding *binding, D3D12_CPU_DESCRIPTOR_HANDLE dest) {
    UINT64 first_word = binding->offset / 4;
    UINT word_count = (UINT)((binding->size + 3) / 4);
    if (type == RHI_BINDING_UNIFORM_BUFFER) {
        D3D12_CONSTANT_BUFFER_VIEW_DESC desc = {
            binding->buffer->address + binding->offset,
            (UINT)round_up(binding->size, D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT)};
        ID3D12Device_CreateConstantBufferView(device->native, &desc, dest);
    } else if (type == RHI_BINDING_READONLY_BUFFER) {
        D3D12_SHADER_RESOURCE_VIEW_DESC desc = {
            .Format = DXGI_FORMAT_R32_TYPELESS,
            .ViewDimension = D3D12_SRV_DIMENSION_BUFFER,
            .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
            .Buffer = {first_word, word_count, 0, D3D12_BUFFER_SRV_FLAG_RAW}};
        ID3D12Device_CreateShaderResourceView(device->native, binding->buffer->native, &desc, dest);
    } else if (type == RHI_BINDING_WRITABLE_BUFFER) {
        D3D12_UNORDERED_ACCESS_VIEW_DESC desc = {
            .ViewDimension = D3D12_UAV_DIMENSION_BUFFER,
            .Buffer = {first_word, word_count, 4, 0, D3D12_BUFFER_UAV_FLAG_NONE}};
        ID3D12Device_CreateUnorderedAccessView(device->native, binding->buffer->native, NULL, &desc,
                                               dest);
    } else {
        rhi_d3d12_write_texture_view(device, &binding->view->desc, dest);
    }
}

/* Views and samplers lie in binding order, as layouts.c declares them. */
static rhi_result fill_group(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                             rhi_be_bind_group *group) {
    const rhi_binding_layout *layouts = desc->layout->desc->groups[desc->group];
    D3D12_SAMPLER_DESC samplers[RHI_MAX_BINDINGS];
    uint32_t viewed[RHI_MAX_BINDINGS];
    uint32_t sampler_count = 0, view_count = 0, dynamic_count = 0;
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++) {
        const rhi_be_binding *binding = &desc->bindings[i];
        if (layouts[i].flags & RHI_BINDING_FLAG_DYNAMIC) {
            group->dynamic_addresses[dynamic_count] = binding->buffer->address + binding->offset;
            group->dynamic_kinds[dynamic_count++] =
                (uint8_t)(layouts[i].type - RHI_BINDING_UNIFORM_BUFFER);
        } else if (layouts[i].type != RHI_BINDING_NONE) {
            viewed[view_count++] = i;
        }
        if (layouts[i].type == RHI_BINDING_SAMPLED_TEXTURE)
            samplers[sampler_count++] = binding->sampler->desc;
    }

    if (sampler_count) {
        group->sampler_table = sampler_table_acquire(device, samplers, sampler_count);
        if (!group->sampler_table)
            return RHI_ERROR_OUT_OF_MEMORY;
        group->samplers = gpu_handle(&device->samplers, group->sampler_table->range.first);
    }
    if (!view_count)
        return RHI_OK;
    if (!range_allocate(&device->views, view_count, &group->view_range)) {
        device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                             "all %u buffer and texture descriptors are in use; destroy some bind "
                             "groups",
                             device->views.word_count * 64);
        return RHI_ERROR_OUT_OF_MEMORY;
    }
    group->views = gpu_handle(&device->views, group->view_range.first);
    for (uint32_t i = 0; i < view_count; i++)
        write_binding(device, layouts[viewed[i]].type, &desc->bindings[viewed[i]],
                      cpu_handle(&device->views, group->view_range.first + i));
    return RHI_OK;
}

rhi_result rhi_d3d12_bind_group_create(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                                       rhi_be_bind_group **created) {
    rhi_be_bind_group *group = device->host->allocate(device->host, sizeof *group);
    if (!group)
        return RHI_ERROR_OUT_OF_MEMORY;
    group->index = desc->group;
    rhi_result result = fill_group(device, desc, group);
    if (result != RHI_OK) {
        rhi_d3d12_bind_group_destroy(device, group);
        return result;
    }
    *created = group;
    return RHI_OK;
}

void rhi_d3d12_bind_group_destroy(rhi_be_device *device, rhi_be_bind_group *group) {
    /* vkd3d keeps a Vulkan view alive for each descriptor until that is overwritten. */
    D3D12_CONSTANT_BUFFER_VIEW_DESC nothing = {0};
    for (uint32_t i = 0; ON_VKD3D && i < group->view_range.count; i++)
        ID3D12Device_CreateConstantBufferView(
            device->native, &nothing, cpu_handle(&device->views, group->view_range.first + i));
    range_free(&device->views, group->view_range);
    if (group->sampler_table)
        sampler_table_release(device, group->sampler_table);
    device->host->free(device->host, group);
}
