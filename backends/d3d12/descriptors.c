/* The device's shader-visible descriptor heaps, and bind groups as ranges of them. A group that
 * finds no room is written when it is bound; see overflow.c. */
#include <string.h>

#include "internal.h"

/* The sampler heap has only 2,048 entries, so groups whose samplers are alike share a table. Tables
 * are matched by content, since a group may outlive its samplers. */
struct sampler_table {
    sampler_table *next, **bucket;
    descriptor_range range;
    D3D12_GPU_DESCRIPTOR_HANDLE handle;
    uint32_t users;
    D3D12_SAMPLER_DESC samplers[];
};

rhi_result rhi_d3d12_descriptor_heap_create(rhi_be_device *device, table_kind kind, uint32_t size,
                                            descriptor_heap *heap) {
    D3D12_DESCRIPTOR_HEAP_DESC desc = {.Type = kind == TABLE_VIEWS
                                                   ? D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV
                                                   : D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER,
                                       .NumDescriptors = size,
                                       .Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
    HRESULT status = ID3D12Device_CreateDescriptorHeap(
        device->native, &desc, &IID_ID3D12DescriptorHeap, (void **)&heap->native);
    if (FAILED(status))
        return rhi_d3d12_check_or(device, status, "create a descriptor heap",
                                  RHI_ERROR_OUT_OF_MEMORY);
    heap->native->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap->native, &heap->cpu_start);
    heap->native->lpVtbl->GetGPUDescriptorHandleForHeapStart(heap->native, &heap->gpu_start);
    heap->stride = ID3D12Device_GetDescriptorHandleIncrementSize(device->native, desc.Type);
    return RHI_OK;
}

static rhi_result pool_create(rhi_be_device *device, table_kind kind, uint32_t size) {
    descriptor_pool *pool = &device->pools[kind];
    pool->word_count = size / 64;
    pool->used = device->host->allocate(device->host, pool->word_count * sizeof *pool->used);
    if (!pool->used)
        return RHI_ERROR_OUT_OF_MEMORY;
    return rhi_d3d12_descriptor_heap_create(device, kind, size, &pool->heap);
}

rhi_result rhi_d3d12_descriptor_pools_create(rhi_be_device *device) {
    uint32_t size = device->is_software ? SOFTWARE_VIEW_HEAP_SIZE : VIEW_HEAP_SIZE;
    rhi_result result = pool_create(device, TABLE_VIEWS, size);
    return result == RHI_OK ? pool_create(device, TABLE_SAMPLERS, SAMPLER_HEAP_SIZE) : result;
}

void rhi_d3d12_descriptor_pools_destroy(rhi_be_device *device) {
    for (table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
        RELEASE(device->pools[kind].heap.native);
        device->host->free(device->host, device->pools[kind].used);
        device->host->free(device->host, (void *)device->pools[kind].slots);
    }
}

static uint64_t range_bits(descriptor_range range) {
    return ((UINT64_C(1) << range.count) - 1) << range.first % 64;
}

/* A range has at most RHI_MAX_BINDINGS descriptors, and lies within one word of the bitmap. */
static bool range_allocate(descriptor_pool *pool, uint32_t count, descriptor_range *range) {
    if (pool->refused_count && count >= pool->refused_count)
        return false;
    for (uint32_t tried = 0; tried < pool->word_count; tried++) {
        uint32_t word = (pool->next_word + tried) % pool->word_count;
        uint64_t starts = ~pool->used[word];
        for (uint32_t length = 1; length < count && starts; length++)
            starts &= starts >> 1;
        if (!starts)
            continue;
        *range = (descriptor_range){word * 64, count};
        for (; !(starts & 1); starts >>= 1)
            range->first++;
        pool->used[word] |= range_bits(*range);
        pool->next_word = word;
        return true;
    }
    pool->refused_count = count;
    return false;
}

static void range_free(descriptor_pool *pool, descriptor_range range) {
    pool->used[range.first / 64] &= ~range_bits(range);
    if (pool->refused_count)
        pool->next_word = range.first / 64;
    pool->refused_count = 0;
}

static void write_binding(rhi_be_device *device, rhi_binding_type type,
                          const rhi_be_binding *binding, D3D12_CPU_DESCRIPTOR_HANDLE dest) {
    /* A buffer's elements are its texels, or else words. */
    DXGI_FORMAT format = rhi_d3d12_format(binding->format);
    uint32_t stride = binding->format ? rhi_format_describe(binding->format)->block_bytes : 4;
    UINT64 first = binding->offset / stride;
    UINT count = (UINT)((binding->size + stride - 1) / stride);
    if (type == RHI_BINDING_UNIFORM_BUFFER) {
        D3D12_CONSTANT_BUFFER_VIEW_DESC desc = {
            binding->buffer->address + binding->offset,
            (UINT)round_up(binding->size, D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT)};
        ID3D12Device_CreateConstantBufferView(device->native, &desc, dest);
    } else if (type == RHI_BINDING_READONLY_BUFFER || type == RHI_BINDING_READONLY_TEXEL_BUFFER) {
        D3D12_SHADER_RESOURCE_VIEW_DESC desc = {
            .Format = format ? format : DXGI_FORMAT_R32_TYPELESS,
            .ViewDimension = D3D12_SRV_DIMENSION_BUFFER,
            .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
            .Buffer = {first, count, 0,
                       format ? D3D12_BUFFER_SRV_FLAG_NONE : D3D12_BUFFER_SRV_FLAG_RAW}};
        ID3D12Device_CreateShaderResourceView(device->native, binding->buffer->native, &desc, dest);
    } else if (type == RHI_BINDING_WRITABLE_BUFFER || type == RHI_BINDING_WRITABLE_TEXEL_BUFFER) {
        D3D12_UNORDERED_ACCESS_VIEW_DESC desc = {
            .Format = format,
            .ViewDimension = D3D12_UAV_DIMENSION_BUFFER,
            .Buffer = {first, count, format ? 0 : stride, 0, D3D12_BUFFER_UAV_FLAG_NONE}};
        ID3D12Device_CreateUnorderedAccessView(device->native, binding->buffer->native, NULL, &desc,
                                               dest);
    } else {
        rhi_d3d12_write_texture_view(device, &binding->view->desc, dest);
    }
}

/* Views and samplers lie in binding order, as layouts.c declares them. */
D3D12_GPU_DESCRIPTOR_HANDLE rhi_d3d12_write_table(rhi_be_device *device,
                                                  const rhi_be_bind_group *group, table_kind kind,
                                                  const descriptor_heap *heap, uint32_t first) {
    uint32_t next = first;
    for (uint32_t i = 0; i < group->entry_count; i++) {
        const table_entry *entry = &group->entries[i];
        if (!lies_in_table(entry->type, kind))
            continue;
        if (kind == TABLE_VIEWS)
            write_binding(device, entry->type, &entry->binding, cpu_handle(heap, next++));
        else
            ID3D12Device_CopyDescriptorsSimple(device->native, 1, cpu_handle(heap, next++),
                                               entry->binding.sampler->descriptor,
                                               D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER);
    }
    return (D3D12_GPU_DESCRIPTOR_HANDLE){heap->gpu_start.ptr + (UINT64)first * heap->stride};
}

static rhi_result place_samplers(rhi_be_device *device, rhi_be_bind_group *group) {
    D3D12_SAMPLER_DESC samplers[RHI_MAX_BINDINGS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < group->entry_count; i++) {
        if (lies_in_table(group->entries[i].type, TABLE_SAMPLERS))
            samplers[count++] = group->entries[i].binding.sampler->desc;
    }
    if (!count)
        return RHI_OK;
    group->counts[TABLE_SAMPLERS] = (uint8_t)count;

    size_t size = count * sizeof *samplers;
    uint64_t hash = hash_bytes(HASH_SEED, samplers, size);
    sampler_table **bucket = &device->sampler_tables[(hash >> 32) % SAMPLER_TABLE_BUCKETS];
    sampler_table *table = *bucket;
    while (table && (table->range.count != count || memcmp(table->samplers, samplers, size) != 0))
        table = table->next;
    if (!table) {
        descriptor_pool *pool = &device->pools[TABLE_SAMPLERS];
        descriptor_range range;
        if (!range_allocate(pool, count, &range)) {
            group->overflows |= 1 << TABLE_SAMPLERS;
            return RHI_OK;
        }
        table = device->host->allocate(device->host, sizeof *table + size);
        if (!table) {
            range_free(pool, range);
            return RHI_ERROR_OUT_OF_MEMORY;
        }
        *table = (sampler_table){.next = *bucket, .bucket = bucket, .range = range};
        memcpy(table->samplers, samplers, size);
        table->handle =
            rhi_d3d12_write_table(device, group, TABLE_SAMPLERS, &pool->heap, range.first);
        *bucket = table;
    }
    table->users++;
    group->sampler_table = table;
    group->tables[TABLE_SAMPLERS] = table->handle;
    return RHI_OK;
}

static void release_samplers(rhi_be_device *device, sampler_table *table) {
    if (!table || --table->users)
        return;
    sampler_table **link = table->bucket;
    while (*link != table)
        link = &(*link)->next;
    *link = table->next;
    range_free(&device->pools[TABLE_SAMPLERS], table->range);
    device->host->free(device->host, table);
}

static void place_views(rhi_be_device *device, rhi_be_bind_group *group) {
    descriptor_pool *pool = &device->pools[TABLE_VIEWS];
    if (!group->counts[TABLE_VIEWS])
        return;
    if (range_allocate(pool, group->counts[TABLE_VIEWS], &group->view_range))
        group->tables[TABLE_VIEWS] =
            rhi_d3d12_write_table(device, group, TABLE_VIEWS, &pool->heap, group->view_range.first);
    else
        group->overflows |= 1 << TABLE_VIEWS;
}

/* vkd3d keeps a Vulkan view alive for each descriptor until that is overwritten. */
void rhi_d3d12_forget_view(rhi_be_device *device, uint32_t index) {
    D3D12_CONSTANT_BUFFER_VIEW_DESC nothing = {0};
    if (ON_VKD3D)
        ID3D12Device_CreateConstantBufferView(device->native, &nothing,
                                              cpu_handle(&device->pools[TABLE_VIEWS].heap, index));
}

static void release_views(rhi_be_device *device, descriptor_range range) {
    descriptor_pool *pool = &device->pools[TABLE_VIEWS];
    for (uint32_t i = 0; i < range.count; i++)
        rhi_d3d12_forget_view(device, range.first + i);
    if (range.count)
        range_free(pool, range);
}

static bool is_in_table(const rhi_binding_layout *layout) {
    return layout->type != RHI_BINDING_NONE && !(layout->flags & RHI_BINDING_FLAG_DYNAMIC);
}

rhi_result rhi_d3d12_bind_group_create(rhi_be_device *device, const rhi_be_bind_group_desc *desc,
                                       rhi_be_bind_group **created) {
    const rhi_binding_layout *layouts = desc->layout->desc->groups[desc->group];
    size_t size = sizeof(rhi_be_bind_group);
    for (uint32_t i = 0; i < RHI_MAX_BINDINGS; i++)
        size += is_in_table(&layouts[i]) ? sizeof(table_entry) : 0;
    rhi_be_bind_group *group = device->host->allocate(device->host, size);
    if (!group)
        return RHI_ERROR_OUT_OF_MEMORY;

    group->index = desc->group;
    for (uint32_t i = 0, dynamic_count = 0; i < RHI_MAX_BINDINGS; i++) {
        const rhi_be_binding *binding = &desc->bindings[i];
        if (is_in_table(&layouts[i])) {
            group->entries[group->entry_count++] = (table_entry){layouts[i].type, *binding};
            group->counts[TABLE_VIEWS] += lies_in_table(layouts[i].type, TABLE_VIEWS);
        } else if (layouts[i].type != RHI_BINDING_NONE) {
            group->dynamic_addresses[dynamic_count] = binding->buffer->address + binding->offset;
            group->dynamic_kinds[dynamic_count++] =
                (uint8_t)(layouts[i].type - RHI_BINDING_UNIFORM_BUFFER);
        }
    }
    rhi_result result = place_samplers(device, group);
    if (result != RHI_OK) {
        device->host->free(device->host, group);
        return result;
    }
    place_views(device, group);
    *created = group;
    return RHI_OK;
}

void rhi_d3d12_bind_group_destroy(rhi_be_device *device, rhi_be_bind_group *group) {
    release_views(device, group->view_range);
    release_samplers(device, group->sampler_table);
    device->host->free(device->host, group);
}
