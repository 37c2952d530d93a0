#include "internal.h"

DXGI_FORMAT rhi_d3d12_format(rhi_format format) {
    static const DXGI_FORMAT formats[] = {
        [RHI_FORMAT_R8_UNORM] = DXGI_FORMAT_R8_UNORM,
        [RHI_FORMAT_R8_SNORM] = DXGI_FORMAT_R8_SNORM,
        [RHI_FORMAT_R8_UINT] = DXGI_FORMAT_R8_UINT,
        [RHI_FORMAT_R8_SINT] = DXGI_FORMAT_R8_SINT,
        [RHI_FORMAT_RG8_UNORM] = DXGI_FORMAT_R8G8_UNORM,
        [RHI_FORMAT_RG8_SNORM] = DXGI_FORMAT_R8G8_SNORM,
        [RHI_FORMAT_RG8_UINT] = DXGI_FORMAT_R8G8_UINT,
        [RHI_FORMAT_RG8_SINT] = DXGI_FORMAT_R8G8_SINT,
        [RHI_FORMAT_RGBA8_UNORM] = DXGI_FORMAT_R8G8B8A8_UNORM,
        [RHI_FORMAT_RGBA8_SRGB] = DXGI_FORMAT_R8G8B8A8_UNORM_SRGB,
        [RHI_FORMAT_RGBA8_SNORM] = DXGI_FORMAT_R8G8B8A8_SNORM,
        [RHI_FORMAT_RGBA8_UINT] = DXGI_FORMAT_R8G8B8A8_UINT,
        [RHI_FORMAT_RGBA8_SINT] = DXGI_FORMAT_R8G8B8A8_SINT,
        [RHI_FORMAT_BGRA8_UNORM] = DXGI_FORMAT_B8G8R8A8_UNORM,
        [RHI_FORMAT_BGRA8_SRGB] = DXGI_FORMAT_B8G8R8A8_UNORM_SRGB,
        [RHI_FORMAT_R16_UNORM] = DXGI_FORMAT_R16_UNORM,
        [RHI_FORMAT_R16_SNORM] = DXGI_FORMAT_R16_SNORM,
        [RHI_FORMAT_R16_UINT] = DXGI_FORMAT_R16_UINT,
        [RHI_FORMAT_R16_SINT] = DXGI_FORMAT_R16_SINT,
        [RHI_FORMAT_R16_FLOAT] = DXGI_FORMAT_R16_FLOAT,
        [RHI_FORMAT_RG16_UNORM] = DXGI_FORMAT_R16G16_UNORM,
        [RHI_FORMAT_RG16_SNORM] = DXGI_FORMAT_R16G16_SNORM,
        [RHI_FORMAT_RG16_UINT] = DXGI_FORMAT_R16G16_UINT,
        [RHI_FORMAT_RG16_SINT] = DXGI_FORMAT_R16G16_SINT,
        [RHI_FORMAT_RG16_FLOAT] = DXGI_FORMAT_R16G16_FLOAT,
        [RHI_FORMAT_RGBA16_UNORM] = DXGI_FORMAT_R16G16B16A16_UNORM,
        [RHI_FORMAT_RGBA16_SNORM] = DXGI_FORMAT_R16G16B16A16_SNORM,
        [RHI_FORMAT_RGBA16_UINT] = DXGI_FORMAT_R16G16B16A16_UINT,
        [RHI_FORMAT_RGBA16_SINT] = DXGI_FORMAT_R16G16B16A16_SINT,
        [RHI_FORMAT_RGBA16_FLOAT] = DXGI_FORMAT_R16G16B16A16_FLOAT,
        [RHI_FORMAT_R32_UINT] = DXGI_FORMAT_R32_UINT,
        [RHI_FORMAT_R32_SINT] = DXGI_FORMAT_R32_SINT,
        [RHI_FORMAT_R32_FLOAT] = DXGI_FORMAT_R32_FLOAT,
        [RHI_FORMAT_RG32_UINT] = DXGI_FORMAT_R32G32_UINT,
        [RHI_FORMAT_RG32_SINT] = DXGI_FORMAT_R32G32_SINT,
        [RHI_FORMAT_RG32_FLOAT] = DXGI_FORMAT_R32G32_FLOAT,
        [RHI_FORMAT_RGB32_UINT] = DXGI_FORMAT_R32G32B32_UINT,
        [RHI_FORMAT_RGB32_SINT] = DXGI_FORMAT_R32G32B32_SINT,
        [RHI_FORMAT_RGB32_FLOAT] = DXGI_FORMAT_R32G32B32_FLOAT,
        [RHI_FORMAT_RGBA32_UINT] = DXGI_FORMAT_R32G32B32A32_UINT,
        [RHI_FORMAT_RGBA32_SINT] = DXGI_FORMAT_R32G32B32A32_SINT,
        [RHI_FORMAT_RGBA32_FLOAT] = DXGI_FORMAT_R32G32B32A32_FLOAT,
        [RHI_FORMAT_RGB10A2_UNORM] = DXGI_FORMAT_R10G10B10A2_UNORM,
        [RHI_FORMAT_RG11B10_FLOAT] = DXGI_FORMAT_R11G11B10_FLOAT,
        [RHI_FORMAT_D16_UNORM] = DXGI_FORMAT_D16_UNORM,
        [RHI_FORMAT_D32_FLOAT] = DXGI_FORMAT_D32_FLOAT,
        [RHI_FORMAT_D24_UNORM_S8] = DXGI_FORMAT_D24_UNORM_S8_UINT,
        [RHI_FORMAT_D32_FLOAT_S8] = DXGI_FORMAT_D32_FLOAT_S8X24_UINT,
        [RHI_FORMAT_BC1_UNORM] = DXGI_FORMAT_BC1_UNORM,
        [RHI_FORMAT_BC1_SRGB] = DXGI_FORMAT_BC1_UNORM_SRGB,
        [RHI_FORMAT_BC2_UNORM] = DXGI_FORMAT_BC2_UNORM,
        [RHI_FORMAT_BC2_SRGB] = DXGI_FORMAT_BC2_UNORM_SRGB,
        [RHI_FORMAT_BC3_UNORM] = DXGI_FORMAT_BC3_UNORM,
        [RHI_FORMAT_BC3_SRGB] = DXGI_FORMAT_BC3_UNORM_SRGB,
        [RHI_FORMAT_BC4_UNORM] = DXGI_FORMAT_BC4_UNORM,
        [RHI_FORMAT_BC4_SNORM] = DXGI_FORMAT_BC4_SNORM,
        [RHI_FORMAT_BC5_UNORM] = DXGI_FORMAT_BC5_UNORM,
        [RHI_FORMAT_BC5_SNORM] = DXGI_FORMAT_BC5_SNORM,
        [RHI_FORMAT_BC6H_UFLOAT] = DXGI_FORMAT_BC6H_UF16,
        [RHI_FORMAT_BC6H_SFLOAT] = DXGI_FORMAT_BC6H_SF16,
        [RHI_FORMAT_BC7_UNORM] = DXGI_FORMAT_BC7_UNORM,
        [RHI_FORMAT_BC7_SRGB] = DXGI_FORMAT_BC7_UNORM_SRGB,
    };
    return (size_t)format < COUNT_OF(formats) ? formats[format] : DXGI_FORMAT_UNKNOWN;
}

DXGI_FORMAT rhi_d3d12_sampled_format(rhi_format format) {
    switch (format) {
    case RHI_FORMAT_D16_UNORM: return DXGI_FORMAT_R16_UNORM;
    case RHI_FORMAT_D32_FLOAT: return DXGI_FORMAT_R32_FLOAT;
    case RHI_FORMAT_D24_UNORM_S8: return DXGI_FORMAT_R24_UNORM_X8_TYPELESS;
    case RHI_FORMAT_D32_FLOAT_S8: return DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS;
    default: return rhi_d3d12_format(format);
    }
}

/* A resource whose views differ in format has to be typeless. */
DXGI_FORMAT rhi_d3d12_storage_format(rhi_format format, rhi_texture_usage usage) {
    switch (format) {
    case RHI_FORMAT_D16_UNORM: return DXGI_FORMAT_R16_TYPELESS;
    case RHI_FORMAT_D32_FLOAT: return DXGI_FORMAT_R32_TYPELESS;
    case RHI_FORMAT_D24_UNORM_S8: return DXGI_FORMAT_R24G8_TYPELESS;
    case RHI_FORMAT_D32_FLOAT_S8: return DXGI_FORMAT_R32G8X24_TYPELESS;
    default: break;
    }
    if (usage & RHI_TEXTURE_STORAGE && format == RHI_FORMAT_RGBA8_SRGB)
        return DXGI_FORMAT_R8G8B8A8_TYPELESS;
    if (usage & RHI_TEXTURE_STORAGE && format == RHI_FORMAT_BGRA8_SRGB)
        return DXGI_FORMAT_B8G8R8A8_TYPELESS;
    return rhi_d3d12_format(format);
}

static D3D12_FEATURE_DATA_FORMAT_SUPPORT native_support(rhi_be_device *device, DXGI_FORMAT format) {
    D3D12_FEATURE_DATA_FORMAT_SUPPORT data = {.Format = format};
    HRESULT status = ID3D12Device_CheckFeatureSupport(device->native, D3D12_FEATURE_FORMAT_SUPPORT,
                                                      &data, sizeof data);
    return SUCCEEDED(status) ? data : (D3D12_FEATURE_DATA_FORMAT_SUPPORT){0};
}

static bool reports_loads(rhi_be_device *device, DXGI_FORMAT format) {
    return native_support(device, format).Support2 & D3D12_FORMAT_SUPPORT2_UAV_TYPED_LOAD;
}

/* Shaders may read a storage texture too, which D3D12 promises only of 32-bit single channels.
 * vkd3d may deny even those, and load all the same. */
static bool suits_storage(rhi_be_device *device, rhi_format format) {
    DXGI_FORMAT native = rhi_d3d12_format(rhi_format_without_srgb(format));
    return native_support(device, native).Support1 &
               D3D12_FORMAT_SUPPORT1_TYPED_UNORDERED_ACCESS_VIEW &&
           (reports_loads(device, native) || !reports_loads(device, DXGI_FORMAT_R32_UINT));
}

static uint32_t sample_counts(rhi_be_device *device, DXGI_FORMAT format) {
    uint32_t counts = 1;
    for (UINT count = 2; count <= 16; count *= 2) {
        D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS data = {.Format = format,
                                                              .SampleCount = count};
        HRESULT status = ID3D12Device_CheckFeatureSupport(
            device->native, D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, &data, sizeof data);
        if (SUCCEEDED(status) && data.NumQualityLevels)
            counts |= count;
    }
    return counts;
}

void rhi_d3d12_format_support(rhi_be_device *device, rhi_format format,
                              rhi_format_support *support) {
    DXGI_FORMAT native = rhi_d3d12_format(format);
    if (native == DXGI_FORMAT_UNKNOWN)
        return;
    const rhi_format_info *info = rhi_format_describe(format);
    UINT own = native_support(device, native).Support1;
    if (own & D3D12_FORMAT_SUPPORT1_IA_VERTEX_BUFFER && info->block_edge == 1 &&
        info->numeric != RHI_NUMERIC_SRGB && !rhi_format_has_depth(format))
        support->caps |= RHI_FORMAT_CAP_VERTEX;
    /* A view of a buffer starts at a whole texel, and 12 bytes do not divide an aligned offset. */
    if (own & D3D12_FORMAT_SUPPORT1_BUFFER && info->block_edge == 1 && info->block_bytes != 12 &&
        info->numeric != RHI_NUMERIC_SRGB && !rhi_format_has_depth(format))
        support->caps |= RHI_FORMAT_CAP_READONLY_TEXEL_BUFFER |
                         (suits_storage(device, format) ? RHI_FORMAT_CAP_WRITABLE_TEXEL_BUFFER : 0);
    /* Texels of 12 bytes do not divide the row pitch of a copy. */
    if (!(own & D3D12_FORMAT_SUPPORT1_TEXTURE2D) || info->block_bytes == 12)
        return;

    UINT sampled = native_support(device, rhi_d3d12_sampled_format(format)).Support1;
    if (sampled & D3D12_FORMAT_SUPPORT1_SHADER_LOAD)
        support->caps |= RHI_FORMAT_CAP_SAMPLED;
    if (sampled & D3D12_FORMAT_SUPPORT1_SHADER_SAMPLE)
        support->caps |= RHI_FORMAT_CAP_FILTER;
    if (suits_storage(device, format))
        support->caps |= RHI_FORMAT_CAP_STORAGE;
    if (own & D3D12_FORMAT_SUPPORT1_BLENDABLE)
        support->caps |= RHI_FORMAT_CAP_BLEND;
    if (own & (D3D12_FORMAT_SUPPORT1_RENDER_TARGET | D3D12_FORMAT_SUPPORT1_DEPTH_STENCIL)) {
        support->caps |= RHI_FORMAT_CAP_TARGET;
        support->sample_counts = sample_counts(device, native);
    }
}
