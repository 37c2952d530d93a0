/* Texture views and samplers. The views that shaders see are only descriptions until a bind group
 * writes them into a heap. */
#include "internal.h"

/* Only array views can start at a layer, so lantern-shaderc declares every 2D and cube texture as
 * an array. Multisampled textures have one layer, and stay as they are. */
static void write_sampled(rhi_be_device *device, const rhi_be_view_desc *view,
                          D3D12_CPU_DESCRIPTOR_HANDLE dest) {
    rhi_texture_range range = view->range;
    bool cube = view->type == RHI_TEXTURE_CUBE || view->type == RHI_TEXTURE_CUBE_ARRAY;
    D3D12_SHADER_RESOURCE_VIEW_DESC desc = {.Format = rhi_d3d12_sampled_format(view->format),
                                            .Shader4ComponentMapping =
                                                D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
    if (view->texture->sample_count > 1) {
        desc.ViewDimension = view->type == RHI_TEXTURE_2D_ARRAY
                                 ? D3D12_SRV_DIMENSION_TEXTURE2DMSARRAY
                                 : D3D12_SRV_DIMENSION_TEXTURE2DMS;
        desc.Texture2DMSArray = (D3D12_TEX2DMS_ARRAY_SRV){range.first_layer, range.layer_count};
    } else if (view->type == RHI_TEXTURE_3D) {
        desc.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE3D;
        desc.Texture3D = (D3D12_TEX3D_SRV){range.first_mip, range.mip_count, 0};
    } else if (cube) {
        desc.ViewDimension = D3D12_SRV_DIMENSION_TEXTURECUBEARRAY;
        desc.TextureCubeArray = (D3D12_TEXCUBE_ARRAY_SRV){
            range.first_mip, range.mip_count, range.first_layer, range.layer_count / 6, 0};
    } else {
        desc.ViewDimension = D3D12_SRV_DIMENSION_TEXTURE2DARRAY;
        desc.Texture2DArray = (D3D12_TEX2D_ARRAY_SRV){
            range.first_mip, range.mip_count, range.first_layer, range.layer_count, 0, 0};
    }
    ID3D12Device_CreateShaderResourceView(device->native, view->texture->native, &desc, dest);
}

static void write_storage(rhi_be_device *device, const rhi_be_view_desc *view,
                          D3D12_CPU_DESCRIPTOR_HANDLE dest) {
    rhi_texture_range range = view->range;
    D3D12_UNORDERED_ACCESS_VIEW_DESC desc = {.Format = rhi_d3d12_format(view->format)};
    if (view->type == RHI_TEXTURE_3D) {
        desc.ViewDimension = D3D12_UAV_DIMENSION_TEXTURE3D;
        desc.Texture3D = (D3D12_TEX3D_UAV){range.first_mip, 0,
                                           rhi_mip_extent(view->texture->depth, range.first_mip)};
    } else {
        desc.ViewDimension = D3D12_UAV_DIMENSION_TEXTURE2DARRAY;
        desc.Texture2DArray =
            (D3D12_TEX2D_ARRAY_UAV){range.first_mip, range.first_layer, range.layer_count, 0};
    }
    ID3D12Device_CreateUnorderedAccessView(device->native, view->texture->native, NULL, &desc,
                                           dest);
}

void rhi_d3d12_write_texture_view(rhi_be_device *device, const rhi_be_view_desc *view,
                                  D3D12_CPU_DESCRIPTOR_HANDLE dest) {
    if (view->use == RHI_BE_VIEW_STORAGE)
        write_storage(device, view, dest);
    else
        write_sampled(device, view, dest);
}

static void write_color_target(rhi_be_device *device, rhi_be_view *view) {
    const rhi_be_texture *texture = view->desc.texture;
    rhi_texture_range range = view->desc.range;
    D3D12_RENDER_TARGET_VIEW_DESC desc = {.Format = rhi_d3d12_format(view->desc.format)};
    if (texture->sample_count > 1) {
        desc.ViewDimension = D3D12_RTV_DIMENSION_TEXTURE2DMSARRAY;
        desc.Texture2DMSArray = (D3D12_TEX2DMS_ARRAY_RTV){range.first_layer, 1};
    } else {
        desc.ViewDimension = D3D12_RTV_DIMENSION_TEXTURE2DARRAY;
        desc.Texture2DArray = (D3D12_TEX2D_ARRAY_RTV){range.first_mip, range.first_layer, 1, 0};
    }
    ID3D12Device_CreateRenderTargetView(device->native, texture->native, &desc, view->target);
}

static void write_depth_targets(rhi_be_device *device, rhi_be_view *view) {
    const rhi_be_texture *texture = view->desc.texture;
    rhi_texture_range range = view->desc.range;
    D3D12_DEPTH_STENCIL_VIEW_DESC desc = {.Format = rhi_d3d12_format(view->desc.format)};
    if (texture->sample_count > 1) {
        desc.ViewDimension = D3D12_DSV_DIMENSION_TEXTURE2DMSARRAY;
        desc.Texture2DMSArray = (D3D12_TEX2DMS_ARRAY_DSV){range.first_layer, 1};
    } else {
        desc.ViewDimension = D3D12_DSV_DIMENSION_TEXTURE2DARRAY;
        desc.Texture2DArray = (D3D12_TEX2D_ARRAY_DSV){range.first_mip, range.first_layer, 1};
    }
    ID3D12Device_CreateDepthStencilView(device->native, texture->native, &desc, view->target);

    desc.Flags = D3D12_DSV_FLAG_READ_ONLY_DEPTH;
    if (rhi_format_has_stencil(texture->format))
        desc.Flags |= D3D12_DSV_FLAG_READ_ONLY_STENCIL;
    view->read_only_target.ptr =
        view->target.ptr + ID3D12Device_GetDescriptorHandleIncrementSize(
                               device->native, D3D12_DESCRIPTOR_HEAP_TYPE_DSV);
    ID3D12Device_CreateDepthStencilView(device->native, texture->native, &desc,
                                        view->read_only_target);
}

/* Heaps of target descriptors are plain host memory, so each view has its own. */
static HRESULT create_target(rhi_be_device *device, rhi_be_view *view) {
    bool depth = rhi_format_has_depth(view->desc.format);
    D3D12_DESCRIPTOR_HEAP_DESC desc = {.Type = depth ? D3D12_DESCRIPTOR_HEAP_TYPE_DSV
                                                     : D3D12_DESCRIPTOR_HEAP_TYPE_RTV,
                                       .NumDescriptors = depth ? 2 : 1};
    HRESULT status = ID3D12Device_CreateDescriptorHeap(
        device->native, &desc, &IID_ID3D12DescriptorHeap, (void **)&view->heap);
    if (FAILED(status))
        return status;
    view->heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(view->heap, &view->target);
    if (depth)
        write_depth_targets(device, view);
    else
        write_color_target(device, view);
    return S_OK;
}

rhi_result rhi_d3d12_view_create(rhi_be_device *device, const rhi_be_view_desc *desc,
                                 rhi_be_view **created) {
    rhi_be_view *view = device->host->allocate(device->host, sizeof *view);
    if (!view)
        return RHI_ERROR_OUT_OF_MEMORY;
    view->desc = *desc;
    HRESULT status = desc->use == RHI_BE_VIEW_TARGET ? create_target(device, view) : S_OK;
    if (FAILED(status)) {
        device->host->free(device->host, view);
        return rhi_d3d12_check(device, status, "create a target view");
    }
    *created = view;
    return RHI_OK;
}

void rhi_d3d12_view_destroy(rhi_be_device *device, rhi_be_view *view) {
    RELEASE(view->resolve_stage);
    RELEASE(view->heap);
    device->host->free(device->host, view);
}

static D3D12_FILTER sampler_filter(const rhi_sampler_desc *desc) {
    UINT reduction = desc->compare == RHI_COMPARE_OFF ? D3D12_FILTER_REDUCTION_TYPE_STANDARD
                                                      : D3D12_FILTER_REDUCTION_TYPE_COMPARISON;
    UINT filter = reduction << D3D12_FILTER_REDUCTION_TYPE_SHIFT;
    if (desc->max_anisotropy > 1)
        filter |= D3D12_FILTER_ANISOTROPIC;
    if (desc->min_filter == RHI_FILTER_LINEAR)
        filter |= D3D12_FILTER_MIN_LINEAR_MAG_MIP_POINT;
    if (desc->mag_filter == RHI_FILTER_LINEAR)
        filter |= D3D12_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT;
    if (desc->mip_filter == RHI_FILTER_LINEAR)
        filter |= D3D12_FILTER_MIN_MAG_POINT_MIP_LINEAR;
    return (D3D12_FILTER)filter;
}

rhi_result rhi_d3d12_sampler_create(rhi_be_device *device, const rhi_sampler_desc *desc,
                                    rhi_be_sampler **created) {
    static const D3D12_TEXTURE_ADDRESS_MODE modes[] = {
        [RHI_ADDRESS_REPEAT] = D3D12_TEXTURE_ADDRESS_MODE_WRAP,
        [RHI_ADDRESS_MIRROR] = D3D12_TEXTURE_ADDRESS_MODE_MIRROR,
        [RHI_ADDRESS_CLAMP] = D3D12_TEXTURE_ADDRESS_MODE_CLAMP,
        [RHI_ADDRESS_BORDER] = D3D12_TEXTURE_ADDRESS_MODE_BORDER,
    };
    if (!device->samplers_left) {
        device->host->report(device->host, RHI_SEVERITY_ERROR, RHI_MESSAGE_BACKEND,
                             "sampler '%s': the driver allows no more different samplers",
                             desc->label);
        return RHI_ERROR_OUT_OF_MEMORY;
    }
    rhi_be_sampler *sampler = device->host->allocate(device->host, sizeof *sampler);
    if (!sampler)
        return RHI_ERROR_OUT_OF_MEMORY;
    D3D12_DESCRIPTOR_HEAP_DESC heap = {.Type = D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER,
                                       .NumDescriptors = 1};
    HRESULT status = ID3D12Device_CreateDescriptorHeap(
        device->native, &heap, &IID_ID3D12DescriptorHeap, (void **)&sampler->heap);
    if (FAILED(status)) {
        device->host->free(device->host, sampler);
        return rhi_d3d12_check(device, status, "create a sampler");
    }

    const float max_bias = 15.99f;
    float bias = desc->lod_bias > max_bias ? max_bias : desc->lod_bias;
    float grey = desc->border == RHI_BORDER_WHITE ? 1.0f : 0.0f;
    float alpha = desc->border == RHI_BORDER_TRANSPARENT ? 0.0f : 1.0f;
    sampler->desc = (D3D12_SAMPLER_DESC){
        .Filter = sampler_filter(desc),
        .AddressU = modes[desc->address_u],
        .AddressV = modes[desc->address_v],
        .AddressW = modes[desc->address_w],
        .MipLODBias = bias < -max_bias ? -max_bias : bias,
        .MaxAnisotropy = desc->max_anisotropy,
        .ComparisonFunc = comparison(desc->compare),
        .BorderColor = {grey, grey, grey, alpha},
        .MinLOD = desc->min_lod,
        .MaxLOD = desc->max_lod,
    };
    sampler->heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(sampler->heap, &sampler->descriptor);
    ID3D12Device_CreateSampler(device->native, &sampler->desc, sampler->descriptor);
    device->samplers_left--;
    *created = sampler;
    return RHI_OK;
}

void rhi_d3d12_sampler_destroy(rhi_be_device *device, rhi_be_sampler *sampler) {
    RELEASE(sampler->heap);
    device->samplers_left++;
    device->host->free(device->host, sampler);
}
