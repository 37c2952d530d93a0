/* gl_VertexIndex and gl_InstanceIndex on Windows. vkd3d/hooks.c has no need of this.
 *
 * SV_VertexID and SV_InstanceID leave out a draw's bases, but vertex fetch includes them, in
 * indirect draws too. So shaders read both indices as attributes, from a buffer whose element N is
 * N. A draw that can reach past its end gets a longer one. */
#include "internal.h"

#define LONGEST_STREAM (UINT64_C(1) << 28)

/* Shorter ones stay as long as the device, since lists may be using them. */
struct index_stream {
    ID3D12Resource *native;
    uint64_t length;
    index_stream *shorter;
};

static rhi_result fill(rhi_be_device *device, ID3D12Resource *buffer, uint64_t length) {
    uint32_t *indices = NULL;
    D3D12_RANGE read = {0, 0};
    HRESULT status = ID3D12Resource_Map(buffer, 0, &read, (void **)&indices);
    if (FAILED(status))
        return rhi_d3d12_check(device, status, "map the index stream");
    for (uint32_t i = 0; i < length; i++)
        indices[i] = i;
    ID3D12Resource_Unmap(buffer, 0, NULL);
    return RHI_OK;
}

static rhi_result copy_and_wait(rhi_be_device *device, ID3D12Resource *dest, ID3D12Resource *source,
                                uint64_t size) {
    rhi_be_list *list = NULL;
    rhi_result result = rhi_d3d12_list_create(device, RHI_QUEUE_COPY, &list);
    if (result != RHI_OK)
        return result;
    result = rhi_d3d12_list_begin(list, "index stream");
    if (result == RHI_OK) {
        ID3D12GraphicsCommandList_CopyBufferRegion(list->native, dest, 0, source, 0, size);
        result = rhi_d3d12_list_end(list);
    }
    if (result == RHI_OK)
        result = rhi_d3d12_queue_drain(device, RHI_QUEUE_COPY, (ID3D12CommandList *)list->native);
    rhi_d3d12_list_destroy(device, list);
    return result;
}

static bool has_unified_memory(rhi_be_device *device) {
    D3D12_FEATURE_DATA_ARCHITECTURE data = {0};
    HRESULT status = ID3D12Device_CheckFeatureSupport(device->native, D3D12_FEATURE_ARCHITECTURE,
                                                      &data, sizeof data);
    return SUCCEEDED(status) && data.UMA;
}

static rhi_result create_buffer(rhi_be_device *device, uint64_t length, ID3D12Resource **created) {
    D3D12_RESOURCE_DESC desc = rhi_d3d12_describe_buffer(length * sizeof(uint32_t));
    ID3D12Resource *stream = NULL;
    rhi_result result =
        rhi_d3d12_create_committed(device, "index stream", &desc, D3D12_HEAP_TYPE_UPLOAD,
                                   D3D12_RESOURCE_STATE_GENERIC_READ, &stream);
    if (result == RHI_OK)
        result = fill(device, stream, length);
    if (result == RHI_OK && !has_unified_memory(device)) {
        ID3D12Resource *staging = stream;
        stream = NULL;
        result = rhi_d3d12_create_committed(device, "index stream", &desc, D3D12_HEAP_TYPE_DEFAULT,
                                            D3D12_RESOURCE_STATE_COMMON, &stream);
        if (result == RHI_OK)
            result = copy_and_wait(device, stream, staging, desc.Width);
        RELEASE(staging);
    }
    if (result == RHI_OK)
        *created = stream;
    else
        RELEASE(stream);
    return result;
}

static rhi_result add_stream(rhi_be_device *device, uint64_t length) {
    index_stream *added = device->host->allocate(device->host, sizeof *added);
    if (!added)
        return RHI_ERROR_OUT_OF_MEMORY;
    added->length = round_up(length, FIRST_STREAM_LENGTH);
    if (device->index_streams && added->length < 2 * device->index_streams->length)
        added->length = 2 * device->index_streams->length;
    if (added->length > LONGEST_STREAM)
        added->length = LONGEST_STREAM;
    rhi_result result = create_buffer(device, added->length, &added->native);
    if (result != RHI_OK) {
        device->host->free(device->host, added);
        return result;
    }
    added->shorter = device->index_streams;
    device->index_streams = added;
    return RHI_OK;
}

static rhi_result get_stream(rhi_be_device *device, uint64_t length, const index_stream **stream) {
    if (length > LONGEST_STREAM) {
        device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                             "a draw can reach vertex or instance %llu, and on Windows a shader "
                             "can read only indices below %llu",
                             (unsigned long long)length - 1, (unsigned long long)LONGEST_STREAM);
        return RHI_ERROR_UNSUPPORTED;
    }
    rhi_mutex_lock(&device->lock);
    bool suffices = device->index_streams && device->index_streams->length >= length;
    rhi_result result = suffices ? RHI_OK : add_stream(device, length);
    *stream = device->index_streams;
    rhi_mutex_unlock(&device->lock);
    return result;
}

rhi_result rhi_d3d12_prepare_index_stream(rhi_be_device *device) {
    const index_stream *stream;
    return get_stream(device, FIRST_STREAM_LENGTH, &stream);
}

void rhi_d3d12_bind_index_stream(rhi_be_list *list, uint64_t length) {
    const index_stream *stream = NULL;
    if (list->failure == RHI_OK)
        list->failure = get_stream(list->device, length, &stream);
    if (list->failure != RHI_OK)
        return;
    D3D12_VERTEX_BUFFER_VIEW view = {ID3D12Resource_GetGPUVirtualAddress(stream->native),
                                     (UINT)(stream->length * sizeof(uint32_t)), sizeof(uint32_t)};
    D3D12_VERTEX_BUFFER_VIEW views[] = {view, view};
    ID3D12GraphicsCommandList_IASetVertexBuffers(list->native, VERTEX_INDEX_SLOT, 2, views);
    list->stream_length = stream->length;
}

uint64_t rhi_d3d12_buffered_elements(const rhi_be_list *list, bool per_instance) {
    uint64_t fewest = 0;
    for (uint32_t slot = 0; slot < RHI_MAX_VERTEX_BUFFERS; slot++) {
        if (!list->strides[slot] || (list->per_instance_slots >> slot & 1) != per_instance)
            continue;
        uint64_t count = list->vertex_buffers[slot].SizeInBytes / list->strides[slot] + 1;
        if (!fewest || count < fewest)
            fewest = count;
    }
    return fewest < LONGEST_STREAM ? fewest : LONGEST_STREAM;
}

void rhi_d3d12_index_streams_destroy(rhi_be_device *device) {
    while (device->index_streams) {
        index_stream *stream = device->index_streams;
        device->index_streams = stream->shorter;
        RELEASE(stream->native);
        device->host->free(device->host, stream);
    }
}
