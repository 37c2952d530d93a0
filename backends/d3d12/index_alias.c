/* Before Mesa 24, lavapipe's indirect draws may ignore the index buffer's offset. They get a second
 * buffer over the same memory, which starts at that offset and lasts as long as the recording. */
#include "internal.h"

struct index_alias {
    ID3D12Resource *native;
    index_alias *older;
};

void rhi_d3d12_alias_indices(rhi_be_list *list) {
    rhi_be_device *device = list->device;
    index_alias *alias = device->host->allocate(device->host, sizeof *alias);
    if (!alias) {
        list->failure = RHI_ERROR_OUT_OF_MEMORY;
        return;
    }
    D3D12_INDEX_BUFFER_VIEW *view = &list->index_view;
    uint64_t offset = view->BufferLocation - list->index_buffer->address;
    HRESULT status =
        rhi_d3d12_platform_alias_buffer(device, list->index_buffer, offset, &alias->native);
    if (FAILED(status)) {
        device->host->free(device->host, alias);
        list->failure = rhi_d3d12_check(device, status, "bind indices for an indirect draw");
        return;
    }
    alias->older = list->index_aliases;
    list->index_aliases = alias;
    list->index_buffer = NULL;
    view->BufferLocation = ID3D12Resource_GetGPUVirtualAddress(alias->native);
    ID3D12GraphicsCommandList_IASetIndexBuffer(list->native, view);
}

void rhi_d3d12_index_aliases_destroy(rhi_be_list *list) {
    while (list->index_aliases) {
        index_alias *alias = list->index_aliases;
        list->index_aliases = alias->older;
        RELEASE(alias->native);
        list->device->host->free(list->device->host, alias);
    }
}
