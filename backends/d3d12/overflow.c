/* Binding the groups that the device's descriptor heaps had no room for.
 *
 * All of a draw's tables of one kind lie in one heap. So from the first such group until the pass
 * begins or ends, a list writes every table of that kind into heaps of its own as it binds them. */
#include "internal.h"

static uint32_t heap_size(const rhi_be_device *device, table_kind kind) {
    return kind == TABLE_VIEWS ? rhi_d3d12_table_size(device, kind) + OVERFLOW_VIEW_HEAP_SIZE
                               : SAMPLER_HEAP_SIZE;
}

static bool has_overflowed(const rhi_be_list *list, table_kind kind) {
    return list->overflows >> kind & 1;
}

void rhi_d3d12_bind_heaps(rhi_be_list *list) {
    ID3D12DescriptorHeap *heaps[TABLE_KIND_COUNT];
    for (table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++)
        heaps[kind] = has_overflowed(list, kind) ? list->overflow_heaps[kind]->heap.native
                                                 : list->device->pools[kind].heap.native;
    ID3D12GraphicsCommandList_SetDescriptorHeaps(list->native, TABLE_KIND_COUNT, heaps);
}

static rhi_result add_heap(rhi_be_list *list, table_kind kind) {
    const rhi_host *host = list->device->host;
    overflow_heap *added = host->allocate(host, sizeof *added);
    if (!added)
        return RHI_ERROR_OUT_OF_MEMORY;
    rhi_result result = rhi_d3d12_descriptor_heap_create(
        list->device, kind, heap_size(list->device, kind), &added->heap);
    if (result != RHI_OK) {
        host->free(host, added);
        return result;
    }
    added->used = rhi_d3d12_table_size(list->device, kind);
    added->older = list->overflow_heaps[kind];
    list->overflow_heaps[kind] = added;
    return RHI_OK;
}

static void set_tables(rhi_be_list *list, const rhi_be_bind_group *group) {
    for (table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
        if (!group->counts[kind])
            continue;
        D3D12_GPU_DESCRIPTOR_HANDLE table = group->tables[kind];
        if (has_overflowed(list, kind)) {
            overflow_heap *own = list->overflow_heaps[kind];
            table = rhi_d3d12_write_table(list->device, group, kind, &own->heap, own->used);
            own->used += group->counts[kind];
        }
        list->set.table(list->native, list->layout->groups[group->index].tables[kind], table);
    }
}

void rhi_d3d12_set_overflow_tables(rhi_be_list *list, const rhi_be_bind_group *group) {
    const uint32_t all_tables = RHI_MAX_BIND_GROUPS * RHI_MAX_BINDINGS;
    uint8_t overflows = list->overflows | group->overflows;
    bool switches = overflows != list->overflows;
    for (table_kind kind = 0; kind < TABLE_KIND_COUNT && list->failure == RHI_OK; kind++) {
        const overflow_heap *own = list->overflow_heaps[kind];
        if (overflows >> kind & 1 &&
            (!own || own->used + all_tables > heap_size(list->device, kind))) {
            list->failure = add_heap(list, kind);
            switches = true;
        }
    }
    if (list->failure != RHI_OK)
        return;
    if (!switches) {
        set_tables(list, group);
        return;
    }
    /* A switch leaves every table undefined. */
    list->overflows = overflows;
    rhi_d3d12_bind_heaps(list);
    if (list->inputs & RHI_LAYOUT_BINDLESS)
        rhi_d3d12_bind_tables(list);
    for (uint32_t i = 0; i < RHI_MAX_BIND_GROUPS; i++) {
        if (list->groups[i])
            set_tables(list, list->groups[i]);
    }
}

void rhi_d3d12_overflow_heaps_destroy(rhi_be_list *list) {
    for (table_kind kind = 0; kind < TABLE_KIND_COUNT; kind++) {
        while (list->overflow_heaps[kind]) {
            overflow_heap *own = list->overflow_heaps[kind];
            list->overflow_heaps[kind] = own->older;
            RELEASE(own->heap.native);
            list->device->host->free(list->device->host, own);
        }
    }
    list->overflows = 0;
}
