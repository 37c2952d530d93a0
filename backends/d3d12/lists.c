/* Command lists, and the commands that bind and dispatch. */
#include <string.h>

#include "internal.h"

rhi_result rhi_d3d12_list_create(rhi_be_device *device, rhi_queue queue, rhi_be_list **created) {
    rhi_be_list *list = device->host->allocate(device->host, sizeof *list);
    if (!list)
        return RHI_ERROR_OUT_OF_MEMORY;
    list->device = device;
    list->queue = queue;
    *created = list;
    return RHI_OK;
}

void rhi_d3d12_list_destroy(rhi_be_device *device, rhi_be_list *list) {
    rhi_d3d12_overflow_heaps_destroy(list);
    rhi_d3d12_index_aliases_destroy(list);
    while (list->first_part.next) {
        list_part *part = list->first_part.next;
        list->first_part.next = part->next;
        RELEASE(part->native);
        RELEASE(part->allocator);
        device->host->free(device->host, part);
    }
    RELEASE(list->first_part.native);
    RELEASE(list->first_part.allocator);
    device->host->free(device->host, list);
}

/* Lavapipe 22 skips a barrier that is a command buffer's first or last command, and then a draw may
 * land on memory that another resource has taken over. This command goes at both ends. */
static void pad_for_lavapipe(const rhi_be_list *list, const list_part *part) {
    if (ON_VKD3D && list->device->is_lavapipe)
        ID3D12GraphicsCommandList_OMSetStencilRef(part->native, 0);
}

static HRESULT open_part(rhi_be_list *list, list_part *part) {
    ID3D12Device *device = list->device->native;
    D3D12_COMMAND_LIST_TYPE type = rhi_d3d12_list_type(list->queue);
    HRESULT status =
        part->allocator ? ID3D12CommandAllocator_Reset(part->allocator)
                        : ID3D12Device_CreateCommandAllocator(
                              device, type, &IID_ID3D12CommandAllocator, (void **)&part->allocator);
    if (FAILED(status))
        return status;
    status = part->native ? ID3D12GraphicsCommandList_Reset(part->native, part->allocator, NULL)
                          : ID3D12Device_CreateCommandList(device, 0, type, part->allocator, NULL,
                                                           &IID_ID3D12GraphicsCommandList,
                                                           (void **)&part->native);
    if (FAILED(status))
        return status;
    list->last_part = part;
    list->native = part->native;
    pad_for_lavapipe(list, part);
    if (list->queue != RHI_QUEUE_COPY)
        rhi_d3d12_bind_heaps(list);
    return S_OK;
}

/* A list that failed to close can never be reset, so the part's next use makes another. */
static HRESULT close_part(const rhi_be_list *list, list_part *part) {
    pad_for_lavapipe(list, part);
    HRESULT status = ID3D12GraphicsCommandList_Close(part->native);
    if (FAILED(status)) {
        RELEASE(part->native);
        part->native = NULL;
    }
    return status;
}

/* The next part opens first, so that later commands have an open list whatever fails. */
void rhi_d3d12_list_split(rhi_be_list *list) {
    list_part *part = list->last_part;
    if (!part->next)
        part->next = list->device->host->allocate(list->device->host, sizeof *part);
    HRESULT status = part->next ? open_part(list, part->next) : E_OUTOFMEMORY;
    if (SUCCEEDED(status))
        status = close_part(list, part);
    if (FAILED(status))
        list->failure = rhi_d3d12_check(list->device, status, "continue a command list");
}

void rhi_d3d12_reset_bindings(rhi_be_list *list, bool graphics) {
    const ID3D12GraphicsCommandListVtbl *methods = list->native->lpVtbl;
    /* On a GPU, vkd3d keeps its tables in push constants that draws and dispatches share, yet skips
     * a table that it thinks is still set. A change of signature makes it forget them, in Wine too.
     */
    if (list->layout)
        list->set.signature(list->native, NULL);
    if (graphics)
        list->set = (root_setters){methods->SetGraphicsRoot32BitConstants,
                                   methods->SetGraphicsRootDescriptorTable,
                                   {methods->SetGraphicsRootConstantBufferView,
                                    methods->SetGraphicsRootShaderResourceView,
                                    methods->SetGraphicsRootUnorderedAccessView},
                                   methods->SetGraphicsRootSignature};
    else
        list->set = (root_setters){methods->SetComputeRoot32BitConstants,
                                   methods->SetComputeRootDescriptorTable,
                                   {methods->SetComputeRootConstantBufferView,
                                    methods->SetComputeRootShaderResourceView,
                                    methods->SetComputeRootUnorderedAccessView},
                                   methods->SetComputeRootSignature};
    list->layout = NULL;
    list->inputs = 0;
    list->topology = D3D_PRIMITIVE_TOPOLOGY_UNDEFINED;
    if (list->overflows) {
        list->overflows = 0;
        rhi_d3d12_bind_heaps(list);
    }
    list->stream_length = 0;
    list->has_long_vertex_buffer = false;
    list->index_buffer = NULL;
    memset(list->strides, 0, sizeof list->strides);
    memset(list->vertex_buffers, 0, sizeof list->vertex_buffers);
}

rhi_result rhi_d3d12_list_begin(rhi_be_list *list, const char *label) {
    rhi_d3d12_overflow_heaps_destroy(list);
    rhi_d3d12_index_aliases_destroy(list);
    HRESULT status = open_part(list, &list->first_part);
    if (FAILED(status))
        return rhi_d3d12_check_or(list->device, status, "begin a command list",
                                  RHI_ERROR_OUT_OF_MEMORY);

    rhi_d3d12_set_label(list->native, label);
    list->failure = RHI_OK;
    list->unordered_writes = UINT32_MAX; /* those of earlier lists */
    rhi_d3d12_reset_bindings(list, false);
    return RHI_OK;
}

rhi_result rhi_d3d12_list_end(rhi_be_list *list) {
    HRESULT status = close_part(list, list->last_part);
    list->native = list->last_part->native;
    rhi_result result = rhi_d3d12_check_or(list->device, status, "record a command list",
                                           RHI_ERROR_INVALID_ARGUMENT);
    return result != RHI_OK ? result : list->failure;
}

/* D3D12 takes a stride with the buffer, but the RHI gives it with the pipeline. A slot is bound as
 * soon as both are known, which leaves nothing to check at a draw. */
static void bind_vertex_buffer(rhi_be_list *list, uint32_t slot) {
    D3D12_VERTEX_BUFFER_VIEW *view = &list->vertex_buffers[slot];
    view->StrideInBytes = list->strides[slot];
    if (!ON_VKD3D && view->SizeInBytes / FIRST_STREAM_LENGTH >= view->StrideInBytes)
        list->has_long_vertex_buffer |= view->StrideInBytes != 0;
    if (view->StrideInBytes && view->BufferLocation)
        ID3D12GraphicsCommandList_IASetVertexBuffers(list->native, slot, 1, view);
}

static void set_vertex_input(rhi_be_list *list, const rhi_be_pipeline *pipeline) {
    if (list->topology != pipeline->topology) {
        list->topology = pipeline->topology;
        ID3D12GraphicsCommandList_IASetPrimitiveTopology(list->native, pipeline->topology);
    }
    if (memcmp(list->strides, pipeline->strides, sizeof list->strides) != 0) {
        memcpy(list->strides, pipeline->strides, sizeof list->strides);
        for (uint32_t slot = 0; slot < RHI_MAX_VERTEX_BUFFERS; slot++) {
            if (list->strides[slot] &&
                list->strides[slot] != list->vertex_buffers[slot].StrideInBytes)
                bind_vertex_buffer(list, slot);
        }
    }
    if (!ON_VKD3D) {
        list->streamed_indices = pipeline->streamed_indices;
        list->per_instance_slots = pipeline->per_instance_slots;
        if (pipeline->streamed_indices && !list->stream_length)
            rhi_d3d12_bind_index_stream(list, FIRST_STREAM_LENGTH);
    }
}

void rhi_d3d12_cmd_set_pipeline(rhi_be_list *list, rhi_be_pipeline *pipeline) {
    if (list->layout != pipeline->layout) {
        list->layout = pipeline->layout;
        memset(list->groups, 0, sizeof list->groups);
        list->set.signature(list->native, pipeline->layout->native);
    }
    ID3D12GraphicsCommandList_SetPipelineState(list->native, pipeline->native);
    list->inputs = pipeline->inputs;
    if (pipeline->inputs)
        rhi_d3d12_set_inputs(list, pipeline);
    if (pipeline->topology != D3D_PRIMITIVE_TOPOLOGY_UNDEFINED)
        set_vertex_input(list, pipeline);
}

void rhi_d3d12_cmd_set_bind_group(rhi_be_list *list, rhi_be_bind_group *group,
                                  const uint32_t *offsets, uint32_t offset_count) {
    group_parameters parameters = list->layout->groups[group->index];
    for (uint32_t i = 0; i < offset_count; i++)
        list->set.buffer[group->dynamic_kinds[i]](list->native, parameters.first_dynamic + i,
                                                  group->dynamic_addresses[i] + offsets[i]);
    list->groups[group->index] = group;
    if (group->overflows | list->overflows) {
        rhi_d3d12_set_overflow_tables(list, group);
        return;
    }
    if (group->counts[TABLE_VIEWS])
        list->set.table(list->native, parameters.tables[TABLE_VIEWS], group->tables[TABLE_VIEWS]);
    if (group->counts[TABLE_SAMPLERS])
        list->set.table(list->native, parameters.tables[TABLE_SAMPLERS],
                        group->tables[TABLE_SAMPLERS]);
}

void rhi_d3d12_cmd_push_constants(rhi_be_list *list, uint32_t offset, const void *data,
                                  uint32_t size) {
    list->set.constants(list->native, PUSH_CONSTANT_PARAMETER, size / 4, data, offset / 4);
}

void rhi_d3d12_cmd_set_vertex_buffer(rhi_be_list *list, uint32_t slot, rhi_be_buffer *buffer,
                                     uint64_t offset) {
    list->vertex_buffers[slot].BufferLocation = buffer->address + offset;
    list->vertex_buffers[slot].SizeInBytes = (UINT)(buffer->size - offset);
    bind_vertex_buffer(list, slot);
}

void rhi_d3d12_cmd_set_index_buffer(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset,
                                    rhi_index_type type) {
    list->index_buffer = buffer;
    list->index_view = (D3D12_INDEX_BUFFER_VIEW){
        buffer->address + offset, (UINT)(buffer->size - offset),
        type == RHI_INDEX_UINT16 ? DXGI_FORMAT_R16_UINT : DXGI_FORMAT_R32_UINT};
    ID3D12GraphicsCommandList_IASetIndexBuffer(list->native, &list->index_view);
}

void rhi_d3d12_cmd_set_viewport(rhi_be_list *list, const rhi_viewport *viewport) {
    D3D12_VIEWPORT native = {viewport->x, viewport->y, viewport->width, viewport->height, 0, 1};
    ID3D12GraphicsCommandList_RSSetViewports(list->native, 1, &native);
    list->viewport_size[0] = viewport->width;
    list->viewport_size[1] = viewport->height;
    if (list->inputs & RHI_LAYOUT_POINT_SPRITES)
        rhi_d3d12_set_viewport_input(list);
}

void rhi_d3d12_cmd_set_scissor(rhi_be_list *list, const rhi_rect *scissor) {
    D3D12_RECT native = {(LONG)scissor->x, (LONG)scissor->y, (LONG)(scissor->x + scissor->width),
                         (LONG)(scissor->y + scissor->height)};
    ID3D12GraphicsCommandList_RSSetScissorRects(list->native, 1, &native);
}

void rhi_d3d12_cmd_set_stencil_reference(rhi_be_list *list, uint8_t reference) {
    ID3D12GraphicsCommandList_OMSetStencilRef(list->native, reference);
}

void rhi_d3d12_cmd_set_blend_constant(rhi_be_list *list, const float color[4]) {
    ID3D12GraphicsCommandList_OMSetBlendFactor(list->native, color);
}

void rhi_d3d12_cmd_dispatch(rhi_be_list *list, uint32_t x, uint32_t y, uint32_t z) {
    list->unordered_writes |= D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    if (list->inputs & RHI_LAYOUT_WORKGROUP_COUNT)
        rhi_d3d12_set_workgroup_count(list, x, y, z);
    if (x && y && z) /* the debug layer warns of an empty dispatch */
        ID3D12GraphicsCommandList_Dispatch(list->native, x, y, z);
}

void rhi_d3d12_cmd_dispatch_indirect(rhi_be_list *list, rhi_be_buffer *buffer, uint64_t offset) {
    list->unordered_writes |= D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    if (list->inputs & RHI_LAYOUT_WORKGROUP_COUNT)
        rhi_d3d12_set_workgroup_arguments(list, buffer, offset);
    ID3D12GraphicsCommandList_ExecuteIndirect(list->native,
                                              list->device->signatures[INDIRECT_DISPATCH], 1,
                                              buffer->native, offset, NULL, 0);
}

/* An event in the encoding of PIX's own header, which RenderDoc reads too. */
void rhi_d3d12_cmd_begin_marker(rhi_be_list *list, const char *name) {
    const UINT pix3_blob = 2;
    struct {
        uint64_t kind, color, text_format;
        char text[232];
    } event = {.kind = UINT64_C(2) << 10, /* begin, with no arguments to format */
               .color = 0xff000000,
               .text_format = UINT64_C(8) << 55 | UINT64_C(1) << 54}; /* 8-byte chunks of chars */
    size_t length = 0;
    for (; name[length] && length < sizeof event.text - 1; length++)
        event.text[length] = name[length];
    size_t size = sizeof event - sizeof event.text + round_up(length + 1, 8);
    ID3D12GraphicsCommandList_BeginEvent(list->native, pix3_blob, &event, (UINT)size);
}

void rhi_d3d12_cmd_end_marker(rhi_be_list *list) {
    ID3D12GraphicsCommandList_EndEvent(list->native);
}
