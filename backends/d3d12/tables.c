/* The bindless tables, which lie at the start of the shader-visible heaps: a view for reading each
 * resource and then one for writing each, and the samplers. */
#include <string.h>

#include "internal.h"

enum {
    /* Each of a shader's arrays has a register space, which starts where its table does. The
     * compiler may add two arrays of samplers to the source's. */
    FIRST_TABLE_SPACE = INPUT_SPACE + 1,
    TABLE_SPACES = RHI_BE_MAX_TABLE_ARRAYS + 2,
};

_Static_assert(TABLE_RANGES == 3 * TABLE_SPACES, "two kinds of view, and samplers");

void rhi_d3d12_describe_tables(const rhi_be_device *device,
                               D3D12_DESCRIPTOR_RANGE ranges[TABLE_RANGES],
                               D3D12_ROOT_PARAMETER parameters[TABLE_KIND_COUNT]) {
    D3D12_DESCRIPTOR_RANGE *writable = ranges + TABLE_SPACES, *samplers = writable + TABLE_SPACES;
    for (UINT i = 0; i < TABLE_SPACES; i++) {
        UINT space = FIRST_TABLE_SPACE + i;
        ranges[i] =
            (D3D12_DESCRIPTOR_RANGE){D3D12_DESCRIPTOR_RANGE_TYPE_SRV, UINT32_MAX, 0, space, 0};
        writable[i] =
            (D3D12_DESCRIPTOR_RANGE){D3D12_DESCRIPTOR_RANGE_TYPE_UAV, UINT32_MAX,
                                     RHI_MAX_COLOR_TARGETS, space, device->resource_slots};
        samplers[i] =
            (D3D12_DESCRIPTOR_RANGE){D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, UINT32_MAX, 0, space, 0};
    }
    parameters[TABLE_VIEWS] =
        (D3D12_ROOT_PARAMETER){.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
                               .DescriptorTable = {2 * TABLE_SPACES, ranges}};
    parameters[TABLE_SAMPLERS] =
        (D3D12_ROOT_PARAMETER){.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
                               .DescriptorTable = {TABLE_SPACES, samplers}};
}

/* vkd3d reports the highest tier even on a driver without descriptor indexing. */
static bool takes_unbounded_ranges(rhi_be_device *device) {
    D3D12_DESCRIPTOR_RANGE ranges[TABLE_RANGES];
    D3D12_ROOT_PARAMETER parameters[TABLE_KIND_COUNT];
    rhi_d3d12_describe_tables(device, ranges, parameters);
    D3D12_ROOT_SIGNATURE_DESC desc = {.NumParameters = TABLE_KIND_COUNT, .pParameters = parameters};
    ID3D12RootSignature *signature = NULL;
    uint64_t hash;
    HRESULT status = rhi_d3d12_create_signature(device, &desc, &signature, &hash);
    RELEASE(signature);
    return SUCCEEDED(status);
}

uint32_t rhi_d3d12_table_size(const rhi_be_device *device, table_kind kind) {
    return kind == TABLE_VIEWS      ? 2 * device->resource_slots
           : device->resource_slots ? RHI_MAX_SAMPLER_SLOTS
                                    : 0;
}

bool rhi_d3d12_reserve_tables(rhi_be_device *device) {
    /* They take half of the heap of views. */
    device->resource_slots = device->pools[TABLE_VIEWS].word_count * 64 / 4;
    if (!takes_unbounded_ranges(device))
        device->resource_slots = 0;
    device->shader_faults.shares_atomics = device->resource_slots != 0;
    for (table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
        memset(device->pools[kind].used, 0xff, rhi_d3d12_table_size(device, kind) / 8);
        device->pools[kind].next_word = rhi_d3d12_table_size(device, kind) / 64;
    }
    return device->resource_slots;
}

static void write_buffer(rhi_be_device *device, const rhi_be_slot *slot,
                         D3D12_CPU_DESCRIPTOR_HANDLE read, D3D12_CPU_DESCRIPTOR_HANDLE written) {
    UINT64 first = slot->offset / 4;
    UINT count = (UINT)(slot->size / 4);
    D3D12_SHADER_RESOURCE_VIEW_DESC readable = {
        .Format = DXGI_FORMAT_R32_TYPELESS,
        .ViewDimension = D3D12_SRV_DIMENSION_BUFFER,
        .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
        .Buffer = {first, count, 0, D3D12_BUFFER_SRV_FLAG_RAW}};
    D3D12_UNORDERED_ACCESS_VIEW_DESC writable = {
        .Format = DXGI_FORMAT_R32_TYPELESS,
        .ViewDimension = D3D12_UAV_DIMENSION_BUFFER,
        .Buffer = {first, count, 0, 0, D3D12_BUFFER_UAV_FLAG_RAW}};
    ID3D12Resource *native = slot->buffer->native;
    ID3D12Device_CreateShaderResourceView(device->native, native, &readable, read);
    if (slot->buffer->memory == RHI_MEMORY_DEVICE)
        ID3D12Device_CreateUnorderedAccessView(device->native, native, NULL, &writable, written);
}

static void write_slot(rhi_be_device *device, const descriptor_heap *heap,
                       const rhi_be_slot *slot) {
    D3D12_CPU_DESCRIPTOR_HANDLE read = cpu_handle(heap, slot->index);
    D3D12_CPU_DESCRIPTOR_HANDLE written = cpu_handle(heap, device->resource_slots + slot->index);
    if (slot->buffer)
        write_buffer(device, slot, read, written);
    if (slot->sampled)
        rhi_d3d12_write_texture_view(device, &slot->sampled->desc, read);
    if (slot->storage)
        rhi_d3d12_write_texture_view(device, &slot->storage->desc, written);
    if (slot->sampler)
        ID3D12Device_CopyDescriptorsSimple(device->native, 1, read, slot->sampler->descriptor,
                                           D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER);
}

static table_kind kind_of(const rhi_be_slot *slot) {
    return slot->sampler ? TABLE_SAMPLERS : TABLE_VIEWS;
}

static uint32_t slot_count(const rhi_be_device *device, table_kind kind) {
    return kind == TABLE_VIEWS ? device->resource_slots : RHI_MAX_SAMPLER_SLOTS;
}

rhi_result rhi_d3d12_slot_write(rhi_be_device *device, const rhi_be_slot *slot) {
    descriptor_pool *pool = &device->pools[kind_of(slot)];
    if (!pool->slots)
        pool->slots = device->host->allocate(device->host,
                                             slot_count(device, kind_of(slot)) * sizeof(void *));
    if (!pool->slots)
        return RHI_ERROR_OUT_OF_MEMORY;
    pool->slots[slot->index] = slot;
    write_slot(device, &pool->heap, slot);
    return RHI_OK;
}

void rhi_d3d12_slot_clear(rhi_be_device *device, const rhi_be_slot *slot) {
    device->pools[kind_of(slot)].slots[slot->index] = NULL;
    if (slot->sampler)
        return;
    rhi_d3d12_forget_view(device, slot->index);
    rhi_d3d12_forget_view(device, device->resource_slots + slot->index);
}

void rhi_d3d12_bind_tables(rhi_be_list *list) {
    for (table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
        overflow_heap *own = list->overflows >> kind & 1 ? list->overflow_heaps[kind] : NULL;
        if (own)
            own->needs_table = true;
        list->set.table(list->native, list->layout->first_table_parameter + kind,
                        (own ? &own->heap : &list->device->pools[kind].heap)->gpu_start);
    }
}

void rhi_d3d12_fill_overflow_tables(rhi_be_list *list) {
    rhi_be_device *device = list->device;
    for (table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
        const rhi_be_slot **slots = device->pools[kind].slots;
        for (const overflow_heap *own = list->overflow_heaps[kind]; own && slots; own = own->older)
            for (uint32_t i = 0; own->needs_table && i < slot_count(device, kind); i++)
                if (slots[i])
                    write_slot(device, &own->heap, slots[i]);
    }
}
