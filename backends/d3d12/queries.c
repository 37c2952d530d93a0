#include "internal.h"

rhi_result rhi_d3d12_query_pool_create(rhi_be_device *device, const rhi_query_pool_desc *desc,
                                       rhi_be_query_pool **created) {
    rhi_be_query_pool *pool = device->host->allocate(device->host, sizeof *pool);
    if (!pool)
        return RHI_ERROR_OUT_OF_MEMORY;
    bool timestamps = desc->type == RHI_QUERY_TIMESTAMP;
    pool->type = timestamps ? D3D12_QUERY_TYPE_TIMESTAMP : D3D12_QUERY_TYPE_OCCLUSION;
    D3D12_QUERY_HEAP_DESC native = {.Type = timestamps ? D3D12_QUERY_HEAP_TYPE_TIMESTAMP
                                                       : D3D12_QUERY_HEAP_TYPE_OCCLUSION,
                                    .Count = desc->count};
    HRESULT status = ID3D12Device_CreateQueryHeap(device->native, &native, &IID_ID3D12QueryHeap,
                                                  (void **)&pool->native);
    if (FAILED(status)) {
        device->host->free(device->host, pool);
        return rhi_d3d12_check(device, status, "create a query heap");
    }
    rhi_d3d12_set_label(pool->native, desc->label);
    *created = pool;
    return RHI_OK;
}

void rhi_d3d12_query_pool_destroy(rhi_be_device *device, rhi_be_query_pool *pool) {
    RELEASE(pool->native);
    device->host->free(device->host, pool);
}

void rhi_d3d12_cmd_query(rhi_be_list *list, rhi_be_query_op op, rhi_be_query_pool *pool,
                         uint32_t index) {
    /* If a query begins after a push but before any graphics pipeline, which vkd3d binds only for
     * a draw, lavapipe 22 crashes and later ones lose the push. */
    if (op == RHI_BE_QUERY_BEGIN_OCCLUSION && list->device->is_lavapipe &&
        list->topology != D3D_PRIMITIVE_TOPOLOGY_UNDEFINED)
        ID3D12GraphicsCommandList_DrawInstanced(list->native, 0, 0, 0, 0);
    if (op == RHI_BE_QUERY_BEGIN_OCCLUSION)
        ID3D12GraphicsCommandList_BeginQuery(list->native, pool->native, pool->type, index);
    else
        ID3D12GraphicsCommandList_EndQuery(list->native, pool->native, pool->type, index);
}

void rhi_d3d12_cmd_resolve_queries(rhi_be_list *list, rhi_be_query_pool *pool, uint32_t first,
                                   uint32_t count, rhi_be_buffer *dest, uint64_t dest_offset) {
    list->unordered_writes |= D3D12_RESOURCE_STATE_COPY_DEST;
    ID3D12GraphicsCommandList_ResolveQueryData(list->native, pool->native, pool->type, first, count,
                                               dest->native, dest_offset);
}
