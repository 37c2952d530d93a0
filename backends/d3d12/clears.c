/* Clearing colour targets. D3D12 clears to floats, and none of those is UINT32_MAX or INT32_MAX.
 * For exact integers Microsoft's documentation says to draw, so those two are drawn. */
#include "internal.h"

#define VERTEX_SHADER                                                    \
    "float4 main(uint id : SV_VertexID) : SV_Position {"                 \
    "    float n = id;"                                                  \
    "    return float4(4 * n * (2 - n) - 1, 2 * n * (n - 1) - 1, 0, 1);" \
    "}"
#define PIXEL_SHADER(type)                                                                   \
    "cbuffer Clear : register(b0) { " type " color; };" type " main() : SV_Target { return " \
    "color; }"

static D3D12_SHADER_BYTECODE bytecode(ID3DBlob *blob) {
    return (D3D12_SHADER_BYTECODE){ID3D10Blob_GetBufferPointer(blob),
                                   ID3D10Blob_GetBufferSize(blob)};
}

static HRESULT create_signature(rhi_be_device *device) {
    D3D12_ROOT_PARAMETER color = {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                                  .Constants = {.Num32BitValues = 4}};
    D3D12_ROOT_SIGNATURE_DESC desc = {.NumParameters = 1, .pParameters = &color};
    uint64_t hash;
    return rhi_d3d12_create_signature(device, &desc, &device->clear_signature, &hash);
}

static HRESULT create_pipeline(rhi_be_device *device, const rhi_be_view_desc *view,
                               ID3D12PipelineState **pipeline) {
    bool is_signed = rhi_format_describe(view->format)->numeric == RHI_NUMERIC_SINT;
    const char *pixel_shader = is_signed ? PIXEL_SHADER("int4") : PIXEL_SHADER("uint4");
    ID3DBlob *vertex = NULL, *pixel = NULL;
    HRESULT status = device->clear_signature ? S_OK : create_signature(device);
    if (SUCCEEDED(status))
        status = rhi_d3d12_platform_compile(device, VERTEX_SHADER, "vs_5_0", &vertex);
    if (SUCCEEDED(status))
        status = rhi_d3d12_platform_compile(device, pixel_shader, "ps_5_0", &pixel);
    if (SUCCEEDED(status)) {
        D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
            .pRootSignature = device->clear_signature,
            .VS = bytecode(vertex),
            .PS = bytecode(pixel),
            .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
            .SampleMask = UINT32_MAX,
            .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID,
                                .CullMode = D3D12_CULL_MODE_NONE,
                                .DepthClipEnable = TRUE},
            .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
            .NumRenderTargets = 1,
            .RTVFormats = {rhi_d3d12_format(view->format)},
            .SampleDesc.Count = view->texture->sample_count};
        status = ID3D12Device_CreateGraphicsPipelineState(
            device->native, &desc, &IID_ID3D12PipelineState, (void **)pipeline);
    }
    RELEASE(vertex);
    RELEASE(pixel);
    return status;
}

static ID3D12PipelineState *get_pipeline(rhi_be_list *list, const rhi_be_view_desc *view) {
    rhi_be_device *device = list->device;
    uint32_t level = 0;
    while (1u << level < view->texture->sample_count)
        level++;
    rhi_mutex_lock(&device->lock);
    ID3D12PipelineState **kept = &device->clear_pipelines[view->format][level];
    HRESULT status = *kept ? S_OK : create_pipeline(device, view, kept);
    ID3D12PipelineState *pipeline = *kept;
    rhi_mutex_unlock(&device->lock);
    if (FAILED(status))
        list->failure = rhi_d3d12_check(device, status, "prepare to clear an integer target");
    return pipeline;
}

static void draw_clear(rhi_be_list *list, const rhi_be_view *view, const uint32_t color[4]) {
    ID3D12PipelineState *pipeline = get_pipeline(list, &view->desc);
    if (!pipeline)
        return;
    ID3D12GraphicsCommandList *native = list->native;
    uint32_t width = list->pass.width, height = list->pass.height;
    ID3D12GraphicsCommandList_OMSetRenderTargets(native, 1, &view->target, FALSE, NULL);
    rhi_d3d12_cmd_set_viewport(list, &(rhi_viewport){0, 0, (float)width, (float)height});
    rhi_d3d12_cmd_set_scissor(list, &(rhi_rect){0, 0, width, height});
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(native, list->device->clear_signature);
    ID3D12GraphicsCommandList_SetPipelineState(native, pipeline);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(native, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D12GraphicsCommandList_SetGraphicsRoot32BitConstants(native, 0, 4, color, 0);
    ID3D12GraphicsCommandList_DrawInstanced(native, 3, 1, 0, 0);
    if (ON_VKD3D) {
        const rhi_texture_range *range = &view->desc.range;
        const rhi_be_texture *texture = view->desc.texture;
        D3D12_RESOURCE_BARRIER barrier = transition(
            texture->native, subresource_index(texture, range->first_mip, range->first_layer),
            D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_RENDER_TARGET);
        ID3D12GraphicsCommandList_ResourceBarrier(native, 1, &barrier);
    }
}

void rhi_d3d12_clear_color(rhi_be_list *list, const rhi_be_color_target *target) {
    const rhi_format_info *format = rhi_format_describe(target->view->desc.format);
    uint32_t words[4];
    bool is_float_enough = true;
    if (rhi_be_integer_clear(target->view->desc.format, target->clear, words)) {
        uint32_t largest = format->numeric == RHI_NUMERIC_UINT ? UINT32_MAX : INT32_MAX;
        for (uint32_t i = 0; i < format->channels; i++)
            is_float_enough &= words[i] != largest;
    }
    if (is_float_enough)
        ID3D12GraphicsCommandList_ClearRenderTargetView(list->native, target->view->target,
                                                        target->clear, 0, NULL);
    else
        draw_clear(list, target->view, words);
}

void rhi_d3d12_clear_pipelines_destroy(rhi_be_device *device) {
    for (rhi_format format = 0; format < RHI_FORMAT_COUNT; format++) {
        for (uint32_t level = 0; level < SAMPLE_COUNT_LEVELS; level++)
            RELEASE(device->clear_pipelines[format][level]);
    }
    RELEASE(device->clear_signature);
}
